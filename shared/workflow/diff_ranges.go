package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/cost"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/tablediff"
)

// comparison is a range of a matches_table check, as the work of a part.
type comparison struct {
	// Task is its position in the table's program.
	Task  int             `json:"task"`
	Plan  *tablediff.Plan `json:"plan"`
	Range tablediff.Range `json:"range"`
	// Source is empty for the run's own. Of another, Connections and Rate are the limits, and in a batch the scan's share of them.
	Source      string      `json:"source,omitempty"`
	Connections int         `json:"connections,omitempty"`
	Rate        source.Rate `json:"rate,omitzero"`
}

// compared is what some ranges of one check found.
type compared struct {
	Task    int
	Result  *tablediff.Result
	Failure string
}

func (f *findings) addCompared(others []compared) {
	for _, other := range others {
		i := slices.IndexFunc(f.Compared, func(c compared) bool { return c.Task == other.Task })
		if i < 0 {
			f.Compared = append(f.Compared, other)
			continue
		}
		if mine := &f.Compared[i]; mine.Failure == "" && other.Failure == "" {
			mine.Result.Merge(other.Result)
		} else {
			mine.Failure = cmp.Or(mine.Failure, other.Failure)
		}
	}
}

// planComparisons gives the tables a part for each range of their matches_table checks. A check that cannot be planned has that as its problem.
func (s *Steps) planComparisons(ctx context.Context, chosen *choice) {
	asked := &databases{open: s.Open, sources: s.Sources(), own: chosen.cfg}
	defer asked.close()
	planner := &comparisonPlanner{s, asked.newExaminer(programsOf(chosen.tables), chosen.checked), int64(chosen.cfg.RangeSize), map[string]*config.Config{}}
	for i := range chosen.tables {
		table := &chosen.tables[i]
		for n := 0; table.Checks != nil && n < len(table.Checks.Tasks); n++ {
			if task := &table.Checks.Tasks[n]; task.Match != nil && task.Problem == "" {
				if err := planner.plan(ctx, table, n); err != nil {
					task.Problem = err.Error()
				}
			}
		}
	}
}

type comparisonPlanner struct {
	steps     *Steps
	examiner  *quality.Examiner
	rangeSize int64
	// others are the settings of the sources that are compared with.
	others map[string]*config.Config
}

func (p *comparisonPlanner) plan(ctx context.Context, table *plannedTable, n int) error {
	task := &table.Checks.Tasks[n]
	comparer, err := p.examiner.PlanMatch(ctx, table.Checks, task)
	if err != nil {
		return err
	}
	work := comparison{Task: n, Plan: comparer.Plan, Source: task.Match.Source}
	if name := work.Source; name != "" {
		if p.others[name] == nil {
			if p.others[name], err = p.steps.reachable(ctx, name); err != nil {
				return err
			}
		}
		work.Connections, work.Rate = p.others[name].Source.Connections, p.others[name].Source.Rate
	}
	ranges, err := comparer.Plan.Cut(ctx, comparer.Sources, p.rangeSize)
	for _, work.Range = range ranges {
		table.comparisons = append(table.comparisons, part{Table: &catalog.Table{Identity: table.Identity}, Job: compareRows, Comparison: new(work)})
	}
	// The unit, which may hold no value of a table, needs the plan only for the report.
	task.Diff = new(*comparer.Plan)
	task.Diff.Axis = tablediff.Axis{}
	return err
}

// comparesMuch reports whether a table's comparisons deserve batches of their own.
func (t *plannedTable) comparesMuch(cfg *config.Config) bool {
	return slices.ContainsFunc(t.comparisons, func(p part) bool { return p.Comparison.Plan.DataSize() > int64(cfg.RangeSize) })
}

func (w *workLists) comparisons() (all []*comparison) {
	for _, b := range w.batches {
		for _, p := range b.Parts {
			if p.Comparison != nil {
				all = append(all, p.Comparison)
			}
		}
	}
	return all
}

// shareOtherLimits keeps the scans within the limits of the sources that they compare with, too.
func (w *workLists) shareOtherLimits() {
	all := slices.DeleteFunc(w.comparisons(), func(c *comparison) bool { return c.Source == "" })
	for _, c := range all {
		w.scans = min(w.scans, c.Connections)
	}
	for _, c := range all {
		c.Connections, c.Rate = min(c.Connections/w.scans, otherConnections), c.Rate.Share(w.scans)
	}
}

// compare works on the current part until it is done or must pause.
func (s *step) compare(ctx context.Context, own *reader, pauseAt, stopAt time.Time) *reading {
	p := &s.Parts[s.Part]
	work, timesOut := p.Comparison, s.timeout < time.Until(stopAt)
	ctx, cancel := context.WithTimeout(ctx, min(s.timeout, time.Until(stopAt)))
	defer cancel()
	other := own
	if work.Source != "" {
		var err error
		if other, err = s.others.get(ctx, work); err != nil {
			return p.failed("the other source: " + err.Error())
		}
	}
	comparer := &tablediff.Comparer{Plan: work.Plan, Sources: tablediff.Sources{own.db, other.db}, Memory: s.budget.Bytes / 2, Connections: 1, Retry: retryPassing}
	result, rest, err := comparer.Compare(ctx, *cmp.Or(s.Uncompared, &work.Range), pauseAt)
	switch {
	case timesOut && ctx.Err() != nil:
		return p.failed(fmt.Sprintf("it was not compared within %s; raise the source's timeout", s.timeout))
	case err != nil:
		return p.failed(err.Error())
	}
	read := &reading{findings: findings{Compared: []compared{{Task: work.Task, Result: result}}}, uncompared: rest}
	if rest == nil {
		read.Finished = 1
	}
	return read
}

// retryPassing is for work on two sources, whose fault must not pass for an outage of one.
func retryPassing(ctx context.Context, try func() error) error {
	return retrying(ctx, source.Retryable, try)
}

// otherSources are those that a step compares with. Each is opened once, for all the step's parts.
type otherSources struct {
	steps  *Steps
	byName opened[reader]
}

func (s *Steps) newOtherSources() *otherSources { return &otherSources{s, opened[reader]{}} }

func (o *otherSources) get(ctx context.Context, work *comparison) (*reader, error) {
	return o.byName.get(ctx, work.Source, func() (*reader, error) { return o.connect(ctx, work) })
}

func (o *otherSources) connect(ctx context.Context, work *comparison) (*reader, error) {
	cfg, err := o.steps.reachable(ctx, work.Source)
	if err != nil {
		return nil, err
	}
	cfg.Source.Connections, cfg.Source.Rate = work.Connections, work.Rate
	return connect(ctx, o.steps.Open, cfg.Source, source.Retryable)
}

// close adds to the usage what came from them.
func (o *otherSources) close(usage *cost.Usage) {
	for _, tried := range o.byName {
		if other := tried.db; tried.err == nil {
			usage.Add(usageOf(other.db))
			other.db.Close()
		}
	}
}

// settleComparisons gives the checks what their ranges add up to.
func settleComparisons(checks *quality.Program, found []compared) {
	for _, c := range found {
		task := &checks.Tasks[c.Task]
		if task.Problem = cmp.Or(task.Problem, c.Failure); task.Problem == "" {
			task.Matched(task.Diff.Report(c.Result))
		}
		task.Diff = nil
	}
}
