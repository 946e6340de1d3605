package quality

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config/document"
)

// mostGuesses bounds the searches for a name that was meant. Each compares all names, and a file for another database misses them all.
const mostGuesses = 100

// Directory finds tables by the names that people write. It is not safe for concurrent use.
type Directory struct {
	tables []catalog.Table
	byName map[string][]int
	// schemas has no names of tables, and one entry that is empty.
	schemas map[catalog.Identity]bool
	guesses int
}

// NewDirectory indexes listed tables.
func NewDirectory(tables []catalog.Table) *Directory {
	d := &Directory{tables: tables, byName: make(map[string][]int, 3*len(tables)), schemas: map[catalog.Identity]bool{{}: true}}
	for i, table := range tables {
		d.schemas[catalog.Identity{Database: table.Database, Schema: table.Schema}] = true
		plain := table.Schema + "." + table.Name
		spellings := []string{table.Name, plain, table.String(), table.Database + "." + plain, strings.TrimPrefix(table.FullyQualifiedName(""), ".")}
		slices.Sort(spellings)
		for _, name := range slices.Compact(spellings) {
			d.byName[name] = append(d.byName[name], i)
		}
	}
	return d
}

// Mention is a table as a check names it.
type Mention struct {
	Name string
	// Near is the check's own table. Of several that have the name, the one in its schema is meant.
	Near catalog.Identity
	// Namesake lets a table with the name of Near serve, as another engine names its schemas otherwise. Any lets every table serve.
	Namesake, Any bool
}

// lookUp returns the table that is meant, or else the positions of those that may be.
func (d *Directory) lookUp(m Mention) (table *catalog.Table, candidates []int) {
	candidates = d.byName[m.Name]
	for _, i := range candidates {
		if t := &d.tables[i]; len(candidates) == 1 || t.Database == m.Near.Database && t.Schema == m.Near.Schema {
			return &catalog.Table{Identity: t.Identity, Kind: t.Kind}, nil
		}
	}
	switch {
	case m.Namesake:
		return d.lookUp(Mention{Name: m.Near.Name, Near: m.Near})
	case m.Any && len(d.tables) > 0:
		return &catalog.Table{Identity: d.tables[0].Identity, Kind: d.tables[0].Kind}, nil
	}
	return nil, candidates
}

// Existing returns those of the tables that Find would.
func (d *Directory) Existing(mentions []Mention) (tables []catalog.Table) {
	for _, m := range mentions {
		if table, _ := d.lookUp(m); table != nil {
			tables = append(tables, *table)
		}
	}
	return tables
}

// Find returns a table's identity and kind.
func (d *Directory) Find(m Mention) (catalog.Table, error) {
	table, found := d.lookUp(m)
	if table != nil {
		return *table, nil
	}
	name := m.Name
	if m.Namesake {
		name = m.Near.Name
	}
	if found != nil {
		a, b := d.tables[found[0]], d.tables[found[1]]
		if a.Database != b.Database {
			return catalog.Table{}, fmt.Errorf("%q may be %s.%s or %s.%s; write it in full", name, a.Database, a.Identity, b.Database, b.Identity)
		}
		return catalog.Table{}, fmt.Errorf("%q may be %s or %s; write it in full", name, a.Identity, b.Identity)
	}
	if meant := d.guess(name); meant != nil {
		return catalog.Table{}, fmt.Errorf("there is no table %q; did you mean %s?", name, meant.Identity)
	}
	return catalog.Table{}, fmt.Errorf("there is no table %q, or this user may not see it", name)
}

func (d *Directory) guess(name string) *catalog.Table {
	if d.guesses++; d.guesses > mostGuesses {
		return nil
	}
	names := make([]string, len(d.tables))
	for i := range d.tables {
		names[i] = d.tables[i].Name
	}
	if i := slices.Index(names, document.Closest(lastPart(name), names)); i >= 0 {
		return &d.tables[i]
	}
	return nil
}

func lastPart(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// wouldTake reports whether a table that does not exist would be taken in any schema.
func (d *Directory) wouldTake(name string, takes func(catalog.Table) bool) bool {
	for place := range d.schemas {
		if place.Name = lastPart(name); takes(catalog.Table{Identity: place}) {
			return true
		}
	}
	return false
}

// findColumn takes a name in any case where the engine does.
func findColumn(table *catalog.Table, name string, folds bool) (*catalog.Column, error) {
	if column := named(table.Columns, name); column != nil {
		return column, nil
	}
	names := make([]string, len(table.Columns))
	for i := range table.Columns {
		if names[i] = table.Columns[i].Name; folds && strings.EqualFold(names[i], name) {
			return &table.Columns[i], nil
		}
	}
	return nil, fmt.Errorf("%s has no column %q%s", table.Identity, name, document.Suggestion(name, names))
}
