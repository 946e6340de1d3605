package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/cost"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/terminal"
)

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (a *app) printEither(value any, text string) error {
	if a.format == jsonFormat {
		return a.printJSON(value)
	}
	_, err := io.WriteString(a.stdout, text)
	return err
}

func (a *app) warn(lines ...string) {
	for _, line := range lines {
		_, _ = fmt.Fprintln(a.stderr, "tablescope:", terminal.Plain(strings.ReplaceAll(line, "\n", "; "))) // joined errors have a line each
	}
}

// runHeader is what the JSON says of a run as a whole.
type runHeader struct {
	Run      string         `json:"run"`
	Source   string         `json:"source"`
	Started  time.Time      `json:"started"`
	Finished time.Time      `json:"finished"`
	Status   history.Status `json:"status"`
	Problem  string         `json:"problem,omitempty"`
	Purpose  string         `json:"purpose,omitempty"`
	Cost     cost.Bill      `json:"cost"`
}

func headerOf(s *history.Summary) runHeader {
	return runHeader{s.Run, s.Source, s.Started, s.Finished, s.Status, s.Problem, s.Purpose, s.Cost}
}

// printReport prints a run's profiles, and on standard error a line for each of their problems.
func (a *app) printReport(ctx context.Context, report *history.Report) error {
	summary := report.Summary
	var err error
	if summary.Checks != nil && report.Checks == nil {
		if report.Checks, err = history.ReadChecks(ctx, report.Store, summary.Source, summary.Run); err != nil {
			return err
		}
	}
	out := bufio.NewWriter(a.stdout) // it keeps its first error for Flush
	if a.format == jsonFormat {
		err = writeReportJSON(ctx, out, report)
	} else {
		err = writeReportText(ctx, out, report, terminalWidth(a.stdout))
	}
	if err := cmp.Or(err, out.Flush(), a.writeJUnit(cmp.Or(report.Checks, unrun("the run had no checks")))); err != nil {
		return err
	}

	a.warn(report.Warnings...)
	for _, entry := range summary.Tables {
		for _, problem := range entry.Problems {
			a.warn(fmt.Sprintf("%s: %s: %s", entry.Identity, entry.Status, problem))
		}
	}
	if summary.Problem != "" {
		a.warn(summary.Problem)
	}
	if summary.Tolerated {
		a.warn("some tables are missing, but no more than the successThreshold allows")
	} else if summary.Status != history.OK {
		return errIncomplete
	}
	if summary.Checks != nil && summary.Checks.Fail > 0 {
		return printed(exitFindings)
	}
	return nil
}

func writeReportText(ctx context.Context, out *bufio.Writer, report *history.Report, width int) error {
	onlyChecks := report.Summary.Purpose == string(config.Test) && report.Checks != nil
	if !onlyChecks {
		if err := report.Each(ctx, func(p history.Stored) { _, _ = out.WriteString(terminal.Table(p.Profile, width)) }); err != nil {
			return err
		}
		_, _ = out.WriteString(terminal.Closing(report))
	}
	if report.Checks != nil {
		_, _ = out.WriteString(terminal.Checks(report.Checks, onlyChecks))
	}
	return nil
}

// writeReportJSON puts each table on a line, as it is stored.
func writeReportJSON(ctx context.Context, out *bufio.Writer, report *history.Report) error {
	header, err := json.Marshal(headerOf(report.Summary))
	if err != nil {
		return err
	}
	_, _ = out.Write(bytes.TrimSuffix(header, []byte("}")))
	if report.Checks != nil {
		checks, err := json.MarshalIndent(report.Checks.Checks, "", "  ")
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(out, `,"checks":%s`, checks)
	}
	_, _ = out.WriteString(`,"tables":[`)
	separator := "\n"
	err = report.Each(ctx, func(p history.Stored) {
		_, _ = out.WriteString(separator)
		_, _ = out.Write(bytes.TrimSpace(p.Line))
		separator = ",\n"
	})
	_, _ = out.WriteString("\n]}\n")
	return err
}
