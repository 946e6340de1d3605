package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/history"
)

func TestRulesAboutNumbersCountAsTheServerDoes(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		random := rand.New(rand.NewPCG(6, 3))
		number := func(digits, places int) string {
			text := strings.Repeat("-", random.IntN(2)) + strings.Repeat("9", digits*random.IntN(2)) + fmt.Sprint(random.IntN(4))
			if places > 0 {
				text += "." + strings.Repeat("0", random.IntN(places)) + fmt.Sprint(random.IntN(3))
			}
			return text
		}
		sizes := map[string][2]int{"whole": {17, 0}, "money": {6, 2}, "wide": {25, 12}}
		rows := make([]string, 200)
		for i := range rows {
			rows[i] = fmt.Sprintf("(%d, %s, %s, %s)", i, number(17, 0), number(6, 2), number(25, 12))
		}
		db.Exec(t, "CREATE TABLE n (id int PRIMARY KEY, whole bigint, money decimal(9,2), wide decimal(40,12)); INSERT INTO n VALUES (-1, NULL, NULL, NULL), "+strings.Join(rows, ", "))
		checks := "tables:\n  n:\n    columns:\n"
		for _, column := range []string{"whole", "money", "wide"} {
			checks += "      " + column + ":\n"
			limit := func() string { return number(sizes[column][0]+2*random.IntN(2), sizes[column][1]+random.IntN(2)) }
			for range 12 {
				a, b, c, where := limit(), limit(), limit(), fmt.Sprint("id % 3 <> ", random.IntN(4))
				for rule, failing := range map[string]string{
					"between: {min: " + a:                                 column + " < " + a,
					"not_between: {max: " + b:                             column + " <= " + b,
					fmt.Sprintf("in_set: {values: [%s, %s, %s]", a, b, c): fmt.Sprintf("%s NOT IN (%s, %s, %s)", column, a, b, c),
				} {
					var count int
					if err := db.DB.QueryRow("SELECT count(*) FROM n WHERE " + where + " AND " + failing).Scan(&count); err != nil {
						t.Fatal(err)
					}
					checks += fmt.Sprintf("        - %s, where: %s, tolerance: 100%%} # => pass %d\n", rule, where, count)
				}
			}
		}
		tested(t, exitOK, db.URL, checks)
	})
}

func TestChecksShareOneReadOfTheColumnsTheyNeed(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, `CREATE TABLE p AS SELECT generate_series(0, 9) AS id; CREATE TABLE c AS SELECT n AS id, n % 10 AS p, 'x' AS kind, 'y' AS unread FROM generate_series(1, 100) n`)
	path := checksFile(t, `tables: {c: {checks: [row_count: 100, unique: [id, p], condition: id > 0], columns: {
      id: [unique, not_null, mean: {min: 1, where: p = 1}], p: [references: p.id], kind: [matches: x, in_set: {values: [x], where: id > 50}]}}}`)
	for _, command := range []string{"test", "profile"} {
		o := tablescope(t, command, db.URL, "--checks", path, "--log-level", "debug")
		var reads []string
		for line := range strings.Lines(o.stderr) {
			if strings.Contains(line, `FROM \"public\".\"c\"`) && !strings.Contains(line, "LIMIT 0") {
				reads = append(reads, line)
			}
		}
		if o.code != exitOK || len(reads) != 1 || strings.Contains(reads[0], "unread") != (command == "profile") {
			t.Errorf("%s exits with %d after the reads %q", command, o.code, reads)
		}
	}
}

func TestWhatDoesNotFitTheMemoryGoesToTheDatabase(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	// One repeat among 300,000 values is far within a sketch's error.
	db.Exec(t, `CREATE UNLOGGED TABLE big AS SELECT n::int8 * n AS v, n AS id FROM generate_series(1, 300000) n; INSERT INTO big VALUES (4, -1)`)
	path := checksFile(t, `tables:
  big:
    columns:
      v:
        - unique # => fail 1
        - distinct_count: 300000 # => pass 300000
        - median: 22500000000 # => pass 22500000000
        - inter_quartile_range: {min: 0} # => error null would be an estimate
      id:
        - references: {to: big.v, where: id < 10} # => fail 7`)
	o := tablescope(t, "profile", db.URL, "--checks", path, "--memory", "64MiB", "--format", "json")
	results := o.checks(exitIncomplete)
	expectChecks(t, path, results)
	if o.column("big", "v").Approximate["distinctCount"].Error == 0 || printedRows(results[0]) != "v: 4; 4" {
		t.Errorf("the profile's bounds are %v, and the repeats %s", o.column("big", "v").Approximate, printedRows(results[0]))
	}
}

