package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"
)

//go:embed workloads/*.sql
var workloadScripts embed.FS

// A workload is a template in workloads/, named NAME.sql or NAME.ENGINE.sql, and the size it has at scale 1.
type workload struct {
	name         string
	Tables, Rows int
	targets      []target
}

var workloads = []workload{
	{"reference", 1, 1_000_000, append([]target{peakMemory}, scanTargets...)},
	{"many-tables", 1000, 200, catalogTargets},
	{"wide", 1, 5000, catalogTargets},
	{"long-text", 1, 200_000, scanTargets},
	{"non-ascii", 1, 500_000, nonASCIITargets},
	{"wide-decimals", 1, 1_000_000, scanTargets},
	{"compound-keys", 1, 1_000_000, scanTargets},
	{"mostly-null", 1, 1_000_000, scanTargets},
	{"json", 1, 300_000, scanTargets},
}

func workloadNames() []string {
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = w.name
	}
	return names
}

func chooseWorkloads(names []string, scale float64) ([]workload, error) {
	known := workloadNames()
	if slices.Contains(names, "all") {
		names = known
	}
	var chosen []workload
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("unknown workload %q: choose all, or from %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, workloads[i].scaled(scale))
	}
	return chosen, nil
}

// scaled changes the number of tables where there are many, and otherwise the number of rows.
func (w workload) scaled(scale float64) workload {
	size := &w.Rows
	if w.Tables > 1 {
		size = &w.Tables
	}
	*size = max(2, int(float64(*size)*scale))
	return w
}

func (w workload) load(ctx context.Context, srv server) (*database, error) {
	script, err := w.script(srv.engine)
	if err != nil {
		return nil, err
	}
	return loadDatabase(ctx, srv, fmt.Sprintf("%s_%d", w.name, max(w.Tables, 1)*max(w.Rows, 1)), script)
}

func (w workload) script(e *engine) (string, error) {
	templates, err := template.New("").Funcs(generators(e)).ParseFS(workloadScripts, "workloads/*.sql")
	if err != nil {
		return "", err
	}
	name := w.name + "." + cmp.Or(e.like, e.name) + ".sql"
	if templates.Lookup(name) == nil {
		name = w.name + ".sql"
	}
	var script strings.Builder
	err = templates.ExecuteTemplate(&script, name, w)
	return script.String(), err
}

// generators let one template make seeded values on either engine. Choices are separated by "|".
func generators(e *engine) template.FuncMap {
	seed := 0
	random := func() string {
		seed++
		return e.random(seed)
	}
	below := func(limit int) string { return fmt.Sprintf("FLOOR(%s * %d)", random(), limit) }
	pick := func(choices string) string {
		list := strings.Split(choices, "|")
		return fmt.Sprintf(e.pick, "1 + "+below(len(list)), "'"+strings.Join(list, "', '")+"'")
	}
	joined := func(separator string, count int, part func() string) string {
		parts := make([]string, count)
		for i := range parts {
			parts[i] = part()
		}
		return fmt.Sprintf("CONCAT_WS('%s', %s)", separator, strings.Join(parts, ", "))
	}
	return template.FuncMap{
		"random":    random,
		"below":     below,
		"pick":      pick,
		"day":       func() string { return fmt.Sprintf(e.daysAfter, "2020-01-01", below(2000)) },
		"series":    func(rows int) string { return fmt.Sprintf(e.series, rows) },
		"jsonType":  func() string { return e.jsonType },
		"roundDown": func(number, step int) int { return number - number%step },
		"phrase": func(count int, choices string) string {
			return joined(" ", count, func() string { return pick(choices) })
		},
		"digits": func(count int) string {
			sixDigits := func() string { return "100000 + " + below(900000) }
			return fmt.Sprintf("LEFT(%s, %d)", joined("", (count+5)/6, sixDigits), count)
		},
	}
}
