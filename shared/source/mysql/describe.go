package mysql

import (
	"context"
	"database/sql/driver"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/source"
)

// view is a query of information_schema whose rows start with a schema and a table, and end in a WHERE clause.
type view struct {
	sql          string
	schemaColumn string
	// rows holds the rest of each row, by table. The server would join views without regard to case, so that is done here.
	rows map[catalog.Identity][][]string
}

func newView(columns, from string) *view {
	return &view{sql: "SELECT table_schema, table_name, " + columns + " FROM information_schema." + from, schemaColumn: "table_schema"}
}

// scope narrows a view to some schemas and, if few enough to be quicker so, some tables.
type scope struct{ schemas, tables []string }

const mostNamedTables = 50

func scopeOf(tables []catalog.Table) (s scope) {
	for _, table := range tables {
		if s.schemas = append(s.schemas, table.Schema); len(tables) <= mostNamedTables {
			s.tables = append(s.tables, table.Name)
		}
	}
	s.schemas = slices.Compact(s.schemas)
	return s
}

func (s scope) condition(schemaColumn string) (condition string, args []driver.Value) {
	among := func(values []string) string {
		for _, value := range values {
			args = append(args, value)
		}
		return " IN (?" + strings.Repeat(", ?", len(values)-1) + ")"
	}
	if condition = schemaColumn + among(s.schemas); s.tables != nil {
		condition += " AND table_name" + among(s.tables)
	}
	return condition, args
}

// fetch reads the views side by side, if there are tables enough to be worth the connections.
func (db *database) fetch(ctx context.Context, s scope, views ...*view) error {
	group, ctx := errgroup.WithContext(ctx)
	if s.tables != nil {
		group.SetLimit(1)
	}
	for _, v := range views {
		group.Go(func() error {
			return db.inTransaction(ctx, func(tx *transaction) error { return tx.load(ctx, s, v) })
		})
	}
	return group.Wait()
}

func (tx *transaction) load(ctx context.Context, s scope, v *view) error {
	condition, args := s.condition(v.schemaColumn)
	rows, err := tx.Strings(ctx, v.sql+condition, args...)
	v.rows = map[catalog.Identity][][]string{}
	for _, row := range rows {
		v.rows[identity(row)] = append(v.rows[identity(row)], row[2:])
	}
	return err
}

// in returns a table's rows in the order of their first field, a position.
func (v *view) in(table *catalog.Table) [][]string {
	rows := v.rows[table.Identity]
	slices.SortStableFunc(rows, func(a, b []string) int { return int(source.Number(a[0]) - source.Number(b[0])) })
	return rows
}

func (db *database) Describe(ctx context.Context, tables []catalog.Table, detail source.Detail) error {
	if len(tables) == 0 {
		return nil
	}
	facts := newFacts(detail.Access)
	columns := newView(`ordinal_position, column_name, column_type, data_type, numeric_precision, numeric_scale, collation_name, privileges,
		character_maximum_length, datetime_precision, is_nullable, column_default IS NULL, column_default, extra, generation_expression, column_comment`, "columns WHERE ")
	indexes := newView(`seq_in_index, index_name, column_name, non_unique, sub_part, collation, index_type,
		nullable = '' /*!80000 AND is_visible = 'YES' */ /*M!100600 AND ignored = 'NO' */ /*!80013 , expression */`, "statistics WHERE ")
	views, definitions := []*view{indexes, facts, columns}, db.newDefinitions()
	if detail.Definitions {
		views = append(views, definitions.views()...)
	}
	if err := db.fetch(ctx, scopeOf(tables), views...); err != nil {
		return err
	}

	for i := range tables {
		table := &tables[i]
		switch fact, columnRows := facts.in(table), columns.in(table); {
		case fact == nil || columnRows == nil && table.Kind != catalog.View:
			table.Lose(source.TableDropped)
		case columnRows == nil:
			table.Lose("the view is broken: it refers to a table, column or function that is gone, or that its definer may not use")
		default:
			describeFacts(table, fact[0])
			db.describeColumns(table, columnRows)
			db.describeIndexes(table, indexes.in(table))
		}
	}
	var err error
	if detail.Access {
		err = db.describeShapes(ctx, tables, facts, !detail.Definitions)
	}
	if detail.Definitions && err == nil {
		err = definitions.describe(ctx, tables)
	}
	if detail.Grants && err == nil {
		err = db.inTransaction(ctx, func(tx *transaction) error { return tx.findHiddenColumns(ctx, tables) })
	}
	return err
}

