package sqlite

import (
	"strings"
	"testing"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
)

func FuzzCreateStatement(f *testing.F) {
	f.Add(`CREATE TABLE "a""b" ([c] int CONSTRAINT k CHECK (c > ')') /* ( */, d AS (c + 1), CONSTRAINT f FOREIGN KEY (c) REFERENCES p) -- end`)
	f.Fuzz(func(t *testing.T, sql string) {
		table := &catalog.Table{Columns: []catalog.Column{{Name: "c"}, {Name: "d"}}}
		for position, item := range parse(sql).group().items() {
			describeItem(table, position, item)
			if !strings.Contains(sql, item.text()) {
				t.Errorf("%q is no part of the statement", item.text())
			}
		}
	})
}

func FuzzMoment(f *testing.F) {
	for _, text := range []string{"2024-03-05 9:30:00,123456789", "2024-03-05T10:20z", "10:20:30.5+02:00", "2024-03-05 10:20:30 -1100 GMT-11 m=+0.5"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if clock, valid := parseMoment([]byte(text), catalog.Time); valid && (clock < 0 || clock >= metric.MicrosPerDay) {
			t.Errorf("%q is the time %d", text, clock)
		}
		micros, valid := parseMoment([]byte(text), catalog.Timestamp)
		if _, isDate := parseMoment([]byte(text), catalog.Date); isDate != valid {
			t.Errorf("%q is a date: %v, and a timestamp: %v", text, isDate, valid)
		}
		// Go also takes a run of spaces for one.
		if want, err := time.Parse(time.DateTime, text); err == nil && strings.Count(text, " ") == 1 && (!valid || micros != want.UnixMicro()-metric.Epoch*metric.MicrosPerSecond) {
			t.Errorf("%q is %d, %v; want %v", text, micros, valid, want)
		}
	})
}
