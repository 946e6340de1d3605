package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tablescope/tablescope/shared/alert/route"
	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/cost"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/ingest"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/registry"
	"github.com/tablescope/tablescope/shared/sink"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/store"
)

// Progress tells how far a local run is. It may be read at any time.
type Progress struct {
	// Waiting is set while another run has the source.
	Waiting             atomic.Bool
	Tables, TablesDone  atomic.Int64
	Rows, EstimatedRows atomic.Int64
}

// Local is a whole run in this process, with no intermediate objects.
type Local struct {
	Open     source.Opener
	OpenSink sink.Opener
	Store    store.Store
	Config   config.Config
	// Resume takes over the tables that a stopped run finished.
	Resume bool
	// KeepCatalog records the catalog of a source that was never ingested, as the report's keys, comments and changes come from it.
	KeepCatalog bool
	// Now, if set, gives the run another start than the present.
	Now      func() time.Time
	Progress Progress

	turn   *Turn
	chosen *choice
	ranges atomic.Int64
	// columns counts those that have been described.
	columns int
	// programs are the checks of the tables that have been read.
	programs []*quality.Program
}

// Run stores the tables that were finished even if ctx ends. A store that fails is the summary's problem, not an error.
func (l *Local) Run(ctx context.Context) (*history.Report, error) {
	requests, cfg := &cost.CountingStore{Store: l.Store}, &l.Config
	cfg.Source.Connections = min(cfg.Source.Connections, int(cfg.Memory/memoryPerConnection))
	turn, ctx, err := TakeTurn(ctx, l.Open, requests, cfg, func(time.Duration) bool {
		l.Progress.Waiting.Store(true)
		return true
	})
	if l.Progress.Waiting.Store(false); err != nil {
		return nil, err
	}
	defer turn.Close()
	l.turn = turn
	began := turn.run.Started
	if l.Now != nil {
		now := l.Now()
		turn.run = run{turn.run.Source, history.RunID(now, turn.run.ID), now}
	}

	chosen, err := listTables(ctx, turn.reader, NewCourier(requests, l.OpenSink, cfg, turn.Name()), cfg, nil, turn.run.Started)
	if err != nil {
		return nil, err
	}
	l.chosen = chosen
	tables := len(chosen.listed)
	var end ending
	if end.follow(cfg); cfg.Purpose != config.Test && cfg.Sinks.Kinds() != nil || cfg.Sinks.OpenLineage != nil || route.For(turn.Name(), cfg.Alerts) != nil { // sinks may lack the tables, and alerts tell of changes
		recorded, err := ingest.Run(ctx, turn.db, ingest.Ledger{Store: requests, Source: turn.Name()}, cfg, false)
		if err == nil {
			end.Owed, err = owedBy(ctx, turn.db, turn.run, cfg, recorded.Look, false)
		}
		if err != nil {
			return nil, err
		}
	}
	if cfg.Tests != nil {
		if end.Owed, err = chosen.owedResults(ctx, turn.run); err != nil {
			return nil, err
		}
	}
	report := &history.Report{Store: requests}
	packs := &packer{report: report, started: began}
	carried, err := newCarrier(ctx, chosen, turn.run, l.Resume, func(profile *history.Profile) error {
		l.Progress.TablesDone.Add(1)
		return packs.add(ctx, profile)
	})
	if err != nil {
		return nil, err
	}
	end.Resumes = carried.resumes
	stopped, err := l.profileBatches(ctx, carried)
	if packs.flush(ctx); err != nil {
		return nil, err
	}

	var counts *history.CheckCounts
	if chosen.checks != nil {
		report.Checks, err = l.judge(ctx, requests, cmp.Or(stopped, checksLost))
		counts, packs.fault = new(report.Checks.Counts()), cmp.Or(packs.fault, err)
	}
	fitsMemory := tables <= tablesPerBatch(cfg.Memory, max(l.columns/max(tables, 1), usualColumns))
	if l.KeepCatalog && fitsMemory && stopped == "" && ctx.Err() == nil && turn.outage.Load() == nil {
		if err := ingest.RunProvisionally(ctx, turn.db, ingest.Ledger{Store: requests, Source: turn.Name(), Now: l.Now}, *cfg); err != nil && ctx.Err() == nil {
			chosen.note("the catalog was not recorded, so the report may lack keys and schema changes: " + err.Error())
		}
	}
	usage := requests.Usage()
	usage.Add(cost.Usage{Ranges: l.ranges.Load()})
	usage.Add(usageOf(turn.db))
	report.Summary, report.Warnings = newSummary(turn.run, packs.entries, counts, cmp.Or(stopped, chosen.shortfall()), cost.Bill{Usage: usage}), carried.warnings()
	report.Summary.Finished = report.Summary.Finished.Add(turn.run.Started.Sub(began)).Truncate(time.Millisecond)
	report.Summary.Interrupted = stopped != "" || ctx.Err() != nil || turn.outage.Load() != nil
	if err = packs.fault; err == nil {
		_, err = conclude(context.WithoutCancel(ctx), requests, report.Summary, &end)
	}
	if err != nil {
		report.Summary.Tolerated, report.Summary.Sinks = false, false
		report.Unstored, report.Summary.Problem = true, "the run could not be stored in full: "+err.Error()
		report.Summary.Judge()
	}
	return report, nil
}

