package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/cost"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/tablediff"
)

const tooWide = "its columns do not fit the memory, as it is far larger than the server's statistics say; run ANALYZE on it, or raise the stack's MemoryMB"

// ScanInput is the input and output of scan, which is called again until it is done.
type ScanInput struct {
	Attempt Attempt `json:"run"`
	Batch   int     `json:"batch"`
	Step    int     `json:"step"`
	Done    bool    `json:"done"`
	// Failure is given when this step has failed every retry, and is only to be recorded.
	Failure *Failure `json:"failure,omitempty"`
}

// cursor is where a step of a batch begins.
type cursor struct {
	Part int `json:"part"`
	// Rest is set once the part has outlasted a step. It is then read so that it can pause.
	Rest *source.Range `json:"rest,omitempty"`
	// Uncompared is the rest of a comparison.
	Uncompared *tablediff.Range `json:"uncompared,omitempty"`
	// OneByOne is set after a crash, to find the part that causes it.
	OneByOne bool `json:"oneByOne,omitempty"`
}

// stepRecord commits a step. Its rows count only if this names their states, so a step that runs twice counts once.
type stepRecord struct {
	store.Format
	States savedStates `json:"states"`
	Next   cursor      `json:"next"`
	Done   bool        `json:"done"`
	// Run is the one that paid for the step.
	Run   string     `json:"run"`
	Usage cost.Usage `json:"usage"`
}

// Scan reads a batch until it is done or the deadline is near, and saves what it read.
func (s *Steps) Scan(ctx context.Context, in ScanInput) (ScanInput, error) {
	call := s.invoke()
	record, err := store.Read[stepRecord](ctx, call.Store, in.Attempt.stepKey(in.Batch, in.Step))
	if errors.Is(err, store.ErrNotFound) {
		record, err = call.scanStep(ctx, in)
	}
	if err != nil {
		return ScanInput{}, err
	}
	return ScanInput{Attempt: in.Attempt, Batch: in.Batch, Step: in.Step + 1, Done: record.Done}, nil
}

func (c *invocation) scanStep(ctx context.Context, in ScanInput) (*stepRecord, error) {
	work, err := store.Read[batch](ctx, c.Store, in.Attempt.batchKey(in.Batch))
	if err != nil {
		return nil, err
	}
	key := in.Attempt.stepKey(in.Batch, in.Step)
	step := &step{batch: work, others: c.newOtherSources(), budget: budgetOf(c.Stack.Memory), saved: c.newStateWriter(ctx, strings.TrimSuffix(key, ".json"))}
	if in.Step > 0 {
		previous, err := store.Read[stepRecord](ctx, c.Store, in.Attempt.stepKey(in.Batch, in.Step-1))
		if err != nil {
			return nil, err
		}
		step.cursor = previous.Next
	}
	if in.Failure != nil {
		err = step.giveUp(in.Failure)
	} else {
		err = c.readStep(ctx, in.Attempt, step)
	}
	if err != nil {
		return nil, err
	}
	states, err := step.saved.close()
	if err != nil {
		return nil, err
	}
	step.usage.Add(c.recorded(transitionsOfStep(step.done())))
	return store.Write(ctx, c.Store, key, &stepRecord{store.Current, savedStates{states, work.group()}, step.cursor, step.done(), in.Attempt.Run, step.usage})
}

// group is that of the batch's saved states.
func (b *batch) group() int {
	switch {
	case !b.Large:
		return noGroup
	case b.Parts[0].Job != readRows:
		return onlyFindings
	}
	return b.Parts[0].First
}

func (s *Steps) readStep(ctx context.Context, attempt Attempt, step *step) error {
	pauseAt, stopAt := deadlines(ctx)
	if err := (lease{s.Store, run{Source: step.Source, ID: attempt.Run}, cloudLeaseTerm}).hold(ctx); err != nil {
		return err
	}
	cfg, err := s.reachable(ctx, step.Source)
	if err != nil {
		return err
	}
	cfg.Source.Connections, cfg.Source.Rate, step.timeout = step.Connections, step.Rate, cfg.Timeout
	// The plan could log in, so a refusal now is likely to be a secret in mid-rotation.
	db, err := connect(ctx, s.Open, cfg.Source, func(err error) bool { return source.Retryable(err) || stageOf(err) == source.Login })
	if err != nil {
		return err
	}
	defer db.db.Close()
	err = step.read(ctx, db, pauseAt, stopAt)
	step.usage.Add(usageOf(db.db))
	return err
}

// reserveOf is the time that an invocation keeps for saving its states.
func reserveOf(timeout time.Duration) time.Duration { return min(timeout/3, 2*time.Minute) }

