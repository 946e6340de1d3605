package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/issue"
)

const signingSecret = "whsec_c2lnbmluZy1rZXktb2YtdGhpcnR5LXR3by1ieXRlcyE="

// hook is a webhook's receiver. It keeps each digest as "group: event title, event title".
type hook struct {
	URL     string
	lock    sync.Mutex
	down    bool
	digests []string
}

func startHook(t *testing.T) *hook {
	h := &hook{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.lock.Lock()
		defer h.lock.Unlock()
		var event struct{ Data issue.News }
		if body, _ := io.ReadAll(r.Body); h.down || json.Unmarshal(body, &event) != nil {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		var items []string
		for _, item := range event.Data.Items {
			items = append(items, fmt.Sprint(item.Event, " ", item.Title))
		}
		h.digests = append(h.digests, event.Data.Group+": "+strings.Join(items, ", "))
	}))
	t.Cleanup(server.Close)
	h.URL = server.URL + "/T0KEN-in-the-path"
	return h
}

func (h *hook) setDown(down bool) {
	h.lock.Lock()
	defer h.lock.Unlock()
	h.down = down
}

// expect checks what has come since the last call.
func (h *hook) expect(t *testing.T, want ...string) {
	t.Helper()
	h.lock.Lock()
	defer h.lock.Unlock()
	if slices.Sort(h.digests); !slices.Equal(h.digests, want) {
		t.Errorf("the digests are %q, want %q", h.digests, want)
	}
	h.digests = nil
}

