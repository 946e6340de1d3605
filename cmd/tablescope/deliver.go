package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/alert"
	"github.com/tablescope/tablescope/shared/delivery"
	"github.com/tablescope/tablescope/shared/lineage/views"
	"github.com/tablescope/tablescope/shared/sink/sinks"
	"github.com/tablescope/tablescope/shared/terminal"
	"github.com/tablescope/tablescope/shared/workflow"
)

const stillOwed = "nothing is lost: the next run sends what is owed, and so does tablescope deliver with the same settings"

var openSink = sinks.Opener(fetchSecret)

func (t *target) courier(name string) *delivery.Courier {
	courier := workflow.NewCourier(t.store, openSink, &t.Config, name)
	courier.ParseViews = views.Parse
	return courier
}

func (a *app) deliverCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "deliver [SOURCE]",
		Short:   "Send a source's sinks and alert groups what they are still owed",
		Long:    "Send the stored profiles and catalog that did not reach a source's sinks, and the alerts that did not arrive.\nThe database is not read. Give the same file, or registered name, and store as the run had.",
		Example: "  tablescope deliver -c profiler.yaml\n  tablescope deliver shop --store s3://BUCKET",
	}
	flags := addSourceFlags(command.Flags())
	flags.addName()
	flags.addAlerts()
	forget := command.Flags().Bool("forget", false, "give up what is owed, in place of sending it")
	try := command.Flags().Bool("test-alerts", false, "send each alert group a test message, and nothing else")
	command.MarkFlagsMutuallyExclusive("forget", "test-alerts")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if err := a.lacksStore(mayBeNewIf(*try)); err != nil {
			return err
		}
		t, err := a.resolve(ctx, "deliver", flags, args)
		if err != nil {
			return err
		}
		name, err := workflow.NameOf(ctx, openSource, &t.Config)
		if err != nil {
			return err
		}
		switch {
		case *try:
			return a.testAlerts(ctx, t, name)
		case *forget:
			return a.forget(ctx, t, name)
		}
		return a.deliver(ctx, t, name)
	}
	return command
}

func (a *app) forget(ctx context.Context, t *target, name string) error {
	runs, err := delivery.Forget(ctx, t.store, name)
	if err != nil {
		return err
	}
	digests, err := t.reviewer().Alerts.Forget(ctx, name)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Gave up %s, and what %s owed to sinks\n", english.Plural(digests, "alert", ""), english.Plural(runs, "run", ""))
	return a.printEither(map[string]int{"forgottenRuns": runs, "forgottenAlerts": digests}, text)
}

func (a *app) deliver(ctx context.Context, t *target, name string) error {
	reviewed, unreviewed := t.reviewer().CatchUp(ctx, name)
	receipts, err := t.courier(name).Send(ctx, "")
	if err = errors.Join(err, unreviewed); err != nil {
		return err
	}
	var text strings.Builder
	text.WriteString(terminal.Deliveries(receipts))
	a.printReceipts(&text, reviewed.Receipts, "")
	if text.Len() == 0 && len(reviewed.Receipts) == 0 {
		text.WriteString("Nothing is owed for " + terminal.Plain(name) + "\n")
	}
	err = a.printEither(struct {
		Deliveries []delivery.Receipt `json:"deliveries"`
		Alerts     []alert.Receipt    `json:"alerts"`
	}{append([]delivery.Receipt{}, receipts...), append([]alert.Receipt{}, reviewed.Receipts...)}, text.String())
	problems, _ := delivery.Shortfall(receipts, "")
	if a.warn(problems...); err == nil && (problems != nil || slices.ContainsFunc(reviewed.Receipts, func(r alert.Receipt) bool { return r.Problem != "" })) {
		return errIncomplete
	}
	return err
}

// deliverRun sends what a run that was just made owes, and reports on standard error whether all arrived.
func (a *app) deliverRun(ctx context.Context, t *target, name, run string) (arrived bool) {
	receipts, err := t.courier(name).Send(ctx, run)
	own, others := delivery.Shortfall(receipts, run)
	if err != nil {
		own = append(own, "not delivered: "+err.Error())
	}
	_, _ = io.WriteString(a.stderr, terminal.Deliveries(receipts))
	if a.warn(append(others, own...)...); own != nil {
		a.warn(stillOwed)
	}
	return own == nil
}