// deadlines says when reads pause, and when they are cut off.
func deadlines(ctx context.Context) (pauseAt, stopAt time.Time) {
	const longestInvocation = 15 * time.Minute
	deadline, limited := ctx.Deadline()
	if !limited {
		deadline = time.Now().Add(longestInvocation)
	}
	reserve := reserveOf(time.Until(deadline))
	return deadline.Add(-reserve), deadline.Add(-reserve * 2 / 3)
}

// step is one invocation's share of a batch.
type step struct {
	*batch
	cursor
	budget metric.Budget
	// timeout is the source's own for a table. It bounds each read of a part.
	timeout time.Duration
	saved   *stateWriter
	usage   cost.Usage
	others  *otherSources
}

func (s *step) done() bool { return s.Part >= len(s.Parts) }

// save keeps a reading of the current part, and moves the cursor past it.
func (s *step) save(r *reading) error {
	p := &s.Parts[s.Part]
	if s.Rest, s.Uncompared = r.rest, r.uncompared; r.rest == nil && r.uncompared == nil {
		s.Part++
		s.usage.Ranges++
	}
	return s.saved.add(p.Table.Identity, &r.findings, p.group, r.state)
}

func (s *step) read(ctx context.Context, db *reader, pauseAt, stopAt time.Time) error {
	defer s.others.close(&s.usage)
	var pause atomic.Bool
	defer time.AfterFunc(time.Until(pauseAt), func() { pause.Store(true) }).Stop()
	for first := true; !s.done() && (first || !pause.Load() && !s.OneByOne); first = false {
		if s.Parts[s.Part].Job == compareRows {
			if err := s.save(s.compare(ctx, db, pauseAt, stopAt)); err != nil || s.Uncompared != nil {
				return err
			}
			continue
		}
		// A small table is read in the order that is cheapest, which cannot pause. If it is slow, it starts again.
		p, scan, deadline := s.Parts[s.Part], source.Scan{Memory: s.budget}, pauseAt
		if s.Large || s.Rest != nil {
			scan.Pause, deadline = &pause, stopAt
		}
		if s.Rest != nil {
			p.Range = *s.Rest
		}
		timesOut := s.timeout < time.Until(deadline)
		limited, cancel := context.WithTimeout(ctx, min(s.timeout, time.Until(deadline)))
		r, err := db.read(limited, &p, scan)
		if source.FaultOf(err) == source.Reshaped && scan.Pause == nil && p.Job == readRows && adoptShape(limited, db, &p) {
			r, err = db.read(limited, &p, scan)
		}
		late := limited.Err() != nil
		cancel()
		switch {
		case err == nil:
		case late && timesOut:
			r = p.failed(fmt.Sprintf("it was not read within %s; raise the source's timeout", s.timeout))
		case late && scan.Pause == nil:
			s.Rest = &p.Range
			return nil
		case late && p.Job == pushDown:
			r = p.failed("the sql engine's statements on it outlast the scan function, and cannot pause; raise the stack's ScanTimeoutSeconds, sample it, or use the stream engine or the CLI")
		case late:
			r = p.failed("the server did not answer within the scan function's timeout; raise the stack's ScanTimeoutSeconds, or profile it with the CLI")
		case errors.Is(err, metric.ErrTooWide):
			r = p.failed(tooWide)
		default:
			r = p.failed(err.Error())
		}
		if err := s.save(r); err != nil {
			return err
		}
	}
	return nil
}

// adoptShape lets a table that is read at one go be read after a TRUNCATE or a refresh, provided that its columns are still the planned ones.
func adoptShape(ctx context.Context, db *reader, p *part) bool {
	now := []catalog.Table{{Identity: p.Table.Identity, Kind: p.Table.Kind}}
	if p.End-p.First < len(p.Table.Columns) || p.Table.Columns == nil || p.Table.Subset != (catalog.Subset{}) || db.db.Describe(ctx, now, source.Detail{Access: true}) != nil || !slices.EqualFunc(now[0].Columns, p.Table.Columns, func(a, b catalog.Column) bool {
		return a.Name == b.Name && a.Native == b.Native && a.Collation == b.Collation && a.Decoder == b.Decoder && b.Equality != catalog.ServerEquality
	}) {
		return false
	}
	now[0].Columns, p.Table = p.Table.Columns, &now[0]
	return true
}

// giveUp records a step that cannot be done. A fault of the source or the store
// costs the rest of the batch, but a crash costs only the part that causes it.
func (s *step) giveUp(failure *Failure) error {
	crashed := !failure.reported()
	if crashed && !s.OneByOne && s.Part+1 < len(s.Parts) {
		s.OneByOne = true
		return nil
	}
	for first := true; !s.done() && (first || !crashed); first = false {
		if err := s.save(s.Parts[s.Part].failed(failure.Explain("scan"))); err != nil {
			return err
		}
	}
	return nil
}
