package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tablescope/tablescope/infra/rig"
	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/pipeline/dolphin/dolphintest"
)

const pipelineToken = "a-token-of-the-tests"

// recently moves the samples in events/, which happened at about 03:00, to the last hours.
func recently(t *testing.T, sample string, replacements ...string) string {
	hour := time.Now().UTC().Add(-time.Hour)
	text := strings.NewReplacer(replacements...).Replace(readFile(t, "../../events/"+sample))
	return strings.NewReplacer("2027-01-02T03", hour.Format("2006-01-02T15"), "2027-01-02 03", hour.Format("2006-01-02 15")).Replace(text)
}

// successIn is the end of a later run of the samples' task, which wrote public.sales of a database.
func successIn(t *testing.T, db *testbed.Database) string {
	address, _ := url.Parse(db.URL)
	return recently(t, "openlineage-start.json", "START", "COMPLETE", "2027-01-02T03:00:05Z", time.Now().UTC().Format(time.RFC3339), "000000000002", "000000000009",
		"db.example.com:5432", address.Host, "shop.public", db.Name+".public")
}

func salesDatabase(t *testing.T) *testbed.Database {
	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, "CREATE TABLE orders (created_at timestamp, total int); CREATE TABLE sales AS SELECT current_date AS day, 1 AS amount; CREATE VIEW totals AS SELECT sum(amount) FROM sales")
	return db
}

type lineageEndpoint struct {
	t   *testing.T
	url string
}

func (e lineageEndpoint) post(token, body string, status int) {
	e.t.Helper()
	request, _ := http.NewRequest(http.MethodPost, e.url+"api/v1/lineage", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != status {
		e.t.Fatalf("got %v, %v, want %d", response, err, status)
	}
}

// useRealClient has openlineage-python tell, plain and in gzip, that a task found no login yesterday.
func (e lineageEndpoint) useRealClient() {
	e.t.Helper()
	client := exec.CommandContext(e.t.Context(), testbed.Tool(e.t, "the OpenLineage client", "openlineage/bin/python"), "-I",
		"../../shared/pipeline/monitor/testdata/client.py", e.url, pipelineToken, time.Now().AddDate(0, 0, -1).Format(time.DateOnly))
	client.Env = []string{"HOME=" + e.t.TempDir()}
	if output, err := client.CombinedOutput(); err != nil || !strings.Contains(string(output), "a wrong token gets 401") {
		e.t.Fatalf("%v: %s", err, output)
	}
}

// serve runs that command, taking events, until the test ends.
func (w watched) serve(env []string, flags ...string) lineageEndpoint {
	command := exec.CommandContext(w.t.Context(), os.Args[0], append([]string{"serve", "--port", "0", "--store", w.store}, flags...)...)
	var log strings.Builder
	command.Env, command.Stderr = slices.Concat(commandEnv(), env, []string{endpointTokenVariable + "=" + pipelineToken}), &log
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, time.Minute
	stdout, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		if err := command.Wait(); !command.ProcessState.Success() || w.t.Failed() {
			w.t.Errorf("serve ended with %v: %s", err, &log)
		}
	})
	announced, _ := bufio.NewReader(stdout).ReadString('\n')
	return lineageEndpoint{w.t, strings.TrimSpace(announced[strings.LastIndex(announced, " ")+1:])}
}

