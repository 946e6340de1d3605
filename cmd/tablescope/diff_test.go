package main

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/tablediff"
)

func decoded[T any](o *outcome, code int) (value *T) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil || o.code != code {
		o.t.Fatalf("exit %d, want %d (%v):\n%s%.2000s", o.code, code, err, o.stderr, o.stdout)
	}
	return value
}

func diffed(t *testing.T, code int, args ...string) *tablediff.Report {
	t.Helper()
	return decoded[tablediff.Report](tablescope(t, append([]string{"diff", "--format", "json"}, args...)...), code)
}

// expectCounts takes those of equal, changed, only left and only right rows.
func expectCounts(t *testing.T, got tablediff.Counts, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != "{"+want+"}" {
		t.Errorf("the counts are %s, want %s", text, want)
	}
}

func TestDiffCases(t *testing.T) {
	t.Parallel()
	postgres, mysql := loadCases(t, testbed.Postgres), loadCases(t, testbed.MySQL)
	for _, method := range []string{"stream", "checksum"} {
		o := tablescope(t, "diff", postgres.URL, "stock_copy", mysql.URL, "stock_copy", "--method", method)
		if expectParts(t, o.stdout, "Different: 4 equal, 4 changed, 1 only left, 1 only right (8 columns, by sku, bin; "+method+")", "numeric(12,4) → decimal(10,2)", `
Changed columns
  part_a   3
  part_b   1
  checked  1

Rows
  ~ sku='E5' bin=1
      checked: '2024-05-05T05:05:05.000001' → '2024-05-05T05:05:05.000002'
  ~ sku='c3' bin=1
      part_a: NULL → ''
  ~ sku='d4' bin=1
      part_a: 'ab' → 'a'
      part_b: 'c' → 'bc'
  ~ sku='f6' bin=1
      part_a: 'Word' → 'word'
  > sku='only-my' bin=1
  < sku='only-pg' bin=1
`); o.code != exitFindings {
			t.Errorf("exit %d", o.code)
		}
		if r := diffed(t, exitFindings, postgres.URL, "wide_table", mysql.URL, "wide_table", "--method", method); r.Counts.Equal != 3 || r.SchemaFindings != 200 {
			t.Errorf("%+v, and %d columns on one side", r.Counts, r.SchemaFindings)
		}
	}
	postgres.Exec(t, "CREATE TABLE zoned (at timestamptz PRIMARY KEY); INSERT INTO zoned VALUES ('1999-01-01 11:00:00.5Z'), ('2024-07-01 10:00Z')")
	mysql.Exec(t, "CREATE TABLE zoned (at datetime(1) PRIMARY KEY); INSERT INTO zoned VALUES ('1999-01-01 12:00:00.5'), ('2024-07-01 12:00'); UPDATE wide_table SET c0999 = 0 WHERE id = 2")
	diffed(t, exitFindings, mysql.URL, "zoned", postgres.URL, "zoned")
	diffed(t, exitOK, mysql.URL, "zoned", postgres.URL, "zoned", "--time-zone", "Europe/Berlin", "--method", "checksum")
	expectCounts(t, diffed(t, exitFindings, mysql.URL, "wide_table", postgres.URL, "wide_table").Counts, "2 1 0 0")
	for _, db := range []*testbed.Database{postgres, mysql} {
		summary := decoded[tablediff.Summary](tablescope(t, "diff", db.URL, db.URL, "--views", "--format", "json"), exitOK)
		expectCounts(t, diffed(t, exitOK, db.URL, "wide_table", db.URL, "wide_table", "--method", "checksum").Counts, "3 0 0 0")
		for _, r := range decoded[tablediff.Summary](tablescope(t, "diff", db.URL, db.URL, "--views", "--no-key", "--method", "checksum", "--format", "json"), exitOK).Tables {
			if summary.Counts.Equal -= r.Counts.Equal; r.RowsRead > 0 || r.Method != tablediff.Checksum {
				t.Errorf("%s: %d rows were read, by %s", r.Left, r.RowsRead, r.Method)
			}
		}
		if len(summary.Tables) < 15 || summary.Counts.Equal != 0 {
			t.Errorf("%d tables, and %d more equal rows by streaming", len(summary.Tables), summary.Counts.Equal)
		}
	}
}

