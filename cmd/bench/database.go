package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// loadedMark is the view that tells which script made a database.
const loadedMark = "loaded_script"

// A database is a loaded workload on one server.
type database struct {
	server
	name   string
	tables []table
}

type table struct {
	name, quoted string
	columns      []column
	rows         int64 // counted
}

type column struct {
	name, quoted string
	dataType     string // as information_schema has it
}

func (db *database) url() *url.URL {
	address := db.address
	address.Path = path.Join("/", path.Dir(address.Path), db.name)
	return &address
}

func (db *database) open(ctx context.Context) (session, error) {
	return db.connect(ctx, db.url())
}

// loadDatabase makes bench_NAME from a script, unless the very same script has already made it.
func loadDatabase(ctx context.Context, srv server, name, script string) (*database, error) {
	db := &database{server: srv, name: "bench_" + strings.ReplaceAll(name, "-", "_")}
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(script)))
	if db.reuse(ctx, digest) {
		return db, nil
	}
	log.Printf("%s: loading %s", srv.name, db.name)
	if err := db.recreate(ctx); err != nil {
		return nil, fmt.Errorf("create %s: %w", db.name, err)
	}
	if err := db.fill(ctx, script, digest); err != nil {
		return nil, fmt.Errorf("load %s: %w", db.name, err)
	}
	return db, nil
}

func (db *database) reuse(ctx context.Context, digest string) bool {
	s, err := db.open(ctx)
	if err != nil {
		return false
	}
	defer s.close()
	loaded, err := queryValue(ctx, s, "SELECT digest FROM "+loadedMark)
	return err == nil && loaded == digest && db.readTables(ctx, s) == nil
}

func (db *database) recreate(ctx context.Context) error {
	s, err := db.connect(ctx, &db.address)
	if err != nil {
		return err
	}
	defer s.close()
	return execute(ctx, s, "DROP DATABASE IF EXISTS "+db.name, "CREATE DATABASE "+db.name)
}

func (db *database) fill(ctx context.Context, script, digest string) error {
	s, err := db.open(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	if err := execute(ctx, s, db.beforeLoading...); err != nil {
		return err
	}
	if err := execute(ctx, s, strings.Split(strings.TrimSpace(script), ";\n")...); err != nil {
		return err
	}
	if err := db.readTables(ctx, s); err != nil {
		return err
	}
	// The mark comes last, so a broken load is never reused. It is a view, so no contender profiles it.
	mark := fmt.Sprintf("CREATE VIEW %s AS SELECT '%s' AS digest", loadedMark, digest)
	return execute(ctx, s, append(db.afterLoading(db.tables), mark)...)
}

func (db *database) readTables(ctx context.Context, s session) error {
	rows, err := s.query(ctx, `SELECT table_name, column_name, data_type FROM information_schema.columns
		WHERE table_schema = `+db.currentSchema+` AND table_name <> '`+loadedMark+`' ORDER BY table_name, ordinal_position`)
	if err != nil {
		return err
	}
	db.tables = nil
	for i, row := range rows {
		if i == 0 || row[0] != rows[i-1][0] {
			db.tables = append(db.tables, table{name: row[0], quoted: db.quote(row[0])})
		}
		t := &db.tables[len(db.tables)-1]
		t.columns = append(t.columns, column{name: row[1], quoted: db.quote(row[1]), dataType: row[2]})
	}
	for i, t := range db.tables {
		count, err := queryValue(ctx, s, "SELECT COUNT(*) FROM "+t.quoted)
		if err != nil {
			return err
		}
		if db.tables[i].rows, err = strconv.ParseInt(count, 10, 64); err != nil {
			return err
		}
	}
	return nil
}

func (db *database) totalRows() (rows int64) {
	for _, t := range db.tables {
		rows += t.rows
	}
	return rows
}