func TestPipelinesFromFiles(t *testing.T) {
	t.Parallel()
	w := watched{t: t, store: t.TempDir()}
	events := filepath.Join(t.TempDir(), "events.jsonl")
	if err := os.WriteFile(events, []byte(recently(t, "openlineage-fail.json")+recently(t, "openlineage-start.json")+`{"what": 1}`+recently(t, "glue.json")), 0o600); err != nil {
		t.Fatal(err)
	}
	expectParts(t, w.expectExit(exitOK, "pipelines").stdout, "No pipelines")
	sent := w.expectExit(exitIncomplete, "pipelines", "send", events)
	expectParts(t, sent.stdout+sent.stderr, "1 new, 0 closed, 1 open", "events.jsonl, event 3: it is not an OpenLineage event", "nightly/load_sales failed")
	expectParts(t, w.expectExit(exitOK, "pipelines").stdout, "\nnightly ", "\n  load_sales ", "failed ", "4m0s  F", "\ncompact ")
	expectParts(t, w.expectExit(exitOK, "pipelines", "runs", "load_*").stdout, "nightly/load_sales (airflow): 1 run", "postgres://etl:***@")
	expectParts(t, w.expectExit(exitOK, "pipelines", "look", "--format", "json").stdout, `"open": 1`)
	expectParts(t, w.expectExit(exitOK, "issues", "--kind", "failed_job", "--format", "json").stdout, `"errors"`, "shop.public.sales")
	expectParts(t, w.expectExit(exitOK, "pipelines", "retire", "nightly").stdout, "1 closed, 0 open")
	expectParts(t, w.expectExit(exitFindings, "pipelines", "spark", "../../shared/pipeline/spark/testdata/troubled.lz4").stdout, "findings 3", "skew: stage 0.0")
	tablescope(t, "pipelines", "runs", "nothing").expectRefusal("no workflow or task matches")
	tablescope(t, "pipelines", "send", "pipelines_test.go").expectRefusal("not JSON")
	tablescope(t, "pipelines", "poll", "http://127.0.0.1:1", "--api-zone", "Mars").expectRefusal("not a time zone")
}

func TestServeTakesEventsPollsAlertsAndProfiles(t *testing.T) {
	t.Parallel()
	db, w, scheduler := salesDatabase(t), watched{t: t, store: t.TempDir()}, dolphintest.Start(t, "process")
	address, _ := url.Parse(db.URL)
	address.User = url.User(address.User.Username())
	scheduler.Define(1, "hourly", "", time.Now())
	scheduler.Run(1, 1, "FAILURE", time.Now().Add(-time.Hour), time.Now())
	alerts := make(chan string, 10)
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		alerts <- string(body)
	}))
	t.Cleanup(slack.Close)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	events := w.serve([]string{dolphinTokenVariable + "=" + dolphintest.Token, "PGPASSWORD=" + passwordOf(db)},
		"--profile", "--poll", scheduler.URL, "--alerts", checksFile(t, "alerts: [{name: team, slack: {url: '"+slack.URL+"'}}]"))
	// The store was empty when it started.
	w.expectExit(exitOK, "ingest", db.URL, "--source-name", "shop")
	w.expectExit(exitOK, "source", "add", "shop", address.String())
	w.expectExit(exitOK, "source", "checks", "shop", checksFile(t, "tables: {sales: {checks: [row_count: {min: 2}]}}"))
	expectAlert := func(part string) {
		for {
			select {
			case alert := <-alerts:
				if strings.Contains(alert, part) {
					return
				}
			case <-ctx.Done():
				t.Fatalf("no alert has %q", part)
			}
		}
	}
	expectAlert("NEW, fail: hourly failed")
	events.post("wrong", recently(t, "openlineage-fail.json"), http.StatusUnauthorized)
	events.post(pipelineToken, recently(t, "openlineage-fail.json"), http.StatusOK)
	expectAlert("does not exist")
	events.post(pipelineToken, successIn(t, db), http.StatusOK)
	expectAlert("sales row_count")
	if stored := w.expectExit(exitOK, "history", "--format", "json").stdout; !strings.Contains(stored, `"sales"`) || strings.Contains(stored, `"orders"`) {
		t.Errorf("more or less than the table that was written has been profiled: %s", stored)
	}
	events.useRealClient()
	expectAlert("no login with password=")
}