const twoShops = `
CREATE TABLE old (id integer PRIMARY KEY, code text, price numeric, seen datetime, note text, legacy text);
CREATE TABLE new (ID integer PRIMARY KEY, code text, cost numeric, seen datetime, note text NOT NULL);
INSERT INTO old VALUES (1, 'a', 1.00, '2024-01-01 00:00:00', 'x', ''), (2, 'b', 200, '2024-01-01 00:00:00', 'x', ''), (3, 'c', 3, '2024-01-01 00:00:00', 'x', ''), (4, 'd', 4, NULL, 'x', '');
INSERT INTO new VALUES (1, 'a', 1.01, '2024-01-01 00:00:00', 'x'), (2, 'b', 201, '2024-01-01 00:00:01', 'x'), (3, 'c', 3, '2024-01-01 00:00:01.000001', 'x' || char(27)), (5, 'd', 4, NULL, 'x');
CREATE TABLE empty (id integer PRIMARY KEY, code text, cost numeric, seen datetime, note text NOT NULL); CREATE TABLE other (z)`

func TestDiffOptions(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, twoShops)
	for flags, want := range map[string]string{
		"":                                     "0 3 1 1",
		"--key code":                           "0 4 0 0",
		"--key code --ignore id":               "1 3 0 0",
		"--ignore id":                          "1 0 3 3",
		"--no-key --columns code":              "4 0 0 0",
		"--columns note":                       "2 1 1 1",
		"--tolerance 0.01":                     "1 2 1 1",
		"--tolerance 0.0099":                   "0 3 1 1",
		"--tolerance 0.5% --time-tolerance 1s": "1 2 1 1",
		"--tolerance 1 --time-tolerance 1s":    "2 1 1 1",
		"--where id<3":                         "0 2 0 0",
		"--left-where price>3 --right-where id>2": "0 0 2 2",
	} {
		t.Run(flags, func(t *testing.T) {
			o := tablescope(t, append([]string{"diff", path, "old", path, "new", "--format", "json", "--map", "price=cost", "--ignore", "leg*"}, strings.Fields(flags)...)...)
			expectCounts(t, decoded[tablediff.Report](o, map[bool]int{false: exitFindings}[want == "4 0 0 0"]).Counts, want)
		})
	}
	expectCounts(t, diffed(t, exitFindings, path, "empty", path, "new").Counts, "0 0 0 4")
	expectCounts(t, diffed(t, exitOK, path, "empty", path, "empty").Counts, "0 0 0 0")
	if r := diffed(t, exitFindings, path, "old", path, "new", "--limit", "1"); len(r.Rows) != 1 || r.Unlisted != 3 || fmt.Sprint(r.Schema) !=
		"[{column_only_left price numeric } {nullability note NULL NOT NULL} {column_only_left legacy TEXT } {column_only_right cost  numeric}]" {
		t.Errorf("%+v", r)
	}
	equalRows := []string{path, "old", path, "new", "--where", "id = 1"}
	diffed(t, exitFindings, equalRows...)
	diffed(t, exitOK, append(equalRows, "--columns", "note")...)
	diffed(t, exitFindings, append(equalRows, "--columns", "note", "--strict-schema")...)
	if o := tablescope(t, "diff", path, "old", path, "new", "--method", "checksum"); strings.Contains(o.stdout, "\x1b") || !strings.Contains(o.stderr, "SQLite has no checksums") {
		t.Errorf("%q, %q", o.stdout, o.stderr)
	}

	for args, want := range map[string]string{
		"old nwe": "right source: there is no table", "old other": "no column in common", "old new --key price": `no column "price"; correct the key, or map`, "old new --key id,id": "twice",
		"old new --key id --ignore id": "both in the key and ignored", "old new --ignore nothing": `matches "nothing"`, "old new --map price": "LEFT=RIGHT", "old new --map price=nothing": "correct the column map",
		"old new --map price=code,code=code": "twice", "old new --where price>1": "right table main.new: the row filter", "old new --tolerance -1": "such as 0.01", "old new --method fast": "auto, stream or checksum",
		"old new --limit -1": "from 0 to", "old new --key id --no-key": "not both", "old new --table old": "does not go with", "old new --memory 1MiB": "at least", "old new more": "diff takes", "old new --key=": "--no-key",
		"old new --where id=1)or(id=2": "the row filter failed", "old new --time-zone Mars": "Europe/Berlin", "old new --limit 9000 --memory 64MiB": "lower --limit",
	} {
		words := strings.Fields(args)
		tablescope(t, append([]string{"diff", path, words[0], path}, words[1:]...)...).expectRefusal(want)
	}
}

