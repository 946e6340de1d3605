package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config/document"
	"github.com/tablescope/tablescope/shared/terminal"
)

type changesOptions struct {
	selection
	since, until moment
	breaking     bool
	limit        int
}

// moment is a flag that takes a time, or an age.
type moment struct{ time.Time }

func (m *moment) String() string { return "" }
func (m *moment) Type() string   { return "TIME" }

func (m *moment) Set(text string) (err error) {
	if age, err := document.ParseDuration(text); err == nil {
		m.Time = time.Now().Add(-age)
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if m.Time, err = time.ParseInLocation(layout, text, time.Local); err == nil {
			return nil
		}
	}
	return fmt.Errorf("give an age such as 7d or 12h, or a time such as %s or %s", time.DateOnly, "'2006-01-02 15:04'")
}

func (a *app) changesCommand() *cobra.Command {
	var options changesOptions
	command := &cobra.Command{
		Use:     "changes",
		Short:   "List the recorded schema changes, newest first",
		Example: "  tablescope changes --since 7d --breaking\n  tablescope changes --table public.orders",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if options.limit < 1 {
				return fmt.Errorf("--limit must be 1 or more, not %d", options.limit)
			}
			found, err := a.loadCatalogs(command.Context(), &options.selection)
			if err != nil {
				return err
			}
			changes, err := findChanges(command.Context(), found, &options)
			if err == nil && len(changes) == 0 { // a dropped table has changes, but is in no catalog
				_, err = options.withTables(found)
			}
			if err != nil {
				return err
			}
			if len(changes) > options.limit {
				changes = changes[:options.limit]
				a.warn("there are older changes; raise --limit to see them")
			}
			return a.printEither(map[string][]catalog.DatedChange{"changes": changes}, terminal.ChangeHistory(changes))
		},
	}
	options.addFlags(command)
	flags := command.Flags()
	flags.Var(&options.since, "since", "only changes found since this time, or within this age such as 7d")
	flags.Var(&options.until, "until", "only changes found before this time or age")
	flags.BoolVar(&options.breaking, "breaking", false, "only changes that can break a reader")
	flags.IntVar(&options.limit, "limit", 1000, "list at most `N` changes")
	return command
}

// findChanges reads each source's log only until it has more than the limit.
func findChanges(ctx context.Context, found []stored, options *changesOptions) ([]catalog.DatedChange, error) {
	changes := []catalog.DatedChange{}
	for _, c := range found {
		enough := len(changes) + options.limit + 1
		for revision, err := range c.Revisions(ctx, c.Head) {
			if err != nil {
				return nil, err
			}
			if revision.Found.Before(options.since.Time) || len(changes) >= enough {
				break
			}
			for _, change := range revision.Changes {
				if (options.until.IsZero() || revision.Found.Before(options.until.Time)) && options.takes(change.Identity()) && (change.Breaking || !options.breaking) {
					changes = append(changes, catalog.DatedChange{Source: c.Head.Source, Found: revision.Found, Change: change})
				}
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b catalog.DatedChange) int { return b.Found.Compare(a.Found) })
	return changes, nil
}
