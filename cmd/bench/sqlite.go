package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
)

// sqliteEngine has only what the floor needs, as its workloads are copies of PostgreSQL's.
var sqliteEngine = engine{
	name: "sqlite",
	connect: func(_ context.Context, address *url.URL) (session, error) {
		conn, err := new(sqlite.Driver).Open(address.Path)
		if err != nil {
			return nil, err
		}
		return driverSession{conn.(driverConn)}, nil
	},
	halves: func(_ context.Context, _ session, t table) ([]string, error) {
		return []string{fmt.Sprint("rowid <= ", t.rows/2), fmt.Sprint("rowid > ", t.rows/2)}, nil
	},
	selected: "+%s", // or the driver would parse the dates
}

// copyToSQLite makes a file of a PostgreSQL database. Empty text becomes NULL.
func copyToSQLite(ctx context.Context, from *database, folder string) (_ *database, err error) {
	db := &database{server: server{engine: &sqliteEngine, address: url.URL{Path: filepath.ToSlash(folder) + "/"}}, name: from.name, tables: from.tables}
	log.Printf("sqlite: loading %s", db.name)
	s, err := from.open(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	file, err := sql.Open("sqlite", db.url().Path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	into, err := file.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	for _, t := range db.tables {
		if err := copyTable(ctx, s, into, t); err != nil {
			return nil, errors.Join(err, into.Rollback())
		}
	}
	return db, into.Commit()
}

func copyTable(ctx context.Context, from session, into *sql.Tx, t table) error {
	var declared, selected []string
	for _, c := range t.columns {
		kind, value := c.dataType, c.quoted
		if c.name == "id" {
			kind = "INTEGER PRIMARY KEY"
		} else if kind == "boolean" {
			value += "::int"
		}
		declared, selected = append(declared, c.quoted+" "+kind), append(selected, value)
	}
	rows, err := from.query(ctx, "SELECT "+strings.Join(selected, ", ")+" FROM "+t.quoted)
	if err == nil {
		_, err = into.ExecContext(ctx, fmt.Sprintf("DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s (%s)", t.quoted, strings.Join(declared, ", ")))
	}
	if err != nil {
		return err
	}
	insert, err := into.PrepareContext(ctx, "INSERT INTO "+t.quoted+" VALUES ("+strings.Repeat(", nullif(?, '')", len(t.columns))[2:]+")")
	if err != nil {
		return err
	}
	defer insert.Close()
	values := make([]any, len(t.columns))
	for _, row := range rows {
		for i := range row {
			values[i] = row[i]
		}
		if _, err := insert.ExecContext(ctx, values...); err != nil {
			return err
		}
	}
	return nil
}
