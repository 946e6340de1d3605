package main

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
)

// driverConn is a driver's own connection: database/sql would add a lock and a copy to every row.
type driverConn interface {
	driver.QueryerContext
	driver.ConnPrepareContext
	io.Closer
}

type driverSession struct{ conn driverConn }

func (s driverSession) query(ctx context.Context, sql string) ([][]string, error) {
	result, err := s.conn.QueryContext(ctx, sql, nil)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	err = eachRow(result, func(values []driver.Value) {
		row := make([]string, len(values))
		for i, value := range values {
			if text, ok := value.([]byte); ok {
				row[i] = string(text)
			} else if value != nil {
				row[i] = fmt.Sprint(value)
			}
		}
		rows = append(rows, row)
	})
	return rows, err
}

func (s driverSession) discard(ctx context.Context, sql string) (int64, error) {
	statement, err := s.conn.PrepareContext(ctx, sql)
	if err != nil {
		return 0, err
	}
	defer func() { _ = statement.Close() }()
	result, err := statement.(driver.StmtQueryContext).QueryContext(ctx, nil)
	if err != nil {
		return 0, err
	}
	var count int64
	err = eachRow(result, func([]driver.Value) { count++ })
	return count, err
}

func eachRow(rows driver.Rows, visit func([]driver.Value)) error {
	values := make([]driver.Value, len(rows.Columns()))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return rows.Close()
		} else if err != nil {
			return errors.Join(err, rows.Close())
		}
		visit(values)
	}
}

func (s driverSession) close() { _ = s.conn.Close() }
