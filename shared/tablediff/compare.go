package tablediff

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tablescope/tablescope/shared/source"
)

// Comparer compares ranges of one plan, one at a time.
type Comparer struct {
	Plan    *Plan
	Sources Sources
	// Memory bounds the rows that are held, in bytes.
	Memory int64
	// Connections is how many each side may use.
	Connections int
	// Retry, if set, repeats work that leaves nothing behind when it fails.
	Retry func(ctx context.Context, try func() error) error
	// Progress, if set, counts the rows that are read on the left.
	Progress *atomic.Int64

	readers [2]*reader
	method  Method
	// kinds are those that the tables' samples have shown, once a row has been listed.
	kinds *Result
}

// CompareAll compares the whole tables. If their rows might not fit the memory, and an index allows, it cuts them into ranges whose rows do.
func (c *Comparer) CompareAll(ctx context.Context) (*Result, error) {
	ranges, workers := []Range{Whole}, 1
	if c.Plan.Axis.Indexed && c.Plan.DataSize() > c.Memory/2 {
		const leastBytes = 32 << 20
		workers = max(min(c.Connections, runtime.GOMAXPROCS(0)/2, int(c.Memory/leastBytes)), 1)
		err := c.retry(ctx, func() (err error) {
			ranges, err = c.Plan.Cut(ctx, c.Sources, max(c.Memory/2/int64(workers), 2*leastBytes))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	total := c.Plan.NewResult()
	var mutex sync.Mutex
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		worker := *c
		worker.Memory, worker.Connections = c.Memory/int64(workers), c.Connections/workers
		group.Go(func() error {
			for next := taken.Add(1); next <= int64(len(ranges)); next = taken.Add(1) {
				result, _, err := worker.Compare(ctx, ranges[next-1], time.Time{})
				if err != nil {
					return err
				}
				mutex.Lock()
				total.Merge(result)
				mutex.Unlock()
			}
			return nil
		})
	}
	return total, group.Wait()
}

// Compare compares a range. Given a time to pause at, it goes in slices, and returns the rest of the range once that time is past.
// It also does so, with no error, if the context's deadline cuts a slice short.
func (c *Comparer) Compare(ctx context.Context, r Range, pauseAt time.Time) (result *Result, rest *Range, err error) {
	if c.method == "" {
		c.readers, c.method = [2]*reader{c.Plan.newReader(c.Sources, Left), c.Plan.newReader(c.Sources, Right)}, c.Plan.Options.Method
	}
	if pauseAt.IsZero() {
		result, err = c.compareSpan(ctx, r.Span)
		return result, nil, err
	}
	result = c.Plan.NewResult()
	for target := time.Until(pauseAt) / 8; ; {
		slice, width := c.Plan.nextSlice(r)
		started := time.Now()
		found, err := c.compareSpan(ctx, slice)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) && err != nil {
			const mostStalls = 3
			if r.Step, r.Stalls = max(width/8, 1), r.Stalls+1; r.Stalls > mostStalls || c.Plan.Axis.Pairs == nil && r.Stalls > 1 {
				return nil, nil, source.Errorf(source.Lasting, "not even a small part of the tables could be compared in the time of one invocation; raise that, or use the CLI")
			}
			return result, &r, nil
		}
		if err != nil {
			return nil, nil, err
		}
		if result.Merge(found); slice.High == r.High {
			return result, nil, nil
		}
		r.Low, r.Step, r.Stalls = slice.High+1, width, 0
		if c.Plan.Axis.Indexed { // where a slice's time follows its width
			const mostGrowth = 8
			r.Step = uint64(min(max(float64(width)*min(float64(target)/float64(time.Since(started)), mostGrowth), 1), math.MaxInt64))
		}
		if time.Now().After(pauseAt) {
			return result, &r, nil
		}
	}
}

// nextSlice takes a step into a range, and tells how many of the known places it covers.
func (p *Plan) nextSlice(r Range) (slice Span, width uint64) {
	const firstBytes = 16 << 20
	known, step := r.within(p.Axis.Known), r.Step
	if step == 0 && p.Axis.Indexed {
		step = max(p.Axis.Known.width()/uint64(p.DataSize()/firstBytes+1), 1)
	}
	if step == 0 || step >= known.width() {
		return r.Span, max(known.width(), 1)
	}
	return Span{r.Low, known.Low + int64(step) - 1}, step
}

func (c *Comparer) compareSpan(ctx context.Context, span Span) (result *Result, err error) {
	err = c.retry(ctx, func() (err error) {
		if result, err = c.byBestMethod(ctx, span); err == nil && len(result.Rows) > 0 {
			err = c.classify(ctx, result)
		}
		return err
	})
	return result, err
}

func (c *Comparer) retry(ctx context.Context, try func() error) error {
	if c.Retry == nil {
		return try()
	}
	return c.Retry(ctx, try)
}

func (c *Comparer) classify(ctx context.Context, into *Result) error {
	if c.kinds == nil {
		found := [2]*Result{c.Plan.NewResult(), c.Plan.NewResult()}
		err := EachSide(ctx, func(ctx context.Context, side int) (err error) {
			found[side].Sensitive, err = c.readers[side].classify(ctx)
			return err
		})
		if err != nil {
			return err
		}
		found[Left].Merge(found[Right])
		c.kinds = found[Left]
	}
	into.Merge(c.kinds)
	return nil
}

// scansOf reads all the rows of a span.
func (c *Comparer) scansOf(span Span) (what scans) {
	for side, s := range c.readers {
		table := narrowed(*c.Plan.table(side), s.within([]Span{span}, 0))
		scan := source.Scan{Table: &table, Sole: span == everywhere}
		switch {
		case span != everywhere && c.Plan.Axis.Indexed:
			table.Pages = 0 // or all of them would be read
		case c.Plan.DataSize() > c.Memory/2:
			// A read that can pause goes by key. In that order few rows wait for their partners, however the pages hold them.
			scan.Pause = new(atomic.Bool)
		default:
			const bytesPerStream = 8 << 20
			scan.Streams = min(c.Connections/2, runtime.GOMAXPROCS(0)/2, int(table.DataSize/bytesPerStream))
		}
		what[side] = scan
	}
	what[Left].Progress = c.Progress
	return what
}