func TestDiffSaysWhenAnOptionLeftNothingToCompare(t *testing.T) {
	t.Parallel()
	left, _ := newSQLite(t, twoShops)
	right, _ := newSQLite(t, twoShops+"; UPDATE old SET price = 0")
	for flags, want := range map[string]struct {
		code int
		note string
	}{
		"--columns pirce":           {exitIncomplete, `no column of any table matches "pirce"`},
		"--columns price":           {exitFindings, ""},
		"--ignore pirce":            {exitFindings, "correct the columns to ignore"},
		"--map price=pirce":         {exitFindings, "correct the column map"},
		"--where id>9":              {exitOK, "no row of either side meets"},
		"--where json(code)NOTNULL": {exitIncomplete, "the row filter, which may be the cause"},
	} {
		o := tablescope(t, append([]string{"diff", left, right, "--table", "old", "--table", "new"}, strings.Fields(flags)...)...)
		if o.code != want.code || !strings.Contains(o.stderr, want.note) || want.note == "" && o.stderr != "" {
			t.Errorf("%s: exit %d: %s", flags, o.code, o.stderr)
		}
	}
}

func TestMatchesTableFindsItsNamesakeOnAnotherEngine(t *testing.T) {
	t.Parallel()
	const table = "CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1)"
	own := testbed.Postgres.NewDatabase(t)
	own.Exec(t, table)
	other, _ := newSQLite(t, table)
	checks := checksFile(t, `tables:
  public.orders:
    checks:
      - matches_table: {source: "`+other+`"} # => pass 0 against main.orders
      - matches_table: {source: "`+other+`", table: public.orders} # => error null the other source: there is no table
      - row_count: {expect: {source: "`+other+`"}} # => pass 1
      - row_count: {expect: {source: "`+other+`", table: public.orders}} # => error null the other source: there is no table
`)
	expectChecks(t, checks, tablescope(t, "test", own.URL, "--checks", checks, "--format", "json").checks(exitIncomplete))
}

func TestNoOtherNameLetsACheckCompareATableWithItself(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, "CREATE TABLE staff (id int PRIMARY KEY, boss int); INSERT INTO staff VALUES (1, 1), (2, 1)")
	checks := checksFile(t, `tables:
  main.staff:
    checks:
      - matches_table: {table: staff} # => error null could not fail
      - row_count: {expect: {table: staff}} # => error null could not fail
      - row_count: {expect: {source: "`+path+`"}} # => error null could not fail
      - row_count: {expect: {table: staff, where: id > 1}} # => fail 2
    columns:
      id:
        - references: staff.id # => error null could not fail
        - max: {expect: {table: staff, column: boss}} # => fail 2
      boss:
        - references: staff.id # => pass 0
`)
	expectChecks(t, checks, tablescope(t, "test", path, "--checks", checks, "--format", "json").checks(exitIncomplete))
}

