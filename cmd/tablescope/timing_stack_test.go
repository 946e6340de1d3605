package main

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tablescope/tablescope/infra/rig"
	standin "github.com/tablescope/tablescope/infra/standin/openmetadata"
	"github.com/tablescope/tablescope/shared/pipeline/dolphin/dolphintest"
	pipelinestack "github.com/tablescope/tablescope/shared/pipeline/stack"
)

const longestInvocation = 15 * time.Minute

// timed logs the seconds that Lambda would bill for some work, and the number of each function's invocations.
func (d *deployment) timed(t *testing.T, name string, work func()) {
	t.Helper()
	earlier := map[string]int{}
	for _, function := range d.Functions() {
		earlier[function] = len(d.Invocations(function))
	}
	work()
	var figures []string
	for _, function := range d.Functions() {
		var took time.Duration
		calls := d.Invocations(function)[earlier[function]:]
		for _, call := range calls {
			took += call.Duration
		}
		if len(calls) > 0 {
			figures = append(figures, fmt.Sprintf("%s %.2f s in %d", function, took.Seconds(), len(calls)))
		}
	}
	t.Logf("%s: %s", name, strings.Join(figures, ", "))
}

// TestTimeTheWorkflow begins with an execution that warms the functions.
func TestTimeTheWorkflow(t *testing.T) {
	onEachTimed(t, func(t *testing.T, db *timedDatabase) {
		d := deploy(t, db.location, rig.Options{Timeout: longestInvocation})
		var cloud, local *outcome
		d.follow(t).decode(exitOK)
		d.timed(t, "profile", func() { cloud = d.follow(t) })
		clock(t, "the CLI", func() { local = tablescope(t, "profile", db.location, "--format", "json") })
		expectEqual(t, cloud.decode(exitOK), local.decode(exitOK))

		(&watched{t: t, store: d.Store}).expectExit(exitOK, "source", "add", "copy", "--secret", secretFor(t, d.account, db.location+"_copy"))
		for _, c := range []struct{ name, checks string }{
			{"three checks", "{checks: [row_count: {min: 1}], columns: {" + db.key + ": [not_null, unique]}}"},
			{"matches_table", "{checks: [matches_table: {source: copy}]}"},
			{"another source's count", "{checks: [row_count: {expect: {source: copy}}]}"},
		} {
			d.keepChecks(t, db.checksOfEach(t, c.checks))
			d.timed(t, c.name, func() { d.follow(t, "--test").checks(exitOK) })
		}
	})
}

// TestTimeFilesInTheStack has each table as a CSV file in the emulated S3.
func TestTimeFilesInTheStack(t *testing.T) {
	onEachTimed(t, func(t *testing.T, db *timedDatabase) {
		account := startAccount(t)
		bucket, objects := account.NewBucket(t), s3.NewFromConfig(account.Config)
		conn, err := pgconn.Connect(t.Context(), db.location)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(t.Context())
		for _, table := range db.tables {
			var csv bytes.Buffer
			if _, err = conn.CopyTo(t.Context(), &csv, "COPY "+table+" TO STDOUT CSV HEADER"); err == nil {
				_, err = objects.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: new("raw/" + table + "/rows.csv"), Body: bytes.NewReader(csv.Bytes())})
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		stack := account.Deploy(t, rig.Options{Timeout: longestInvocation, Env: map[string]string{"TABLESCOPE_HAS_SOURCE": "false"}, Parameters: map[string]string{
			"DataBucketArns": fmt.Sprintf("arn:aws:s3:::%s,arn:aws:s3:::%[1]s/raw/*", bucket),
		}})
		f, location := &fleet{&deployment{Stack: stack, account: account}, watched{t: t, store: stack.Store}, map[string]bool{}}, "s3://"+bucket+"/raw"
		f.register("lake", location)
		for _, name := range []string{"the first run", "the next"} {
			f.timed(t, name, func() {
				if got := len(f.follow(t, "lake").decode(exitOK).Tables); got != len(db.tables) {
					t.Errorf("%d tables were profiled", got)
				}
			})
		}
		clock(t, "the CLI's first run", func() { profiled(t, exitOK, location) })
	})
}

func TestTimeTheOtherFunctions(t *testing.T) {
	onEachTimed(t, func(t *testing.T, db *timedDatabase) {
		account, scheduler, catalog := startAccount(t), db.scheduler(t), standin.Start(t, standin.Options{})
		stack := account.Deploy(t, rig.Options{Timeout: longestInvocation, Env: map[string]string{"TABLESCOPE_HAS_SOURCE": "false"}, Parameters: map[string]string{
			"PipelineTokenSecretArn": account.NewSecret(t, pipelineToken), "DolphinSchedulerUrl": scheduler.URL, "DolphinSchedulerSecretArn": account.NewSecret(t, dolphintest.Token),
		}})
		f := &fleet{&deployment{Stack: stack, account: account}, watched{t: t, store: stack.Store}, map[string]bool{}}
		invoke := func(function, payload string) {
			if response, failed := f.Invoke(t, function, []byte(payload)); failed || strings.Contains(string(response), `"statusCode":4`) {
				t.Fatalf("%s answered %s", function, response)
			}
		}
		f.register("shop", "--secret", secretFor(t, account, db.location))
		for _, name := range []string{"the first look", "a look with no change"} {
			f.timed(t, name, func() { f.send("trigger", "tick.json") })
		}
		f.timed(t, "doctor", func() { f.expectExit(exitOK, "doctor", "shop", "--stack", f.Name) })
		f.timed(t, "a notice of change", func() { f.send("receive", "http-changes.json") })

		f.register("warehouse", "--pushed")
		var tables []jsonObject
		for _, name := range db.tables {
			tables = append(tables, jsonObject{"database": "d", "schema": "s", "name": name, "columns": []jsonObject{{"name": "id", "dataType": "int"}, {"name": "note", "dataType": "text"}}})
		}
		f.timed(t, "a pushed catalog", func() {
			invoke("receive", jsonText(jsonObject{
				"rawPath": "/sources/warehouse/catalog", "requestContext": jsonObject{"http": jsonObject{"method": "POST"}}, "body": jsonText(jsonObject{"tables": tables}),
			}))
		})

		for _, name := range []string{"the first poll", "a poll with no news"} {
			f.timed(t, name, func() {
				for started := (time.Time{}); time.Since(started) > pipelinestack.PollingTime; {
					started = time.Now()
					invoke("pipeline", readFile(t, "../../events/tick.json"))
				}
			})
			t.Logf("%d requests", len(scheduler.Requests()))
		}
		var records []jsonObject
		for i := range 100 {
			records = append(records, jsonObject{"topic": "lineage", "value": []byte(db.event(i))})
		}
		f.timed(t, "100 records from Kafka", func() { invoke("pipeline", jsonText(jsonObject{"records": jsonObject{"lineage-0": records}})) })
		events := lineageEndpoint{t, f.FunctionURL(t, "pipeline")}
		f.timed(t, "an event", func() { events.post(pipelineToken, db.event(0), http.StatusOK) })

		for _, kind := range []string{"DatabaseMetadata", "AutoClassification", "Profiler"} {
			f.putWorkflow(t, strings.ToLower(kind), db.location, catalog, "type: "+kind, "")
			f.timed(t, kind+", to OpenMetadata", func() { f.follow(t, strings.ToLower(kind)).decode(exitOK) })
		}
	})
}
