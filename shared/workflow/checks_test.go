package workflow

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/ingest"
	"github.com/tablescope/tablescope/shared/quality/check"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/source/servers"
	"github.com/tablescope/tablescope/shared/source/sqlite"
	"github.com/tablescope/tablescope/shared/store/directory"
)

func TestATriggeredRunJudgesTheChecksOfTheChangedTables(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, "CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS TABLE a")
	stack := config.DefaultStack()
	stack.SourceName, stack.Source.Location, stack.Quiet = "shop", db.URL, 0
	s := &Steps{Store: must(directory.Open(t.TempDir())), Stack: stack, Open: func(ctx context.Context, settings source.Settings) (source.Source, error) {
		return servers.Open(context.WithoutCancel(ctx), settings)
	}}
	must(s.Sources().PutChecks(t.Context(), "shop", []byte("tables: {a: {columns: {m: [not_null]}}, b: {checks: [row_count: 1]}}"), "checks.yaml"))
	looking := must(servers.Open(t.Context(), stack.Source))
	defer looking.Close()
	must(ingest.Run(t.Context(), looking, ingest.Ledger{Store: s.Store, Source: "shop"}, &stack.Config, false))
	db.Exec(t, "ALTER TABLE a ADD m int")

	in := event[Execution]("execution.json")
	in.Input = json.RawMessage(`{"changed": true}`)
	m := begin(t, s, in, 1)
	m.scanAll().aggregate(0)
	deliver(m, s.Judge, FinishInput{Execution: in})
	results := must(history.ReadChecks(t.Context(), s.Store, "shop", m.planned.Attempt.Run))
	if results == nil || results.Counts() != (history.CheckCounts{Fail: 1}) || len(results.Skipped) != 1 {
		t.Errorf("the results are %+v", results)
	}
}

// describing counts the times that a source is asked about its tables.
type describing struct {
	source.Source
	times *atomic.Int64
}

func (d describing) Describe(ctx context.Context, tables []catalog.Table, detail source.Detail) error {
	d.times.Add(1)
	return d.Source.Describe(ctx, tables, detail)
}

func TestTheKeysOfSQLiteTablesCostNoDescriptionEach(t *testing.T) {
	t.Parallel()
	const tables = 8
	path, checks := filepath.Join(t.TempDir(), "shop.db"), "tables:\n"
	file := must(sql.Open("sqlite", path))
	defer file.Close()
	for i := range tables {
		must(file.ExecContext(t.Context(), fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY, n int); INSERT INTO t%[1]d VALUES (7, NULL)", i)))
		checks += fmt.Sprintf("  t%d: {columns: {n: [not_null]}}\n", i)
	}
	var descriptions atomic.Int64
	run := &Local{Store: must(directory.Open(t.TempDir())), Config: config.Default(), Open: func(ctx context.Context, settings source.Settings) (source.Source, error) {
		db, err := sqlite.Open(ctx, settings)
		return describing{db, &descriptions}, err
	}}
	run.Config.Source.Location, run.Config.Purpose, run.Config.Checks = path, config.Test, must(check.Parse([]byte(checks), "checks.yaml", nil))
	if counts := must(run.Run(t.Context())).Checks.Counts(); counts.Fail != tables || descriptions.Load() != 2 {
		t.Errorf("%+v took %d descriptions, not one of the columns and one of the keys", counts, descriptions.Load())
	}
}

func TestChecksThatNameOtherTablesCostNoLoginOrDescriptionEach(t *testing.T) {
	t.Parallel()
	type costs struct{ logins, descriptions int64 }
	costsOf := func(tables int) (cloud, local costs) {
		own, other, checks := testbed.Postgres.NewDatabase(t), testbed.Postgres.NewDatabase(t), "tables:\n"
		for i := range tables {
			own.Exec(t, fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY); CREATE TABLE u%[1]d (id int PRIMARY KEY)", i))
			other.Exec(t, fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY); CREATE TABLE v%[1]d (id int)", i))
			checks += fmt.Sprintf(`  t%d: {columns: {id: [references: u%[1]d.id]}, checks: [{matches_table: {source: copy}}, {matches_table: {table: u%[1]d}},
    {row_count: {expect: {table: v%[1]d, source: copy}}}, {row_count: {expect: {query: SELECT 0, source: copy}}}]}`+"\n", i)
		}
		var logins, descriptions atomic.Int64
		stack := config.DefaultStack()
		stack.SourceName, stack.Source.Location = "shop", own.URL
		s := &Steps{Store: must(directory.Open(t.TempDir())), Stack: stack, Open: func(ctx context.Context, settings source.Settings) (source.Source, error) {
			if logins.Add(1); settings.Secret != "" {
				settings.Location = other.URL
			}
			db, err := servers.Open(context.WithoutCancel(ctx), settings)
			return describing{db, &descriptions}, err
		}}
		copied := config.Default()
		copied.SourceName, copied.Source.Secret = "copy", "a-secret"
		must(0, s.Sources().Put(t.Context(), &copied))
		must(s.Sources().PutChecks(t.Context(), "shop", []byte(checks), "checks.yaml"))
		costSoFar := func(results *history.CheckRun) costs {
			if results.Counts() != (history.CheckCounts{Pass: 5 * tables}) {
				t.Errorf("the results are %+v", results)
			}
			return costs{logins.Swap(0), descriptions.Swap(0)}
		}

		in := event[Execution]("execution.json")
		in.Input = json.RawMessage(`{"test": true}`)
		m := begin(t, s, in, 1)
		m.scanAll().aggregate(0)
		deliver(m, s.Judge, FinishInput{Execution: in})
		m.finish()
		cloud = costSoFar(must(history.ReadChecks(t.Context(), s.Store, "shop", m.planned.Attempt.Run)))

		run := &Local{Store: s.Store, Open: s.Open, Config: stack.Config}
		run.Config.Purpose, run.Config.Checks = config.Test, must(s.Sources().Checks(t.Context(), "shop"))
		return cloud, costSoFar(must(run.Run(t.Context())).Checks)
	}
	cloud, local := costsOf(2)
	if moreCloud, moreLocal := costsOf(6); moreCloud != cloud || moreLocal != local {
		t.Errorf("the stack's cost grew from %+v to %+v, and the CLI's from %+v to %+v", cloud, moreCloud, local, moreLocal)
	}
}