func TestTheStackWatchesPipelines(t *testing.T) {
	t.Parallel()
	db, account, scheduler := salesDatabase(t), startAccount(t), dolphintest.Start(t, "process")
	stack := account.Deploy(t, rig.Options{Parameters: map[string]string{
		"PipelineTokenSecretArn": account.NewSecret(t, pipelineToken), "ProfileAfterTasks": "true", "AlertEmail": "data@example.com", "WatchAwsJobs": "true",
		"DolphinSchedulerUrl": scheduler.URL, "DolphinSchedulerSecretArn": account.NewSecret(t, dolphintest.Token),
	}})
	f := &fleet{&deployment{stack, account, passwordOf(db)}, watched{t: t, store: stack.Store}, map[string]bool{}}
	mails := f.subscribe(t)
	f.register("shop", "--secret", secretFor(t, account, db.URL))
	f.expectExit(exitOK, "ingest", "shop")
	invoke := func(payload string) {
		t.Helper()
		if response, failed := f.Invoke(t, "pipeline", []byte(payload)); failed {
			t.Fatalf("the function answered %s", response)
		}
	}
	events := lineageEndpoint{t, f.FunctionURL(t, "pipeline")}

	events.post("wrong", "{}", http.StatusUnauthorized)
	events.post(pipelineToken, "{}", http.StatusBadRequest)
	events.post(pipelineToken, recently(t, "openlineage-fail.json"), http.StatusOK)
	expectParts(t, mails(), "tablescope pipelines: 1 new", `nightly/load_sales failed`, `column "total" does not exist`)
	success := successIn(t, db)
	events.post(pipelineToken, success, http.StatusOK)
	events.post(pipelineToken, success, http.StatusOK)
	executions := f.Executions(t)
	if len(executions) != 1 {
		t.Fatalf("a success that was told twice started %q", executions)
	}
	f.Wait(t, executions[0])
	expectParts(t, mails(), "RECOVERED: nightly/load_sales failed")
	if stored := f.expectExit(exitOK, "history", "--format", "json").stdout; !strings.Contains(stored, `"sales"`) || strings.Contains(stored, `"orders"`) {
		t.Errorf("more or less than the table that was written has been profiled: %s", stored)
	}

	invoke(recently(t, "step-functions.json", "stateMachine:export", "stateMachine:"+f.Name+"-profile"))
	invoke(recently(t, "glue.json"))
	f.Refuse("pipeline", rig.Refusal{Times: 1, Status: http.StatusForbidden, Code: "AccessDenied", When: func(call rig.Call) bool { return call.Action == "PutObject" }})
	if _, failed := f.Invoke(t, "pipeline", []byte(readFile(t, "../../events/kafka.json"))); !failed {
		t.Error("a batch that was not stored would not come again")
	}
	invoke(readFile(t, "../../events/kafka.json"))
	plantIn(scheduler)
	invoke(readFile(t, "../../events/tick.json"))
	firstTold := mails()
	expectParts(t, firstTold, "polled/t0 failed", "ERROR: no space", "Downstream")
	listed, letters := f.expectExit(exitOK, "pipelines").stdout, f.DeadLetters(t)
	expectParts(t, listed, "compact", "sessions", "copy_orders")
	expectParts(t, strings.Join(letters, "\n"), "a request: eventTime must be", "topic lineage, partition 0, offset 15: the message is not JSON")
	if len(letters) != 2 || strings.Contains(listed, "-profile") || strings.Contains(strings.Join(letters, ""), "not-a-real-password") {
		t.Errorf("the dead letters are %q, and the jobs are\n%s", letters, listed)
	}

	events.useRealClient()
	expectParts(t, mails(), "no login with password=***")

	var records []jsonObject
	for _, event := range leakyEvents() {
		records = append(records, jsonObject{"topic": "lineage", "value": []byte(event)})
	}
	invoke(jsonText(jsonObject{"records": jsonObject{"lineage-0": records}}))
	events.post(pipelineToken, leakyEvents()[0], http.StatusOK)
	events.post(pipelineToken, leakyEvents()[len(records)-1], http.StatusBadRequest)
	told, letters := mails(), f.DeadLetters(t)
	if expectParts(t, told, "glued failed"); len(letters) != 3 {
		t.Errorf("the dead letters are %q", letters)
	}
	secrets := []string{plantedSecret, strings.ToLower(plantedSecret), "not-a-real-password", pipelineToken, dolphintest.Token}
	(&outcome{t: t, stdout: firstTold + told + strings.Join(letters, ""), store: t.TempDir()}).expectNowhere(secrets...)
	f.expectClean(t, secrets...)
	for _, permission := range f.Unused() {
		if (strings.HasPrefix(permission, "pipeline ") || strings.HasPrefix(permission, "poll ")) && permission != "pipeline s3:GetObject changes/*" { // the test of every permission drops a view
			t.Errorf("nothing used the permission: %s", permission)
		}
	}
}
