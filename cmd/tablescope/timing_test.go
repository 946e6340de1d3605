package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/tablescope/tablescope/infra/standin/atlas"
	standin "github.com/tablescope/tablescope/infra/standin/openmetadata"
	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/pipeline/dolphin/dolphintest"
)

// The tests that time are benchmarks, which are here for the rig and the stand-ins.
var timedDatabases = flag.String("time-on", "", "time the stack and the services on these `URLS` of loopback databases, separated by spaces; each needs a twin whose name ends in _copy")

// timedDatabase gives the jobs, events and logs their size: there is a job for each of its tables.
type timedDatabase struct {
	location, host, name string
	tables               []string
	// key is the first column of every table.
	key string
}

func onEachTimed(t *testing.T, work func(*testing.T, *timedDatabase)) {
	if *timedDatabases == "" {
		t.Skip("it runs with -time-on")
	}
	for location := range strings.FieldsSeq(*timedDatabases) {
		address, _ := url.Parse(location)
		db := &timedDatabase{location: location, host: address.Host, name: address.Path[1:]}
		t.Run(db.name, func(t *testing.T) {
			for _, table := range watch(t, location).ingest(exitOK).Catalog.Tables {
				if !table.Derived() {
					db.tables, db.key = append(db.tables, table.Name), table.Columns[0].Name
				}
			}
			work(t, db)
		})
	}
}

func clock(t *testing.T, name string, work func()) {
	t.Helper()
	started := time.Now()
	work()
	t.Logf("%s: %.3f s", name, time.Since(started).Seconds())
}

func (db *timedDatabase) checksOfEach(t *testing.T, checks string) (path string) {
	return checksFile(t, "tables:\n  "+strings.Join(db.tables, ": "+checks+"\n  ")+": "+checks)
}

// scheduler has a workflow for every ten tables, with a run on each of six days. One workflow in ten has just failed.
func (db *timedDatabase) scheduler(t *testing.T) *dolphintest.Server {
	const tasksEach, days = 10, 6
	server, now := dolphintest.Start(t, "process"), time.Now()
	for first := 0; first < len(db.tables); first += tasksEach {
		var tasks []dolphintest.Task
		for i := first; i < min(first+tasksEach, len(db.tables)); i++ {
			sql := fmt.Sprintf("INSERT INTO %s (%[2]s) SELECT %[2]s FROM %s", db.tables[i], db.key, db.tables[i/2])
			tasks = append(tasks, dolphintest.Task{Name: "load_" + db.tables[i], Type: "SQL", Params: jsonObject{"type": "POSTGRESQL", "datasource": 1, "sqlType": "1", "sql": sql}})
		}
		code := int64(first/tasksEach + 1)
		server.Define(code, fmt.Sprint("workflow", code), "", now.AddDate(0, 0, -days), tasks...)
		for day := range days {
			state, start := "SUCCESS", now.AddDate(0, 0, -day).Add(-time.Hour)
			if day == 0 && code%10 == 1 {
				state = "FAILURE"
			}
			var attempts []dolphintest.Attempt
			for _, task := range tasks {
				attempts = append(attempts, dolphintest.Attempt{Name: task.Name, State: state, Log: "ERROR: no space left\n", Start: start, End: start.Add(time.Minute), Params: task.Params})
			}
			server.Run(code*days+int64(day), code, state, start, start.Add(time.Minute), attempts...)
		}
	}
	return server
}

// event tells of a new run of a table's job.
func (db *timedDatabase) event(table int) string {
	dataset := func(table int) []jsonObject {
		return []jsonObject{{"namespace": "postgres://" + db.host, "name": db.name + ".public." + db.tables[table%len(db.tables)]}}
	}
	return jsonText(jsonObject{
		"eventType": "COMPLETE", "eventTime": time.Now(), "run": jsonObject{"runId": fmt.Sprintf("00000000-0000-4000-8000-%012x", time.Now().UnixNano()%(1<<48))},
		"job": jsonObject{"namespace": "bench", "name": "fill_" + db.tables[table%len(db.tables)]}, "inputs": dataset(table / 2), "outputs": dataset(table),
	})
}

// sparkLog repeats the tasks' ends in a log of real Spark, and packs it as Spark does.
func sparkLog(t *testing.T, tasks int) (path string) {
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	lines, err := decoder.DecodeAll([]byte(readFile(t, "../../shared/pipeline/spark/testdata/troubled.zstd")), nil)
	var packed bytes.Buffer
	encoder, _ := zstd.NewWriter(&packed)
	const mark = `{"Event":"SparkListenerTaskEnd"`
	for line := range bytes.Lines(lines) {
		times := 1
		if bytes.HasPrefix(line, []byte(mark)) {
			times = tasks / bytes.Count(lines, []byte(mark))
		}
		for range times {
			_, _ = encoder.Write(line) // Close tells
		}
	}
	if path = filepath.Join(t.TempDir(), "app.zstd"); err != nil || encoder.Close() != nil || os.WriteFile(path, packed.Bytes(), 0o600) != nil {
		t.Fatal("the log was not written", err)
	}
	return path
}

func (e lineageEndpoint) ask(method, path, body string) {
	e.t.Helper()
	request, _ := http.NewRequest(method, e.url+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		e.t.Fatal(err)
	}
	if answer, err := io.ReadAll(response.Body); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		e.t.Fatalf("%s: %s, %v: %.200s", path, response.Status, err, answer)
	}
}

