package workflow

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/registry"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/source/servers"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/store/directory"
)

// hanging answers no read of its invocation until the deadline.
type hanging struct{ source.Source }

func (hanging) Read(ctx context.Context, _ *source.Scan) (*source.Result, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestAComparisonFansOutByRangeWithinBothSourcesLimits(t *testing.T) {
	t.Parallel()
	own, other := testbed.Postgres.NewDatabase(t), testbed.MySQL.NewDatabase(t)
	const tables = `CREATE TABLE numbered (id int PRIMARY KEY, code varchar(40)); CREATE TABLE named (id int, code varchar(40) PRIMARY KEY);
		INSERT INTO numbered WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 900) SELECT n * n, CONCAT(CASE WHEN n % 2 = 0 THEN 'a' ELSE 'B' END, md5(CONCAT(n))) FROM s;`
	own.Exec(t, tables+"INSERT INTO named SELECT * FROM numbered; ANALYZE")
	other.Exec(t, tables+`UPDATE numbered SET id = -id WHERE id IN (1, 810000); UPDATE numbered SET code = CONCAT(code, ' ') WHERE id % 10000 = 0 AND id > 0;
		INSERT INTO named SELECT * FROM numbered; ANALYZE TABLE numbered, named`)

	stack := config.DefaultStack()
	stack.SourceName, stack.Source.Location, stack.Source.Connections, stack.RangeSize, stack.Memory = "shop", own.URL, 8, 30_000, 512<<20
	var hang atomic.Bool
	s := &Steps{Store: must(directory.Open(t.TempDir())), Stack: stack, Open: func(ctx context.Context, settings source.Settings) (source.Source, error) {
		if settings.Secret != "" {
			if settings.Location = other.URL; hang.Load() {
				return hanging{must(servers.Open(context.WithoutCancel(ctx), settings))}, nil
			}
		}
		return servers.Open(context.WithoutCancel(ctx), settings)
	}}
	copied := config.Default()
	copied.SourceName, copied.Source.Secret, copied.Source.Connections, copied.Source.Rate.Bytes = "copy", "a-secret", 3, 3e9
	must(0, s.Sources().Put(t.Context(), &copied))
	must(0, store.Create(t.Context(), s.Store, registry.ChecksKey("shop"), []byte(`tables:
  numbered: {checks: [{matches_table: {source: copy}}, {row_count: 900}, {matches_table: {table: named, key: [id], method: checksum}}, {matches_table: {source: absent}}]}
  named: {checks: [{matches_table: {source: copy, method: checksum}}]}`)))

	in := event[Execution]("execution.json")
	in.Input = json.RawMessage(`{"test": true}`)
	m := begin(t, s, in, 1)
	ranges := 0
	for i := range m.items("batches.json") {
		b := must(store.Read[batch](t.Context(), s.Store, m.planned.Attempt.batchKey(i)))
		if c := b.Parts[0].Comparison; c != nil && c.Source != "" {
			if ranges++; m.planned.Scans*c.Connections > 3 || m.planned.Scans*b.Connections > 8 || int64(m.planned.Scans)*c.Rate.Bytes > 3e9 {
				t.Errorf("%d scans have %d and %d connections, and a rate of %v", m.planned.Scans, b.Connections, c.Connections, c.Rate)
			}
		}
	}
	if ranges < 4 || m.planned.Scans < 2 {
		t.Errorf("%d ranges for %d scans", ranges, m.planned.Scans)
	}

	// The first step meets its deadline, and the next goes on in smaller slices.
	hang.Store(true)
	paused := must(store.Read[batch](t.Context(), s.Store, m.planned.Attempt.batchKey(0)))
	first := &step{batch: paused, budget: budgetOf(stack.Memory), timeout: time.Hour, others: s.newOtherSources(), saved: s.newStateWriter(t.Context(), "states/first")}
	db := must(connect(t.Context(), servers.Open, stack.Source, source.Retryable))
	defer db.db.Close()
	stopAt := time.Now().Add(100 * time.Millisecond)
	if must(0, first.read(t.Context(), db, stopAt, stopAt)); first.done() || first.Uncompared == nil || first.Uncompared.Stalls != 1 {
		t.Fatalf("the step ended at %+v", first.cursor)
	}
	states := must(first.saved.close())
	must(store.Write(t.Context(), s.Store, m.planned.Attempt.stepKey(0, 0), &stepRecord{Format: store.Current, States: savedStates{states, paused.group()}, Next: first.cursor}))
	hang.Store(false)

	m.scanAll().aggregate(0)
	if judged := deliver(m, s.Judge, FinishInput{Execution: in}); !judged.Done {
		t.Fatal("judge is not done")
	}
	results := must(history.ReadChecks(t.Context(), s.Store, "shop", m.planned.Attempt.Run)).Checks
	for i, want := range []string{"890 equal, 8 changed, 2 only here, 2 only there", "900", "900 equal, 0 changed", "absent", "890 equal, 2 changed, 8 only here, 8 only there"} {
		if status := []history.Verdict{history.Fail, history.Pass, history.Pass, history.Error, history.Fail}[i]; results[i].Status != status || !strings.Contains(results[i].Message, want) {
			t.Errorf("check %d: %s: %s", i, results[i].Status, results[i].Message)
		}
	}
	if rows := results[0].Failing.Rows; len(rows) != 12 || *rows[0][0] != "-810000" {
		t.Errorf("%d failing rows", len(rows))
	}
}

func TestADiffWaitsForItsTurnOnEitherSource(t *testing.T) {
	t.Parallel()
	left, right := newSteps(t), newSteps(t)
	right.Stack.SourceName = "copy"
	other := lease{left.Store, run{Source: "copy", ID: "other"}, time.Hour}
	must(0, other.hold(t.Context()))
	var opened atomic.Bool
	d := &Diff{Store: left.Store, Configs: [2]config.Config{left.Stack.Config, right.Stack.Config}, Open: func(ctx context.Context, settings source.Settings) (source.Source, error) {
		opened.Store(true)
		return left.Open(ctx, settings)
	}}
	done := make(chan error)
	go func() {
		_, err := d.Tables(t.Context(), [2]string{"a", "b"})
		done <- err
	}()
	for !d.Progress.Waiting.Load() && !opened.Load() {
		time.Sleep(time.Millisecond)
	}
	if opened.Load() {
		t.Error("it connected before its turn")
	}
	must(0, other.release(t.Context()))
	must(0, <-done)
	must(0, other.take(t.Context(), []string{"shop"}))
}
