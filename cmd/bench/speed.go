package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
)

// eachDatabase loads every chosen workload on every chosen engine. A visit that fails does not stop the others.
func (b *bench) eachDatabase(ctx context.Context, visit func(workload, *database) error) error {
	chosen, err := chooseWorkloads(b.workloads, b.scale)
	if err != nil {
		return err
	}
	return b.eachEngine(func(name string) error {
		var failures []error
		for _, w := range chosen {
			db, err := b.loadOn(ctx, name, w)
			if err != nil {
				return errors.Join(append(failures, err)...)
			}
			failures = append(failures, visit(w, db))
		}
		return errors.Join(failures...)
	})
}

func (b *bench) loadOn(ctx context.Context, engine string, w workload) (*database, error) {
	if engine == sqliteEngine.name {
		original, err := b.loadOn(ctx, postgresEngine.name, w)
		if err != nil {
			return nil, err
		}
		return copyToSQLite(ctx, original, cmp.Or(b.keptFiles, b.scratch))
	}
	srv, err := findServer(engine)
	if err != nil {
		return nil, err
	}
	return w.load(ctx, srv)
}

func (b *bench) load(ctx context.Context) error {
	return b.eachDatabase(ctx, func(_ workload, db *database) error {
		fmt.Println(db.url().Redacted())
		return nil
	})
}

func (b *bench) speed(ctx context.Context) error {
	cli, err := b.tablescope(ctx)
	if err != nil {
		return err
	}
	var openMetadataArgs []string
	if b.peers && b.freezeGC {
		openMetadataArgs = []string{freezeGC}
		fmt.Print("OpenMetadata ran with gc.freeze() after its imports, which makes it faster than it is as shipped.\n\n")
	}
	return b.eachDatabase(ctx, func(w workload, db *database) error {
		floor, err := floorContender(ctx, db)
		if err != nil {
			return err
		}
		contenders := []contender{tablescopeContender(cli, db, strings.Fields(b.cliFlags)), floor}
		if b.plan && db.percentile != "" {
			contenders = append(contenders, planContender(db))
		}
		if b.peers {
			contenders = append(contenders, peerContenders(ctx, db, openMetadataArgs)...)
		}
		log.Printf("%s: timing %s", db.engine.name, w.name)
		results := race(ctx, db.pid, contenders, b.rounds)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		fmt.Printf("## %s on %s\n\nTables: %d. Rows in each: %d. Columns: %d.\n\n",
			w.name, db.engine.name, len(db.tables), db.tables[0].rows, len(db.tables[0].columns))
		return reportRace(w, db, results)
	})
}

// reportRace returns the failures of our own contenders. A missed target is not one: timings vary.
func reportRace(w workload, db *database, results []result) error {
	typical := map[string]sample{}
	for _, r := range results {
		if r.err == nil {
			typical[r.name] = r.typical()
		}
	}
	printTimes(results, typical)
	printTargets(slices.Concat(w.targets, peerTargets), db.engine, typical)

	var failures []error
	for _, r := range results {
		if r.err == nil {
			continue
		}
		fmt.Printf("%s did not run: %v\n\n", r.name, r.err)
		if !r.peer {
			failures = append(failures, fmt.Errorf("%s failed on %s", r.name, db.name))
		}
	}
	return errors.Join(failures...)
}

func printTimes(results []result, typical map[string]sample) {
	const seconds = "%.3f s"
	byWall := func(a, b sample) int { return cmp.Compare(a.wall, b.wall) }
	var rows [][]string
	for _, r := range results {
		s, ran := typical[r.name]
		if !ran {
			continue
		}
		runs := "1"
		if len(r.samples) > 1 {
			runs = fmt.Sprintf("%d (%.3f to %.3f s)", len(r.samples),
				slices.MinFunc(r.samples, byWall).wall.Seconds(), slices.MaxFunc(r.samples, byWall).wall.Seconds())
		}
		rows = append(rows, []string{
			r.name,
			measured(seconds, s.wall.Seconds()),
			measured(seconds, s.work.Seconds()),
			measured("%.2fx", ratio(s.wall, typical[floorName].wall)),
			measured("%.2fx", ratio(s.wall, typical[tablescopeName].wall)),
			measured("%.2f s", s.cpu.Seconds()),
			measured("%.2f s", s.serverCPU.Seconds()),
			measured("%.0f MB", megabytes(s.peakBytes)),
			runs,
		})
	}
	header := []string{"Contender", "Time", "Work alone", "÷ floor", "÷ tablescope", "Client CPU", "Server CPU", "Peak memory", "Runs"}
	if _, ran := typical[floorName]; !ran {
		header, rows = withoutColumn("÷ floor", header, rows)
	}
	printTable(header, rows)
}

func printTargets(targets []target, e *engine, typical map[string]sample) {
	var rows [][]string
	for _, t := range targets {
		if figure := t.figure(typical); figure != 0 && (t.engine == "" || t.engine == e.name) {
			rows = append(rows, []string{t.name, fmt.Sprintf("%.2f%s", figure, t.unit), t.verdict(figure, t.must), t.verdict(figure, t.aim)})
		}
	}
	printTable([]string{"Target", "tablescope", "Must reach", "Aim"}, rows)
}
