package quality

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/tablediff"
)

// routeMatch notes the columns that are withheld for this run alone.
func (c *compiler) routeMatch() {
	for i, column := range c.subject.Table.Columns {
		if column.Sensitive != "" {
			addColumn(&c.Table.Columns, &c.subject.Table.Columns[i])
		}
	}
}

// matched names the two sides of a comparison.
func (t *Task) matched(own catalog.Identity) (sources [2]string, tables [2]Mention) {
	return [2]string{"", t.Match.Source}, [2]Mention{{Name: strings.TrimPrefix(own.FullyQualifiedName(""), "."), Near: own}, {Name: t.To, Near: own, Namesake: t.Match.Namesake}}
}

// PlanMatch prepares the comparison of a task's whole table, whatever part of it the other checks see.
func (e *Examiner) PlanMatch(ctx context.Context, program *Program, task *Task) (*tablediff.Comparer, error) {
	own := program.Table.Identity
	sources, tables := task.matched(own)
	options, comparer := task.Match.Options, &tablediff.Comparer{Connections: 1}
	options.Where, options.Limit = task.Where, program.KeepRows
	var sides [2]tablediff.Side
	for side := range sides {
		db, err := e.Open(ctx, sources[side])
		var table *catalog.Table
		if err == nil {
			table, err = db.Find(ctx, tables[side])
		}
		if err != nil && sources[side] != "" {
			return nil, fmt.Errorf("the other source: %w", err)
		} else if err != nil {
			return nil, err
		}
		defined, err := db.Define(ctx, catalog.Table{Identity: table.Identity, Kind: table.Kind})
		if err != nil {
			return nil, err
		}
		sides[side] = tablediff.NewSide(db.Name(), *table, defined.Constraints, db.Dialect())
		comparer.Sources[side], comparer.Memory = db, db.Memory.Bytes/2/int64(max(e.Workers, 1))
	}
	if sides[0].Source == sides[1].Source && sides[1].Table.Identity == own && options.LeftWhere == options.RightWhere && options.Map == nil {
		return nil, comparedWithItself(own)
	}
	columns := slices.Clone(sides[tablediff.Left].Table.Columns)
	for i := range columns {
		if seen := named(program.Table.Columns, columns[i].Name); seen != nil && seen.Sensitive != "" {
			columns[i].Sensitive, columns[i].Safe = seen.Sensitive, seen.Safe
		}
	}
	sides[tablediff.Left].Table.Columns = columns
	var err error
	comparer.Plan, err = tablediff.Prepare(ctx, comparer.Sources, sides, options)
	return comparer, err
}

func (e *Examiner) match(ctx context.Context, program *Program, task *Task) error {
	comparer, err := e.PlanMatch(ctx, program, task)
	if err != nil {
		return err
	}
	result, err := comparer.CompareAll(ctx)
	if err == nil {
		task.Matched(comparer.Plan.Report(result))
	}
	return err
}

// Matched gives a task what its comparison found.
func (t *Task) Matched(report *tablediff.Report) {
	switch {
	case report.Problems != nil:
		t.fail("%s", report.Problems[0])
		return
	case report.Consistency != "":
		t.fail(bestEffort)
		return
	}
	counts := report.Counts
	t.count(counts.Differing())
	t.Detailed = map[string]json.RawMessage{"changed": fmt.Append(nil, counts.Changed), "onlyLeft": fmt.Append(nil, counts.OnlyLeft), "onlyRight": fmt.Append(nil, counts.OnlyRight)}
	t.Rows, t.Failing, t.Amiss = new(counts.Equal+counts.Differing()), differingRows(report), report.SchemaFindings > 0
	var details []string
	for _, column := range report.Columns {
		if column.Changed > 0 {
			details = append(details, fmt.Sprintf("%s changed in %d", column.Name, column.Changed))
		}
	}
	var schema []string
	for _, d := range report.Schema {
		if t.Amiss && (t.Match.Options.StrictSchema || d.Kind.OneSided()) {
			schema = append(schema, fmt.Sprintf(schemaWords[d.Kind], d.Column))
		}
	}
	t.Note = fmt.Sprintf("against %s: %d equal, %d changed, %d only here, %d only there", report.Right.Identity, counts.Equal, counts.Changed, counts.OnlyLeft, counts.OnlyRight)
	if details = append(schema, details...); details != nil {
		t.Note += "; " + listed(details)
	}
}

var schemaWords = map[tablediff.SchemaKind]string{
	tablediff.ColumnOnlyLeft: "column %s is only here", tablediff.ColumnOnlyRight: "column %s is only there", tablediff.TypeDiffers: "the type of %s differs",
	tablediff.NullsDiffer: "only one side of %s takes NULL", tablediff.KeysDiffer: "the primary keys differ%s",
}

var rowWords = map[tablediff.RowKind]string{tablediff.Changed: "changed", tablediff.OnlyLeft: "only here", tablediff.OnlyRight: "only there"}

// differingRows have the key, and then the difference in words.
func differingRows(report *tablediff.Report) *history.FailingRows {
	if len(report.Rows) == 0 {
		return nil
	}
	failing := &history.FailingRows{}
	for _, column := range report.Columns[:len(report.Rows[0].Key)] {
		if slices.ContainsFunc(report.Rows, func(row tablediff.Row) bool { return string(row.Key[column.Name]) == tablediff.Withheld }) {
			failing.Withheld = append(failing.Withheld, column.Name)
		} else {
			failing.Columns = append(failing.Columns, column.Name)
		}
	}
	for _, row := range report.Rows {
		var cells []*string
		for _, name := range failing.Columns {
			var text *string
			if json.Unmarshal(row.Key[name], &text) != nil {
				text = new(string(row.Key[name]))
			}
			cells = append(cells, text)
		}
		var changes []string
		for _, change := range row.Columns {
			changes = append(changes, change.String())
		}
		words := cmp.Or(strings.Join(changes, "; "), rowWords[row.Kind])
		if row.Count > 1 {
			words += fmt.Sprintf(", %d times", row.Count)
		}
		failing.Rows = append(failing.Rows, append(cells, new(cut(words))))
	}
	failing.Columns = append(failing.Columns, "(difference)")
	return failing
}
