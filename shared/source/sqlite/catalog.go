package sqlite

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	codes "modernc.org/sqlite/lib"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/source/sqldriver"
)

const (
	listSQL    = `SELECT name, type FROM pragma_table_list WHERE schema = 'main' AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`
	columnsSQL = `SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid`
	treesSQL   = `SELECT name, tbl_name FROM sqlite_schema WHERE rootpage > 0`
	sizesSQL   = `SELECT name, pgsize FROM dbstat WHERE aggregate = TRUE`
	// Up to this many trees are measured by name, which spares a walk of the whole file.
	mostMeasuredAlone = 50

	// A column whose type says nothing takes its kind from its first values.
	classesSQL = `SELECT typeof(v) FROM (SELECT %[1]s AS v FROM %[2]s WHERE %[1]s IS NOT NULL LIMIT 1000) GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1`
	// No pragma tells a column's collation, but a compound query takes that of its first part.
	collationSQL = `SELECT CASE WHEN v = 'A' THEN 'NOCASE' WHEN v = 'a ' THEN 'RTRIM' END FROM (SELECT %s AS v FROM %s WHERE 0 UNION ALL SELECT 'a')`
)

func (db *database) List(ctx context.Context, _ func(catalog.Database) bool) (*catalog.Catalog, error) {
	const schema = "main"
	name := strings.TrimSuffix(filepath.Base(db.path), filepath.Ext(db.path))
	found := &catalog.Catalog{
		Server: catalog.Server{Product: "SQLite", Version: codes.SQLITE_VERSION}, Databases: []catalog.Database{{Name: name, Schemas: []catalog.Schema{{Name: schema}}}},
	}
	return found, db.use(ctx, func(conn sqldriver.Conn) error {
		rows, err := conn.Strings(ctx, listSQL)
		for _, row := range rows {
			table := catalog.Table{Identity: catalog.Identity{Database: name, Schema: schema, Name: row[0]}, Kind: catalog.BaseTable}
			if row[1] == "view" {
				table.Kind = catalog.View
			}
			found.Tables = append(found.Tables, table)
		}
		return err
	})
}

func (db *database) Hides(context.Context, catalog.Identity) (bool, error) { return false, nil }

func (db *database) Session(context.Context) (source.Session, error) {
	return source.Session{Encryption: "a local file needs none"}, nil
}

// Describe asks table by table, which costs no round trips here, so that a broken view hides no other.
func (db *database) Describe(ctx context.Context, tables []catalog.Table, detail source.Detail) error {
	return db.use(ctx, func(conn sqldriver.Conn) (err error) {
		if err := conn.Exec(ctx, "BEGIN"); err != nil {
			return err
		}
		defer func() { _ = conn.Exec(context.WithoutCancel(ctx), "ROLLBACK") }() // it fails only if the transaction has ended
		var statements map[string]string
		if detail.Definitions {
			if statements, err = readStatements(ctx, conn); err != nil {
				return err
			}
		}
		if detail.Access {
			measure(ctx, conn, tables)
		}
		for i := range tables {
			table := &tables[i]
			primary, err := describeColumns(ctx, conn, table)
			switch {
			case err != nil:
			case detail.Definitions: // a catalog tells what was declared, whatever the rows hold
				err = describeDefinitions(ctx, conn, table, primary, statements)
			case detail.Access:
				describeAccess(ctx, conn, table)
				table.Shape, err = shapeOf(ctx, conn, table)
			}
			if err != nil {
				table.Lose(explain(ctx, err).Error())
			}
		}
		return ctx.Err()
	})
}

// measure leaves the sizes at zero if the file is damaged, which the read will report if it matters.
func measure(ctx context.Context, conn sqldriver.Conn, tables []catalog.Table) {
	byName, byTree := map[string]*catalog.Table{}, map[string]*catalog.Table{}
	for i := range tables {
		byName[tables[i].Name] = &tables[i]
	}
	trees, _ := conn.Strings(ctx, treesSQL)
	for _, row := range trees {
		if table := byName[row[1]]; table != nil {
			byTree[row[0]] = table
		}
	}
	var sizes [][]string
	if len(byTree) > mostMeasuredAlone {
		sizes, _ = conn.Strings(ctx, sizesSQL)
	} else {
		for tree := range byTree {
			size, _ := conn.Strings(ctx, sizesSQL+" AND name = ?", tree)
			sizes = append(sizes, size...)
		}
	}
	for _, row := range sizes {
		if table := byTree[row[0]]; table != nil {
			if table.Size += source.Number(row[1]); row[0] == table.Name {
				table.DataSize = source.Number(row[1])
			}
		}
	}
}

