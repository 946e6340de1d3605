package quality

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/pushdown"
	"github.com/tablescope/tablescope/shared/quality/check"
	"github.com/tablescope/tablescope/shared/source"
)

// Examiner asks databases for what the reads have left open.
type Examiner struct {
	// Open returns the run's own source for "", or another. It is called concurrently, and many times for each.
	Open func(ctx context.Context, name string) (*Database, error)
	// Workers is how many tasks are examined at once, and Timeout how long each may take.
	Workers int
	Timeout time.Duration
	// PauseAt, unless zero, is when to begin no more tasks, and StopAt when to cut off those that run.
	PauseAt, StopAt time.Time
}

// open reports whether a task still needs a database.
func (t *Task) open() bool {
	return t.Problem == "" && !t.Examined &&
		(t.Actual == nil || t.Breach != "" || t.Rule == "unique" && t.Holder == "" && string(t.Actual) != "0" || t.Rows == nil && t.needsRows() || t.Expect != nil && t.Expect.Other != nil)
}

// Examine reports false if it paused with tasks left. Each call ends at least one.
func (e *Examiner) Examine(ctx context.Context, programs []*Program) (done bool) {
	var workers errgroup.Group
	workers.SetLimit(max(e.Workers, 1))
	var left atomic.Bool
	begun := 0
	for _, program := range programs {
		for i := range program.Tasks {
			task := &program.Tasks[i]
			if !task.open() {
				continue
			}
			begun++
			hadAllTheTime := begun <= max(e.Workers, 1)
			workers.Go(func() error {
				if !e.examineInTime(ctx, program, task, hadAllTheTime) {
					left.Store(true)
				}
				return nil
			})
		}
	}
	_ = workers.Wait() // a fault is its task's problem
	return !left.Load()
}

var errCutOff = errors.New("the database did not answer within the function's timeout; raise the stack's ScanTimeoutSeconds, or run the check with the CLI")

// examineInTime leaves the task as it was if it has to be tried again.
func (e *Examiner) examineInTime(ctx context.Context, program *Program, task *Task, hadAllTheTime bool) (ended bool) {
	ctx, cancel := context.WithTimeoutCause(ctx, e.Timeout, fmt.Errorf("the database did not answer within %s; raise the timeout", e.Timeout))
	defer cancel()
	if !e.PauseAt.IsZero() {
		if !hadAllTheTime && time.Now().After(e.PauseAt) {
			return false
		}
		ctx, cancel = context.WithDeadlineCause(ctx, e.StopAt, errCutOff)
		defer cancel()
	}
	tried := *task
	err := e.examine(ctx, program, &tried)
	if err != nil && ctx.Err() != nil {
		if err = context.Cause(ctx); errors.Is(err, errCutOff) && !hadAllTheTime {
			return false
		}
	}
	if *task = tried; errors.Is(err, context.Canceled) {
		task.fail("the run was interrupted")
	} else if err != nil {
		task.fail("%s", source.OfUsersSQL(err.Error()))
	}
	task.Examined = true
	return true
}

func (e *Examiner) examine(ctx context.Context, program *Program, task *Task) error {
	db, err := e.Open(ctx, "")
	if err == nil && task.Match != nil && task.Actual == nil {
		err = e.match(ctx, program, task)
	} else if err == nil {
		err = program.ask(ctx, db, task)
	}
	if err != nil || task.Expect == nil || task.Expect.Other == nil {
		return err
	}
	other, err := e.Open(ctx, task.Expect.Source)
	if err == nil {
		task.Other, err = program.measureOther(ctx, db, other, task)
	}
	switch {
	case err != nil && task.Expect.Source != "":
		return fmt.Errorf("its expected value, in the other source: %w", err)
	case err != nil:
		return fmt.Errorf("its expected value: %w", err)
	}
	return nil
}

// otherTable is that of an expected figure. A query says itself what it reads, and needs a table only to be sent to its database.
func otherTable(expect *check.Expect, near catalog.Identity) Mention {
	return Mention{Name: expect.Other.Table, Near: near, Namesake: expect.Namesake, Any: expect.Other.Rule == "sql"}
}

