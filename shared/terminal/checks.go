package terminal

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tablescope/tablescope/shared/history"
)

// Checks lists results, a line each, and then counts them. Unless all are wanted, it leaves out those that pass.
func Checks(results *history.CheckRun, all bool) string {
	var rows [][]string
	kept := false
	for i := range results.Checks {
		if c := &results.Checks[i]; all || c.Status != history.Pass {
			status := string(c.Status)
			if c.Status != history.Pass {
				status, kept = strings.ToUpper(status), kept || c.Failing != nil
			}
			rows = append(rows, []string{status, cut(c.Title(), 70), Plain(c.Explanation())})
		}
	}
	counts := results.Counts()
	parts := []string{humanize.Comma(int64(counts.Pass)) + " passed"}
	for i, n := range []int{counts.Warn, counts.Fail, counts.Error} {
		if n > 0 {
			parts = append(parts, humanize.Comma(int64(n))+" "+[]string{"warned", "failed", "could not be evaluated"}[i])
		}
	}
	closing := counted(int64(len(results.Checks)), "check") + ": " + strings.Join(parts, ", ") + "\n"
	if kept {
		closing += "To see the failing rows: tablescope failures " + results.Run + "\n"
	}
	if rows == nil {
		return closing
	}
	return grid(rows, "", 0) + "\n" + closing
}

// Failures shows the failing rows that were kept of some checks.
func Failures(checks []history.Check) string {
	var out strings.Builder
	for i := range checks {
		c := &checks[i]
		fmt.Fprintf(&out, "%s  %s  %s\n", c.ID, Plain(c.Title()), Plain(c.Explanation()))
		rows := [][]string{make([]string, len(c.Failing.Columns))}
		for j, name := range c.Failing.Columns {
			rows[0][j] = Plain(name)
		}
		for _, values := range c.Failing.Rows {
			row := make([]string, len(values))
			for j, value := range values {
				if row[j] = "NULL"; value != nil {
					row[j] = shownValue(*value)
				}
			}
			rows = append(rows, row)
		}
		if len(rows) > 1 {
			out.WriteString(grid(rows, "  ", 0))
		}
		if c.Failing.Withheld != nil {
			fmt.Fprintf(&out, "  withheld as sensitive: %s\n", Plain(strings.Join(c.Failing.Withheld, ", ")))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// shownValue quotes a value that could not be seen, or told from NULL.
func shownValue(value string) string {
	if value == "" || value == "NULL" || strings.TrimSpace(value) != value {
		value = `"` + value + `"`
	}
	return cut(value, 60)
}