func describeColumns(ctx context.Context, conn sqldriver.Conn, table *catalog.Table) (primary []string, err error) {
	rows, err := conn.Strings(ctx, columnsSQL, table.Name)
	if err == nil && rows == nil {
		err = source.Errorf(source.Lasting, source.TableDropped)
	}
	for _, row := range rows {
		column := catalog.Column{Name: row[0], Native: row[1], Nullable: row[2] == "0"}
		column.Kind, _ = declaredKind(column.Native)
		if _, size, sized := strings.Cut(strings.ReplaceAll(column.Native, " ", ""), "("); sized && column.Kind == catalog.Text {
			_, _ = fmt.Sscanf(size, "%d", &column.Length) // SQLite takes any size, and enforces none
		} else if sized && column.Kind == catalog.Decimal {
			_, _ = fmt.Sscanf(size, "%d,%d", &column.Precision, &column.Scale)
		}
		if row[3] != "" {
			column.Default = &row[3]
		}
		table.Columns = append(table.Columns, column)
		if position := int(source.Number(row[4])); position > 0 {
			primary = append(primary, make([]string, max(position-len(primary), 0))...)
			primary[position-1] = column.Name
		}
	}
	return primary, err
}

func describeAccess(ctx context.Context, conn sqldriver.Conn, table *catalog.Table) {
	for i := range table.Columns {
		if err := classify(ctx, conn, table, &table.Columns[i]); err != nil {
			table.Columns[i].Problem = explain(ctx, err).Error()
		}
	}
	const rowID, mostSelected = "_rowid_", 2000
	if table.DataSize == 0 || len(table.Columns) >= mostSelected || slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return strings.EqualFold(c.Name, rowID) }) {
		return
	}
	if _, err := conn.Strings(ctx, "SELECT _rowid_ FROM "+quote(table.Name)+" LIMIT 0"); err == nil { // it fails WITHOUT ROWID
		table.Key = []catalog.Column{{Name: rowID, Kind: catalog.Integer}}
	}
}

func classify(ctx context.Context, conn sqldriver.Conn, table *catalog.Table, column *catalog.Column) error {
	first := func(sql string) (string, error) {
		rows, err := conn.Strings(ctx, fmt.Sprintf(sql, quote(column.Name), quote(table.Name)))
		if rows == nil {
			return "", err
		}
		return rows[0][0], err
	}
	var err error
	var certain bool
	if column.Kind, certain = declaredKind(column.Native); !certain {
		var class string
		if class, err = first(classesSQL); err != nil {
			return err
		}
		column.Kind = storedKind(column.Kind, class)
	}
	column.Collation, err = first(collationSQL)
	return err
}

// declaredKind follows SQLite's rules of affinity, and then the names that people give to types it lacks.
func declaredKind(native string) (kind catalog.Kind, certain bool) {
	name := strings.ToUpper(native)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("INTERVAL", "POINT"):
		return catalog.Other, false
	case has("INT"):
		return catalog.Integer, true
	case has("CHAR", "CLOB", "TEXT"):
		return catalog.Text, true
	case has("BLOB"):
		return catalog.Binary, true
	case has("REAL", "FLOA", "DOUB"):
		return catalog.Float64, true
	case has("NUMERIC", "DECIMAL"):
		return catalog.Decimal, true
	case has("JSON"):
		return catalog.JSON, true
	case has("UUID", "GUID"):
		return catalog.UUID, true
	case has("BOOL"):
		return catalog.Boolean, false
	case has("DATETIME", "TIMESTAMP"):
		return catalog.Timestamp, false
	case has("DATE"):
		return catalog.Date, false
	case has("TIME"):
		return catalog.Time, false
	}
	return catalog.Other, false
}

// storedKind settles a kind by the storage class of most of the column's first values.
func storedKind(declared catalog.Kind, class string) catalog.Kind {
	switch {
	case class == "", class == "text" && declared.IsTemporal(), class == "integer" && declared == catalog.Boolean:
		return declared
	case class == "integer":
		return catalog.Integer
	case class == "real":
		return catalog.Decimal
	case class == "text":
		return catalog.Text
	}
	return catalog.Binary
}
