package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/lineage/views"
	"github.com/tablescope/tablescope/shared/report"
	"github.com/tablescope/tablescope/shared/serve"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/terminal"
)

// reportFlags choose what a report is of.
type reportFlags struct {
	selection
	runs int
}

func (f *reportFlags) addTo(command *cobra.Command) {
	f.addFlags(command)
	command.Flags().IntVar(&f.runs, "runs", report.DefaultRuns, "go back `N` runs of each source")
}

func (a *app) loadReport(ctx context.Context, f *reportFlags, mayBeEmpty bool) (*report.Report, store.Store, error) {
	if f.runs < 1 {
		return nil, nil, fmt.Errorf("--runs must be 1 or more, not %d", f.runs)
	}
	f.need = mayBeNewIf(mayBeEmpty)
	objects, err := a.openSelected(ctx, &f.selection)
	if err != nil {
		return nil, nil, err
	}
	if err := views.Refresh(ctx, objects, f.source); err != nil {
		a.warn("the report may lack the lineage of views: " + err.Error())
	}
	options := report.Options{Source: f.source, Runs: f.runs, MayBeEmpty: mayBeEmpty}
	if f.tables != nil {
		options.Takes = f.takes
	}
	loaded, err := report.Load(ctx, objects, options)
	if err == nil && f.tables != nil && len(loaded.Overview().Tables) == 0 {
		err = fmt.Errorf("no stored table matches %q; tablescope history --format json lists them", f.tables[0])
	}
	return loaded, objects, err
}

func (a *app) reportCommand() *cobra.Command {
	var flags reportFlags
	var out string
	command := &cobra.Command{
		Use:     "report --out FILE",
		Short:   "Write what the store holds as one HTML file",
		Example: "  tablescope report --out report.html\n  tablescope report --source-name shop --table 'order*' --out orders.html",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if out == "" {
				return errors.New("report takes --out FILE, or --out - for standard output")
			}
			if out == "-" && a.format == jsonFormat {
				return errors.New("--out - prints HTML, so it does not go with --format json")
			}
			loaded, _, err := a.loadReport(command.Context(), &flags, false)
			if err != nil {
				return err
			}
			if out == "-" {
				return loaded.WriteFile(a.stdout)
			}
			if err := writeReport(loaded, out); err != nil {
				return err
			}
			return a.announce("report", out, "Wrote")
		},
	}
	flags.addTo(command)
	command.Flags().StringVarP(&out, "out", "o", "", "the `FILE` to write, or - for standard output")
	return command
}

// writeReport makes a file that appears whole or not at all, and is as private as the store.
func writeReport(loaded *report.Report, path string) error {
	switch info, err := os.Stat(path); {
	case err != nil: // it is new, or writing it says why not
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; give --out a file's name, or - for standard output", path)
	case info.Size() > 0 && !strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm"): // it may be the source, named by a slip
		return fmt.Errorf("%s exists and is not an .html file, so it is not replaced; give --out another name", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err == nil {
		defer func() { _ = os.Remove(file.Name()) }()
		if err = errors.Join(loaded.WriteFile(file), file.Close()); err == nil {
			err = os.Rename(file.Name(), path)
		}
	}
	if cause, is := errors.AsType[*os.PathError](err); is {
		return fmt.Errorf("cannot write %s: %w; choose a writable folder that exists", path, cause.Err)
	}
	return err
}

func (a *app) announce(field, place, verb string) error {
	return a.printEither(map[string]string{field: place}, verb+" "+terminal.Plain(place)+"\n")
}

func (a *app) serveCommand() *cobra.Command {
	var flags reportFlags
	var port uint16
	var pipelines endpointFlags
	command := &cobra.Command{
		Use:     "serve",
		Short:   "Show the report on this machine, with buttons for issues and tags, and take pipelines' events",
		Long:    "Show the report on 127.0.0.1. With " + endpointTokenVariable + " set, also take OpenLineage events and DolphinScheduler\nalerts that bear that token, and look for missing and slow runs.",
		Example: "  tablescope serve\n  tablescope serve --store s3://bucket/prefix --port 9000\n  TABLESCOPE_PIPELINE_TOKEN=... tablescope serve --profile --poll http://scheduler:12345/dolphinscheduler",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			events, err := a.newEndpoint(ctx, &pipelines)
			if err != nil {
				return err
			}
			listener, err := serve.Listen(ctx, int(port))
			if err != nil {
				return err
			}
			defer func() { _ = listener.Close() }()
			loaded, objects, err := a.loadReport(ctx, &flags, events.isOn())
			if err == nil {
				err = a.announce("url", "http://"+listener.Addr().String()+"/", "Until Ctrl-C, the report is at")
			}
			if err != nil {
				return err
			}
			return events.serve(ctx, listener, serve.Handler(objects, loaded))
		},
	}
	flags.addTo(command)
	pipelines.addTo(command.Flags())
	command.Flags().Uint16Var(&port, "port", 8734, "listen on this `PORT` of 127.0.0.1; 0 takes any that is free")
	return command
}
