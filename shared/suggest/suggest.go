// Package suggest drafts a checks file from profiles and their history. Only history.go does I/O.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/history"
)

const (
	// fewestRows say anything about a column's values, and ampleRows enough to fail a run.
	fewestRows, ampleRows = 30, 300
	longestName           = 200
)

// Check is one suggestion.
type Check struct {
	Table  string `json:"table"`
	Column string `json:"column,omitempty"`
	Rule   string `json:"rule"`
	// YAML is the check as an item of a list.
	YAML     string `json:"yaml"`
	Evidence string `json:"evidence"`
	// Disabled is set for a likely foreign key that some rows break. The file has it as a comment.
	Disabled bool `json:"disabled,omitempty"`

	// Of the guesses that are rivals, only the first that holds is kept.
	rivals string
	// named is set for a reference that its column's name speaks for.
	named bool
	line  int
}

// Table is what is known of one.
type Table struct {
	Definition *catalog.Table
	Profile    *history.Profile

	// name is the one that the file uses.
	name    string
	columns []*column
	checks  []*Check
	// runs counts the profiles that were seen, and leastRows is the smallest of their row counts.
	runs      int
	leastRows int64
	first     time.Time
}

// Draft is a checks file in the making.
type Draft struct {
	tables []*Table
	byID   map[catalog.Identity]*Table
}

// NewDraft starts from the present profiles of some tables.
func NewDraft(tables []*Table) *Draft {
	tables = slices.DeleteFunc(tables, func(t *Table) bool { return t.Profile.Table == nil || len(t.Profile.Name) > longestName })
	d := &Draft{tables: tables, byID: map[catalog.Identity]*Table{}}
	databases := slices.ContainsFunc(tables, func(t *Table) bool { return t.Profile.Database != tables[0].Profile.Database })
	for _, t := range tables {
		if d.byID[t.Profile.Identity], t.name = t, t.Profile.String(); databases {
			t.name = strings.TrimPrefix(t.Profile.Identity.FullyQualifiedName(""), ".")
		}
		for i := range t.Profile.Columns {
			p := &t.Profile.Columns[i]
			at := slices.IndexFunc(t.Definition.Columns, func(c catalog.Column) bool { return c.Name == p.Name })
			if at >= 0 && p.Problem == "" && p.ValuesCount != nil && p.NullCount != nil && p.Name != "" && len(p.Name) <= longestName {
				t.columns = append(t.columns, newColumn(p, &t.Definition.Columns[at]))
			}
		}
		t.leastRows = t.Profile.Table.RowCount
		d.Recall(t.Profile)
	}
	return d
}

// Recall adds an earlier profile to the evidence. They must come newest first.
func (d *Draft) Recall(p *history.Profile) {
	t := d.byID[p.Identity]
	if t == nil || p.Table == nil || p.Classified {
		return
	}
	t.runs, t.leastRows, t.first = t.runs+1, min(t.leastRows, p.Table.RowCount), history.Started(p.Run)
	for i := range p.Columns {
		if c := t.column(p.Columns[i].Name); c != nil {
			c.recall(&p.Columns[i], t.first)
		}
	}
}

func (t *Table) column(name string) *column {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.Name == name }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

func (t *Table) add(column, rule, settings, evidence string) *Check {
	c := &Check{Table: t.name, Column: column, Rule: rule, YAML: rule, Evidence: evidence}
	if settings != "" {
		c.YAML += ": " + settings
	}
	t.checks = append(t.checks, c)
	return c
}

// Propose makes the checks. Some are guesses, which only Settle confirms.
func (d *Draft) Propose() {
	keys := d.indexKeys()
	for _, t := range d.tables {
		t.proposeRowCount()
		t.proposeFreshness()
		t.proposeCompoundKey()
		for _, c := range t.columns {
			t.proposeNulls(c)
			t.proposeUnique(c)
			t.proposeReferences(c, keys)
			t.proposeValues(c)
		}
	}
}

// Settle keeps the checks that passed when the last File was run, and returns a message for each that could not be evaluated.
func (d *Draft) Settle(results []history.Check) (problems []string) {
	byLine := make(map[int]*history.Check, len(results))
	for i := range results {
		byLine[results[i].Line] = &results[i]
	}
	for _, t := range d.tables {
		taken, held := map[string]bool{}, map[string]bool{}
		for _, c := range t.checks {
			if result := byLine[c.line]; result != nil && result.Status == history.Pass {
				held[c.rivals] = true
			}
		}
		t.checks = slices.DeleteFunc(t.checks, func(c *Check) bool {
			result := byLine[c.line]
			switch {
			case result == nil || taken[c.rivals]:
				return true
			case result.Status == history.Error:
				problems = append(problems, fmt.Sprintf("%s is left out, as it could not be tried: %s", result.Title(), result.Message))
				return true
			case result.Status != history.Pass && (held[c.rivals] || !t.disable(c, result)):
				return true
			}
			taken[c.rivals] = c.rivals != ""
			return false
		})
	}
	return problems
}

// Checks lists the suggestions.
func (d *Draft) Checks() []*Check {
	all := []*Check{}
	for _, t := range d.tables {
		all = append(all, t.checks...)
	}
	return all
}

func counted(n int64, noun string) string { return english.Plural(int(n), noun, noun+"s") }
