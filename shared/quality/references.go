package quality

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/source"
)

const (
	// heldKeyBytes is what a map takes for a key at worst, while it grows.
	heldKeyBytes = 32
	// A larger parent would be read again by every range of its child. One far larger than its child is better searched by its index.
	largestParent, parentPerChild = 256 << 20, 8
)

func (c *compiler) routeReference(ctx context.Context, task *Task) error {
	found, err := c.db.Find(ctx, Mention{Name: task.To, Near: c.Table.Identity})
	if err != nil {
		return err
	}
	parent := *found
	if parent.Columns = nil; parent.Problem != "" {
		return fmt.Errorf("%s: %s", parent.Identity, parent.Problem)
	}
	if parent.Database != c.Table.Database && parent.Schema != parent.Database {
		return fmt.Errorf("%s is in another database; compare the two with matches_table", parent.Identity)
	}
	// Keys can be compared only if their columns are alike.
	held := !parent.Unbounded() && (source.Small(&parent) || parent.DataSize <= min(largestParent, parentPerChild*c.Table.DataSize)) &&
		parent.EstimatedRows <= c.Room
	for i, own := range c.stored(task.Columns) {
		column, err := findColumn(found, task.ToColumns[i], c.dialect.FoldsNames)
		if err != nil {
			return err
		}
		parent.Columns = append(parent.Columns, *column)
		held = held && own.Equality == catalog.ClientEquality && column.Equality == own.Equality && column.Kind == own.Kind && column.Collation == own.Collation &&
			column.Unsigned == own.Unsigned && column.Zoned == own.Zoned && printable(column) && (own.Kind != catalog.Decimal || column.Scale == own.Scale && column.Decoder == own.Decoder)
	}
	if parent.Identity == c.Table.Identity && slices.EqualFunc(parent.Columns, task.Columns, func(to catalog.Column, own string) bool { return to.Name == own }) {
		return fmt.Errorf("it points at its own columns in %s, so it could not fail; correct its table or column", parent.Identity)
	}
	if task.Parent = &parent; held && !c.Pushed {
		c.probe(task, task.Columns...)
	}
	return nil
}

// keySet holds the keys of a table's rows.
type keySet map[uint64]struct{}

// Parents reads the values that references point at, once each, for as long as they fit. It is safe for concurrent use.
type Parents struct {
	mutex sync.Mutex
	sets  map[string]keySet
	held  int64
}

// keys returns nil if they cannot be held or read. The database is then asked, and reports any fault.
func (p *Parents) keys(ctx context.Context, db source.Source, parent *catalog.Table, room int64) keySet {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	name := []string{parent.FullyQualifiedName("")}
	for _, column := range parent.Columns {
		name = append(name, column.Name)
	}
	key := strings.Join(name, "\x00")
	if set, tried := p.sets[key]; tried {
		return set
	}
	if p.sets == nil {
		p.sets = map[string]keySet{}
	}
	p.sets[key] = readKeys(ctx, db, parent, room-p.held)
	p.held += int64(len(p.sets[key]))
	return p.sets[key]
}

func readKeys(ctx context.Context, db source.Source, parent *catalog.Table, room int64) keySet {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	table := *parent
	table.Subset.Columns = true
	result, err := db.Read(ctx, &source.Scan{Table: &table, Columns: table.Columns, Sole: true, Watch: func(intake *metric.Table) source.Watcher {
		collector := &keyCollector{keys: keySet{}, room: room, giveUp: giveUp}
		for _, state := range intake.Columns {
			collector.cells = append(collector.cells, state.Tap(false))
		}
		return collector
	}})
	if err != nil || ctx.Err() != nil || slices.ContainsFunc(result.State.Columns, func(c *metric.Column) bool { return c.Problem() != "" }) {
		return nil
	}
	return result.Watchers[0].(*keyCollector).keys
}

type keyCollector struct {
	cells  []*metric.Cell
	keys   keySet
	room   int64
	giveUp func()
}

func (c *keyCollector) Row() {
	if int64(len(c.keys)) >= c.room {
		c.giveUp()
	} else if key, whole := keyOf(c.cells); whole {
		c.keys[key] = struct{}{}
	}
}
