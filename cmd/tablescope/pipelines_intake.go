package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/pipeline"
	"github.com/tablescope/tablescope/shared/pipeline/monitor"
)

func (a *app) sendCommand() *cobra.Command {
	var flags watchFlags
	command := &cobra.Command{
		Use:     "send FILE...",
		Short:   "Take in events from files, as the endpoint would",
		Long:    "A file holds OpenLineage events, DolphinScheduler alerts, or EventBridge's events of Step Functions and Glue:\none, an array, or one on each line, each of up to 4 MiB. It may be in gzip, and - is standard input.",
		Example: "  tablescope pipelines send events/openlineage-fail.json\n  tablescope pipelines send lineage/*.json --profile",
	}
	flags.addProfile(command.Flags())
	flags.addAlertZone(command.Flags())
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("send takes files of events, or - for standard input")
		}
		return a.watchOnce(command.Context(), mayBeNew, &flags, func(w *watcher, out *monitor.Outcome) error {
			var update pipeline.Update
			for _, name := range args {
				message, err := w.decodeFile(name, command.InOrStdin())
				if err != nil {
					return err
				}
				for _, refusal := range message.Refused {
					refusal.Reason = fmt.Sprintf("%s, event %d: %s", name, refusal.Index+1, refusal.Reason)
					out.Refused = append(out.Refused, refusal)
				}
				update.Add(message.Update)
				out.Events += message.Events
			}
			if err := w.Apply(command.Context(), update, out); err != nil {
				return err
			}
			return w.Look(command.Context(), out)
		})
	}
	return command
}

func (w *watcher) decodeFile(name string, r io.Reader) (*monitor.Message, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		r = file
	}
	message, refusal := w.DecodeFile(r)
	if refusal != nil {
		return nil, fmt.Errorf("%s: %s", name, refusal.Reason)
	}
	return message, nil
}

func (a *app) pollCommand() *cobra.Command {
	var flags watchFlags
	command := &cobra.Command{
		Use:   "poll URL",
		Short: "Read what has changed in DolphinScheduler: definitions, scripts, runs and the logs of failures",
		Long:  "URL is the address of the API, and " + dolphinTokenVariable + " holds a token or secret:ID. The first poll goes back\nseven days. Afterwards it looks for missing and slow runs. To poll by the clock, see tablescope serve.",
		Example: `  DOLPHINSCHEDULER_TOKEN=... tablescope pipelines poll http://scheduler:12345/dolphinscheduler
  tablescope pipelines poll https://scheduler.example.com/dolphinscheduler --api-zone Asia/Shanghai --profile`,
	}
	flags.addProfile(command.Flags())
	flags.addAPIZone(command.Flags())
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("poll takes the address of DolphinScheduler's API, such as http://HOST:12345/dolphinscheduler")
		}
		return a.watchOnce(command.Context(), mayBeNew, &flags, func(w *watcher, out *monitor.Outcome) error {
			client, err := w.connect(command.Context(), args[0])
			if err != nil {
				return err
			}
			return w.poll(command.Context(), client, out)
		})
	}
	return command
}

func (a *app) lookCommand() *cobra.Command {
	var flags watchFlags
	command := &cobra.Command{
		Use:     "look",
		Short:   "Look for runs that are missing or do not end, and send the alerts that are owed",
		Long:    "No event tells of a run that never starts. tablescope serve, a poll and a stack look by themselves;\nwithout them, run this every few minutes.",
		Example: "  tablescope pipelines look --alerts alerts.yaml",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.watchOnce(command.Context(), mustExist, &flags, func(w *watcher, out *monitor.Outcome) error { return w.Look(command.Context(), out) })
		},
	}
	flags.addAlerts(command.Flags())
	return command
}
