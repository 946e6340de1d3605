package sqlite

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/source/sqldriver"
)

func (db *database) Split(ctx context.Context, table *catalog.Table, n int) (ranges []source.Range, err error) {
	if table.Key == nil {
		return source.RangesBetween(nil), nil
	}
	err = db.use(ctx, func(conn sqldriver.Conn) error {
		rows, err := conn.Strings(ctx, fmt.Sprintf("SELECT (SELECT min(_rowid_) FROM %[1]s), (SELECT max(_rowid_) FROM %[1]s)", quote(table.Name)))
		if err == nil {
			ranges = sqldriver.EvenRanges(source.Number(rows[0][0]), source.Number(rows[0][1]), n)
		}
		return err
	})
	return ranges, err
}

func (db *database) Read(ctx context.Context, scan *source.Scan) (*source.Result, error) {
	return db.Governor.Read(ctx, &source.Reading{
		Scan: scan, Local: true,
		Open: func(ctx context.Context, method source.Method, _ source.Stream) (source.Stream, error) {
			loan, err := db.borrow(ctx)
			return &stream{db: db, loan: loan, scan: scan, method: method}, explain(ctx, err)
		},
		CutByKey: func(ctx context.Context) ([]source.Range, error) { return db.Split(ctx, scan.Table, scan.Pieces()) },
	})
}

// stream has no transaction, so the file is unlocked after each statement.
type stream struct {
	db          *database
	loan        *source.Loan[sqldriver.Conn]
	scan        *source.Scan
	method      source.Method
	selection   *sqldriver.Selection
	interrupted bool
}

func (s *stream) Close() { release(s.loan, s.interrupted) }

func (s *stream) Awaited(context.Context) (bool, error) { return false, nil }

func (s *stream) Renew(ctx context.Context) error {
	table := s.scan.Table
	shape, err := shapeOf(ctx, s.loan.Conn, table)
	s.interrupted = ctx.Err() != nil
	if err == nil && shape != table.Shape {
		return source.Errorf(source.Reshaped, source.TableReshaped)
	}
	return explain(ctx, err)
}

// shapeOf counts changes to the whole schema, as nothing else shows that VACUUM may have renumbered a table's rows.
func shapeOf(ctx context.Context, conn sqldriver.Conn, table *catalog.Table) (string, error) {
	rows, err := conn.Strings(ctx, "SELECT schema_version FROM pragma_schema_version WHERE EXISTS (SELECT 1 FROM pragma_table_xinfo(?))", table.Name)
	if rows == nil {
		return "", cmp.Or(err, source.Errorf(source.Lasting, source.TableDropped))
	}
	return rows[0][0], err
}

func (s *stream) bind(into *source.Collector) *sqldriver.Selection {
	selection := &sqldriver.Selection{}
	// In their own order, SQLite would fetch the header of a row that is longer than a page again for each column.
	for i, state := range slices.Backward(into.State.Columns[:len(s.scan.Columns)]) {
		// The plus sign keeps the driver from parsing dates by its own rules.
		selection.Expressions = append(selection.Expressions, "+"+source.Selected(&s.scan.Columns[i], quote))
		selection.States, selection.Add = append(selection.States, state), append(selection.Add, bind(state, &s.scan.Columns[i]))
	}
	if selection.Expressions == nil {
		selection.Position("1")
	}
	if s.method == source.ByKey {
		selection.Key = []int{selection.Position("_rowid_")}
	}
	return selection
}

func (s *stream) Read(ctx context.Context, piece source.Step, into *source.Collector) (source.Key, error) {
	if s.selection == nil {
		s.selection = s.bind(into)
	}
	tail, args := fromRange(s.scan.Table, piece.Range)
	if s.method == source.ByKey {
		tail += " ORDER BY _rowid_"
		defer s.db.gaps.enter()()
	}
	sql := fmt.Sprintf("SELECT %s%s LIMIT %d OFFSET %d", strings.Join(s.selection.Expressions, ", "), tail, cmp.Or(piece.Limit, -1), piece.Skip)
	last, err := s.loan.Conn.Collect(ctx, sql, args, s.selection, into)
	s.interrupted = ctx.Err() != nil
	return last, explain(ctx, err)
}

func (s *stream) End(ctx context.Context, _ time.Duration) (source.Range, error) {
	defer s.db.gaps.enter()()
	rows, err := s.loan.Conn.Strings(ctx, "SELECT _rowid_ FROM "+quote(s.scan.Table.Name)+" ORDER BY _rowid_ DESC LIMIT 1")
	s.interrupted = ctx.Err() != nil
	return source.Range{Through: sqldriver.FirstKey(rows)}, explain(ctx, err)
}

// fromRange writes a query from FROM to the end of its conditions.
func fromRange(table *catalog.Table, piece source.Range) (sql string, args []driver.Value) {
	sql = " FROM " + relation(table) + " WHERE " + cmp.Or(table.Subset.Where, "1")
	if piece.After != nil {
		sql, args = sql+" AND _rowid_ > ?", append(args, source.Number(string(piece.After[0])))
	}
	if piece.Through != nil {
		sql, args = sql+" AND _rowid_ <= ?", append(args, source.Number(string(piece.Through[0])))
	}
	return sql, args
}

// CountDistinct is never needed: every SQLite value has a canonical form.
func (db *database) CountDistinct(context.Context, *catalog.Table, *catalog.Column) (distinct, unique int64, err error) {
	return 0, 0, source.ErrNoEquality
}