func printedRows(result history.Check) string {
	if result.Failing == nil {
		return ""
	}
	var rows []string
	for _, row := range result.Failing.Rows {
		var values []string
		for _, value := range row {
			if value == nil {
				value = new("NULL")
			}
			values = append(values, *value)
		}
		rows = append(rows, strings.Join(values, " "))
	}
	return strings.Join(result.Failing.Columns, " ") + ": " + strings.Join(rows, "; ") + strings.Repeat(" (withheld)", len(result.Failing.Withheld))
}

func TestFailingRowsAreKeptByKeyWithoutSensitiveValues(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		e.checkedShop()
		e.exec(`CREATE TABLE notes (id int PRIMARY KEY, body varchar(40));
			INSERT INTO notes VALUES (1, 'a@example.com'), (2, 'b@example.com'), (3, 'c@example.com'), (4, 'cy at example.com')`)
		o, results := tested(t, exitFindings, e.location, `keep_rows: 3
tables:
  orders:
    checks:
      - failing_rows: SELECT id, email, length(email) AS other FROM orders WHERE id = 1 # => fail 1
      - unique: [customer_id, status] # => fail 1
    columns:
      amount: [between: [0, 5000]] # => fail 2
      note: [not_like: =%] # => fail 1
      weight: [not_null] # => fail 4
      customer_id: [references: customers.code] # => fail 1
      email: [format: email] # => fail 1
  notes:
    columns:
      body: [format: email] # => fail 1`)
		for i, want := range []string{
			"id: 1 (withheld) (withheld)", "id customer_id status: 2 1 paid; 3 1 paid", "id amount: 4 -0.3; 5 5000.01", "id note: 3 =1",
			"id weight: 5 NULL; 6 NULL; 7 NULL", "id customer_id: 5 9", "id: 3 (withheld)", "id: 4 (withheld)",
		} {
			if got := strings.Replace(printedRows(results[i]), "-0.30", "-0.3", 1); got != want {
				t.Errorf("%s kept %s, want %s", results[i].Title(), got, want)
			}
		}
		o.expectNowhere("example.com")
		expectParts(t, tablescope(t, "failures", "--store", o.store, "--check", "note", "--format", "csv").stdout, "check_id,check,id,note\n", ",orders.note not_like,3,'=1\n")
		expectParts(t, tablescope(t, "failures", "--store", o.store).stdout, "5000.01", "withheld as sensitive: email")
		_, results = tested(t, exitFindings, e.location, "tables: {orders: {columns: {email: [format: email]}}} # => fail 1", "--safe", "email")
		expectParts(t, printedRows(results[0]), "3 bo at example.com")
	})
}

func TestAVerdictIsNeverStaleAndSaysIfItIsOfASample(t *testing.T) {
	t.Parallel()
	path, db := newSQLite(t, "SELECT 1")
	e := engine{name: "sqlite", exec: func(script string) { _, _ = db.Exec(script) }}
	e.numbers("a", 3, "n int", "id % 10")
	checks := checksFile(t, `tables:
  a:
    checks:
      - row_count: 1000 # => pass 1000
    columns:
      n:
        - not_null # => pass 0
        - unique # => fail …`)
	store, settled := t.TempDir(), time.Now().Add(-time.Hour)
	if err := os.Chtimes(path, settled, settled); err != nil {
		t.Fatal(err)
	}
	for _, want := range []history.Status{history.OK, history.Unchanged} {
		profiled(t, exitOK, path, "--store", store, "--changed-only").expectStatus("a", want)
	}
	o := profiled(t, exitFindings, path, "--store", store, "--changed-only", "--checks", checks)
	o.expectStatus("a", history.OK)
	expectChecks(t, checks, o.checks(exitFindings))

	for _, command := range []string{"test", "profile"} {
		expectParts(t, tablescope(t, command, path, "--sample", "200", "--checks", checksFile(t, "tables: {a: {columns: {n: [sum: 4500]}}}")).stdout, "a sample cannot meet")
		results := tablescope(t, command, path, "--checks", checks, "--sample", "200", "--format", "json").checks(exitFindings)
		expectChecks(t, checks, results)
		if results[0].Basis != "" || results[1].Basis != "sample" || !strings.HasPrefix(results[2].Message, "190 of 200 rows fail in the sample") {
			t.Errorf("%s gives %+v", command, results)
		}
	}
}

