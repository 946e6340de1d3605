// Package workflow holds the steps of a run: plan, scan, aggregate, sink and
// finish. Each Lambda calls one, and Local makes a whole run from the same parts.
package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/delivery"
	"github.com/tablescope/tablescope/shared/ingest"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/quality/testcase"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/spec"
	"github.com/tablescope/tablescope/shared/store"
)

// mostReplans is how often a table that changes under a read is described and read again.
const mostReplans = 3

// choice is the tables of a run, in order of their names.
type choice struct {
	// tables are ready to read, and listed are yet to be described.
	tables []plannedTable
	listed []catalog.Table
	// problem says what is known to be left out. mayBeEmpty is set for a run of changed tables, or of checks alone, which tell of missing tables themselves.
	problem    string
	mayBeEmpty bool
	// notes say what is merely odd. idle names the settings that matched nothing in any batch, and is nil before the first.
	notes, idle []string
	// taken counts the tables that have been made ready, and untagged those that classificationFilterPattern left.
	taken, untagged int

	// checks is nil for a run that has none, and checked is its source as they use it.
	checks  *quality.Plan
	checked *finder
	// cases are those of a TestSuite workflow.
	cases []testcase.Case
	// guesses is set where a table that proves to have other types is simply described and read again: in one process, and with no check compiled for them.
	guesses bool

	narrower
	courier *delivery.Courier
}

// shortfall says what the run cannot cover, once its tables are described. One without a table is no success: a revoked grant can look like that.
func (c *choice) shortfall() string {
	switch {
	case c.problem != "" || c.taken > 0 || c.mayBeEmpty:
		return c.problem
	case c.untagged > 0:
		return "no table has tags that fit classificationFilterPattern; tag the tables, or change the pattern"
	}
	return "there is no table to read; check the database's name, this user's grants and the filters, which leave out views without --views"
}

func (c *choice) warnings() []string { return slices.Concat(c.idle, c.notes) }

func (c *choice) note(notes ...string) {
	for _, note := range notes {
		if note != "" && !slices.Contains(c.notes, note) {
			c.notes = append(c.notes, note)
		}
	}
}

func (c *choice) find(id catalog.Identity) *plannedTable {
	if i, found := slices.BinarySearchFunc(c.tables, id, func(t plannedTable, id catalog.Identity) int { return t.Compare(id) }); found {
		return &c.tables[i]
	}
	return nil
}

func (c *choice) definitions() []catalog.Table {
	tables := make([]catalog.Table, len(c.tables))
	for i := range tables {
		tables[i] = c.tables[i].Table
	}
	return tables
}

// chooseTables reads the whole catalog at once.
func chooseTables(ctx context.Context, db *reader, courier *delivery.Courier, cfg *config.Config, claim *ingest.Claim) (*choice, error) {
	chosen, err := listTables(ctx, db, courier, cfg, claim, time.Now())
	if err != nil {
		return nil, err
	}
	chosen.guesses = false
	err = chosen.describeNext(ctx, len(chosen.listed))
	return chosen, err
}

// listTables leaves out, if there is a claim, the tables that are not in it.
func listTables(ctx context.Context, db *reader, courier *delivery.Courier, cfg *config.Config, claim *ingest.Claim, now time.Time) (*choice, error) {
	if err := db.checkEngine(cfg); err != nil {
		return nil, err
	}
	look, err := db.list(ctx, cfg.Filter)
	if err != nil {
		return nil, err
	}
	c := &choice{narrower: narrower{db: db, cfg: cfg, naming: namingOf(cfg, courier.Source), now: now}, courier: courier, mayBeEmpty: claim != nil || cfg.Purpose == config.Test}
	claimed := func(table catalog.Identity) bool {
		if claim == nil {
			return true
		}
		_, found := slices.BinarySearchFunc(claim.Tables, table, catalog.Identity.Compare)
		return found
	}
	problems := look.Problems()
	if claim == nil {
		if problems = append(problems, look.Unmatched(false)...); len(look.Tables) == 0 && problems != nil {
			return nil, source.Errorf(source.Lasting, "%s", problems[0])
		}
	}
	c.notes = look.Unmatched(true)
	if cfg.Tests != nil {
		uncovered, err := c.takeTestCases(ctx, look.All)
		if problems = append(problems, uncovered...); err != nil {
			return nil, err
		}
	}
	if cfg.Checks != nil {
		if c.planChecks(look, claimed); cfg.Purpose == config.Test && claim == nil && !slices.Contains(c.checks.Skipped, false) {
			return nil, errAllSkipped
		}
	}
	c.matchEntries(look.Tables)
	c.guesses = c.checks == nil && !namesColumns(cfg)
	c.listed, c.problem = slices.DeleteFunc(look.Tables, func(t catalog.Table) bool { return !claimed(t.Identity) }), strings.Join(problems, ". ")
	if cfg.Purpose != config.Test {
		c.note(c.unused(c.listed)...)
	}
	return c, nil
}

