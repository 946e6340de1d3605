package workflow

import (
	"cmp"
	"context"
	"slices"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/tablediff"
)

// diffSource is a database on one side of a comparison.
type diffSource struct {
	*reader
	cfg *config.Config
}

func (s *diffSource) find(ctx context.Context, name string) (catalog.Table, error) {
	look, err := s.list(ctx, catalog.Filter{})
	if err != nil {
		return catalog.Table{}, err
	}
	return quality.NewDirectory(look.All).Find(quality.Mention{Name: name})
}

// sides describes listed tables, with their sensitive and safe columns marked.
func (s *diffSource) sides(ctx context.Context, objects store.Store, listed []catalog.Table) (map[catalog.Identity]tablediff.Side, error) {
	tables, byName := slices.SortedFunc(slices.Values(listed), func(a, b catalog.Table) int { return a.Compare(b.Identity) }), map[catalog.Identity]tablediff.Side{}
	if _, err := s.describe(ctx, s.cfg, objects, tables); err != nil {
		return nil, err
	}
	return byName, s.retry(ctx, func() error {
		sides, err := tablediff.Sides(ctx, s.db, cmp.Or(s.cfg.SourceName, s.db.Name()), tables)
		for _, side := range sides {
			byName[side.Table.Identity] = side
		}
		return err
	})
}

// diffSources are the two sides. Where they are one database they share its connections, and its limits.
type diffSources [2]*diffSource

func (d diffSources) sources() tablediff.Sources { return tablediff.Sources{d[0].db, d[1].db} }

func (d diffSources) close() {
	if d[0] != nil {
		d[0].db.Close()
	}
	if d[1] != nil && (d[0] == nil || d[1].reader != d[0].reader) {
		d[1].db.Close()
	}
}

// connections is how many each side can count on.
func (d diffSources) connections() int {
	if d[0].reader == d[1].reader {
		return max(d[0].cfg.Source.Connections/2, 1)
	}
	return min(d[0].cfg.Source.Connections, d[1].cfg.Source.Connections)
}

func (d diffSources) prepare(ctx context.Context, sides [2]tablediff.Side, options tablediff.Options) (plan *tablediff.Plan, err error) {
	err = retryPassing(ctx, func() (err error) {
		plan, err = tablediff.Prepare(ctx, d.sources(), sides, options)
		return err
	})
	return plan, err
}
