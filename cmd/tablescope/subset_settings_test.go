package main

import (
	"fmt"
	"strings"
	"testing"

	standin "github.com/tablescope/tablescope/infra/standin/openmetadata"
	"github.com/tablescope/tablescope/infra/testbed"
)

func TestAKeylessTableIsSampledByColumnGrants(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	user, location := db.NewUser(t)
	db.Exec(t, "CREATE TABLE t AS SELECT id, id % 7 AS g, 'hidden' AS v FROM generate_series(1, 100000) id; ANALYZE t; GRANT SELECT (id, g) ON t TO "+user)
	e := engine{location: location, prefix: "shop." + db.Name + ".public."}
	const entry = "tableConfig: [{fullyQualifiedName: TABLE.t, columnConfig: {excludeColumns: [v]}}]"
	table := e.profile(t, exitOK, "profileSample: 10, samplingMethodType: SYSTEM", entry).table("t").Table
	if read := *table.ProfiledRows; read < 9500 || read > 10_500 || table.RowCount != 100_000 || table.Method != "BERNOULLI" {
		t.Errorf("%d rows were read of %+v", read, table)
	}
	expectSampleRows(t, e.profile(t, exitOK, "generateSampleData: true", entry), "t", "50 of [id g]")
}

func expectSampleRows(t *testing.T, o *outcome, table, want string) {
	t.Helper()
	got := "none"
	if data := o.table(table).Rows; data != nil {
		got = fmt.Sprint(len(data.Rows), " of ", data.Columns)
	}
	if got != want {
		t.Errorf("the sample rows of %s are %s, want %s", table, got, want)
	}
}

func sqliteEngine(t *testing.T, script string) engine {
	path, _ := newSQLite(t, script)
	return engine{name: "sqlite", location: path, prefix: "shop.test.main."}
}

const twoTables = "CREATE TABLE a (n int, pay int); INSERT INTO a VALUES (1, 734251), (2, 734251), (3, 734251); CREATE TABLE b AS SELECT n FROM a"

func TestASampleDataCountOfZeroKeepsNoRows(t *testing.T) {
	t.Parallel()
	e := sqliteEngine(t, twoTables)
	o := e.profile(t, exitOK, "generateSampleData: true, sampleDataCount: 2", "tableConfig: [{fullyQualifiedName: TABLE.a, sampleDataCount: 0}]")
	expectSampleRows(t, o, "a", "none")
	expectSampleRows(t, o, "b", "2 of [n]")
	o = e.profile(t, exitOK, "generateSampleData: true, sampleDataCount: 0", "tableConfig: [{fullyQualifiedName: TABLE.b, sampleDataCount: 1}]")
	expectSampleRows(t, o, "a", "none")
	expectSampleRows(t, o, "b", "1 of [n]")
}

func TestAnEntryAppliesInAnyCaseUnlessItFitsATableExactly(t *testing.T) {
	t.Parallel()
	o := sqliteEngine(t, twoTables).profile(t, exitOK, "generateSampleData: true", `schemaConfig: [{fullyQualifiedName: Shop.test.MAIN, sampleDataCount: 2}],
		tableConfig: [{fullyQualifiedName: TABLE.A, columnConfig: {includeColumns: [{columnName: all}], excludeColumns: [pay]}}]`)
	expectSampleRows(t, o, "a", "2 of [n]")
	o.expectNowhere("734251", "for no table", "applies to nothing")

	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, twoTables+`; CREATE TABLE "A" AS SELECT * FROM a`)
	o = engine{location: db.URL, prefix: "shop." + db.Name + ".public."}.profile(t, exitOK, "generateSampleData: true", "tableConfig: [{fullyQualifiedName: TABLE.A, sampleDataCount: 0}]")
	expectSampleRows(t, o, "A", "none")
	expectSampleRows(t, o, "a", "3 of [n pay]")
}

func TestATableIsReadWholeIfItsSampleWouldBeTiny(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		e.numbers("hundred", 2, "n int", "id")
		e.numbers("large", 4, "n int", "id")
		e.exec("CREATE TABLE three AS SELECT * FROM hundred WHERE id < 3; CREATE TABLE copied AS SELECT * FROM large")
		o := e.profile(t, exitOK, "profileSample: 10", "")
		for table, rows := range map[string]string{"three": "3", "hundred": "100"} {
			o.expect(table, "", "rowCount="+rows, "profiledRows=", "profileSample=")
			o.expect(table, "n", "valuesCount="+rows)
		}
		o.expect("large", "", "profileSample=10")
		o.expect("copied", "", "profileSample=10")
	})
}

