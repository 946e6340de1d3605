package sourcetest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/source"
)

func (e Engine) describeNew(t *testing.T, name string) (source.Source, *catalog.Table) {
	e.create(t, name, "int", ", PRIMARY KEY (id)", func(n int) string { return fmt.Sprint(n) }, func(int) string { return "'a'" })
	return e.describeOne(t, name)
}

func (e Engine) describeOne(t *testing.T, name string) (source.Source, *catalog.Table) {
	db, tables := e.Describe(t, name)
	return db, &tables[0]
}

// changeBetweenRanges reads ranges as different invocations do, with nothing in common but the description.
func (e Engine) changeBetweenRanges(t *testing.T, name, change string, want source.Fault) {
	db, table := e.describeNew(t, name)
	ranges, err := db.Split(t.Context(), table, 2)
	if err == nil {
		_, err = db.Read(t.Context(), &source.Scan{Table: table, Columns: table.Columns, Range: ranges[0]})
	}
	if err != nil {
		t.Fatal(err)
	}
	e.Exec(t, fmt.Sprintf(change, name))
	if _, err := db.Read(t.Context(), &source.Scan{Table: table, Columns: table.Columns, Range: ranges[1]}); err == nil || source.FaultOf(err) != want {
		t.Errorf("got %v", err)
	}
}

func (e Engine) changes(t *testing.T) {
	changes := map[string]string{"added": "ALTER TABLE %s ADD extra int", "narrowed": "ALTER TABLE %s DROP COLUMN price", "renamed": "ALTER TABLE %s RENAME TO gone; CREATE TABLE %[1]s (n int)"}
	for name, change := range e.Reshapings {
		changes[name] = change
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) { e.changeBetweenRanges(t, name, change, source.Reshaped) })
	}
	t.Run("dropped", func(t *testing.T) { e.changeBetweenRanges(t, "dropped", "DROP TABLE %s", source.Lasting) })
	if retype := e.Reshapings["retyped"]; retype != "" {
		t.Run("retyped before one statement", func(t *testing.T) {
			db, table := e.describeNew(t, "small")
			e.Exec(t, fmt.Sprintf(retype, table.Name))
			for _, scan := range []*source.Scan{{Table: table, Columns: table.Columns}, {Table: table, Columns: table.Columns, Sole: true}, {Table: table, Columns: table.Columns[1:], Sole: true}} {
				if _, err := db.Read(t.Context(), scan); source.FaultOf(err) != source.Reshaped {
					t.Errorf("with %d columns, got %v", len(scan.Columns), err)
				}
			}
		})
	}
}

// countGivesWay has an ALTER wait on a count that would take half a minute.
func (e Engine) countGivesWay(t *testing.T) {
	e.Exec(t, "CREATE TABLE counted (n int); INSERT INTO counted VALUES (1); CREATE VIEW napping AS SELECT "+e.Nap+" AS nap FROM counted")
	db, table := e.describeOne(t, "napping")
	ended := make(chan error)
	go func() {
		_, _, err := db.CountDistinct(t.Context(), table, &table.Columns[0])
		ended <- err
	}()
	for {
		e.Exec(t, "ALTER TABLE counted ALTER n SET DEFAULT 1") // the first may come before the count
		select {
		case err := <-ended:
			if source.FaultOf(err) != source.InTheWay {
				t.Errorf("got %v", err)
			}
			return
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func outOfMemory(t *testing.T, db source.Source, table *catalog.Table) {
	refusal := errors.New("no memory")
	budget := metric.Budget{Bytes: 1 << 30, Reserve: func(int64) error { return refusal }}
	if _, err := db.Read(t.Context(), &source.Scan{Table: table, Columns: table.Columns, Memory: budget}); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
}
