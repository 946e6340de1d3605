package workflow

import (
	"context"
	"errors"
	"log/slog"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/cost"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/ingest"
	"github.com/tablescope/tablescope/shared/lineage/graph"
	"github.com/tablescope/tablescope/shared/registry"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/store"
)

// PlanOutput tells the state machine where its work lists are.
type PlanOutput struct {
	Attempt    Attempt `json:"run"`
	Bucket     string  `json:"bucket"`
	BatchesKey string  `json:"batchesKey"`
	UnitsKey   string  `json:"unitsKey"`
	// Scans is how many may run at once.
	Scans int `json:"scans"`
	// Checks is set if there are any to judge.
	Checks bool `json:"checks"`
	// UnparsedViews is the source's name, if it has views whose edges are not known yet.
	UnparsedViews string `json:"unparsedViews,omitempty"`
}

// Plan takes the source's lease, and those of the sources that its checks compare it with. It records the catalog's changes and writes the work lists.
func (s *Steps) Plan(ctx context.Context, in Execution) (PlanOutput, error) {
	call := s.invoke()
	request, err := in.request()
	if err != nil {
		return PlanOutput{}, err
	}
	cfg, err := call.reachable(ctx, request.Source)
	if err != nil {
		return PlanOutput{}, err
	}
	r := s.runOf(in)
	unreadChecks := call.findChecks(ctx, r.Source, cfg, request)
	if unreadChecks != nil && (request.Gate || cfg.Purpose == config.Test || !errors.As(unreadChecks, new(*source.Error))) {
		return PlanOutput{}, unreadChecks
	}
	turn := lease{call.Store, r, cloudLeaseTerm}
	if err := turn.take(ctx, cfg.ComparedSources()); err != nil {
		return PlanOutput{}, err
	}
	planned, err := store.Read[plan](ctx, call.Store, planKey(r.ID))
	if errors.Is(err, store.ErrNotFound) {
		planned, err = call.commitPlan(ctx, r, cfg, request, unreadChecks)
	}
	if errors.Is(err, errSettling) { // looks go on meanwhile
		err = errors.Join(err, turn.release(ctx))
	}
	if err != nil {
		return PlanOutput{}, err
	}
	return planned.Output, nil
}

// commitPlan writes the plan itself last. Of two attempts, the first to do so is the one that is run.
func (c *invocation) commitPlan(ctx context.Context, r run, cfg *config.Config, request Request, unreadChecks error) (planned *plan, err error) {
	if request.Resume && cfg.Checks == nil && cfg.Tests == nil { // no verdict may rest on what an earlier run read
		planned, err = c.stoppedPlan(ctx, r)
	}
	if planned == nil && err == nil {
		planned, err = c.makePlan(ctx, r, cfg, request)
	}
	if err != nil {
		return nil, err
	}
	planned.Format, planned.Source, planned.Output.Attempt.Run = store.Current, r.Source, r.ID
	if unreadChecks != nil {
		planned.Problem = strings.TrimSuffix("no check was run: "+unreadChecks.Error()+". "+planned.Problem, ". ")
	}
	if planned.follow(cfg); planned.Owed != nil {
		planned.Owed.Run = r.ID
	}
	if planned.Output.UnparsedViews != "" {
		planned.Usage.Add(cost.Usage{Invocations: 1, Transitions: viewsTransitions})
	}
	planned.Usage.Add(c.recorded(runTransitions))
	return store.Write(ctx, c.Store, planKey(r.ID), planned)
}

// findChecks gives a configuration the checks that are kept for its source, unless its workflow file has some.
func (s *Steps) findChecks(ctx context.Context, name string, cfg *config.Config, request Request) (err error) {
	if cfg.Tests != nil {
		return nil
	}
	if request.Test {
		cfg.Purpose = config.Test
	}
	if cfg.Checks == nil && cfg.Purpose != config.Ingest && cfg.Purpose != config.Classify {
		cfg.Checks, err = s.Sources().Checks(ctx, name)
	}
	if cfg.Checks == nil && err == nil && (request.Gate || cfg.Purpose == config.Test) {
		return source.Errorf(source.Lasting, "the source has no checks; copy a checks file to %s", s.Store.Location(registry.ChecksKey(name)))
	}
	return err
}