// file has a group for each name with its routing.
func (h *hook) file(t *testing.T, groups ...string) string {
	path, text := filepath.Join(t.TempDir(), "alerts.yaml"), "alerts:\n"
	for _, group := range groups {
		text += fmt.Sprintf("  - {name: %s, webhook: {url: %q, secret: %q}}\n", group, h.URL, signingSecret)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (w *watched) expectExit(code int, args ...string) *outcome {
	w.t.Helper()
	o := w.run(args...)
	if o.store = w.store; o.code != code {
		w.t.Fatalf("%q: exit %d, want %d:\n%s%.2000s", args, o.code, code, o.stderr, o.stdout)
	}
	return o
}

func (w *watched) listed(flags ...string) []issue.Issue {
	w.t.Helper()
	var listed struct{ Issues []issue.Issue }
	if err := json.Unmarshal([]byte(w.expectExit(exitOK, append([]string{"issues", "--format", "json"}, flags...)...).stdout), &listed); err != nil || listed.Issues == nil {
		w.t.Fatalf("there is no list of issues: %v", err)
	}
	return listed.Issues
}

func (w *watched) expectIssues(want string, flags ...string) []issue.Issue {
	w.t.Helper()
	issues := w.listed(flags...)
	var titles []string
	for _, i := range issues {
		titles = append(titles, i.Title)
	}
	if got := strings.Join(titles, ", "); got != want {
		w.t.Fatalf("the issues are %q, want %q", got, want)
	}
	return issues
}

func TestAChecksIssueOutlastsItsTablesGoingAndComing(t *testing.T) {
	t.Parallel()
	path, db := newSQLite(t, "CREATE TABLE other (n int); CREATE TABLE away (id int, total int); INSERT INTO away VALUES (1, -1)")
	w, h := &watched{t: t, store: t.TempDir()}, startHook(t)
	test := []string{"test", path, "--alerts", h.file(t, "all"), "--checks", checksFile(t, `tables:
  orders: {columns: {total: [between: {min: 0}, between: {max: 9}]}}
  other: {columns: {n: [not_null]}}`)}
	const title, come, leave = "orders.total between", "ALTER TABLE away RENAME TO orders", "ALTER TABLE orders RENAME TO away"
	after := func(statement string, code int, titles string, flags ...string) []issue.Issue {
		t.Helper()
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
		w.expectExit(code, append(test, flags...)...)
		return w.expectIssues(titles, "--kind", "check")
	}
	// The first round's issue opens while the table is missing, and the second's while it is there.
	after("SELECT 1", exitIncomplete, title+", "+title)
	for _, begin := range []string{come, "UPDATE orders SET total = -1"} {
		failing := after(begin, exitFindings, title)[0]
		after("SELECT 1", exitOK, title, "--table", "other")
		after(leave, exitIncomplete, title+", "+title)
		after("SELECT 1", exitOK, title+", "+title, "--table", "other")
		if still := after(come, exitFindings, title)[0]; still.ID != failing.ID || still.Unjudged {
			t.Errorf("the issue was %+v, and is %+v", failing, still)
		}
		after("UPDATE orders SET total = 1", exitOK, "")
	}
	for _, closed := range w.listed("--kind", "check", "--all") {
		if closed.Resolution != issue.Recovered {
			t.Errorf("%s is %s", closed.Title, closed.Resolution)
		}
	}
}

func TestABreakingChangeIsToldOnceToItsGroupsAndSoIsItsUndoing(t *testing.T) {
	t.Parallel()
	path, db := newSQLite(t, "CREATE TABLE orders (id int, total int); CREATE TABLE users (id int, email text)")
	alter := func(ddl string) {
		if _, err := db.ExecContext(t.Context(), ddl); err != nil {
			t.Fatal(err)
		}
	}
	w, h := &watched{t: t, store: t.TempDir()}, startHook(t)
	alerts := h.file(t, "all", "sales, tables: order*", "finance, tags: money", "privacy, tags: [sensitive]", "elsewhere, sources: [other]")
	profile := []string{"profile", path, "--alerts", alerts}
	w.expectExit(exitOK, profile...)
	w.expectIssues("")
	expectParts(t, w.expectExit(exitOK, "deliver", path, "--alerts", alerts, "--test-alerts").stdout, "sales, webhook: sent")
	h.expect(t, "all: opened a test of this channel", "finance: opened a test of this channel", "privacy: opened a test of this channel", "sales: opened a test of this channel")

	w.expectExit(exitOK, "tag", "add", "money", "--table", "orders", "--column", "total")
	alter("ALTER TABLE orders DROP total; ALTER TABLE users DROP email; ALTER TABLE users ADD harmless int")
	expectParts(t, w.expectExit(exitOK, profile...).stderr, "Issues: 2 new", "main.orders.total column dropped", "Sent an alert for sales to webhook")
	w.expectExit(exitOK, profile...)
	h.expect(t, "all: opened main.orders.total column dropped, opened main.users.email column dropped", "finance: opened main.orders.total column dropped",
		"privacy: opened main.users.email column dropped", "sales: opened main.orders.total column dropped")

	email := w.expectIssues("main.users.email column dropped", "--table", "users", "--kind", "schema_change")[0].ID
	expectParts(t, w.expectExit(exitOK, "issues", "mute", email[:8], "--for", "7d").stdout, "open, muted", "Muted until", "all, privacy")
	expectParts(t, w.expectExit(exitOK, "issues", "mark", email, "good").stdout, "good alarm")
	expectParts(t, w.expectExit(exitOK, "issues", "list").stdout, email, "muted, good alarm", "breaking change; it was TEXT")

	// A run without the groups finds the recovery, and the webhook is down for the next.
	alter("ALTER TABLE orders ADD total int; ALTER TABLE users ADD email text")
	w.expectExit(exitOK, "ingest", path)
	h.setDown(true)
	failed := w.expectExit(exitIncomplete, profile...)
	expectParts(t, failed.stderr, "an alert for sales is still owed to webhook", "403", "tablescope deliver")
	failed.expectNowhere("T0KEN", signingSecret[6:])
	expectParts(t, w.expectExit(exitOK, "issues").stderr, "have not arrived (3)")
	expectParts(t, w.expectExit(exitIncomplete, "deliver", path).stderr, "these settings do not have it")
	expectParts(t, w.expectExit(exitIncomplete, "deliver", path, "--alerts", alerts, "--test-alerts").stdout, "403")
	h.setDown(false)
	expectParts(t, w.expectExit(exitOK, "deliver", path, "--alerts", alerts).stdout, "Sent an alert for all")
	expectParts(t, w.expectExit(exitOK, "deliver", path, "--alerts", alerts).stdout, "Nothing is owed")
	h.expect(t, "all: recovered main.orders.total column dropped", "finance: recovered main.orders.total column dropped", "sales: recovered main.orders.total column dropped")
	w.expectIssues("")
	w.expectIssues("main.orders.total column dropped, main.users.email column dropped", "--all")

	for want, args := range map[string][]string{
		"no such issue": {"show", "zz"}, "takes one issue's ID": {"mute"}, "good, false or none": {"mark", email, "bad"}, "such as 12h": {"mute", email, "--for", "7"},
		"--kind must be": {"--kind", "odd"}, "unknown command": {"shwo"},
	} {
		expectParts(t, w.expectExit(exitCannotRun, append([]string{"issues"}, args...)...).stderr, want)
	}
}

func TestARunThatCannotConnectAndATableThatFailsOpenIssues(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, "CREATE TABLE a (n int); CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS n WITH NO DATA")
	w, h := &watched{t: t, store: t.TempDir()}, startHook(t)
	alerts := h.file(t, "all")
	profile := func(code int, location string, flags ...string) *outcome {
		return w.expectExit(code, append([]string{"profile", location, "--alerts", alerts}, flags...)...)
	}
	wrong := strings.Replace(db.URL, "@", "-mistyped@", 1)
	w.expectExit(exitCannotRun, "profile", db.URL+"_mistyped") // whose issue no run would close
	w.expectIssues("")
	for range 2 {
		profile(exitCannotRun, wrong).expectNowhere("-mistyped")
	}
	profile(exitOK, db.URL, "--table", "a")
	if found := w.expectIssues("profile run failed")[0]; found.Runs != 2 || !strings.Contains(found.Message, "refused the password") {
		t.Errorf("the issue is %+v", found)
	}
	h.expect(t, "all: opened profile run failed")

	profile(exitIncomplete, db.URL)
	h.expect(t, "all: opened public.unfilled could not be profiled, recovered profile run failed")
	db.Exec(t, "REFRESH MATERIALIZED VIEW unfilled")
	profile(exitOK, db.URL, "--table", "a")
	h.expect(t)
	profile(exitOK, db.URL)
	h.expect(t, "all: recovered public.unfilled could not be profiled")
	w.expectExit(exitCannotRun, "profile", wrong) // now that it is known, also without alerts
	w.expectIssues("profile run failed")
}

func TestAFailedCheckIsToldOnceAndAnAlertThatIsOwedOutranksIt(t *testing.T) {
	t.Parallel()
	path, db := newSQLite(t, "CREATE TABLE a (email text); INSERT INTO a VALUES (NULL), ('ada@example.com'); CREATE TABLE b (n int)")
	w, h := &watched{t: t, store: t.TempDir()}, startHook(t)
	test := []string{"test", path, "--alerts", h.file(t, "all", "pager, severity: fail"), "--checks", checksFile(t, `tables:
  a: {columns: {email: [not_null, {matches: {pattern: '^b', severity: warn}}]}}
  b: {checks: [{row_count: {max: 5}}]}`)}
	h.setDown(true)
	w.expectExit(exitIncomplete, test...)
	expectParts(t, w.expectExit(exitOK, append(test, "--table", "b")...).stderr, "an earlier alert for pager is still owed")
	h.setDown(false)
	w.expectExit(exitFindings, test...).expectNowhere("ada@example.com")
	w.expectExit(exitOK, append(test, "--table", "b")...)
	h.expect(t, "all: opened a.email not_null, opened a.email matches", "pager: opened a.email not_null")
	if _, err := db.ExecContext(t.Context(), "DELETE FROM a"); err != nil {
		t.Fatal(err)
	}
	w.expectExit(exitOK, test...)
	h.expect(t, "all: recovered a.email not_null, recovered a.email matches", "pager: recovered a.email not_null")
}

func TestALostFileOrAMistakeInTheChecksIsAFailedRun(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE a (n int)")
	w, h := &watched{t: t, store: t.TempDir()}, startHook(t)
	test := func(code int, rule string) {
		w.expectExit(code, "test", path, "--alerts", h.file(t, "all"), "--checks", checksFile(t, "tables: {a: {columns: {n: ["+rule+"]}}}"))
	}
	test(exitCannotRun, "[")
	test(exitOK, "not_null")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	test(exitCannotRun, "not_null")
	h.expect(t, "all: opened test run failed", "all: opened test run failed", "all: recovered test run failed")
	w.expectExit(exitCannotRun, "profile", path+"-mistyped")
	w.expectIssues("test run failed")
}

func TestAProfileThatRecordsNoCatalogNoticesThatAFailingTableIsGone(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, "CREATE TABLE a (n int); CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS n WITH NO DATA")
	w := &watched{t: t, store: t.TempDir()}
	w.expectExit(exitOK, "ingest", db.URL)
	w.expectExit(exitIncomplete, "profile", db.URL)
	w.expectExit(exitOK, "profile", db.URL, "--exclude", "unfilled")
	w.expectIssues("public.unfilled could not be profiled")
	db.Exec(t, "DROP MATERIALIZED VIEW unfilled")
	w.expectExit(exitOK, "profile", db.URL)
	w.expectIssues("")
}