func TestSampleRowsNeedNoColumnMetrics(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		e.numbers("t", 1, "remark varchar(40)", "'ada@example.com'")
		for _, off := range []string{"computeMetrics: false", "computeColumnMetrics: false", "metrics: [rowCount]"} {
			o := e.profile(t, exitOK, "generateSampleData: true, "+off, "")
			expectSampleRows(t, o, "t", "10 of [id]")
			o.expect("t", "remark", `sensitive="email"`, "valuesCount=")
			o.expect("t", "id", "valuesCount=", "max=")
			o.expect("t", "", "rowCount=10", "columnCount=2")
			o.expectNowhere("ada@example")
		}
	})
}

func TestTagsNeedNoColumnMetricsAndOnlySomeRows(t *testing.T) {
	t.Parallel()
	db, server := testbed.Postgres.NewDatabase(t), standin.Start(t, standin.Options{})
	db.Exec(t, "CREATE TABLE t AS SELECT 'ada@example.com' AS remark FROM generate_series(1, 50000); ANALYZE t")
	file := strings.Replace(readFile(t, upstreamFile(t, db, server, "profile")), "Profiler}", "Profiler, computeMetrics: false, processPiiSensitive: true}", 1)
	runFile(t, "profile", file).decode(exitOK).expect("t", "", "rowCount=50000", "profileSample=20")
	expectParts(t, fmt.Sprint(server.Table("svc." + db.Name + ".public.t")["columns"]), "PII.Sensitive")
}

func TestAllTableMetricsCanBeUnasked(t *testing.T) {
	t.Parallel()
	e := sqliteEngine(t, twoTables)
	const all = `["rowCount","columnCount","sizeInByte","system","createDateTime"]`
	for settings, want := range map[string]string{"": "", "computeTableMetrics: false": all, "metrics: [nullCount]": all, "metrics: [sizeInByte]": `["rowCount","columnCount","system"]`} {
		e.profile(t, exitOK, settings, "").expect("a", "", "unasked="+want)
	}
}

func TestSettingsThatFitNothingAreNamed(t *testing.T) {
	t.Parallel()
	e := sqliteEngine(t, twoTables)
	o := e.profile(t, exitOK, "", `tableConfig: [{fullyQualifiedName: TABLE.a, customMetrics: [{name: one, columnName: gone, expression: SELECT 1}, {name: two, columnName: pay, expression: SELECT 2}]}]`)
	if expectParts(t, o.stderr, `no column "gone", which its custom metric "one" names`); strings.Contains(o.stderr, "two") {
		t.Errorf("the warnings are %s", o.stderr)
	}
	o = e.profile(t, exitIncomplete, "classificationFilterPattern: {includes: [Tier1]}", "")
	expectParts(t, o.stderr, "no table has tags that fit classificationFilterPattern")
	o.expectNowhere("--views")
}

func TestDebugShowsNoPartitionValuesOrTexts(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		e.exec("CREATE TABLE t (n bigint, v varchar(20))")
		text := map[string]string{"mysql": `"bob@corp.com", 'it\'s al@corp.com'`, "postgres": `$$bob@corp.com$$, E'it\'s al@corp.com'`, "sqlite": `'it''s al@corp.com'`}[e.name]
		for _, partition := range []string{"partitionValues: [13812345678]", "partitionIntegerRangeStart: 13812345678, partitionIntegerRangeEnd: 13812345679"} {
			o := e.profile(t, exitOK, "", fmt.Sprintf("tableConfig: [{fullyQualifiedName: TABLE.t, partitionConfig: {partitionColumnName: 'n', %s}, customMetrics: [{name: m, expression: %q}]}]",
				partition, "SELECT count(*) FROM t WHERE v IN ("+text+")"), "--log-level", "debug")
			expectParts(t, o.stderr, "WHERE v IN ('?'")
			o.expectNowhere("corp.com", "1381234567")
		}
	})
}
