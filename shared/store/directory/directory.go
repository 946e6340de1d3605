// Package directory is a store in a local folder.
package directory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"github.com/tablescope/tablescope/shared/store"
)

// Names that start with a dot are the store's own, not objects.
const (
	lockName      = ".lock"
	partialFolder = ".partial"
)

type directory struct{ root string }

// Open returns the store in a folder, which the first write creates, private to the user.
func Open(root string) (store.Store, error) {
	root, err := filepath.Abs(root)
	d := directory{root}
	if err == nil {
		d.sweep()
	}
	return d, err
}

// IsNone reports whether a path is missing, or holds only other things than a store does. An empty folder is a new store.
func IsNone(root string) bool {
	// Every write leaves the first, which a copy of the objects lacks. Other projects have folders of the same names.
	signs := []string{
		partialFolder, "runs/*/*Z-*.json", "catalogs/*/catalog.json", "sources/*/source.json", "sources/*/workflow.*", "sources/*/checks.yaml",
		"lineage/jobs/*.json", "pipelines/jobs/*.json", "alerts.yaml",
	}
	entries, err := os.ReadDir(root)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || len(entries) > 0 && !slices.ContainsFunc(signs, func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(root), pattern) // it fails only for a bad pattern
		return found != nil
	})
}

// sweep removes what killed writers left. Whatever stays is harmless.
func (d directory) sweep() {
	const longestWrite = time.Hour
	entries, _ := os.ReadDir(d.Location(partialFolder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > longestWrite {
			_ = os.Remove(filepath.Join(d.Location(partialFolder), entry.Name()))
		}
	}
}

func (d directory) Location(key string) string { return filepath.Join(d.root, filepath.FromSlash(key)) }

func (d directory) explain(err error) error {
	if err == nil || errors.Is(err, store.ErrConflict) {
		return err
	}
	return fmt.Errorf("cannot use the store %s: %w; choose a writable folder with --store or TABLESCOPE_STORE", d.root, err)
}

func (d directory) Get(_ context.Context, key string) ([]byte, store.Version, error) {
	data, err := os.ReadFile(d.Location(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, store.Absent, fmt.Errorf("%s: %w", d.Location(key), store.ErrNotFound)
	}
	return data, store.Version(fmt.Sprintf("%x", xxh3.Hash(data))), d.explain(err)
}

func (d directory) Put(ctx context.Context, key string, data []byte, current store.Version) error {
	path := d.Location(key)
	partial, err := writePartial(d.Location(partialFolder), data)
	if partial != "" {
		defer func() { _ = os.Remove(partial) }() // gone already if it was renamed
	}
	if err != nil {
		return d.explain(err)
	}

	lock := flock.New(filepath.Join(d.root, lockName))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return d.explain(err)
	}
	defer func() { _ = lock.Close() }()
	_, version, err := d.Get(ctx, key)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if version != current {
		return store.ErrConflict
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return d.explain(err)
	}
	return d.explain(os.Rename(partial, path))
}

// writePartial puts the data on disk under a name that no reader looks at.
func writePartial(folder string, data []byte) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, ".*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}

func (d directory) List(_ context.Context, folder string) (keys []string, err error) {
	err = fs.WalkDir(os.DirFS(d.Location(folder)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			keys = append(keys, folder+path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	slices.Sort(keys)
	return keys, d.explain(err)
}

func (d directory) Remove(_ context.Context, keyOrFolder string) error {
	return d.explain(os.RemoveAll(d.Location(keyOrFolder)))
}