// namesColumns reports whether a setting may name a column, which could be one that only a table's later rows have.
func namesColumns(cfg *config.Config) bool {
	return len(cfg.Safe) > 0 || len(cfg.Profiling.Entries) > 0 || cfg.Profiling.Default.Partition != nil || cfg.Sinks.OpenMetadata != nil
}

func (r *reader) list(ctx context.Context, filter catalog.Filter) (look *ingest.Look, err error) {
	err = r.retry(ctx, func() (err error) {
		look, err = ingest.List(ctx, r.db, filter)
		return err
	})
	return look, err
}

// describeNext makes a batch of up to n listed tables ready to read, in place of the last.
func (c *choice) describeNext(ctx context.Context, n int) error {
	n = min(n, len(c.listed))
	batch := slices.Clone(c.listed[:n])
	c.tables, c.listed = nil, c.listed[n:]
	idle, err := c.db.describeIn(ctx, c.cfg, c.courier.Store, batch, source.Detail{Access: true, Guess: c.guesses})
	if err != nil {
		return err
	}
	if c.cfg.Purpose != config.Test { // which describes only some of the tables
		c.idle = spec.Both(c.idle, append([]string{}, idle...))
	}
	var warning string
	if c.stored, warning, err = c.courier.Advice(ctx, c.naming, batch); err != nil {
		return err
	}
	c.note(warning)
	c.expectKeyless(batch)
	for _, table := range batch {
		taken, err := c.cfg.MatchTagged(slices.Concat(table.Tags, c.stored.Tags[c.naming.FQN(table.Identity)]))
		if err != nil {
			return err
		}
		if !taken && !c.checks.Has(table.Identity) {
			c.untagged++
			continue
		}
		planned := plannedTable{Table: table}
		c.note(c.prepare(ctx, &planned)...)
		c.tables, c.taken = append(c.tables, planned), c.taken+1
	}
	return nil
}

// prepare makes a described table into what is to be read of it.
func (c *choice) prepare(ctx context.Context, table *plannedTable) (warnings []string) {
	want, columns := c.cfg.Profiling.For(c.stored, c.levels(table.Identity)...), table.Columns
	if warnings = c.narrow(ctx, table, want); c.checks.Has(table.Identity) {
		c.compileChecks(ctx, table, columns, &want)
	}
	return warnings
}

// describe also settles what is withheld. It returns a warning for each setting that matches nothing.
func (r *reader) describe(ctx context.Context, cfg *config.Config, objects store.Store, tables []catalog.Table) (idle []string, err error) {
	return r.describeIn(ctx, cfg, objects, tables, source.Detail{Access: true})
}

func (r *reader) describeIn(ctx context.Context, cfg *config.Config, objects store.Store, tables []catalog.Table, detail source.Detail) (idle []string, err error) {
	look := &ingest.Look{Catalog: &catalog.Catalog{Tables: tables}}
	if err := r.retry(ctx, func() error { return look.Describe(ctx, r.db, detail, cfg.Rules) }); err != nil {
		return nil, err
	}
	if err := ingest.Withhold(ctx, objects, tables); err != nil {
		return nil, err
	}
	return append(look.Warnings(), markSafe(tables, cfg.Safe)...), nil
}

func (c *choice) describeAgain(ctx context.Context, table *plannedTable) error {
	now := []catalog.Table{{Identity: table.Identity, Kind: table.Kind}}
	_, err := c.db.describe(ctx, c.cfg, c.courier.Store, now)
	if err == nil {
		*table = plannedTable{Table: now[0], Counters: table.Counters, Writes: table.Writes}
		c.prepare(ctx, table)
		table.Basis = basisOf(table, "")
	}
	return err
}

func markSafe(tables []catalog.Table, patterns []string) (warnings []string) {
	for _, glob := range catalog.NewGlobs(patterns) {
		matched := false
		for _, table := range tables {
			for i := range table.Columns {
				if column := &table.Columns[i]; glob.Matches(table.Schema, table.Name, column.Name) {
					column.Safe, column.Sensitive, matched = true, "", true
				}
			}
		}
		if !matched {
			warnings = append(warnings, fmt.Sprintf("no column matches the safe pattern %q", glob))
		}
	}
	return warnings
}
