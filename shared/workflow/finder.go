package workflow

import (
	"context"
	"fmt"
	"sync"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/store"
)

// finder is a source as checks use it: it looks up the tables that they name.
type finder struct {
	quality.Database
	reader               *reader
	columns, definitions describer

	mutex sync.Mutex
	// directory, if nil, is made when a table is first looked for.
	directory *quality.Directory
	mentioned []quality.Mention
}

func (r *reader) newFinder(cfg *config.Config, objects store.Store, directory *quality.Directory) *finder {
	f := &finder{reader: r, directory: directory}
	f.Database = quality.Database{Source: insisting{r.db, r}, Find: f.find, Define: f.definitions.get, Memory: budgetOf(cfg.Memory), Pushed: r.pushes(cfg)}
	f.definitions.describe = func(ctx context.Context, tables []catalog.Table) error {
		return r.retry(ctx, func() error { return r.db.Describe(ctx, tables, source.Detail{Definitions: true}) })
	}
	f.columns.describe = func(ctx context.Context, tables []catalog.Table) error {
		_, err := r.describe(ctx, cfg, objects, tables)
		return err
	}
	return f
}

// expect has tables described together. Files and documents are described by reading them, so it would save nothing, and one check's timeout would have to cover them all.
func (f *finder) expect(mentions []quality.Mention) {
	if f.Dialect().NoSQL {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.mentioned = mentions; f.directory != nil {
		f.expectMentioned()
	}
}

func (f *finder) expectMentioned() {
	tables := f.directory.Existing(f.mentioned)
	f.columns.expect(tables)
	f.definitions.expect(tables)
}

func (f *finder) find(ctx context.Context, mention quality.Mention) (*catalog.Table, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.directory == nil {
		look, err := f.reader.list(ctx, catalog.Filter{})
		if err != nil {
			return nil, err
		}
		f.directory = quality.NewDirectory(look.All)
		f.expectMentioned()
	}
	table, err := f.directory.Find(mention)
	if err != nil {
		return nil, err
	}
	found, err := f.columns.get(ctx, table)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", table.Identity, err)
	}
	return found, nil
}

// insisting is a source that tries again after a fault that may pass, and that takes no answer about only some of the rows.
type insisting struct {
	source.Source
	reader *reader
}

func (s insisting) Ask(ctx context.Context, table *catalog.Table, q source.Question) (source.Answer, error) {
	q.AllRows = true
	return s.reader.ask(ctx, table, q)
}

func (s insisting) Read(ctx context.Context, scan *source.Scan) (result *source.Result, err error) {
	err = s.reader.retry(ctx, func() (err error) {
		result, err = s.Source.Read(ctx, scan)
		return err
	})
	return result, err
}