func (l *Local) judge(ctx context.Context, objects store.Store, lost string) (*history.CheckRun, error) {
	asked := &databases{open: l.Open, sources: registry.Registry{Store: objects}, own: &l.Config}
	defer asked.close()
	asked.newExaminer(l.programs, l.chosen.checked).Examine(ctx, l.programs)
	return l.chosen.checks.Judge(context.WithoutCancel(ctx), objects, l.turn.run.judged(lost), l.programs)
}

// profileBatches describes only as many tables at a time as fit a share of the memory. If a later batch cannot be begun, stopped says why.
func (l *Local) profileBatches(ctx context.Context, c *carrier) (stopped string, err error) {
	columnsPerTable := usualColumns
	for first := true; first || len(c.listed) > 0; first = false {
		left := len(c.listed)
		if err = c.describeNext(ctx, tablesPerBatch(l.Config.Memory, columnsPerTable)); err == nil {
			l.Progress.Tables.Store(l.Progress.TablesDone.Load() + int64(len(c.tables)+len(c.listed)))
			l.columns += len(c.tables) * averageColumns(c.tables)
			columnsPerTable = max(averageColumns(c.tables), usualColumns)
			err = c.carryOver(ctx)
		}
		if err != nil && !first {
			return fmt.Sprintf("the last %d tables were not reached: %s", left, causeOf(ctx, err)), nil
		}
		if err == nil {
			err = l.profileTables(ctx, c.tables, c.take)
			l.programs = append(l.programs, programsOf(c.tables)...)
		}
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

// profileTables takes large tables first, so that the run does not end with one of them alone, and the rest in order.
func (l *Local) profileTables(ctx context.Context, tables []plannedTable, keep func(*history.Profile) error) error {
	for _, table := range tables {
		l.Progress.EstimatedRows.Add(table.EstimatedRows)
	}
	const large = 2 << 20
	slices.SortStableFunc(tables, func(a, b plannedTable) int { return cmp.Compare(b.DataSize/large, a.DataSize/large) })

	budget := budgetOf(l.Config.Memory)
	memory := newAllowance(budget.Bytes)
	var workers errgroup.Group
	workers.SetLimit(l.Config.Source.Connections)
	for i := range tables {
		table, held := &tables[i], &share{allowance: memory}
		inFlight := streamBytes(&table.Table) * int64(max(streamsOf(&table.Table, l.Config.Source.Connections, budget), 1))
		held.await(min(budget.Estimate(table.columns(), likelyRows(&table.Table))+inFlight, budget.Bytes))
		workers.Go(func() error {
			defer held.await(0)
			return keep(l.readTable(ctx, table, held).profile(l.turn.run))
		})
	}
	return workers.Wait()
}

// readTable gives each custom metric a timeout of its own, so that a slow one costs only itself.
func (l *Local) readTable(ctx context.Context, table *plannedTable, held *share) *assembly {
	limited, cancel := l.withTimeout(ctx)
	defer cancel()
	whole := l.readRows(limited, table, held)
	for _, p := range measuresOf(table) {
		if whole.Failure != "" {
			break
		}
		limited, cancel := l.withTimeout(ctx)
		read, err := l.turn.read(limited, &p, source.Scan{})
		if err != nil {
			read = p.failed(causeOf(limited, err))
		}
		cancel()
		whole.take(&read.findings, p.group, nil)
	}
	return whole
}

func (l *Local) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, l.Config.Timeout, fmt.Errorf("it was not read within %s; raise --timeout", l.Config.Timeout))
}