func (tx *transaction) findHiddenColumns(ctx context.Context, tables []catalog.Table) error {
	for i := range tables {
		if table := &tables[i]; table.Grants == nil && table.Undescribed == "" {
			if hidden, _ := tx.hiddenColumns(ctx, table); hidden != "" { // any other fault is the read's to report
				table.Grants = []string{tx.db.grant("SELECT", table)}
			}
		}
	}
	return ctx.Err()
}

func newFacts(measured bool) *view {
	sizes, counter := "0, 0, 0", "0"
	if measured { // the server opens each table for these
		sizes, counter = "data_length, index_length, table_rows", "auto_increment"
	}
	return newView(sizes+", create_time, create_options, table_comment, engine, "+counter, "tables WHERE ")
}

func describeFacts(table *catalog.Table, fact []string) {
	table.DataSize, table.EstimatedRows = source.Number(fact[0]), source.Number(fact[2])
	table.Size = table.DataSize + source.Number(fact[1])
	table.Created, _ = time.Parse(time.DateTime, fact[3]) // some views and engines have none
	if strings.Contains(fact[4], "partitioned") {
		table.Kind = catalog.PartitionedTable
	}
	if table.Kind != catalog.View { // whose comment is always "VIEW"
		table.Comment = fact[5]
	}
}

func (db *database) describeColumns(table *catalog.Table, rows [][]string) {
	table.Columns = make([]catalog.Column, len(rows))
	for i, row := range rows {
		column := &table.Columns[i]
		*column = catalog.Column{
			Name: row[1], Native: row[2], Collation: row[6], Length: source.Number(row[8]), Nullable: row[10] == "YES", Comment: row[15],
			Precision: int(source.Number(row[4]) + source.Number(row[9])), Scale: int(source.Number(row[5])),
			AutoIncrement: strings.Contains(row[13], "auto_increment"), Generated: db.expression(row[14]),
		}
		if at := strings.Index(strings.ToLower(row[13]), "on update "); at >= 0 {
			column.OnUpdate, _, _ = strings.Cut(row[13][at+len("on update "):], " ")
		}
		classify(column, row[3], table.Kind == catalog.View)
		// This is how MariaDB spells JSON. The check that confirms it is hidden from a user who may only select.
		column.Structured = db.mariaDB() && row[3] == "longtext" && column.Collation == "utf8mb4_bin"
		switch given := row[12]; {
		case row[11] == "1", db.mariaDB() && given == "NULL":
		case strings.Contains(row[13], "DEFAULT_GENERATED"):
			column.Default = new(db.expression(given))
		default:
			column.Default = &given
		}
		if !strings.Contains(row[7], "select") {
			column.Problem, table.Grants = "this user may not read it; run "+db.grant("SELECT", table), []string{db.grant("SELECT", table)}
		}
	}
}

// expression undoes the escaping that MySQL 8 adds to an expression in its catalog.
func (db *database) expression(text string) string {
	if db.mariaDB() || strings.HasPrefix(db.server.Version, "5.") || !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\'`, `'`, `\\`, `\`).Replace(text)
}

// describeIndexes also lists the keys that they enforce, and takes for reading the primary key or else the first unique one that can serve.
func (db *database) describeIndexes(table *catalog.Table, rows [][]string) {
	slices.SortStableFunc(rows, func(a, b []string) int { return strings.Compare(a[1], b[1]) })
	for parts := range source.Groups(rows, source.Field(1)) {
		index := catalog.Index{Name: parts[0][1], Unique: parts[0][3] == "0", Method: strings.ToLower(parts[0][6])}
		constraint := catalog.Constraint{Name: index.Name, Kind: catalog.Unique}
		var key []catalog.Column
		for _, row := range parts {
			part := catalog.IndexPart{Column: row[2], Prefix: int(source.Number(row[4])), Descending: row[5] == "D"}
			if part.Column == "" {
				part.Expression = db.expression(row[len(row)-1])
			} else {
				constraint.Columns = append(constraint.Columns, part.Column)
			}
			index.Parts = append(index.Parts, part)
			i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == part.Column })
			if index.Unique && i >= 0 && keyable(&table.Columns[i]) && part.Prefix == 0 && row[5] == "A" && row[6] == "BTREE" && row[7] == "1" {
				key = append(key, table.Columns[i])
			}
		}
		if index.Name == "PRIMARY" {
			constraint.Kind = catalog.PrimaryKey
		}
		if table.Indexes = append(table.Indexes, index); index.Unique && len(constraint.Columns) == len(index.Parts) {
			table.Constraints = append(table.Constraints, constraint)
		}
		if len(key) == len(index.Parts) && (table.Key == nil || constraint.Kind == catalog.PrimaryKey) {
			table.Key, table.KeyIndex = key, index.Name
		}
	}
}
