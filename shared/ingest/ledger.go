package ingest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/store"
)

// Ledger is one source's catalog and changes in a store.
type Ledger struct {
	Store  store.Store
	Source string
	// Now, if set, dates what is recorded in place of the clock.
	Now func() time.Time

	provisional bool
}

func (l Ledger) now() time.Time {
	if l.Now == nil {
		return time.Now()
	}
	return l.Now()
}

const catalogsFolder = "catalogs/"

// Key is that of an object beside the source's catalog.
func (l Ledger) Key(name string) string {
	return catalogsFolder + history.SourceKey(l.Source) + "/" + name
}

// Head is the newest catalog. Writing it is what commits a revision, so it
// carries that revision's changes until they are sure to be in the log.
type Head struct {
	store.Format
	Source string `json:"source"`
	// Collected is when the catalog last differed in anything.
	Collected time.Time `json:"collected"`
	// Provisional is set while only profiling runs have recorded it.
	Provisional bool `json:"provisional,omitempty"`
	Revision
	catalog.Snapshot
}

// Revision is the changes that one look found.
type Revision struct {
	Number  int              `json:"revision"`
	Found   time.Time        `json:"found,omitzero"`
	Changes []catalog.Change `json:"changes,omitempty"`
}

const headName = "catalog.json"

// ErrStale means that a pushed catalog is older than the stored one.
var ErrStale = errors.New("the catalog was collected before the one that is stored; collect it again")

// Result is what recording a look did.
type Result struct {
	*Look
	Collected time.Time
	Changes   []catalog.Change
	// First is set when there was nothing to compare with.
	First bool
	Head  *Head
}

// Problems lists what the look missed, and the patterns that should have matched.
func (r *Result) Problems() []string {
	problems := append(append([]string{}, r.Catalog.Problems()...), r.Unmatched(false)...)
	if len(problems)+len(r.Databases)+len(r.Changes) == 0 { // a user without grants may see just this
		return []string{"there is no database to describe; check this user's grants and the filters"}
	}
	return problems
}

// readHead gets the head now, and decodes it in the background. It is empty if there is none.
func (l Ledger) readHead(ctx context.Context) (head func() (*Head, error), data []byte, version store.Version, err error) {
	data, version, err = l.Store.Get(ctx, l.Key(headName))
	if errors.Is(err, store.ErrNotFound) {
		return func() (*Head, error) { return &Head{}, nil }, nil, store.Absent, nil
	}
	head = sync.OnceValues(func() (*Head, error) { return store.Decode[Head](data, l.Store.Location(l.Key(headName))) })
	go func() { _, _ = head() }()
	return head, data, version, err
}

// record commits a look only if the head has not moved since before it was
// taken: a look that lost a race may be older than the winner's, so it is taken again.
// A look made elsewhere gives its time as collected, and is refused if the head is newer.
func (l Ledger) record(ctx context.Context, collected time.Time, take func() (*Look, error), doubt func(*Look, []catalog.Change) error) (*Result, error) {
	const attempts = 20
	var loser *Result
	for range attempts {
		decode, data, version, err := l.readHead(ctx)
		if err != nil {
			return nil, err
		}
		if loser != nil {
			if loser.Head, err = decode(); err != nil {
				return nil, err
			}
			if _, loser.Changes = loser.Head.Merge(loser.Catalog); len(loser.Changes) == 0 && loser.Head.Covers(loser.Catalog) {
				return loser, nil
			}
		}
		result := &Result{Collected: cmp.Or(collected, l.now()).UTC().Truncate(time.Millisecond), Changes: []catalog.Change{}, First: data == nil}
		if result.Look, err = take(); err != nil {
			return nil, err
		}
		if result.Head, err = decode(); err != nil {
			return nil, err
		}
		if !collected.IsZero() && !result.Head.Provisional && result.Collected.Before(result.Head.Collected) {
			return nil, ErrStale
		}
		if err = l.commit(ctx, result, data, version, doubt); !errors.Is(err, store.ErrConflict) {
			return result, err
		}
		loser = result
	}
	return nil, source.Errorf(source.Passing, "other runs kept changing the stored catalog; run again")
}

func (l Ledger) commit(ctx context.Context, result *Result, stored []byte, version store.Version, doubt func(*Look, []catalog.Change) error) error {
	old := result.Head
	next, changes := old.Merge(result.Catalog)
	if len(changes) > 0 {
		// JSON alters text that is not UTF-8, and empty lists, so only a look that has been through it compares truly.
		if err := errors.Join(doubt(result.Look, changes), throughJSON(result.Catalog)); err != nil {
			return err
		}
		next, changes = old.Merge(result.Catalog)
	}
	head := &Head{store.Current, l.Source, old.Collected, l.provisional, Revision{Number: old.Number, Found: old.Found}, *next}
	if len(changes) > 0 {
		head.Revision = Revision{old.Number + 1, l.now().UTC().Truncate(time.Millisecond), changes}
	}
	result.Head, result.Changes = head, changes
	if stored != nil && len(changes) == 0 {
		if same, err := json.Marshal(head); err != nil || bytes.Equal(same, stored) {
			return err
		}
	}

	head.Collected = result.Collected
	data, err := json.Marshal(head)
	if err == nil {
		err = l.log(ctx, old.Revision)
	}
	if err == nil {
		err = l.Store.Put(ctx, l.Key(headName), data, version)
	}
	if err != nil {
		return err
	}
	_ = l.log(ctx, head.Revision) // the head holds the changes until a later look has logged them
	return nil
}

func throughJSON(c *catalog.Catalog) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	*c = catalog.Catalog{}
	return json.Unmarshal(data, c)
}

// ErrNoCatalog means that nothing was ingested.
var ErrNoCatalog = errors.New("holds no such catalog")

// Heads returns the stored catalog of one source, or for "" of each.
func Heads(ctx context.Context, objects store.Store, name string) (heads []*Head, err error) {
	folder := catalogsFolder
	if name != "" {
		folder = Ledger{Source: name}.Key("")
	}
	keys, err := objects.List(ctx, folder)
	for _, key := range slices.DeleteFunc(keys, func(key string) bool { return path.Base(key) != headName }) {
		head, err := store.Read[Head](ctx, objects, key)
		if err != nil {
			return nil, err
		}
		heads = append(heads, head)
	}
	if err == nil && heads == nil {
		err = fmt.Errorf("%s %w; run tablescope ingest SOURCE first", objects.Location(""), ErrNoCatalog)
	}
	return heads, err
}