// readRows starts again where the plan for the table proves wrong.
func (l *Local) readRows(ctx context.Context, table *plannedTable, held *share) *assembly {
	budget, rows := budgetOf(l.Config.Memory), likelyRows(&table.Table)
	budget.Reserve = held.grow
	for replans := 0; ; {
		whole, err := l.readParts(ctx, table, budget, rows)
		switch {
		case errors.Is(err, errMemoryTaken):
			held.await(budget.Bytes)
			continue
		case errors.Is(err, metric.ErrTooWide) && rows != anyRows:
			rows = anyRows
			continue
		case source.FaultOf(err) == source.Reshaped && replans < mostReplans:
			if replans, err = replans+1, l.chosen.describeAgain(ctx, table); err == nil {
				continue
			}
		}
		if err != nil {
			whole.Failure = causeOf(ctx, err)
		}
		return whole
	}
}

// readParts returns an error only where reading the whole table again could help.
func (l *Local) readParts(ctx context.Context, table *plannedTable, budget metric.Budget, rows int64) (*assembly, error) {
	whole := newAssembly(table)
	// A read cuts itself into short statements, but a count does not.
	split := func(t *catalog.Table, times int) []source.Range {
		const unwatchedBytes = 64 << 20
		switch {
		case t != table.Whole:
			return unsplit(t, times)
		case l.Config.Source.Connections == 1:
			return bySize(unwatchedBytes, l.turn.split(ctx))(t, times)
		}
		return bySize(int64(l.Config.RangeSize), l.turn.split(ctx))(t, times)
	}
	for _, p := range partsOf(table, split, budget, rows) {
		streams := min(streamsOf(p.Table, l.Config.Source.Connections, budget), budget.Streams(p.columns()))
		if p.Job == pushDown { // which takes neither our memory nor our cores
			streams = worthwhileConnections(p.Table, l.Config.Source.Connections)
		}
		l.ranges.Add(1)
		read, err := l.turn.read(ctx, &p, source.Scan{Streams: streams, Progress: &l.Progress.Rows, Memory: budget})
		if errors.Is(err, errMemoryTaken) || errors.Is(err, metric.ErrTooWide) || source.FaultOf(err) == source.Reshaped {
			return whole, err
		}
		if err != nil {
			read = p.failed(causeOf(ctx, err))
		}
		if whole.take(&read.findings, p.group, read.state); whole.Failure != "" {
			break
		}
	}
	return whole, nil
}

// causeOf prefers the reason why ctx ended, if it has.
func causeOf(ctx context.Context, err error) string {
	switch cause := context.Cause(ctx); {
	case cause == nil:
		return err.Error()
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return cause.Error()
	case isBusy(cause):
		return "the run was stopped, as " + cause.Error()
	}
	return "the run was interrupted; add --resume to go on from here"
}