func TestRowsThatAPolicyHidesPassNoCheck(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	user, url := db.NewUser(t)
	db.Exec(t, `CREATE TABLE a AS SELECT generate_series(1, 4) AS n; CREATE TABLE b AS TABLE a; GRANT SELECT ON a, b TO `+user+`;
		ALTER TABLE a ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON a USING (n < 3); ALTER TABLE b ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON b USING (n < 3)`)
	tested(t, exitIncomplete, url, `tables:
  a:
    checks:
      - failing_rows: SELECT * FROM a WHERE n > 2 # => error null row-level security
    columns:
      n: [between: [1, 2]] # => error null row-level security
  b:
    checks:
      - row_count: 2 # => error null row-level security`)
}

func TestFiguresAreComparedAcrossEngines(t *testing.T) {
	t.Parallel()
	ours, theirs := testbed.Postgres.NewDatabase(t), testbed.MySQL.NewDatabase(t)
	const script = "CREATE TABLE a (n int, x double precision, day date); INSERT INTO a VALUES (1, 0.1, '2024-01-01'), (1, 0.2, '2024-01-02'), (2, 0.3, '2024-01-03');"
	ours.Exec(t, script+"CREATE TABLE b AS TABLE a")
	theirs.Exec(t, script+"CREATE TABLE b SELECT * FROM a LIMIT 2")
	o, _ := tested(t, exitIncomplete, ours.URL, strings.ReplaceAll(`tables:
  a:
    columns:
      n: [mean: {expect: {source: THEIRS}}] # => pass 1.33…
      x: [sum: {expect: {source: THEIRS, query: SELECT sum(x) FROM a}}] # => pass 0.6…
      day: [max: {expect: {source: THEIRS, table: b}, tolerance: 3600}] # => fail "2024-01-03" that of b in the other source is 2024-01-02
  b:
    checks:
      - row_count: {expect: {source: THEIRS}} # => fail 3 expected 2
      - sql: {query: SELECT sum(n) FROM b, expect: {source: THEIRS, query: SELECT sum(n) FROM a}} # => pass 4
      - row_count: {expect: {source: THEIRS, table: c}} # => error null its expected value, in the other source: there is no table
      - row_count: {expect: {source: unregistered}} # => error null no source has that name`, "THEIRS", "'"+theirs.URL+"'"))
	o.expectNowhere(theirs.URL)
}

func TestAGroupedCheckHasAResultForEachValue(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		e.checkedShop()
		path := checksFile(t, "tables: {orders: {checks: [row_count: {min: 2, group_by: region}, row_count: {min: 1, group_by: email}], columns: {amount: [max: {max: 200, group_by: paid}]}}}")
		o := tablescope(t, "test", e.location, "--checks", path, "--format", "json")
		got := map[string]string{}
		for _, result := range o.checks(exitIncomplete) {
			got[strings.NewReplacer("true", "1", "false", "0").Replace(result.Group)] = fmt.Sprint(result.Status, " ", strings.TrimSuffix(string(result.Actual), ".00"))
		}
		want := "map[:error null paid = 0:fail 5000.01 paid = 1:pass 150 region = east:fail 1 region = north:pass 4 region = south:pass 2 region is NULL:fail 1]"
		if o.expectNowhere("example.com"); fmt.Sprint(got) != want {
			t.Errorf("got  %v\nwant %s", got, want)
		}
	})
}

