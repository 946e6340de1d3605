package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// commandLines are in an order that gives each what it needs from the store. They are printed as text, as people see them.
var commandLines = []string{
	"version", "doctor URL", "ingest URL", "profile URL --dry-run", "profile URL", "profile URL --changed-only", "classify URL", "suggest URL",
	"test URL --checks CHECKS", "profile URL --checks CHECKS", "diff URL URL", "history", "show", "failures", "issues", "catalog", "changes", "impact TABLE", "report --out -",
	"tag add x --table TABLE", "tag remove x --table TABLE",
	"pipelines send EVENTS", "pipelines", "pipelines runs load_TABLE", "pipelines look", "pipelines retire load_TABLE",
	"lineage parse SCRIPT --dialect mysql --task script --source-name SOURCE", "lineage remove script",
	"source add copy postgres://127.0.0.1:1/copy", "source checks copy CHECKS", "source list", "lineage alias postgres://primary:5432 copy", "source remove copy",
	"issues show ISSUE", "issues mute ISSUE", "issues unmute ISSUE", "issues mark ISSUE good", "issues close ISSUE",
}

// newRuns has an OpenLineage event for each table, of a job that has just filled it from another.
func newRuns(db *database) (events []byte) {
	const event = `{"eventType":"COMPLETE","eventTime":%q,"run":{"runId":"%08x-0000-4000-8000-%012x"},"job":{"namespace":"bench","name":"load_%s"},` +
		`"inputs":[{"namespace":%q,"name":"%s.%s"}],"outputs":[{"namespace":%[5]q,"name":"%[6]s.%[4]s"}]}` + "\n"
	now, schema := time.Now(), db.name
	if db.url().Scheme == "postgres" {
		schema += ".public"
	}
	for i, table := range db.tables {
		events = fmt.Appendf(events, event, now.Format(time.RFC3339), now.Unix(), i, table.name, db.url().Scheme+"://"+db.url().Host, schema, db.tables[i/2].name)
	}
	return events
}

func firstIssue(ctx context.Context, cli, store string) (string, error) {
	var listed struct{ Issues []struct{ ID string } }
	if _, err := measureCommand(exec.CommandContext(ctx, cli, "issues", "--format", "json", "--store", store), &listed); err != nil || len(listed.Issues) == 0 {
		return "", cmp.Or(err, errors.New("no issue is open"))
	}
	return listed.Issues[0].ID, nil
}

// commands times each command on one store, which grows by the runs of each round.
func (b *bench) commands(ctx context.Context) error {
	const exitFindings, exitIncomplete = 1, 3
	cli, err := b.tablescope(ctx)
	if err != nil {
		return err
	}
	return b.eachDatabase(ctx, func(w workload, db *database) error {
		folder, err := os.MkdirTemp(b.scratch, "commands-")
		if err != nil {
			return err
		}
		checks, script, events, store := filepath.Join(folder, "checks.yaml"), filepath.Join(folder, "script.sql"), filepath.Join(folder, "events.json"), filepath.Join(folder, "store")
		failing, copying := []byte("tables:\n"), []byte{}
		for i, table := range db.tables {
			failing = fmt.Appendf(failing, "  %s: {checks: [row_count: {max: 1}], columns: {%s: [not_null, in_set: [1]]}}\n", table.name, table.columns[0].name)
			copying = fmt.Appendf(copying, "INSERT INTO %s SELECT * FROM %s;\n", table.name, db.tables[i/2].name)
		}
		if err := errors.Join(os.WriteFile(checks, failing, 0o600), os.WriteFile(script, copying, 0o600)); err != nil {
			return err
		}
		words := strings.NewReplacer("URL", db.url().String(), "CHECKS", checks, "SCRIPT", script, "EVENTS", events, "TABLE", db.tables[0].name, "SOURCE", db.url().Host+"/"+db.name)
		var contenders []contender
		for _, line := range commandLines {
			if db.engine == &sqliteEngine && strings.HasPrefix(line, "pipelines") { // events name tables by their server
				continue
			}
			contenders = append(contenders, contender{name: line, run: func(ctx context.Context) (sample, error) {
				var issue string
				var err error
				if strings.Contains(line, "EVENTS") {
					err = os.WriteFile(events, newRuns(db), 0o600)
				} else if strings.Contains(line, "ISSUE") {
					issue, err = firstIssue(ctx, cli, store)
				}
				if err != nil {
					return sample{}, err
				}
				args := append(strings.Fields(strings.Replace(words.Replace(line), "ISSUE", issue, 1)), "--store", store)
				good := exitFindings
				if args[0] == "suggest" && len(db.tables) > 1000 { // their checks do not all fit in a file
					good = exitIncomplete
				}
				_, s, err := timeCommand(exec.CommandContext(ctx, cli, args...), good)
				return s, err
			}})
		}
		log.Printf("%s: timing the commands on %s", db.engine.name, w.name)
		var rows [][]string
		for _, r := range race(ctx, db.pid, contenders, b.rounds) {
			if r.err != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", r.name, r.err))
				continue
			}
			s := r.typical()
			rows = append(rows, []string{r.name, fmt.Sprintf("%.2f s", s.wall.Seconds()), fmt.Sprintf("%.2f s", s.cpu.Seconds()), measured("%.2f s", s.serverCPU.Seconds()), fmt.Sprintf("%d MiB", s.peakBytes>>20)})
		}
		fmt.Printf("## The commands on %s, on %s\n\n", db.name, db.engine.name)
		printTable([]string{"Command", "Time", "CPU", "Server CPU", "Peak"}, rows)
		return err
	})
}
