package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/registry"
)

// flagChoices are what the shell offers after each flag that takes one of a few words.
var flagChoices = map[string]string{
	"log-level": "debug info warn error", "engine": "stream sql", "sample-method": "bernoulli system",
	"method": "auto stream checksum", "direction": "downstream upstream both", "dialect": "postgres mysql hive datax sqoop shell",
	"kind":        "check anomaly schema_change failed_table failed_run failed_job missing_job slow_job",
	"file-format": "csv tsv jsonl parquet", "layout": "table files", "quotes": "double backslash none", "decimal-mark": "point comma", "date-order": "dmy mdy",
}

// formatsOf lists what --format takes. A command names formats of its own in its annotations.
func formatsOf(command *cobra.Command) []string {
	return append([]string{textFormat, jsonFormat}, slices.Sorted(maps.Keys(command.Annotations))...)
}

// addCompletions covers a command and those below it.
func (a *app) addCompletions(command *cobra.Command) {
	// The errors are those of a flag that the command lacks, or inherits.
	for flag, choices := range flagChoices {
		_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(strings.Fields(choices), cobra.ShellCompDirectiveNoFileComp))
	}
	_ = command.RegisterFlagCompletionFunc("format", func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return formatsOf(command), cobra.ShellCompDirectiveNoFileComp
	})
	if strings.Contains(command.Use, "SOURCE") {
		command.ValidArgsFunction = a.completeSource
	}
	for _, below := range command.Commands() {
		a.addCompletions(below)
	}
}

// completeSource offers the registered names. Where none fits, the shell offers files.
func (a *app) completeSource(command *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if objects, err := a.openStore(command.Context(), mustExist); err == nil {
		names, _ = registry.Registry{Store: objects}.Names(command.Context()) // a completion has nowhere to say why
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveDefault
}