func TestTheExitCodeAndTheJUnitFileServeAsAGate(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE a (n int); INSERT INTO a VALUES (1); CREATE TABLE b (n int)")
	junit := filepath.Join(t.TempDir(), "results.xml")
	for _, test := range []struct {
		checks string
		code   int
		counts string
	}{
		{"row_count: 1, row_count: {min: 2, severity: warn}", exitOK, `tests="2" failures="0" errors="0"`},
		{"row_count: 2", exitFindings, `tests="1" failures="1" errors="0"`},
		{"row_count: 2, unique: [m]", exitIncomplete, `tests="2" failures="1" errors="1"`},
		{"row_cuont: 2", exitCannotRun, `tests="1" failures="0" errors="1"`},
	} {
		o := tablescope(t, "test", path, "--junit", junit, "--checks", checksFile(t, "tables: {a: {checks: ["+test.checks+"]}}"))
		if expectParts(t, readFile(t, junit), test.counts); o.code != test.code {
			t.Errorf("%s exits with %d: %s", test.checks, o.code, o.stderr)
		}
	}
	both := checksFile(t, "tables: {a: {checks: [row_count: 1]}, b: {checks: [row_count: 1]}, later: {checks: [row_count: 1]}}")
	o := tablescope(t, "test", path, "--checks", both, "--table", "a")
	expectParts(t, o.stdout+o.stderr, "1 check: 1 passed", "2 of 3 checks are not run")
	tablescope(t, "test", path, "--checks", both, "--exclude", "*").expectRefusal("leave out every table")
	tablescope(t, "test", path).expectRefusal("--checks")
}

func TestRulesTakeValuesOfEveryType(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		const id = "123e4567-e89b-12d3-a456-426614174000"
		script, odd := `CREATE TABLE a (k int PRIMARY KEY, b blob, u char(36), j json, clock time, odd bigint);
			INSERT INTO a VALUES (1, X'ff00', 'UUID', '{"a": 1}', '08:30:00', 1), (2, X'ff0102', NULL, '[]', '23:00:00', 'n/a')`, "not_missing: [n/a]"
		switch e.name {
		case "postgres":
			script = strings.NewReplacer("blob", "bytea", "char(36)", "uuid", "X'", `'\x`, "bigint", "inet", ", 1)", ", '10.0.0.1')", "n/a", "::1").Replace(script)
			odd = "format: ipv4"
		case "mysql":
			script = strings.NewReplacer("bigint", "bigint unsigned", "'n/a'", "18446744073709551615").Replace(script)
			odd = "between: [-1, 18446744073709551614]"
		}
		e.exec(strings.Replace(script, "UUID", id, 1))
		_, results := tested(t, exitFindings, e.location, `tables:
  a:
    columns:
      b:
        - length: 2 # => fail 1
        - in_set: ["0xff00"] # => fail 1
      u:
        - format: uuid # => pass 0
        - in_set: [`+id+`] # => pass 0
      j:
        - matches: '^\{' # => fail 1
        - not_null # => pass 0
      clock:
        - between: ["08:30", "18:00"] # => fail 1
        - min: {min: "08:00"} # => pass "08:30:00"
      odd:
        - `+odd+` # => fail 1`)
		for i, want := range map[int]string{0: "k b: 2 0xff0102", 4: "k j: 2 []", 6: "k clock: 2 23:00:00"} {
			if got := printedRows(results[i]); got != want {
				t.Errorf("%s kept %s, want %s", results[i].Title(), got, want)
			}
		}
	})
}

func TestOnlyTheChecksThatOverflowAReadAreErrors(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, "CREATE TABLE a AS SELECT generate_series(1, 100) AS n, 'Infinity'::float8 AS x UNION ALL SELECT 1, 2")
	checks := "tables:\n  a:\n    columns: {x: [max: 5]}\n    checks:\n"
	for i := range 17 {
		checks += fmt.Sprintf("      - condition: {sql: n > -%d, group_by: n}\n", i)
	}
	results := tablescope(t, "test", db.URL, "--checks", checksFile(t, checks), "--format", "json").checks(exitOK)
	if expectParts(t, results[0].Message, "max is 2, leaving out 100 values"); len(results) != 1701 {
		t.Errorf("%d results", len(results))
	}

	var columns []string
	for i := range 1599 {
		columns = append(columns, fmt.Sprintf("true AS c%d", i))
	}
	db.Exec(t, "CREATE TABLE wide AS SELECT generate_series(1, 100) AS n, "+strings.Join(columns, ", "))
	path := checksFile(t, `tables:
  wide:
    checks:
      - row_count: {min: 1, group_by: n} # => error null one read can select only
      - row_count: {min: 1, where: c1} # => pass 100`)
	o := profiled(t, exitIncomplete, db.URL, "--table", "wide", "--checks", path)
	o.expectStatus("wide", history.OK)
	expectChecks(t, path, o.checks(exitIncomplete))
}
