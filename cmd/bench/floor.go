package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
)

const floorConnections = 2

// floorContender reads every row and does nothing with it: the least that an exact profile outside the server costs.
func floorContender(ctx context.Context, db *database) (contender, error) {
	reads, err := floorReads(ctx, db)
	if err != nil {
		return contender{}, err
	}
	return contender{name: floorName, run: inProcess(func(ctx context.Context) error {
		var total atomic.Int64
		err := share(ctx, db, floorConnections, reads, func(ctx context.Context, s session, read string) error {
			rows, err := s.discard(ctx, read)
			total.Add(rows)
			return err
		})
		if err == nil && total.Load() != db.totalRows() {
			return fmt.Errorf("read %d rows of %d", total.Load(), db.totalRows())
		}
		return err
	})}, nil
}

// floorReads cuts a lone table in two, and leaves many tables whole. None of this is timed.
func floorReads(ctx context.Context, db *database) ([]string, error) {
	var reads []string
	for _, t := range db.tables {
		var list []string
		for _, c := range t.columns {
			list = append(list, fmt.Sprintf(cmp.Or(db.selected, "%s"), c.quoted))
		}
		reads = append(reads, "SELECT "+strings.Join(list, ", ")+" FROM "+t.quoted)
	}
	if len(reads) > 1 {
		return reads, nil
	}
	s, err := db.open(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	halves, err := db.halves(ctx, s, db.tables[0])
	if err != nil {
		return nil, err
	}
	return []string{reads[0] + " WHERE " + halves[0], reads[0] + " WHERE " + halves[1]}, nil
}
