package workflow

import (
	"cmp"
	"context"
	"slices"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/ingest"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/spec"
)

var errAllSkipped = source.Errorf(source.Lasting, "the filters leave out every table that has checks; widen them")

// planChecks looks the checks' tables up, and makes sure that the run has those which its filter does not leave out.
// A view or a partition that a check names is so taken, and in a run of checks alone nothing else is.
func (c *choice) planChecks(look *ingest.Look, claimed func(catalog.Identity) bool) {
	filter := c.cfg.Filter
	filter.Omit = nil
	selector := filter.Selector()
	directory := quality.NewDirectory(look.All)
	var tables []catalog.Table
	c.checks, tables = quality.NewPlan(c.cfg.Checks, directory, func(table catalog.Table) bool {
		missing := table.Kind == "" // it cannot be among the changed tables
		table.Kind = catalog.BaseTable
		return (missing || claimed(table.Identity)) && selector.Database(catalog.Database{Name: table.Database}) && selector.Schema(table.Database, catalog.Schema{Name: table.Schema}) && selector.Table(&table)
	})
	c.checked = c.db.newFinder(c.cfg, c.courier.Store, directory)
	c.checked.expect(c.checks.Parents())
	if c.note(c.checks.Warning()); c.cfg.Purpose != config.Test {
		tables = append(tables, slices.DeleteFunc(look.Tables, func(t catalog.Table) bool { return c.checks.Has(t.Identity) })...)
	}
	look.Tables = tables
	look.Sort()
}

// compileChecks follows the narrowing of a table, whose columns were those given.
func (c *choice) compileChecks(ctx context.Context, table *plannedTable, columns []catalog.Column, want *spec.Table) {
	subject := quality.Subject{Table: new(table.Table), Profiled: table.Columns, Basis: table.RowsFrom, Narrowed: table.RowsFrom != "", Now: c.now}
	if table.Sample != (spec.Sample{}) {
		subject.Basis = "sample"
	}
	subject.Table.Columns = slices.Clone(columns)
	for i := range columns {
		if column := &subject.Table.Columns[i]; !want.Takes(column.Name) { // it may be checked, but never shown
			column.Sensitive, column.Safe = cmp.Or(column.Sensitive, "excluded"), false
		}
	}
	if table.Test {
		subject.Profiled = nil
	}
	if table.Checks = c.checks.Compile(ctx, &c.checked.Database, subject); !table.Test {
		return
	}
	table.Columns, table.Subset.Columns = nil, true
	switch {
	case !table.Checks.CountsRows():
		table.Whole = nil
	case !table.Checks.Reads() && table.Whole == nil:
		table.Whole, table.NeedsLookout = new(table.Table), true
	}
}

// expectKeyless names the tables of a batch whose checks may ask for a primary key, as they are read by none.
func (c *choice) expectKeyless(batch []catalog.Table) {
	if c.checks == nil {
		return
	}
	var keyless []catalog.Table
	for _, table := range batch {
		if c.checks.Has(table.Identity) && quality.NeedsDefinition(&table) {
			keyless = append(keyless, catalog.Table{Identity: table.Identity, Kind: table.Kind})
		}
	}
	c.checked.definitions.expect(keyless)
}

func programsOf(tables []plannedTable) (programs []*quality.Program) {
	for _, table := range tables {
		if table.Checks != nil {
			programs = append(programs, table.Checks)
		}
	}
	return programs
}