func TestDiffWithholdsByNameAndByContent(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, `CREATE TABLE a (email text PRIMARY KEY, ref text, number int, note text, plan text);
		WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 3000)
		INSERT INTO a SELECT 'key' || n, 'ref' || n || '@example.com', 13000000000 + n * 1999993, 'fine', 'basic' FROM s;
		UPDATE a SET ref = 'mistyped-one' WHERE email = 'key7';
		CREATE TABLE b AS SELECT * FROM a;
		UPDATE b SET ref = 'mistyped-two', number = 1234, plan = 'premium' WHERE email = 'key7';
		UPDATE b SET note = printf('%.900c', 'x') || ' card 4111 1111 1111 1111' WHERE email = 'key2999'`)
	secrets := []string{"key7", "mistyped", "13013999951", "xxxx"}
	for _, format := range []string{"text", "json"} {
		o := tablescope(t, "diff", path, "a", path, "b", "--format", format, "--log-level", "debug")
		o.expectNowhere(secrets...)
		expectParts(t, o.stdout, "withheld", "premium")
	}
	expectParts(t, tablescope(t, "diff", path, "a", path, "b", "--show-sensitive").stdout, secrets...)
	o := tablescope(t, "diff", path, "a", path, "b", "--safe", "ref")
	expectParts(t, o.stdout, "mistyped-one")
	o.expectNowhere("key7")
}

func TestAWholeSchemaIsComparedAndHiddenRowsAreNoMatch(t *testing.T) {
	t.Parallel()
	postgres, mysql := testbed.Postgres.NewDatabase(t), testbed.MySQL.NewDatabase(t)
	const common = "CREATE TABLE Same (id int PRIMARY KEY); INSERT INTO Same VALUES (1); CREATE TABLE log (line text); INSERT INTO log VALUES ('a'), ('a');"
	postgres.Exec(t, common+"CREATE TABLE added (id int); CREATE SCHEMA copy; CREATE TABLE copy.same AS TABLE same")
	mysql.Exec(t, common+"INSERT INTO log VALUES ('a'); CREATE TABLE lost (id int)")
	tablescope(t, "diff", mysql.URL, postgres.URL).expectRefusal("choose one with --right-schema")
	tablescope(t, "diff", mysql.URL, postgres.URL, "--right-schema", "pubilc").expectRefusal("no schema matches")
	both := []string{"diff", mysql.URL, postgres.URL, "--right-schema", "public"}
	tablescope(t, append(both, "--table", "nothing")...).expectRefusal("no table matches")
	o := tablescope(t, both...)
	if expectParts(t, o.stdout, "< line='a'\n", ".lost  only left", "public.added", "Different: 1 of 4 tables the same; 3 equal, 0 changed, 1 only left"); o.code != exitFindings {
		t.Errorf("exit %d", o.code)
	}
	decoded[tablediff.Summary](tablescope(t, append(both, "--format", "json", "--exclude", "l*", "--exclude", "added")...), exitOK)
	decoded[tablediff.Summary](tablescope(t, append(both, "--format", "json", "--table", "lost")...), exitFindings)
	decoded[tablediff.Summary](tablescope(t, "diff", postgres.URL, postgres.URL, "--left-schema", "public", "--right-schema", "copy", "--table", "same", "--format", "json", "--connections", "1"), exitOK)

	user, limited := postgres.NewUser(t)
	postgres.Exec(t, "GRANT SELECT ON same TO "+user+"; ALTER TABLE same ENABLE ROW LEVEL SECURITY")
	for _, method := range []string{"stream", "checksum"} {
		o := tablescope(t, "diff", limited, limited, "--schema", "public", "--format", "json", "--method", method)
		summary := decoded[tablediff.Summary](o, exitIncomplete)
		if expectParts(t, o.stderr, "row-level security", "GRANT SELECT ON public.log"); summary.Tables[1].Status != tablediff.Failed || summary.Tables[2].Status != tablediff.Partial {
			t.Errorf("%+v", summary.Tables)
		}
	}
}

// largeCopies differ in six changed rows and a missing one.
func largeCopies(t *testing.T) (left, right *testbed.Database, bytes int64) {
	left, right = testbed.Postgres.NewDatabase(t), testbed.Postgres.NewDatabase(t)
	const table = `CREATE UNLOGGED TABLE t AS SELECT g AS id, md5(g::text) AS code, repeat(md5(g::text), 8) AS note FROM generate_series(1, 60000) g; ALTER TABLE t ADD PRIMARY KEY (id);`
	left.Exec(t, table+"ANALYZE t")
	right.Exec(t, table+"UPDATE t SET note = '' WHERE id % 10000 = 7; DELETE FROM t WHERE id = 30000; ANALYZE t")
	if err := left.DB.QueryRow("SELECT pg_relation_size('t')").Scan(&bytes); err != nil {
		t.Fatal(err)
	}
	return left, right, bytes
}

