package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/terminal"
)

// summaries reads the newest that have a chosen table, cut down to those tables.
func (s *selection) summaries(ctx context.Context, objects store.Store, keys []string, limit int) (summaries []*history.Summary, err error) {
	for _, key := range keys {
		if len(summaries) == limit {
			break
		}
		summary, err := store.Read[history.Summary](ctx, objects, key)
		if err != nil {
			return nil, err
		}
		if summary.Keep(s.takes); s.tables == nil || len(summary.Tables) > 0 {
			summaries = append(summaries, summary)
		}
	}
	return summaries, nil
}

// keysOf finds the summary of a run or, for "", of the newest that has a chosen table.
func (s *selection) keysOf(ctx context.Context, objects store.Store, id string) ([]string, error) {
	if id != "" {
		keys, err := history.Runs(ctx, objects, s.source)
		return slices.DeleteFunc(keys, func(key string) bool { return history.RunOf(key) != id }), err
	}
	wanted := s.takes
	if s.tables == nil {
		wanted = nil
	}
	key, err := history.Newest(ctx, objects, s.source, wanted)
	if key == "" {
		return nil, err
	}
	return []string{key}, err
}

type listedRun struct {
	runHeader
	Tables []history.Entry `json:"tables"`
}

func (a *app) historyCommand() *cobra.Command {
	var chosen selection
	var limit int
	command := &cobra.Command{
		Use:     "history",
		Short:   "List the runs in the store, newest first",
		Example: "  tablescope history\n  tablescope history --table public.orders",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if limit < 1 {
				return fmt.Errorf("--limit must be 1 or more, not %d", limit)
			}
			objects, err := a.openSelected(command.Context(), &chosen)
			if err != nil {
				return err
			}
			keys, err := history.Runs(command.Context(), objects, chosen.source)
			if err != nil {
				return err
			}
			summaries, err := chosen.summaries(command.Context(), objects, keys, limit)
			if err == nil && summaries == nil {
				err = a.confirmTables(command.Context(), &chosen)
			}
			if err != nil {
				return err
			}
			runs := []listedRun{}
			for _, summary := range summaries {
				runs = append(runs, listedRun{headerOf(summary), summary.Tables})
			}
			return a.printEither(map[string][]listedRun{"runs": runs}, terminal.Runs(summaries, objects.Location("")))
		},
	}
	chosen.addFlags(command)
	command.Flags().IntVar(&limit, "limit", 20, "list at most `N` runs")
	return command
}

func (a *app) showCommand() *cobra.Command {
	var chosen selection
	command := &cobra.Command{
		Use:     "show [RUN]",
		Short:   "Print the profiles of a stored run, by default the newest",
		Example: "  tablescope show\n  tablescope show --table orders --format json",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			objects, err := a.openSelected(command.Context(), &chosen)
			if err != nil {
				return err
			}
			keys, err := chosen.keysOf(command.Context(), objects, append(args, "")[0])
			if err != nil {
				return err
			}
			summaries, err := chosen.summaries(command.Context(), objects, keys, 1)
			if err != nil {
				return err
			}
			switch {
			case summaries == nil && chosen.tables != nil:
				return fmt.Errorf("no such run in %s has a table that matches %q; tablescope catalog lists the tables", objects.Location(""), chosen.tables[0])
			case summaries == nil && len(args) > 0:
				return fmt.Errorf("no such run is in %s; tablescope history lists those that are, and a table or a source is chosen with --table or --source-name", objects.Location(""))
			case summaries == nil:
				return fmt.Errorf("no such run is in %s; tablescope profile SOURCE makes one", objects.Location(""))
			}
			return a.printReport(command.Context(), &history.Report{Summary: summaries[0], Store: objects})
		},
	}
	chosen.addFlags(command)
	return command
}
