package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tablescope/tablescope/shared/cost"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/store"
)

// Judging is the output of judge, which is given it back until it is done.
type Judging struct {
	Step int  `json:"step"`
	Done bool `json:"done"`
	// Usage is that of the steps so far.
	Usage cost.Usage `json:"usage"`
}

// measured holds the checks of some tables, as far as they have come. It has no value of a sensitive column.
type measured struct {
	store.Format
	Programs []*quality.Program `json:"programs"`
}

func judgedKey(run string, step int) string {
	return fmt.Sprintf("%sjudged/%d.json", workFolder(run), step)
}

const checksLost = "its table was not read; see the run's summary"

// Judge asks the database for what the reads left open, until it is done or the deadline is near. It then stores the verdicts.
func (s *Steps) Judge(ctx context.Context, input FinishInput) (Judging, error) {
	call, r, in := s.invoke(), s.runOf(input.Execution), input.Judged
	planned, err := store.Read[plan](ctx, call.Store, planKey(r.ID))
	if err != nil {
		return in, err
	}
	work, err := call.measuredSoFar(ctx, planned, in.Step)
	if err != nil {
		return in, err
	}
	cfg, err := call.reachable(ctx, r.Source)
	if err == nil {
		err = lease{call.Store, r, cloudLeaseTerm}.hold(ctx)
	}
	if err != nil {
		return in, err
	}
	asked := &databases{open: s.Open, sources: call.Sources(), own: cfg}
	defer asked.close()
	examiner := asked.newExaminer(work.Programs, nil)
	examiner.PauseAt, examiner.StopAt = deadlines(ctx)
	if in.Done = examiner.Examine(ctx, work.Programs); in.Done {
		_, err = planned.Checks.Judge(ctx, call.Store, r.judged(checksLost), work.Programs)
	} else {
		_, err = store.Write(ctx, call.Store, judgedKey(r.ID, in.Step), work)
	}
	in.Step++
	for _, db := range asked.toClose {
		in.Usage.Add(usageOf(db))
	}
	in.Usage.Add(call.used(judgeTransitions))
	return in, err
}

func (r run) judged(lost string) quality.Run {
	return quality.Run{Source: r.Source, ID: r.ID, Started: r.Started, Lost: lost}
}

func (s *Steps) measuredSoFar(ctx context.Context, planned *plan, step int) (*measured, error) {
	attempt := planned.Output.Attempt
	if step > 0 {
		return store.Read[measured](ctx, s.Store, judgedKey(attempt.Run, step-1))
	}
	byUnit := make([][]*quality.Program, len(planned.CheckedUnits))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(parallelRequests)
	for i, unit := range planned.CheckedUnits {
		readers.Go(func() error {
			found, err := store.Read[measured](ctx, s.Store, attempt.resultKey(unit, unitChecks))
			if err == nil {
				byUnit[i] = found.Programs
			}
			if lossOf(err) != "" { // its checks become errors
				return nil
			}
			return err
		})
	}
	err := readers.Wait()
	return &measured{store.Current, slices.Concat(byUnit...)}, err
}

// verdicts counts the results of a run's checks. If judge stored none, every check is an error.
func (s *Steps) verdicts(ctx context.Context, r run, planned *plan, problem string) (*history.CheckCounts, error) {
	if planned.Checks == nil {
		return nil, nil
	}
	results, err := store.Read[history.CheckRun](ctx, s.Store, history.ChecksKey(r.Source, r.ID))
	if errors.Is(err, store.ErrNotFound) {
		results, err = store.Write(ctx, s.Store, history.ChecksKey(r.Source, r.ID), planned.Checks.Unjudged(r.judged(problem)))
	}
	if err != nil {
		return nil, err
	}
	return new(results.Counts()), nil
}
