package workflow

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/source/files"
	"github.com/tablescope/tablescope/shared/store/directory"
)

func TestOneTablesFaultIsNoOthersThatIsDescribedWithIt(t *testing.T) {
	good, bad := catalog.Table{Identity: catalog.Identity{Name: "good"}}, catalog.Table{Identity: catalog.Identity{Name: "bad"}}
	d := describer{describe: func(_ context.Context, tables []catalog.Table) error {
		if slices.ContainsFunc(tables, func(t catalog.Table) bool { return t.Name == bad.Name }) {
			return errors.New("it cannot be described")
		}
		return nil
	}}
	d.expect([]catalog.Table{good, bad})
	if found, err := d.get(t.Context(), good); err != nil || found.Name != good.Name {
		t.Errorf("got %v, %v", found, err)
	}
	if _, err := d.get(t.Context(), bad); err == nil {
		t.Error("the fault is lost")
	}
}

// To describe a text is to read it, and one check's timeout must not have to cover them all.
func TestFilesAreDescribedOneAtATime(t *testing.T) {
	cfg := config.Default()
	cfg.Source.Location = t.TempDir()
	for _, name := range []string{"a", "b"} {
		must(0, os.WriteFile(filepath.Join(cfg.Source.Location, name+".csv"), []byte(name+"\n1\n"), 0o600))
	}
	r := must(connect(t.Context(), files.Open, cfg.Source, source.Retryable))
	defer r.db.Close()
	f := r.newFinder(&cfg, must(directory.Open(t.TempDir())), nil)
	f.expect([]quality.Mention{{Name: "a"}, {Name: "b"}})
	if must(f.find(t.Context(), quality.Mention{Name: "a"})); len(f.columns.described) != 1 {
		t.Errorf("%d tables were described", len(f.columns.described))
	}
}