// Mentions lists, by source, the tables that the open tasks will look for.
func Mentions(programs []*Program) map[string][]Mention {
	bySource := map[string][]Mention{}
	for _, program := range programs {
		for i := range program.Tasks {
			task, own := &program.Tasks[i], program.Table.Identity
			if !task.open() {
				continue
			}
			if task.Match != nil && task.Actual == nil {
				sources, tables := task.matched(own)
				for side, name := range sources {
					bySource[name] = append(bySource[name], tables[side])
				}
			}
			if expect := task.Expect; expect != nil && expect.Other != nil {
				bySource[expect.Source] = append(bySource[expect.Source], otherTable(expect, own))
			}
		}
	}
	return bySource
}

func comparedWithItself(table catalog.Identity) error {
	return fmt.Errorf("%s is the table itself, so the check could not fail; correct its table or source", table)
}

// measureOther takes a figure in the way that a check's own is taken, so that the two mean the same on any two engines.
func (p *Program) measureOther(ctx context.Context, ownDB, db *Database, own *Task) ([]byte, error) {
	table, err := db.Find(ctx, otherTable(own.Expect, p.Table.Identity))
	if err != nil {
		return nil, err
	}
	c := newCompiler(db, Subject{Table: table})
	task := &Task{Check: check.Check{Figure: *own.Expect.Other}}
	if err := c.resolve(ctx, task); err != nil {
		return nil, err
	}
	sameRows := db.Name() == ownDB.Name() && table.Identity == p.Table.Identity && p.Basis == "" && task.Where == own.Where
	if sameRows && task.Rule != "sql" && slices.Equal(task.Columns, own.Columns) {
		return nil, comparedWithItself(table.Identity)
	}
	// It is the read's only task, so its condition can narrow the read itself.
	if task.condition() != "" && task.Metric() != "" {
		c.Table, c.Basis, task.Conditions = *narrowed(&c.Table, task.condition()), "filter", nil
		c.Table.Key = nil
	}
	if task.Rule != "row_count" { // which the database counts
		if err := c.route(ctx, task); err != nil {
			return nil, err
		}
	}
	if c.Tasks = []Task{*task}; c.Reads() {
		c.Table.Subset.Columns = true
		read, err := c.readExtra(ctx)
		if err != nil {
			return nil, err
		}
		c.Measure(read)
	}
	if task = &c.Tasks[0]; task.Problem == "" {
		err = c.ask(ctx, db, task)
	}
	if err == nil && task.Problem != "" {
		err = errors.New(task.Problem)
	}
	return task.Actual, err
}

// readExtra profiles the program's columns by the database's engine.
func (c *compiler) readExtra(ctx context.Context) (*Read, error) {
	if !c.Pushed {
		result, err := c.db.Read(ctx, &source.Scan{Table: &c.Table, Columns: c.Extra, Sole: true, Memory: c.db.Memory})
		if err != nil {
			return nil, err
		}
		return &Read{Profiles: result.State.Profiles(c.Extra), BestEffort: result.BestEffort, Hidden: result.HiddenRows()}, nil
	}
	request := pushdown.Request{Table: &c.Table}
	c.AddTo(&request)
	result, err := pushdown.Profile(ctx, c.db, request)
	if err != nil {
		return nil, err
	}
	return &Read{Profiles: result.Profiles, Moved: result.Moved, Hidden: result.HiddenRows()}, nil
}

// needsWhole reports whether a check would fail on a sample for no other reason than its size.
func (t *Task) needsWhole() bool {
	if t.Unit() != check.Count && t.Rule != "sum" {
		return false
	}
	floors := []check.Amount{t.Min, t.Above, t.Equals, cmp.Or(t.Expect, &check.Expect{}).Value}
	return t.Expect != nil && t.Expect.Other != nil ||
		slices.ContainsFunc(floors, func(floor check.Amount) bool {
			least := check.Number(string(floor))
			return least != nil && least.Cmp(big.NewRat(1, 1)) > 0
		})
}

// needsRows reports whether any of a check's limits is a share of the rows.
func (t *Task) needsRows() bool {
	amounts := t.Fixed()
	if t.Expect != nil {
		amounts = append(amounts, t.Expect.Value)
	} else if t.Unit() == check.FailingRows {
		amounts = append(amounts, t.Tolerance)
	}
	return (t.Unit() == check.Count || t.Unit() == check.FailingRows) && slices.ContainsFunc(amounts, check.Amount.Percent)
}
