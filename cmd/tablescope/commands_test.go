package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tablescope/tablescope/infra/testbed"
)

func TestRunsBuildUpAHistory(t *testing.T) {
	t.Parallel()
	path, db := newSQLite(t, "CREATE TABLE a (n int); CREATE TABLE b (n int)")
	store := t.TempDir()
	first := profiled(t, exitOK, path, "--store", store)
	if _, err := db.Exec("INSERT INTO a VALUES (1)"); err != nil {
		t.Fatal(err)
	}
	var together sync.WaitGroup
	for range 3 {
		together.Go(func() {
			if o := tablescope(t, "profile", path, "--store", store, "--exclude", "b"); o.code != exitOK {
				t.Error(o.stderr)
			}
		})
	}
	together.Wait()

	var listed struct{ Runs []listedRun }
	if err := json.Unmarshal([]byte(tablescope(t, "history", "--store", store, "--format", "json").stdout), &listed); err != nil || len(listed.Runs) != 4 {
		t.Fatalf("%d runs: %v", len(listed.Runs), err)
	}
	if oldest := tablescope(t, "show", listed.Runs[3].Run, "--store", store, "--format", "json"); oldest.stdout != first.stdout {
		t.Errorf("the first run reads back as\n%s\nand was\n%s", oldest.stdout, first.stdout)
	}
	expectParts(t, tablescope(t, "show", "--store", store).stdout, "main.a  1 row,")
	expectParts(t, tablescope(t, "show", "--store", store, "--table", "b").stdout, "main.b  0 rows", listed.Runs[3].Run)
	expectParts(t, tablescope(t, "history", "--store", store).stdout, listed.Runs[0].Run, path)
	tablescope(t, "show", "other", "--store", store).expectRefusal("no such run")

	summaries, _ := filepath.Glob(filepath.Join(store, "runs", "*", listed.Runs[0].Run+".json"))
	if err := os.WriteFile(summaries[0], []byte(`{"formatVersion": 2, "tables": "in another shape"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	tablescope(t, "show", "--store", store).expectRefusal("format version 2", "upgrade")
}

func TestAMistypedStoreOrTableIsNoAllClear(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE a (n int); INSERT INTO a VALUES (1)")
	w := &watched{t: t, store: t.TempDir()}
	w.expectExit(exitOK, "profile", path, "--checks", checksFile(t, "tables: {a: {columns: {n: [not_null]}}}"))
	mistyped := &watched{t: t, store: w.store + "x"}
	for _, command := range []string{"history", "show", "failures", "catalog", "changes", "issues", "report --out -"} {
		mistyped.run(strings.Fields(command)...).expectRefusal("there is no store in")
		w.run(append(strings.Fields(command), "--table", "b")...).expectRefusal(`"b"`)
		w.expectExit(exitOK, append(strings.Fields(command), "--table", "a")...)
	}
	project := t.TempDir()
	if err := errors.Join(os.MkdirAll(filepath.Join(project, "sources", "shop"), 0o700), os.Mkdir(filepath.Join(project, "runs"), 0o700)); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{
		"profile shop", "test shop", "pipelines", "pipelines look", "pipelines runs x", "pipelines retire x", "source list", "source remove x", "impact a", "issues show 3fa9", "issues mute 3fa9",
		"lineage alias", "lineage remove x", "tag add x --table a", "deliver " + path,
	} {
		for _, none := range []string{mistyped.store, path, filepath.Dir(path), project} {
			(&watched{t: t, store: none}).run(strings.Fields(command)...).expectRefusal("there is no store in")
		}
	}
	mistyped.expectExit(exitOK, "deliver", path, "--test-alerts", "--alerts", startHook(t).file(t, "all"))
	mistyped.expectExit(exitOK, "source", "add", "first", path)
}

func TestARunOfNoTableIsNoSuccess(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE VIEW a AS SELECT 1 AS n")
	w := &watched{t: t, store: t.TempDir()}
	for _, command := range []string{"profile", "profile --dry-run", "classify"} {
		expectParts(t, w.expectExit(exitIncomplete, append(strings.Fields(command), path)...).stderr, "there is no table to read")
		w.expectExit(exitOK, append(strings.Fields(command), path, "--views")...)
	}
}

func TestAUserWhoSeesNothingGetsNoSuccess(t *testing.T) {
	t.Parallel()
	db := testbed.MySQL.NewDatabase(t)
	_, location := db.NewUser(t)
	w, server := &watched{t: t, store: t.TempDir()}, strings.Replace(location, "/"+db.Name, "/", 1)
	for range 2 {
		expectParts(t, w.expectExit(exitIncomplete, "ingest", server).stderr, "there is no database to describe")
	}
	w.expectExit(exitIncomplete, "profile", server)
	expectParts(t, w.expectExit(exitFindings, "doctor", server).stdout, "shows this user no table")
}

func TestTheWidestSQLiteTableIsRead(t *testing.T) {
	t.Parallel()
	const widest = 2000
	names, values := make([]string, widest), make([]string, widest)
	for i := range widest {
		names[i], values[i] = fmt.Sprint("c", i, " int"), fmt.Sprint(i)
	}
	path, _ := newSQLite(t, "CREATE TABLE a ("+strings.Join(names, ", ")+"); INSERT INTO a VALUES ("+strings.Join(values, ", ")+")")
	o := profiled(t, exitOK, path)
	o.expect("a", "c3", "sum=3")
	o.expect("a", "c1999", "sum=1999")
}

func TestASourceNameMustBeKnownAndMayBeARelativePath(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE a (n int); INSERT INTO a VALUES (NULL)")
	w := &watched{t: t, store: t.TempDir()}
	w.expectExit(exitFindings, "profile", path, "--checks", checksFile(t, "tables: {a: {columns: {n: [not_null]}}}"))
	here, _ := os.Getwd()
	relative, _ := filepath.Rel(here, path)
	for _, command := range []string{"history", "show", "failures --check N", "catalog", "changes", "issues", "report --out -", "tag add x --table a"} {
		w.run(append(strings.Fields(command), "--source-name", "mistyped")...).expectRefusal(`no source is named "mistyped"`)
		if o := w.run(append(strings.Fields(command), "--source-name", relative)...); o.code > exitFindings {
			t.Errorf("%s: exit %d: %s", command, o.code, o.stderr)
		}
	}
	w.expectIssues("a.n not_null", "--source-name", relative)
	w.run("report", "--out", path).expectRefusal("is not replaced")
	w.expectExit(exitOK, "source", "add", "new", path)
	w.expectIssues("", "--source-name", "new")
}

func TestADataFileNeedsNoTableInADiff(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1), (2)")
	export := saveAs(t, t.TempDir(), "export.csv", "id\n1\n")
	expectCounts(t, diffed(t, exitFindings, export, path, "orders").Counts, "1 0 0 1")
	expectCounts(t, diffed(t, exitFindings, path, "orders", export).Counts, "1 0 1 0")
}

func TestRowsThatWereNotCountedAreNotShownAsNone(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE a (n int); INSERT INTO a VALUES (1)")
	for _, args := range [][]string{{"classify", path}, {"profile", path, "--dry-run"}} {
		if out := tablescope(t, args...).stdout; !strings.Contains(out, "1 table in ") || strings.Contains(out, " 0 rows") || strings.Contains(out, "  0  ") {
			t.Errorf("%s printed:\n%s", args[0], out)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE Orders (n int); CREATE VIEW recent AS SELECT 1")
	missing := filepath.Join(t.TempDir(), "missing.sqlite")
	for want, args := range map[string][]string{
		"takes one SOURCE":           {"profile"},
		"did you mean profile":       {"profle"},
		"unknown flag":               {"profile", path, "--tabel", "x"},
		"text or json":               {"profile", path, "--format", "xml"},
		"connections must be from 1": {"profile", path, "--connections", "0"},
		"did you mean main.Orders":   {"profile", path, "--table", "orders"},
		"main.recent is a view":      {"profile", path, "--table", "rec*"},
		"takes a whole number":       {"profile", path, "--history-days", "1.5"},
		"such as 90s":                {"profile", path, "--max-snapshot-age", "5"},
		"at least 64 MiB":            {"profile", path, "--memory", "512"},
		"is not a file":              {"profile", missing},
		"not a SQLite database":      {"profile", "testdata/kinds.sqlite.sql"},
		"cannot use the store":       {"profile", path, "--store", path},
		"--stack NAME":               {"start"},
		"choose with --table":        {"history", "shop"},
		"remove takes NAME":          {"source", "remove"},
		"did you mean show":          {"issues", "shwo"},
		"with --checks":              {"test", path, "-c", checksFile(t, "tables: {Orders: {columns: {n: [not_null]}}}")},
		"does not go with a FILE":    {"source", "checks", "shop", "checks.yaml", "--remove"},
		"prints HTML":                {"report", "--out", "-", "--format", "json"},
	} {
		tablescope(t, args...).expectRefusal(want)
	}
	if _, err := os.Stat(missing); err == nil {
		t.Error("the missing file was created")
	}
}

func TestNamesAndValuesCannotActOnATerminal(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE \"t\x1b[2J\" (\"c\nd\" \"text\u009b\"); INSERT INTO \"t\x1b[2J\" VALUES ('\x1b]0;x\a\u202e'), ('\x1b]0;x\a\u202e')")
	o := tablescope(t, "profile", path)
	expectParts(t, o.stdout, `t\x1b[2J`, `c\nd`, `\x1b]0;x\a`)
	if strings.ContainsAny(o.stdout, "\x1b\a\u009b\u202e") {
		t.Errorf("%q", o.stdout)
	}
}

func TestSeveralFaultsReadAsOneLine(t *testing.T) {
	t.Parallel()
	var said strings.Builder
	(&app{stderr: &said}).warn(errors.Join(os.ErrPermission, os.ErrNotExist).Error())
	if want := "tablescope: permission denied; file does not exist\n"; said.String() != want {
		t.Errorf("got %q, want %q", &said, want)
	}
}

func TestSensitiveContentIsWithheldWhereverItLies(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, `CREATE TABLE t AS SELECT n AS id, 1700000000000 + 977 * n AS millis, n * 1.25 AS amount, md5(n::text) AS digest,
			CASE WHEN n = 777 THEN 'write to bo.marsh@example.com soon' ELSE 'nothing to add' END AS remark,
			jsonb_build_object('k', CASE WHEN n = 5 THEN 'GB82 WEST 1234 5698 7654 32' END) AS payload,
			convert_to('x' || CASE WHEN n = 9 THEN ' +44 20 7946 0958' ELSE '' END, 'UTF8') AS raw,
			ARRAY['cy.thorn@example.com'] AS list, ROW('cy.thorn@example.com')::text AS nested,
			(ARRAY[4111111111111111, 5555555555554444, 4012888888881881])[n % 3 + 1] AS ref, '张伟' AS 姓名, date '1981-04-12' AS 出生日期
		FROM generate_series(1, 1000) n`)
	o := profiled(t, exitOK, db.URL)
	for column, kind := range map[string]string{
		"id": "", "millis": "", "amount": "", "digest": "", "remark": "email", "payload": "iban", "raw": "phone", "list": "email", "ref": "card", "姓名": "person_name", "出生日期": "birth_date",
	} {
		if got := o.column("t", column).Sensitive; got != kind {
			t.Errorf("%s is %q, want %q", column, got, kind)
		}
	}
	o.expectNowhere("bo.marsh", "cy.thorn", "4111111111111111", "5555555555554444", "张伟", "1981-04-12")

	safe := profiled(t, exitOK, db.URL, "--safe", "t.出生*", "--safe", "ref")
	safe.expect("t", "出生日期", `min="1981-04-12"`, "sensitive=")
	safe.expect("t", "ref", "max=5555555555554444")
	safe.expect("t", "姓名", `sensitive="person_name"`)
}