// stoppedPlan finds the plan of the source's last run, if that did not reach its end. Its scans' steps are then not done again.
func (s *Steps) stoppedPlan(ctx context.Context, r run) (*plan, error) {
	latest, err := history.ReadLatest(ctx, s.Store, r.Source)
	if err != nil {
		return nil, err
	}
	keys, err := s.Store.List(ctx, workPrefix)
	for _, key := range slices.Backward(keys) {
		stopped := path.Base(path.Dir(key))
		if key != planKey(stopped) || stopped == latest.Run || !resumable(stopped, latest, r.Started) {
			continue
		}
		found, err := store.Read[plan](ctx, s.Store, key)
		if err != nil && lossOf(err) == "" {
			return nil, err
		}
		if err == nil && found.Source == r.Source && found.Checks == nil && !history.StartedBefore(found.Output.Attempt.Plan, r.Started.Add(-resumableFor)) {
			found.Resumes, found.Usage = append(found.Resumes, stopped), cost.Usage{}
			return found, nil
		}
	}
	return nil, err
}

func (s *Steps) makePlan(ctx context.Context, r run, cfg *config.Config, request Request) (*plan, error) {
	cfg.Source.Memo = memo{s.Store, &r.Source}
	db, err := connect(ctx, s.Open, cfg.Source, answeredButBusy)
	if err != nil {
		return nil, err
	}
	defer db.db.Close()
	recorded, claim, unrecorded := s.recordChanges(ctx, db.db, r, cfg, request)
	if unrecorded != nil && (request.Changed || cfg.Purpose == config.Ingest) {
		return nil, unrecorded
	}
	w := s.newPlanWriter(r)
	if unrecorded == nil {
		if w.plan.Owed, err = owedBy(ctx, db.db, r, cfg, recorded.Look, cfg.Purpose == "" || cfg.Purpose == config.Ingest); err != nil {
			return nil, err
		}
		// A fault is left for the step that parses to meet and tell, so that it costs no profile.
		if unparsed, err := graph.HasUnparsed(ctx, s.Store, recorded.Head); unparsed || err != nil {
			w.plan.Output.UnparsedViews = r.Source
		}
	}
	if cfg.Purpose == config.Ingest {
		w.plan.Problem, w.plan.Usage.Bytes = strings.Join(append(recorded.Look.Problems(), recorded.Unmatched(false)...), ". "), db.db.Received()
		return w.plan, w.write(ctx, divide(nil, cfg, nil))
	}
	request.applyTo(cfg)
	chosen, err := chooseTables(ctx, db, NewCourier(s.Store, s.OpenSink, cfg, r.Source), cfg, claim)
	if err == nil && cfg.Tests != nil {
		w.plan.Owed, err = chosen.owedResults(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	if w.plan.Problem, w.plan.Claim = chosen.shortfall(), claim; unrecorded != nil {
		w.plan.Problem = strings.TrimSuffix("the catalog was not recorded, so no change was noted and no sink is sent anything: "+unrecorded.Error()+". "+w.plan.Problem, ". ")
	}

	if request.Gate && !slices.Contains(chosen.checks.Skipped, false) {
		return nil, errAllSkipped
	}
	w.plan.Checks, w.plan.Output.Checks = chosen.checks, chosen.checks != nil
	carried, err := newCarrier(ctx, chosen, r, request.Resume, func(p *history.Profile) error { return w.carry(ctx, p) })
	if err == nil {
		err = carried.carryOver(ctx)
	}
	if err != nil {
		return nil, err
	}
	w.plan.Resumes = carried.resumes
	for _, warning := range slices.Concat(cfg.Warnings, carried.warnings()) {
		slog.WarnContext(ctx, warning)
	}
	s.planComparisons(ctx, chosen)
	work := divide(chosen.tables, cfg, db.split(ctx))
	w.plan.Usage.Add(usageOf(db.db))
	return w.plan, w.write(ctx, work)
}

// recordChanges claims the changed tables, if the request is for those alone. A
// burst of DDL makes one run because that run waits here for the burst to end.
func (s *Steps) recordChanges(ctx context.Context, db source.Source, r run, cfg *config.Config, request Request) (result *ingest.Result, claim *ingest.Claim, err error) {
	const longestWait = 15 * time.Minute
	ledger := ingest.Ledger{Store: s.Store, Source: r.Source}
	result, err = ingest.Run(ctx, db, ledger, cfg, !request.Changed)
	switch {
	case err != nil:
		return nil, nil, err
	case request.Changed && result.Collected.Sub(result.Head.Found) < s.Stack.Quiet && time.Since(r.Started) < longestWait:
		err = errSettling
	case request.Changed && cfg.Purpose != config.Ingest:
		claim, err = ledger.Claim(ctx, result.Head, cfg.Filter)
	case !request.Narrows() && cfg.Purpose != config.Test:
		err = ledger.Settle(ctx, r.ID, &ingest.Claim{Through: result.Head.Number}, nil) // they are served with all the rest
	}
	return result, claim, err
}
