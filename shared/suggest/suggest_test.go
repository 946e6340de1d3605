package suggest

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tablescope/tablescope/shared/anomaly"
	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config/document"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/quality/check"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/store/directory"
)

var (
	today      = time.Date(2026, 3, 20, 6, 0, 0, 0, time.UTC)
	definition = catalog.Table{
		Identity: catalog.Identity{Schema: "public", Name: "orders"},
		Columns:  []catalog.Column{{Name: "amount", Kind: catalog.Float64, Nullable: true}, {Name: "created", Kind: catalog.Date}},
	}
)

// profileOf takes NaN for NULL.
func profileOf(started time.Time, rows int, amount func() float64) *history.Profile {
	state := metric.NewTable(definition.Columns)
	for range rows {
		if value := amount(); math.IsNaN(value) {
			state.Columns[0].AddNull()
		} else {
			state.Columns[0].AddFloat(value)
		}
		day, _ := metric.Days(started.Year(), int(started.Month()), started.Day())
		state.Columns[1].AddInt(day)
	}
	p := history.NewProfile("shop", history.RunID(started, ""), history.Outcome{Identity: definition.Identity, Status: history.OK})
	p.Table, p.Columns = &history.TableProfile{RowCount: int64(rows)}, state.Profiles(definition.Columns)
	return p
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestHistoryWidensLimitsButItsAnomaliesDoNot(t *testing.T) {
	t.Parallel()
	s, err := directory.Open(t.TempDir())
	succeed(t, err)
	r := rand.New(rand.NewPCG(1, 1))
	for ago := 20; ago > 0; ago-- {
		started, rows, unit := today.AddDate(0, 0, -ago), 1000-10*ago, 100.0
		if ago == 3 {
			rows, unit = 40, 10_000
		}
		p := profileOf(started, rows, func() float64 { return unit * r.Float64() })
		stored, err := p.Encode()
		succeed(t, err)
		key := history.PackKey("shop", p.Run, 0)
		succeed(t, store.Create(t.Context(), s, key, stored.Line))
		summary := &history.Summary{Format: store.Current, Source: "shop", Run: p.Run, Started: started, Tables: []history.Entry{p.Entry(key)}}
		_, err = store.Write(t.Context(), s, history.SummaryKey("shop", p.Run), summary)
		succeed(t, err)
		_, err = anomaly.Detect(t.Context(), s, summary, anomaly.Feedback{})
		succeed(t, err)
	}
	d := NewDraft([]*Table{{Definition: &definition, Profile: profileOf(today, 1000, func() float64 { return 50 * r.Float64() })}})
	succeed(t, d.RecallHistory(t.Context(), s, "shop", today))
	d.Propose()
	for _, want := range []string{"19 earlier runs since 2026-02-28", "row_count: {min: 400}", "freshness: {column: created, max_age: 4d}", "between: {min: 0, max: 330}"} {
		if !strings.Contains(d.File(), want) {
			t.Errorf("no %q in\n%s", want, d.File())
		}
	}
}

func TestTheTablesThatDoNotFitInAFileAreNamed(t *testing.T) {
	t.Parallel()
	const all = 4000
	var tables []*Table
	seen := profileOf(today, 50, rand.New(rand.NewPCG(3, 3)).Float64)
	for i := range all {
		p := *seen
		p.Name = fmt.Sprintf("t%04d", i)
		tables = append(tables, &Table{Definition: &definition, Profile: &p})
	}
	d := NewDraft(tables)
	d.Propose()
	said, file := fmt.Sprint(d.Fit()), d.File()
	suite, err := check.Parse([]byte(file), "draft", nil)
	succeed(t, err)
	fit := strings.Count(file, "  public.t")
	want := fmt.Sprintf("no room for %d tables, from public.t%04d on", all-fit, fit)
	if len(file) < document.Largest-1000 || len(suite.Checks) != len(d.Checks()) || !strings.Contains(said, want) {
		t.Errorf("%d bytes have %d of %d checks; want %q in %s", len(file), len(suite.Checks), len(d.Checks()), want, said)
	}
}

func TestATableTooLargeForAnyFileCostsNoOtherItsChecks(t *testing.T) {
	t.Parallel()
	small := profileOf(today, 50, rand.New(rand.NewPCG(3, 3)).Float64)
	huge, defined := *small, catalog.Table{Identity: catalog.Identity{Schema: "public", Name: "huge"}}
	huge.Name, huge.Columns = defined.Name, nil
	for i := range 8000 {
		column, profile := definition.Columns[0], small.Columns[0]
		column.Name = fmt.Sprintf("amount_%050d", i)
		profile.Name = column.Name
		defined.Columns, huge.Columns = append(defined.Columns, column), append(huge.Columns, profile)
	}
	d := NewDraft([]*Table{{Definition: &defined, Profile: &huge}, {Definition: &definition, Profile: small}})
	d.Propose()
	if said, file := d.Fit(), d.File(); len(said) != 1 || !strings.Contains(said[0], "huge alone") || !strings.Contains(file, "orders:") || strings.Contains(file, "huge") {
		t.Errorf("said %q of a file of %d bytes", said, len(file))
	}
}

func TestLimitsHoldForTenTimesTheRows(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(2, 2))
	kinds := map[string]func() float64{
		"uniform":     func() float64 { return 5 + 95*r.Float64() },
		"normal":      func() float64 { return 30 + 10*r.NormFloat64() },
		"exponential": r.ExpFloat64,
		"log-normal":  func() float64 { return math.Exp(1.5 * r.NormFloat64()) },
		"Pareto":      func() float64 { return math.Exp(r.ExpFloat64() / 1.2) },
		"losses":      func() float64 { return -math.Exp(r.NormFloat64()) },
	}
	for _, name := range []string{"uniform", "normal", "exponential", "log-normal", "Pareto", "losses"} {
		const trials = 100
		var broken []string
		for trial := range trials {
			rows, nulls := []int{50, 300, 2000}[trial%3], 0.1+0.2*r.Float64()
			next := func() float64 {
				if r.Float64() < nulls {
					return math.NaN()
				}
				return kinds[name]()
			}
			d := NewDraft([]*Table{{Definition: &definition, Profile: profileOf(today, rows, next)}})
			d.Propose()
			suite, err := check.Parse([]byte(d.File()), "draft", nil)
			succeed(t, err)
			for _, c := range suite.Checks[1:] {
				limit := func(text string) float64 { return number(json.Number(strings.TrimSuffix(text, "%"))) }
				low, high, failing := limit(c.Low), limit(c.High), 0.0
				for range 10 * rows {
					if value := next(); c.Rule == "between" && (c.Low != "" && value < low || c.High != "" && value > high) || c.Rule != "between" && math.IsNaN(value) {
						failing += 100 / float64(10*rows)
					}
				}
				if failing > 0 && !(failing <= limit(string(c.Max)+string(c.Tolerance))) {
					broken = append(broken, fmt.Sprint(rows, " rows: ", c.Rule, c.Low, " ", c.High))
				}
			}
		}
		if t.Logf("%s: %d of %d", name, len(broken), trials); len(broken) > 3 {
			t.Errorf("%s: %q", name, broken)
		}
	}
}

func TestASeriesGetsNoSetAndAVersionNoLength(t *testing.T) {
	t.Parallel()
	text := catalog.Table{Identity: definition.Identity, Columns: []catalog.Column{{Name: "label", Kind: catalog.Text}}}
	for values, want := range map[string]string{
		"2025-01,2025-02,2025-03": "length", "v1.0,v1.1,v1.4": "", "Jan 2025,Feb 2025": "length", "January,May,June": "", "batch 9,batch 10,none": "",
		"new,paid,sent": "in_set", "b2b,b2c,retail": "in_set", "market,marine,junk": "in_set",
	} {
		names, state := strings.Split(values, ","), metric.NewTable(text.Columns)
		for row := range 3000 {
			state.Columns[0].AddText([]byte(names[row%len(names)]))
		}
		p := profileOf(today, 0, nil)
		p.Columns = state.Profiles(text.Columns)
		d := NewDraft([]*Table{{Definition: &text, Profile: p}})
		d.Propose()
		for _, rule := range []string{"in_set", "length"} {
			if strings.Contains(d.File(), rule+":") != (rule == want) {
				t.Errorf("for %s, want only %q in\n%s", values, want, d.File())
			}
		}
	}
}