func TestTimeAWorkflowFileAndAResumedRun(t *testing.T) {
	onEachTimed(t, func(t *testing.T, db *timedDatabase) {
		whole, filed, stopped := watch(t, db.location), watch(t, db.location), watch(t, db.location)
		clock(t, "profile", func() { whole.expectExit(exitOK, "profile", db.location) })
		file := writeConfig(t, fmt.Sprintf("source: {url: %q, sourceConfig: {config: {type: Profiler, tableFilterPattern: {excludes: ['.*_old$']}}}}", db.location))
		clock(t, "profile -c", func() { filed.expectExit(exitOK, "profile", "-c", file) })
		const packs = "profiles/*/*/*"
		half := whole.stored(packs) / 2
		if code := stopped.stopAt(func() bool { return stopped.stored(packs) >= half }, syscall.SIGKILL, "profile", db.location); code != -1 {
			t.Fatalf("the run ended by itself, with %d", code)
		}
		clock(t, "--resume", func() { t.Log(stopped.expectExit(exitOK, "profile", db.location, "--resume").stderr) })
	})
}

func TestTimeThePipelinesAndServe(t *testing.T) {
	onEachTimed(t, func(t *testing.T, db *timedDatabase) {
		w, scheduler, log := watch(t, db.location), db.scheduler(t), sparkLog(t, 100*len(db.tables))
		clock(t, "pipelines spark", func() { w.expectExit(exitFindings, "pipelines", "spark", log) })
		for range 3 {
			w.expectExit(exitOK, "profile", db.location, "--source-name", "shop")
		}
		t.Setenv(dolphinTokenVariable, dolphintest.Token)
		for _, name := range []string{"the first poll", "a poll with no news"} {
			clock(t, name, func() { w.expectExit(exitOK, "pipelines", "poll", scheduler.URL) })
			t.Logf("%d requests", len(scheduler.Requests()))
		}

		var listed struct{ Issues []struct{ ID string } }
		if err := json.Unmarshal([]byte(w.expectExit(exitOK, "issues", "--format", "json").stdout), &listed); err != nil {
			t.Fatal(err)
		}
		var served lineageEndpoint
		table := "shop." + db.name + ".public." + db.tables[0]
		clock(t, "serve starts", func() { served = w.serve(nil) })
		clock(t, "the first page", func() { served.ask(http.MethodGet, "", "") })
		clock(t, "a table's page", func() { served.ask(http.MethodGet, "api/table?id="+table, "") })
		clock(t, "a mute", func() {
			served.ask(http.MethodPost, "api/mute", jsonText(jsonObject{"issue": listed.Issues[0].ID, "muted": true}))
		})
		clock(t, "a tag", func() {
			served.ask(http.MethodPost, "api/tag", jsonText(jsonObject{"table": table, "tag": "x", "present": true}))
		})
		for _, name := range []string{"ten events of new jobs", "ten of known jobs"} {
			clock(t, name, func() {
				for i := range 10 {
					served.post(pipelineToken, db.event(i), http.StatusOK)
				}
			})
		}
	})
}

func TestTimeTheSinks(t *testing.T) {
	onEachTimed(t, func(t *testing.T, db *timedDatabase) {
		metrics, om, at := testbed.Postgres.NewDatabase(t), standin.Start(t, standin.Options{}), atlas.Start(t, atlas.Options{Password: "secret"})
		role, location := metrics.NewUser(t)
		lineage := startHook(t)
		lineage.setDown(true)
		om.Fail(http.StatusUnauthorized)
		at.Down()
		for _, sink := range []struct {
			name, settings string
			mend           func()
			requests       func() int
		}{
			{"postgres", postgresSink(location), func() { metrics.Exec(t, "CREATE SCHEMA tablescope; GRANT USAGE, CREATE ON SCHEMA tablescope TO "+role) }, func() int { return 0 }},
			{
				"metadata-rest", fmt.Sprintf("{type: metadata-rest, config: {}}\nworkflowConfig: {openMetadataServerConfig: {hostPort: %q, authProvider: openmetadata, securityConfig: {jwtToken: %q}}}", om.URL, om.Token),
				om.Up, func() int { return len(om.Requests()) },
			},
			{"atlas", fmt.Sprintf("{type: atlas, config: {url: %q, username: admin, password: secret}}", at.URL), at.Up, at.Requests},
			{"openlineage", fmt.Sprintf("{type: openlineage, config: {url: %q}}", lineage.URL), func() { lineage.setDown(false) }, func() int { return len(lineage.digests) }},
		} {
			command := sinkWorkflow(t, db.location, sink.settings)
			command(exitIncomplete, "profile")
			sink.mend()
			before := sink.requests()
			clock(t, "deliver to "+sink.name, func() { command(exitOK, "deliver") })
			clock(t, "the next profile, with delivery", func() { command(exitOK, "profile") })
			t.Logf("%d requests in both", sink.requests()-before)
		}
	})
}

func TestTimeTheAlertsAndTheDemo(t *testing.T) {
	onEachTimed(t, func(t *testing.T, db *timedDatabase) {
		w, receiver := watch(t, db.location), startHook(t)
		alerts := receiver.file(t, "all")
		receiver.setDown(true)
		w.run("test", db.location, "--source-name", "shop", "--alerts", alerts, "--checks", db.checksOfEach(t, "{checks: [row_count: 0]}"))
		receiver.setDown(false)
		clock(t, "deliver to a webhook", func() { w.expectExit(exitOK, "deliver", db.location, "--source-name", "shop", "--alerts", alerts) })
		if len(receiver.digests) == 0 {
			t.Error("no alert was owed")
		}
		clock(t, "demo", func() { (&watched{t: t, store: t.TempDir()}).expectExit(exitOK, "demo") })
	})
}
