package quality

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/source"
)

// A source without SQL cannot be asked to group or join. Its rows are read again instead, as often as it takes for their keys to fit the memory.

// keyCounts counts the rows of each key from low through high. It lowers high as it runs out of room.
type keyCounts struct {
	counts    map[uint64]int64
	low, high uint64
	room      int
}

func (k *keyCounts) covers(key uint64) bool { return k.low <= key && key <= k.high }

func (k *keyCounts) add(key uint64) {
	if k.covers(key) {
		k.counts[key]++
	}
	for len(k.counts) > k.room {
		k.high -= (k.high-k.low)/4 + 1
		maps.DeleteFunc(k.counts, func(key uint64, _ int64) bool { return key > k.high })
	}
}

// keyedRows shows a visitor the rows in which no column of the key is NULL.
type keyedRows struct {
	key, shown []values
	visit      func(key uint64, shown []values)
	text       []byte
}

// Row goes by how the values print, as the types of two files' columns come from their values, and so may differ.
func (r *keyedRows) Row() {
	var key uint64
	for i := range r.key {
		v := &r.key[i]
		if v.cell.Form == metric.NullForm {
			return
		}
		switch r.text = v.cell.AppendText(r.text[:0], v.def); {
		case v.def.Kind == catalog.Decimal && bytes.IndexByte(r.text, '.') >= 0:
			r.text = bytes.TrimSuffix(bytes.TrimRight(r.text, "0"), []byte("."))
		case v.cell.Form == metric.FloatForm && v.cell.Float == math.Trunc(v.cell.Float) && math.Abs(v.cell.Float) < math.MaxInt64:
			r.text = (&metric.Cell{Form: metric.IntForm, Int: int64(v.cell.Float)}).AppendText(r.text[:0], v.def)
		}
		key = metric.Mix(key, xxh3.Hash(r.text))
	}
	r.visit(key, r.shown)
}

// readKeyed calls start before each try.
func (a *asker) readKeyed(ctx context.Context, table *catalog.Table, key, shown []catalog.Column, start func(), visit func(uint64, []values)) error {
	var columns []catalog.Column
	for _, column := range slices.Concat(key, shown) {
		addColumn(&columns, &column)
	}
	result, err := a.db.Read(ctx, &source.Scan{Table: table, Columns: columns, Sole: true, Watch: func(intake *metric.Table) source.Watcher {
		tap := func(defs []catalog.Column) (tapped []values) {
			for i := range defs {
				at := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == defs[i].Name })
				tapped = append(tapped, values{cell: intake.Columns[at].Tap(false), def: &defs[i]})
			}
			return tapped
		}
		start()
		return &keyedRows{key: tap(key), shown: tap(shown), visit: visit}
	}})
	if err != nil {
		return err
	}
	problem := result.HiddenRows()
	for _, state := range result.State.Columns {
		problem = cmp.Or(problem, state.Problem())
	}
	if problem != "" {
		return errors.New(problem)
	}
	return nil
}

// eachStretch counts all of a table's keys, a stretch of them at a time.
func (a *asker) eachStretch(ctx context.Context, table *catalog.Table, key []catalog.Column, use func(*keyCounts) error) error {
	const leastRoom = 1 << 10
	stretch := &keyCounts{counts: map[uint64]int64{}, room: max(int(a.db.Memory.Bytes/4/heldKeyBytes), leastRoom)}
	for ; ; stretch.low = stretch.high + 1 {
		start := func() { clear(stretch.counts); stretch.high = math.MaxUint64 }
		err := a.readKeyed(ctx, table, key, nil, start, func(key uint64, _ []values) { stretch.add(key) })
		if err == nil {
			err = use(stretch)
		}
		if err != nil || stretch.high == math.MaxUint64 {
			return err
		}
	}
}

// failingByKey counts the task's rows whose key fails, and adds some of them to those that are kept.
func (a *asker) failingByKey(ctx context.Context, kept *[][]Value, fails func(key uint64) bool) (count int64, err error) {
	before := len(*kept)
	err = a.readKeyed(ctx, a.rows, a.program.stored(a.Columns), a.program.stored(a.program.shownOf(a.Task)), func() { count, *kept = 0, (*kept)[:before] }, func(key uint64, shown []values) {
		if fails(key) {
			if count++; len(*kept) < a.program.KeepRows {
				*kept = append(*kept, keptRow(shown))
			}
		}
	})
	a.Failing = failingRows(a.program.stored(a.program.shownOf(a.Task)), slices.Clone(*kept))
	return count, err
}

func (a *asker) countsByReading(ctx context.Context) error {
	var values, distinct, unique int64
	err := a.eachStretch(ctx, a.rows, a.program.stored(a.Columns), func(stretch *keyCounts) error {
		for _, count := range stretch.counts {
			if values, distinct = values+count, distinct+1; count == 1 {
				unique++
			}
		}
		return nil
	})
	a.fromCounts(values, distinct, unique)
	return err
}

var errEnoughRows = errors.New("enough rows")

func (a *asker) repeatsByReading(ctx context.Context) error {
	if !a.program.keeps(a.Task) {
		return nil
	}
	var kept [][]Value
	err := a.eachStretch(ctx, a.rows, a.program.stored(a.Columns), func(stretch *keyCounts) error {
		_, err := a.failingByKey(ctx, &kept, func(key uint64) bool { return stretch.counts[key] > 1 })
		if err == nil && len(kept) == a.program.KeepRows {
			return errEnoughRows
		}
		return err
	})
	if errors.Is(err, errEnoughRows) {
		return nil
	}
	return err
}

func (a *asker) orphansByReading(ctx context.Context) error {
	var kept [][]Value
	var orphans int64
	err := a.eachStretch(ctx, a.Parent, a.Parent.Columns, func(stretch *keyCounts) error {
		count, err := a.failingByKey(ctx, &kept, func(key uint64) bool { return stretch.covers(key) && stretch.counts[key] == 0 })
		orphans += count
		return err
	})
	a.count(orphans)
	return err
}
