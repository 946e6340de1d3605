package sqlite

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
)

func TestMomentsAreReadAsTheyWereWritten(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	zones := []*time.Location{time.UTC, time.FixedZone("CEST", 7200), time.FixedZone("-03", -10_800), time.FixedZone("+0545", 20_700), time.FixedZone("ChST", 36_000)}
	const printedByGo = "2006-01-02 15:04:05.999999999 -0700 MST"
	layouts := []string{
		time.DateOnly, time.DateTime, time.RFC3339Nano, printedByGo, "2006-01-02T15:04", "2006-01-02 15:04Z07:00", "2006-01-02 15:04:05.000 Z07:00", "2006-01-02 15:04:05.999999Z07",
	}
	for range 20_000 {
		layout := layouts[r.IntN(len(layouts))]
		text := time.Unix(r.Int64N(3e11)-6e10, r.Int64N(1e9)).In(zones[r.IntN(len(zones))]).Format(layout)
		unnamed := text
		if layout == printedByGo {
			unnamed = text[:strings.LastIndex(text, " ")]
			text += []string{"", " m=+0.000123456"}[r.IntN(2)]
		}
		written, err := time.Parse(strings.TrimSuffix(layout, " MST"), unnamed)
		if err != nil {
			t.Fatal(err)
		}
		micros := written.UnixMicro() - metric.Epoch*metric.MicrosPerSecond
		days, _ := metric.Days(written.Year(), int(written.Month()), written.Day())
		expect := func(text string, kind catalog.Kind, want int64) {
			if got, valid := parseMoment([]byte(text), kind); got != want || !valid {
				t.Fatalf("%q as a %v is %d, %v; want %d", text, kind, got, valid, want)
			}
		}
		expect(text, catalog.Timestamp, micros)
		expect(text, catalog.Date, days)
		clock := written.Sub(written.Truncate(24 * time.Hour)).Microseconds()
		if expect(text, catalog.Time, clock); layout != time.DateOnly {
			expect(text[len("2006-01-02 "):], catalog.Time, clock)
		}
	}
	for _, text := range []string{
		"", "2027-02-30", "2027-01-02 25:00", "2027-01-02 003:04", "2027-01-02 03:04:05 soon", "2027-01-02 03:04:05 +01 5", "2027-01-02 03:04+25:00", "2027-01-02 03:04+01:99",
		"2027-01-02 03:04:05 +0000 UTC m=x", "0044-03-15 BC", "02.01.2027", "25:00",
	} {
		for _, kind := range []catalog.Kind{catalog.Timestamp, catalog.Date, catalog.Time} {
			if _, valid := parseMoment([]byte(text), kind); valid {
				t.Errorf("%q is taken for a %v", text, kind)
			}
		}
	}
}

func TestLooserSpellingsAreTheSameMoment(t *testing.T) {
	for loose, strict := range map[string]string{
		"2024-03-05 9:30:00": "2024-03-05 09:30:00", "2024-03-05T9:30": "2024-03-05 09:30:00", "9:30:00": "09:30:00", "9:30": "09:30:00",
		"2024-03-05 10:20:30,123456789": "2024-03-05 10:20:30.123456", "10:20:30,5": "10:20:30.5", "2024-03-05T10:20:30z": "2024-03-05 10:20:30", "2024-03-05 ": "2024-03-05",
		"2024-03-05 10:20:30 +0200 GMT+2": "2024-03-05 10:20:30+02:00", "2024-03-05 10:20:30 -1100 GMT-11 m=+0.5": "2024-03-05 10:20:30-11:00",
	} {
		for _, kind := range []catalog.Kind{catalog.Timestamp, catalog.Date, catalog.Time} {
			got, valid := parseMoment([]byte(loose), kind)
			want, known := parseMoment([]byte(strict), kind)
			if valid != known || valid && got != want || kind == catalog.Time && !valid {
				t.Errorf("%q as a %v is %d, %v; want %d, %v", loose, kind, got, valid, want, known)
			}
		}
	}
}
