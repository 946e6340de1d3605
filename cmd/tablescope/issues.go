package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/config/document"
	"github.com/tablescope/tablescope/shared/issue"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/terminal"
)

func (a *app) issuesCommand() *cobra.Command {
	command := a.listIssuesCommand("issues")
	command.Short = "List, show, mute and mark what runs have found wrong"
	command.Long = "A failed check, an anomaly, a breaking schema change or a failed run opens one issue, which later runs\nupdate and close. Without a command, this lists the open ones. The start of an ID will do for it."
	command.Example = "  tablescope issues --table 'order*'\n  tablescope issues show 3fa9\n  tablescope issues mute 3fa9 --for 7d\n  tablescope issues mark 3fa9 false"
	command.AddCommand(
		a.listIssuesCommand("list"), a.muteCommand(), a.markCommand(),
		a.issueCommand("show", "Show an issue", issue.Find),
		a.issueCommand("close", "Close an issue that no run will, such as that of a change that was meant", issue.Close),
		a.issueCommand("unmute", "Let an issue into alerts again", func(ctx context.Context, s store.Store, id string) (*issue.Issue, error) {
			return issue.SetMute(ctx, s, id, nil)
		}))
	return command
}

func (a *app) listIssuesCommand(name string) *cobra.Command {
	var chosen selection
	command := &cobra.Command{Use: name, Short: "List the open issues, the gravest first", Example: "  tablescope issues list --all --kind anomaly", Args: takes(0, 0)}
	chosen.addFlags(command)
	all := command.Flags().Bool("all", false, "list the closed ones too")
	kinds := command.Flags().StringArray("kind", nil, "only issues of this `KIND`: check, anomaly, schema_change, failed_table, failed_run, failed_job, missing_job or slow_job; repeatable")
	command.RunE = func(command *cobra.Command, _ []string) error {
		for _, kind := range *kinds {
			if !slices.Contains(issue.Kinds, issue.Kind(kind)) {
				return fmt.Errorf("--kind must be one of %v, not %q", issue.Kinds, kind)
			}
		}
		return a.listIssues(command.Context(), &chosen, func(i *issue.Issue) bool {
			return (*all || i.Open()) && (*kinds == nil || slices.Contains(*kinds, string(i.Kind))) && (chosen.tables == nil || i.Table != nil && chosen.takes(*i.Table))
		})
	}
	return command
}

func (a *app) listIssues(ctx context.Context, chosen *selection, wanted func(*issue.Issue) bool) error {
	objects, err := a.openSelected(ctx, chosen)
	if err != nil {
		return err
	}
	books, err := issue.Books(ctx, objects, chosen.source)
	if err != nil {
		return err
	}
	issues := []issue.Issue{}
	for _, book := range books {
		issues = append(issues, slices.DeleteFunc(book.Issues, func(i issue.Issue) bool { return !wanted(&i) })...)
		if len(book.Owed) > 0 {
			a.warn(fmt.Sprintf("alerts about %s have not arrived (%d); tablescope deliver sends them, or says why not", book.Source, len(book.Owed)))
		}
	}
	if len(issues) == 0 {
		if err := a.confirmTables(ctx, chosen); err != nil {
			return err
		}
	}
	switch slices.SortFunc(issues, issue.Compare); {
	case a.format == jsonFormat:
		return a.printJSON(map[string][]issue.Issue{"issues": issues})
	case len(issues) == 0:
		_, err = io.WriteString(a.stdout, "No issues\n")
	default:
		_, err = io.WriteString(a.stdout, terminal.Issues(issues, time.Now(), terminalWidth(a.stdout)))
	}
	return err
}

type issueAction func(ctx context.Context, s store.Store, id string) (*issue.Issue, error)

// issueCommand does something to one issue, and shows it.
func (a *app) issueCommand(name, short string, act issueAction) *cobra.Command {
	return &cobra.Command{Use: name + " ID", Short: short, Example: "  tablescope issues " + name + " 3fa9", RunE: func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one issue's ID, which tablescope issues lists", name)
		}
		return a.actOnIssue(command.Context(), args[0], act)
	}}
}

func (a *app) actOnIssue(ctx context.Context, id string, act issueAction) error {
	objects, err := a.openStore(ctx, mustExist)
	if err != nil {
		return err
	}
	found, err := act(ctx, objects, id)
	if err != nil {
		return err
	}
	return a.printEither(found, terminal.Issue(found, time.Now()))
}

func (a *app) muteCommand() *cobra.Command {
	var length string
	var command *cobra.Command
	command = a.issueCommand("mute", "Keep an issue out of alerts, also if it closes and comes back", func(ctx context.Context, s store.Store, id string) (*issue.Issue, error) {
		mute := &issue.Mute{}
		if command.Flags().Changed("for") {
			term, err := document.ParseDuration(length)
			if err != nil || term == 0 {
				return nil, fmt.Errorf("--for takes a time with its unit, such as 12h or 7d, not %q", length)
			}
			mute.Until = time.Now().Add(term).UTC().Truncate(time.Second)
		}
		return issue.SetMute(ctx, s, id, mute)
	})
	command.Example += " --for 7d"
	command.Flags().StringVar(&length, "for", "", "only for this `TIME`, such as 12h or 7d")
	return command
}

func (a *app) markCommand() *cobra.Command {
	marks := map[string]issue.Mark{"good": issue.GoodAlarm, "false": issue.FalseAlarm, "none": issue.Unmarked}
	return &cobra.Command{
		Use:     "mark ID good|false|none",
		Short:   "Mark an issue as a good or a false alarm",
		Example: "  tablescope issues mark 3fa9 false",
		Long:    "A false alarm makes that detector quieter for that metric of that table, and a good one keeps the incident\nout of its baseline. A mark never changes what a check does.",
		RunE: func(command *cobra.Command, args []string) error {
			mark, known := marks[strings.Join(args[min(len(args), 1):], " ")]
			if !known {
				return errors.New("mark takes an issue's ID, and then good, false or none")
			}
			return a.actOnIssue(command.Context(), args[0], func(ctx context.Context, s store.Store, id string) (*issue.Issue, error) {
				marked, err := issue.SetMark(ctx, s, id, mark)
				if err == nil && mark == issue.FalseAlarm && marked.Kind == issue.Check {
					a.warn("the check goes on as it is written; change it in its file, or mute the issue")
				}
				return marked, err
			})
		},
	}
}