func TestChecksumsMoveFewBytesAndAreChosenOverASlowLink(t *testing.T) {
	t.Parallel()
	left, right, bytes := largeCopies(t)
	for _, key := range []string{"--key=id", "--key=code"} {
		near, far := newRelay(t, left.URL, 0), newRelay(t, right.URL, 0)
		expectCounts(t, diffed(t, exitFindings, near.url, "t", far.url, "t", "--method", "checksum", key, "--show-sensitive").Counts, "59993 6 1 0")
		if moved := near.carried.Load() + far.carried.Load(); 50*moved > bytes {
			t.Errorf("%s: %d bytes of %d were moved", key, moved, bytes)
		}
	}
	// Streaming would take over a minute.
	slow := newRelay(t, right.URL, 250_000)
	if r := diffed(t, exitFindings, left.URL, "t", slow.url, "t", "--show-sensitive"); r.Method != tablediff.Checksum || r.Counts.Changed != 6 {
		t.Errorf("%s found %+v", r.Method, r.Counts)
	}
	// A read by page that loses its connection starts over by key, and the rows that it had brought do not count twice.
	cut := newRelay(t, right.URL, 0)
	cut.cutAfter.Store(bytes / 4)
	r := diffed(t, exitFindings, left.URL, "t", edited(cut.url, func(u *url.URL) { u.RawQuery = "sslmode=disable" }), "t", "--method", "stream")
	if expectCounts(t, r.Counts, "59993 6 1 0"); cut.cutAfter.Load() > 0 {
		t.Error("no connection was cut")
	}
}

func TestMatchesTable(t *testing.T) {
	t.Parallel()
	path, _ := newSQLite(t, twoShops+"; CREATE TABLE people (email text PRIMARY KEY, n int); INSERT INTO people VALUES ('ann@example.com', 1)")
	other, _ := newSQLite(t, twoShops+"; CREATE TABLE people (email text PRIMARY KEY, n int); INSERT INTO people VALUES ('ann@example.com', 2)")
	checks := checksFile(t, `tables:
  old:
    checks:
      - matches_table: {source: "`+other+`"} # => pass 0 4 equal
      - matches_table: {table: new, map: {price: cost}, ignore: [legacy]} # => fail 5 3 changed, 1 only here, 1 only there; price changed in 2
      - matches_table: {table: new, map: {price: cost}, ignore: [legacy], value_tolerance: 1, time_tolerance: 1s, tolerance: 60%} # => pass 3
      - matches_table: {table: new, where: id = 1} # => fail 0 column price is only here
      - matches_table: {table: new, key: [code], columns: [note], own_where: id <> 3, other_where: id <> 3} # => pass 0
      - matches_table: nwe # => error null no table
      - matches_table: main.old # => error null the table itself
      - matches_table: {table: new, key: [nothing]} # => error null no column
      - matches_table: {source: unknown} # => error null the other source
  people:
    checks:
      - matches_table: {source: "`+other+`", severity: warn} # => warn 1
`)
	o := tablescope(t, "test", path, "--checks", checks, "--format", "json")
	results := o.checks(exitIncomplete)
	expectChecks(t, checks, results)
	o.expectNowhere("ann@")
	kept, _ := json.Marshal(results[1].Failing)
	expectParts(t, string(kept), `["id","(difference)"]`, `["1","price: 1 → 1.01"]`, `["5","only there"]`)
	for check, want := range map[string]string{"matches_table": "with itself", "matches_table: {table: new, value_tolerance: x}": "such as 0.01", "matches_table: {table: new, group_by: id}": "group_by",
		"matches_table: {table: new, time_tolerance: 5}": "with its unit", "matches_table: {table: new, keys: [id]}": "keys"} {
		tablescope(t, "test", path, "--checks", checksFile(t, "tables:\n  old:\n    checks:\n      - "+check)).expectRefusal(want)
	}
}
