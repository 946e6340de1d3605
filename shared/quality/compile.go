package quality

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/source"
)

// Database is an open source whose tables can be looked up.
type Database struct {
	source.Source
	// Find returns a described table, with its sensitive columns marked.
	Find func(context.Context, Mention) (*catalog.Table, error)
	// Define returns a table with its constraints.
	Define func(context.Context, catalog.Table) (*catalog.Table, error)
	// Memory is that of one table's states.
	Memory metric.Budget
	// Pushed is set under the sql engine.
	Pushed bool
}

// Subject is a table as a run is about to read it.
type Subject struct {
	// Table has all its columns, and Profiled are those that are read anyway.
	Table    *catalog.Table
	Profiled []catalog.Column
	Basis    string
	// Narrowed is set if a partition or a query chooses the rows, whether or not they are then sampled.
	Narrowed bool
	Now      time.Time
}

// compiler makes one table's program.
type compiler struct {
	*Program
	db      *Database
	dialect source.Dialect
	subject Subject
	// tried holds the outcome of each condition that the server was shown.
	tried map[string]error
}

// Compile makes the program of a table that the plan Has. What cannot be done becomes the problem of its task alone.
func (p *Plan) Compile(ctx context.Context, db *Database, subject Subject) *Program {
	c := newCompiler(db, subject)
	if !c.Pushed || p.RowsAsked { // or rows would leave the server unasked
		c.KeepRows = p.KeepRows
	}
	if c.KeepRows > 0 && subject.Basis != "query" && subject.Table.Problem == "" {
		c.Key = c.findKey(ctx)
	}
	for _, i := range p.byTable[subject.Table.Identity] {
		c.add(ctx, Task{Check: p.Checks[i], Index: i})
		c.addDetails(ctx, i)
	}
	return c.Program
}

func newCompiler(db *Database, subject Subject) *compiler {
	program := &Program{Table: *subject.Table, Basis: subject.Basis, Room: db.Memory.Bytes / 8 / heldKeyBytes, Now: subject.Now.UnixMicro() - metric.Epoch*metric.MicrosPerSecond}
	program.Table.Columns, program.Pushed = nil, db.Pushed
	return &compiler{program, db, db.Dialect(), subject, map[string]error{}}
}

// NeedsDefinition reports whether failing rows must be told apart by the primary key, as the table is read by none, or by SQLite's rowid.
func NeedsDefinition(table *catalog.Table) bool {
	return !table.Derived() && (len(table.Key) == 0 || !namesRows(table, table.Key[0].Name))
}

func namesRows(table *catalog.Table, name string) bool {
	column := named(table.Columns, name)
	return column != nil && column.Problem == "" && printable(column)
}

func (c *compiler) findKey(ctx context.Context) (key []string) {
	table := c.subject.Table
	for _, column := range table.Key {
		key = append(key, column.Name)
	}
	if NeedsDefinition(table) {
		defined, err := c.db.Define(ctx, catalog.Table{Identity: table.Identity, Kind: table.Kind})
		if key = nil; err != nil {
			return nil // failing rows can do without a key
		}
		for _, constraint := range defined.Constraints {
			if constraint.Kind == catalog.PrimaryKey {
				key = constraint.Columns
			}
		}
	}
	key = slices.DeleteFunc(key, func(name string) bool { return !namesRows(table, name) })
	for _, name := range key {
		addColumn(&c.Table.Columns, named(table.Columns, name))
	}
	return key
}

// add appends a check's task, or one for each of its groups.
func (c *compiler) add(ctx context.Context, task Task) {
	const mostSelected = 1650 // PostgreSQL takes 1,664, and a read adds its key
	if column := c.holderOfPath(&task); column != nil {
		c.addOnPath(ctx, task, column)
		return
	}
	tasks, computed, derived := []Task{task}, len(c.Computed), len(c.Derived)
	err := c.resolve(ctx, &tasks[0])
	if err == nil && task.GroupBy != "" {
		tasks, err = c.groups(ctx, tasks[0])
	}
	for i := range tasks {
		if err == nil {
			err = c.route(ctx, &tasks[i])
		}
		if err == nil && c.Pushed && tasks[i].Probed {
			err = c.push(&tasks[i])
		}
	}
	if c.Pushed { // which selects no rows
		c.Computed = nil
	}
	if len(c.Computed) > max(mostSelected-len(c.subject.Table.Columns), computed) {
		c.Computed, c.Derived = c.Computed[:computed], c.Derived[:derived]
		err = fmt.Errorf("one read can select only %d columns, filters and groups in all; move some checks to another file", mostSelected)
	}
	if err != nil {
		tasks = []Task{task}
		tasks[0].fail("%v", err)
	}
	c.Tasks = append(c.Tasks, tasks...)
}

// resolve gives a task the exact names of its columns, and its condition.
func (c *compiler) resolve(ctx context.Context, task *Task) error {
	if problem := cmp.Or(task.Problem, c.subject.Table.Problem); problem != "" {
		return errors.New(problem)
	}
	task.Columns = slices.Clone(task.Columns)
	for i, name := range task.Columns {
		column, err := c.column(name)
		if err != nil {
			return err
		}
		task.Columns[i] = column.Name
	}
	if strings.TrimSpace(task.Where) == "" {
		return c.resolveByType(task)
	}
	if task.Conditions = []string{source.Enclosed(task.Where)}; task.Rule == "failing_rows" { // its condition is on the query's columns
		return nil
	}
	return c.try(ctx, "where", task.Where)
}

func (c *compiler) column(name string) (*catalog.Column, error) {
	column, err := findColumn(c.subject.Table, name, c.dialect.FoldsNames)
	if err != nil {
		return nil, err
	}
	if column.Problem != "" {
		return nil, fmt.Errorf("column %q: %s", column.Name, column.Problem)
	}
	addColumn(&c.Table.Columns, column)
	return column, nil
}

// try has the server plan a condition, so that a wrong one cannot spoil the read that all the checks share.
// It is not in parentheses here, so that one of its own that closes too early is a fault.
func (c *compiler) try(ctx context.Context, setting, condition string) error {
	err, tried := c.tried[condition]
	if !tried {
		_, err = c.db.Ask(ctx, narrowed(c.subject.Table, "CASE WHEN "+source.Unended(condition)+"\nTHEN 1 END = 1"), source.Question{Select: "1", Tail: "LIMIT 0"})
		c.tried[condition] = err
	}
	if err == nil {
		return nil
	}
	hint := ""
	if strings.Contains(condition, c.Table.Name+".") {
		hint = "; the table is called t"
	}
	return fmt.Errorf("its %s failed: %s%s", setting, source.OfUsersSQL(err.Error()), hint)
}

// narrowed is a table's rows that also meet a condition, which may be empty.
func narrowed(table *catalog.Table, condition string) *catalog.Table {
	rows := *table
	rows.Subset.Where = both(rows.Subset.Where, condition)
	return &rows
}

func both(conditions ...string) string {
	return strings.Join(slices.DeleteFunc(conditions, func(condition string) bool { return condition == "" }), " AND ")
}
