package workflow

import (
	"context"
	"errors"
	"sync"

	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/registry"
	"github.com/tablescope/tablescope/shared/source"
)

// otherConnections is as many as a source gets that a check only compares with: one to read, and one to look out for it.
const otherConnections = 2

// databases opens the sources that checks ask, each once and only if it is needed.
type databases struct {
	open    source.Opener
	sources registry.Registry
	own     *config.Config

	mutex  sync.Mutex
	byName opened[finder]
	// mentions are the tables that each source will be asked for.
	mentions map[string][]quality.Mention
	// toClose are those that were opened here.
	toClose []source.Source
}

// newExaminer starts the work on some programs. The run's own source is given if it is open already.
func (d *databases) newExaminer(programs []*quality.Program, own *finder) *quality.Examiner {
	d.byName, d.mentions = opened[finder]{}, quality.Mentions(programs)
	if own != nil {
		own.expect(d.mentions[""])
		d.byName[""] = opening[finder]{db: own}
	}
	return &quality.Examiner{Open: d.get, Workers: d.own.Source.Connections / 2, Timeout: d.own.Timeout}
}

func (d *databases) get(ctx context.Context, name string) (*quality.Database, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	found, err := d.byName.get(ctx, name, func() (*finder, error) { return d.connect(ctx, name) })
	if err != nil {
		return nil, err
	}
	return &found.Database, nil
}

func (d *databases) connect(ctx context.Context, name string) (_ *finder, err error) {
	cfg := d.own
	if name != "" {
		if cfg, err = d.other(ctx, name); err != nil {
			return nil, err
		}
	}
	r, err := connect(ctx, d.open, cfg.Source, answeredButBusy)
	if err != nil {
		return nil, err
	}
	d.toClose = append(d.toClose, r.db)
	db := r.newFinder(cfg, d.sources.Store, nil)
	db.expect(d.mentions[name])
	return db, nil
}

// other takes a registered name or, outside a stack, a URL or a path.
func (d *databases) other(ctx context.Context, name string) (*config.Config, error) {
	cfg, err := d.sources.Readable(ctx, name)
	switch {
	case errors.Is(err, registry.ErrUnknown) && d.sources.Stack == nil && !registry.IsName(name):
		cfg = new(config.Default())
		cfg.Source.Location = name
	case err != nil:
		return nil, err
	}
	cfg.Source.Connections, cfg.Source.Trace, cfg.Memory = min(cfg.Source.Connections, otherConnections), d.own.Source.Trace, d.own.Memory
	return cfg, nil
}

func (d *databases) close() {
	for _, db := range d.toClose {
		db.Close()
	}
}
