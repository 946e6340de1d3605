package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/ingest"
	"github.com/tablescope/tablescope/shared/issue"
	"github.com/tablescope/tablescope/shared/registry"
	"github.com/tablescope/tablescope/shared/store"
)

// selection chooses among what the store holds.
type selection struct {
	source string
	tables []string
	globs  []catalog.Glob
	need   storeNeed
}

func (s *selection) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&s.source, "source-name", "", "only the source with this `NAME`")
	command.Flags().StringArrayVar(&s.tables, "table", nil, "only tables that match `GLOB` (name or schema.name); repeatable")
}

// openSelected opens the store, and refuses a source that it does not know: a slip must not look like a source without issues.
// A file may be named by a relative path.
func (a *app) openSelected(ctx context.Context, s *selection) (store.Store, error) {
	objects, err := a.openStore(ctx, s.need)
	if err != nil || s.source == "" {
		return objects, err
	}
	path, _ := filepath.Abs(s.source) // without a working folder, only the name is tried
	for _, name := range []string{s.source, cmp.Or(path, s.source)} {
		if known, err := knowsSource(ctx, objects, name); known || err != nil {
			s.source = name
			return objects, err
		}
	}
	return nil, fmt.Errorf("no source is named %q in %s; tablescope history and tablescope catalog show the names", s.source, objects.Location(""))
}

// knowsSource asks first for what most sources have, and takes one request.
func knowsSource(ctx context.Context, objects store.Store, name string) (bool, error) {
	if key, err := history.Newest(ctx, objects, name, nil); key != "" || err != nil {
		return err == nil, err
	}
	if runs, err := history.Runs(ctx, objects, name); len(runs) > 0 || err != nil {
		return err == nil, err
	}
	if books, err := issue.Books(ctx, objects, name); len(books) > 0 || err != nil {
		return err == nil, err
	}
	if _, err := ingest.Heads(ctx, objects, name); !errors.Is(err, ingest.ErrNoCatalog) {
		return err == nil, err
	}
	names, err := registry.Registry{Store: objects}.Names(ctx)
	return slices.Contains(names, name), err
}

// confirmTables is for a list that has come out empty. It refuses a --table that matches nothing, as openSelected does a source.
func (a *app) confirmTables(ctx context.Context, s *selection) error {
	if s.tables == nil {
		return nil
	}
	_, err := a.loadTables(ctx, s)
	return err
}

func (s *selection) takes(table catalog.Identity) bool {
	if s.globs == nil {
		s.globs = catalog.NewGlobs(s.tables)
	}
	return s.tables == nil || table.Name != "" && catalog.AnyMatches(s.globs, table.Database, table.Schema, table.Name)
}
