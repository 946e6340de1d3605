package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/quality/export"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/terminal"
)

const csvFormat = "csv"

func (a *app) failuresCommand() *cobra.Command {
	var chosen selection
	var wanted []string
	command := &cobra.Command{
		Use:         "failures [RUN]",
		Short:       "Print the failing rows that a run kept, by default the newest run that had checks",
		Long:        "Print the failing rows that a run kept, by default the newest run that had checks.\nWith --format csv, no cell can be taken for a formula.",
		Example:     "  tablescope failures\n  tablescope failures --table orders --check amount --format csv > rows.csv",
		Args:        takes(0, 1),
		Annotations: map[string]string{csvFormat: "allowed"},
	}
	chosen.addFlags(command)
	command.Flags().StringArrayVar(&wanted, "check", nil, "only the checks with this `ID`, name, rule or column; repeatable")
	command.RunE = func(command *cobra.Command, args []string) error {
		objects, err := a.openSelected(command.Context(), &chosen)
		if err != nil {
			return err
		}
		results, err := chosen.checksOf(command.Context(), objects, append(args, "")[0])
		if err != nil {
			return err
		}
		checks := slices.DeleteFunc(results.Checks, func(c history.Check) bool {
			id, _, _ := strings.Cut(c.ID, "-")
			named := slices.ContainsFunc([]string{c.ID, id, c.Name, c.Rule, c.Column}, func(name string) bool {
				return slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(w, name) })
			})
			return wanted != nil && !named || c.Identity == nil || !chosen.takes(*c.Identity)
		})
		if len(checks) == 0 && (wanted != nil || chosen.tables != nil) {
			return cmp.Or(a.confirmTables(command.Context(), &chosen), fmt.Errorf("run %s has no such check; tablescope show %[1]s --format json lists its checks", results.Run))
		}
		checks = slices.DeleteFunc(checks, func(c history.Check) bool { return c.Failing == nil })
		switch a.format {
		case jsonFormat:
			return a.printJSON(map[string][]history.Check{"checks": checks})
		case csvFormat:
			a.warnOfWithheld(checks)
			return export.CSV(a.stdout, checks)
		}
		_, err = io.WriteString(a.stdout, cmp.Or(terminal.Failures(checks), "Run "+results.Run+" kept no failing rows\n"))
		return err
	}
	return command
}

func (a *app) warnOfWithheld(checks []history.Check) {
	for _, c := range checks {
		if c.Failing.Withheld != nil {
			a.warn(fmt.Sprintf("%s: withheld as sensitive: %s", c.Title(), strings.Join(c.Failing.Withheld, ", ")))
		}
	}
}

// checksOf finds the results of a run or, for "", of the newest that had any.
func (s *selection) checksOf(ctx context.Context, objects store.Store, id string) (*history.CheckRun, error) {
	keys, err := history.CheckedRuns(ctx, objects, s.source)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return id == "" || history.RunOf(key) == id }); i >= 0 {
		return store.Read[history.CheckRun](ctx, objects, keys[i])
	}
	return nil, fmt.Errorf("no such run with checks is in %s; tablescope history lists the runs", objects.Location(""))
}
