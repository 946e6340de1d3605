package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/lineage"
	"github.com/tablescope/tablescope/shared/lineage/graph"
	"github.com/tablescope/tablescope/shared/lineage/script"
	"github.com/tablescope/tablescope/shared/pipeline"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/terminal"
)

// saveTask keeps a script's edges in place of those that its task had.
func saveTask(ctx context.Context, objects store.Store, named lineage.Job, result script.Result) (lineage.Job, error) {
	job, err := scheduledAs(ctx, objects, named)
	if err != nil {
		return job, err
	}
	stored, err := graph.ReadEdges(ctx, objects)
	if err != nil {
		return job, err
	}
	definitions := []lineage.Definition{{Job: job, Time: time.Now(), Edges: result.Edges, Partial: result.Partial()}}
	for _, old := range stored.Definitions {
		switch old.Job {
		case job:
			definitions[0].After = old.After
		case named: // it was saved before its scheduler told of it
			definitions = append(definitions, lineage.Definition{Job: named, Time: time.Now(), Removed: true})
		}
	}
	return job, graph.Save(ctx, objects, definitions...)
}

// scheduledAs gives a name with no namespace that of the scheduler's task, if there is one, so that its runs and its edges meet.
func scheduledAs(ctx context.Context, objects store.Store, named lineage.Job) (lineage.Job, error) {
	if named.Namespace != "" {
		return named, nil
	}
	jobs, err := pipeline.Jobs(ctx, objects)
	var found []lineage.Job
	for i := range jobs {
		if job := jobs[i].Lineage(); job.String() == named.String() {
			found = append(found, job)
		}
	}
	if len(found) > 1 {
		return named, fmt.Errorf("there is a task %s in both %q and %q; choose with --namespace", named, found[0].Namespace, found[1].Namespace)
	}
	return append(found, named)[0], err
}

func (a *app) lineageRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove TASK",
		Short:   "Remove the edges of a task, or of a workflow and all its tasks",
		Long:    "Remove the edges of a task, or of a workflow and all its tasks. Their runs are kept, and a later\nscript or event brings them back.",
		Example: "  tablescope lineage remove nightly/orders\n  tablescope lineage remove nightly",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("remove takes the name of one task or workflow, such as nightly/orders")
			}
			ctx := command.Context()
			objects, err := a.openStore(ctx, mustExist)
			if err != nil {
				return err
			}
			stored, err := graph.ReadEdges(ctx, objects)
			if err != nil {
				return err
			}
			job, err := stored.Graph().FindJob(args[0])
			if errors.Is(err, graph.ErrUnknown) {
				return fmt.Errorf("%s holds no edges of a task or workflow named %q", objects.Location(""), args[0])
			}
			if err == nil {
				err = graph.Remove(ctx, objects, job, time.Now())
			}
			if err != nil {
				return err
			}
			return a.printEither(map[string]string{"removed": job.ID()}, terminal.Plain(fmt.Sprintf("Removed the %s %s.", job.What(), job.Name()))+"\n")
		},
	}
}
