package tablediff

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/sensitive"
	"github.com/tablescope/tablescope/shared/source"
)

// veil says what to withhold of a column: all of it if it has a kind, and else, unless it is open, each value that looks sensitive.
type veil struct {
	kind string
	open bool
}

// cover also withholds a value for the looks of its counterpart, which it may be a slip away from.
func (v veil) cover(shown, counterpart Shown) json.RawMessage {
	if v.open || string(shown.JSON) == "null" || v.kind == "" && !(shown.Marks|counterpart.Marks).Suspect() {
		return shown.JSON
	}
	return json.RawMessage(Withheld)
}

func (p *Plan) open(pair Pair) bool {
	return p.Options.ShowSensitive || p.column(pair, Left).Safe || p.column(pair, Right).Safe
}

func (p *Plan) declaredKind(pair Pair) string {
	return cmp.Or(p.column(pair, Left).Sensitive, p.column(pair, Right).Sensitive)
}

// veils go by names and tags, by the samples of both tables, and by the listed values, which a sample may have missed.
func (p *Plan) veils(result *Result) []veil {
	evidence, seen := make([]sensitive.Evidence, len(p.Pairs)), make([]int64, len(p.Pairs))
	note := func(i int, values ...Shown) {
		for _, shown := range values {
			if shown.JSON[0] == '"' { // a few numbers prove nothing
				evidence[i].Add(shown.Marks, 1)
				seen[i]++
			}
		}
	}
	for _, listed := range result.Rows {
		for i, shown := range listed.Key {
			note(i, shown)
		}
		for n, i := range listed.Pairs {
			note(i, listed.Values[n][:]...)
		}
	}
	veils := make([]veil, len(p.Pairs))
	for i, pair := range p.Pairs {
		if veils[i].open = p.open(pair); !veils[i].open {
			veils[i].kind = cmp.Or(p.declaredKind(pair), result.Sensitive[i], string(evidence[i].Verdict(seen[i])))
		}
	}
	return veils
}

// head is a table of a side's first rows.
func (s *reader) head(rows int64) *catalog.Table {
	table := *s.plan.table(s.side)
	if s.dialect.NoSQL {
		table.Subset.First = rows
		return &table
	}
	var names []string
	for _, column := range s.columns {
		names = append(names, s.dialect.Quote(column.Name))
	}
	from := fmt.Sprintf("(SELECT %s FROM %s t WHERE %s LIMIT %d) t", strings.Join(names, ", "), s.dialect.Table(&table), cmp.Or(table.Subset.Where, "1 = 1"), rows)
	table.Subset.From, table.Subset.Where, table.Key, table.Pages, table.DataSize = from, "", nil, 0, 0
	return &table
}

// sampleRows is how many rows of a table come to so many bytes.
func (s *reader) sampleRows(bytes, fewest, most int64) int64 {
	table := s.plan.table(s.side)
	return min(max(bytes*max(table.EstimatedRows, 1)/max(table.DataSize, 1), fewest), most)
}

// classify profiles a sample of the columns that may yet be sensitive, and returns their kinds by pair.
func (s *reader) classify(ctx context.Context) ([]string, error) {
	var pairs []int
	var columns []catalog.Column
	for i, pair := range s.plan.Pairs {
		column := s.columns[i]
		if !s.plan.open(pair) && s.plan.declaredKind(pair) == "" && !slices.Contains(neverSensitive, column.Kind) {
			pairs, columns = append(pairs, i), append(columns, column)
		}
	}
	kinds := make([]string, len(s.plan.Pairs))
	if columns == nil {
		return kinds, nil
	}
	const bytes, fewest, most = 256 << 10, 200, 2000
	result, err := s.db.Read(ctx, &source.Scan{Table: s.head(s.sampleRows(bytes, fewest, most)), Columns: columns, Sole: true})
	if err != nil {
		return nil, s.plan.blame(s.side, err)
	}
	for n, profile := range result.State.Profiles(columns) {
		kinds[pairs[n]] = profile.Sensitive
	}
	return kinds, nil
}

// neverSensitive are the kinds that only a name can flag.
var neverSensitive = []catalog.Kind{catalog.Boolean, catalog.Date, catalog.Timestamp, catalog.Time, catalog.UUID}
