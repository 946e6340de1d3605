package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/lineage/draw"
	"github.com/tablescope/tablescope/shared/lineage/graph"
	"github.com/tablescope/tablescope/shared/lineage/views"
	"github.com/tablescope/tablescope/shared/store"
)

const mermaidFormat = "mermaid"

var directions = map[string][]graph.Direction{
	"downstream": {graph.Downstream}, "down": {graph.Downstream}, "upstream": {graph.Upstream}, "up": {graph.Upstream}, "both": {graph.Upstream, graph.Downstream},
}

func (a *app) impactCommand() *cobra.Command {
	var source, direction string
	var limits graph.Limits
	command := &cobra.Command{
		Use:   "impact TABLE|COLUMN|TASK",
		Short: "Show what a table, column, task or workflow affects, or what it comes from",
		Long: `Show what a table, column, task or workflow affects, or what it comes from.

Name it by as much as tells it apart: orders, public.orders.total, nightly/load_orders. Views are known
from the stored catalog, and tasks from tablescope lineage and from pipelines' events. No database is read.
--format also takes mermaid.`,
		Example: `  tablescope impact public.orders
  tablescope impact daily_sales.sales --direction upstream
  tablescope impact nightly/load_orders --depth 2 --format mermaid`,
		Annotations: map[string]string{mermaidFormat: "a flowchart"},
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return errors.New("impact takes the name of one table, column, task or workflow, such as public.orders.total")
			case directions[direction] == nil:
				return fmt.Errorf("--direction must be downstream, upstream or both, not %q", direction)
			case limits.Depth < 0:
				return fmt.Errorf("--depth must be 1 or more, or 0 for no limit, not %d", limits.Depth)
			}
			return a.impact(command.Context(), args[0], source, directions[direction], limits)
		},
	}
	command.Flags().StringVar(&direction, "direction", "downstream", "downstream, upstream or both")
	command.Flags().IntVar(&limits.Depth, "depth", 0, "go at most `N` steps (default: to the end)")
	command.Flags().StringVar(&source, "source-name", "", "take the name for a table or column of the source of this `NAME`")
	return command
}

func (a *app) impact(ctx context.Context, name, source string, directions []graph.Direction, limits graph.Limits) error {
	objects, err := a.openStore(ctx, mustExist)
	if err != nil {
		return err
	}
	stored, err := graph.Read(ctx, objects)
	if err != nil {
		return err
	}
	if source != "" && stored.Head(source) == nil {
		return fmt.Errorf("%s holds no catalog of the source %q; tablescope catalog lists those that it has", objects.Location(""), source)
	}
	a.parseViews(ctx, objects, stored)
	start, err := stored.Graph().Find(name, source)
	if errors.Is(err, graph.ErrUnknown) {
		return fmt.Errorf("%w in %s; run tablescope ingest SOURCE for its tables and views, and see tablescope lineage --help for tasks", err, objects.Location(""))
	}
	if err != nil {
		return err
	}
	var impacts []*graph.Impact
	for _, direction := range directions {
		impacts = append(impacts, graph.Walk(start, direction, limits))
	}
	write := draw.Tree
	switch a.format {
	case jsonFormat:
		write = draw.JSON
	case mermaidFormat:
		write = draw.Mermaid
	}
	a.warnOfGaps(stored.Gaps())
	return write(a.stdout, impacts...)
}

// parseViews brings what was read up to date. A store that will not keep the result only costs the next command the same time.
func (a *app) parseViews(ctx context.Context, objects store.Store, stored *graph.Stored) {
	if err := stored.Refresh(ctx, objects, views.Parse); err != nil {
		a.warn("the views' lineage could not be stored: " + err.Error())
	}
}

// warnOfGaps names what may be missing from any answer.
func (a *app) warnOfGaps(gaps []string) {
	const mostNamed = 3
	if len(gaps) > mostNamed {
		gaps = append(slices.Clone(gaps[:mostNamed]), fmt.Sprintf("and so for %d more", len(gaps)-mostNamed))
	}
	a.warn(gaps...)
}
