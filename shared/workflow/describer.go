package workflow

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tablescope/tablescope/shared/catalog"
)

// describer describes tables when checks first ask for them. To ask about one takes a server nearly as long
// as about a thousand, so those that are expected are all described with the first of them.
type describer struct {
	describe func(context.Context, []catalog.Table) error

	mutex     sync.Mutex
	expected  map[catalog.Identity]catalog.Table
	described map[catalog.Identity]*catalog.Table
}

// expect forgets what came before.
func (d *describer) expect(tables []catalog.Table) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.expected, d.described = map[catalog.Identity]catalog.Table{}, nil
	for _, table := range tables {
		d.expected[table.Identity] = table
	}
}

func (d *describer) get(ctx context.Context, table catalog.Table) (*catalog.Table, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if known := d.described[table.Identity]; known != nil {
		return known, nil
	}
	batch := []catalog.Table{table}
	if _, expected := d.expected[table.Identity]; expected {
		batch = slices.SortedFunc(maps.Values(d.expected), func(a, b catalog.Table) int { return a.Compare(b.Identity) })
		d.expected = nil
	}
	err := d.describe(ctx, batch)
	if err != nil && len(batch) > 1 && ctx.Err() == nil { // the fault may be another table's, so each is now tried by itself
		batch = []catalog.Table{table}
		err = d.describe(ctx, batch)
	}
	if err != nil {
		return nil, err
	}
	if d.described == nil {
		d.described = map[catalog.Identity]*catalog.Table{}
	}
	for i := range batch {
		d.described[batch[i].Identity] = &batch[i]
	}
	return d.described[table.Identity], nil
}
