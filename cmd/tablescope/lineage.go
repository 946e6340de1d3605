package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tablescope/tablescope/shared/lineage"
	"github.com/tablescope/tablescope/shared/lineage/graph"
	"github.com/tablescope/tablescope/shared/lineage/script"
	"github.com/tablescope/tablescope/shared/terminal"
)

func (a *app) lineageCommand() *cobra.Command {
	command := groupCommand("lineage", "Find and keep what reads and writes each table")
	command.Example = "  tablescope lineage parse daily.sql --dialect postgres\n  tablescope lineage parse daily.sql --dialect postgres --task nightly/daily"
	command.AddCommand(a.lineageParseCommand(), a.lineageRemoveCommand(), a.lineageAliasCommand())
	return command
}

type parseOptions struct {
	dialect, task, namespace string
	place                    lineage.Table
	parameters               []string
	// saves is set if --task was given, even with an empty name.
	saves bool
}

func (a *app) lineageParseCommand() *cobra.Command {
	var options parseOptions
	command := &cobra.Command{
		Use:   "parse FILE",
		Short: "Print which tables and columns a script makes from which, and with --task save that",
		Long: `Print which tables and columns a script makes from which, and with --task save that.

FILE is SQL, a DataX job, or a shell script with Sqoop commands or SQL in it; - is standard input. Nothing in it is run.
The store's catalogs give the columns of its tables. A statement that is not understood is reported with its line, the rest still counts, and the exit code is 3.`,
		Example: `  tablescope lineage parse daily.sql --dialect postgres
  tablescope lineage parse orders.hql --dialect hive --schema dw --param day=20260101 --task nightly/orders
  tablescope lineage parse job.json --dialect datax --format json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one FILE, or - for standard input")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			options.saves = command.Flags().Changed("task")
			return a.parseScript(command.Context(), args[0], command.InOrStdin(), &options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.dialect, "dialect", "", "the file's language, by `NAME`: "+dialectNames)
	flags.StringVar(&options.task, "task", "", "save the edges as those of the task with this `NAME`, or WORKFLOW/TASK, in place of any that it had")
	flags.StringVar(&options.namespace, "namespace", "", "the `NAME` under which a scheduler tells of that task (default: that of the known task of its name, if any)")
	flags.StringVar(&options.place.Source, "source-name", "", "the `NAME` of the source that the SQL runs on, where several have tables of the same names or its engine is not the dialect's")
	flags.StringVar(&options.place.Schema, "schema", "", "the `NAME` of the schema, or MySQL's or Hive's database, of tables that the SQL does not qualify")
	flags.StringArrayVar(&options.parameters, "param", nil, "the value of a placeholder, as `NAME=VALUE`; repeatable")
	return command
}

const dialectNames = "postgres, mysql, hive, datax, sqoop or shell"

func (o *parseOptions) forScript() (script.Options, error) {
	options := script.Options{Dialect: script.Dialect(strings.ToLower(o.dialect)), Default: o.place, Parameters: map[string]string{}}
	if options.Dialect == "postgresql" {
		options.Dialect = script.Postgres
	}
	switch options.Dialect {
	case script.Postgres, script.MySQL, script.Hive:
		options.Default.Server = string(options.Dialect) + "://" // so that a name is tied to no other engine's table
	case script.DataX, script.Sqoop, script.Shell:
		if o.place != (lineage.Table{}) {
			return options, errors.New("--schema and --source-name are for SQL; a job names its own databases, and tablescope lineage alias ties their addresses to sources")
		}
	case "":
		return options, errors.New("say what the file is with --dialect " + dialectNames)
	default:
		return options, fmt.Errorf("--dialect must be %s, not %q", dialectNames, o.dialect)
	}
	for _, parameter := range o.parameters {
		name, value, valid := strings.Cut(parameter, "=")
		if !valid || name == "" {
			return options, errors.New("--param takes NAME=VALUE")
		}
		options.Parameters[name] = value
	}
	if o.saves && slices.Contains(strings.SplitN(o.task, "/", 2), "") {
		return options, errors.New("--task takes a NAME, or WORKFLOW/TASK")
	}
	if !o.saves && o.namespace != "" {
		return options, errors.New("--namespace is that of a task; give --task too")
	}
	return options, nil
}

func (o *parseOptions) job() lineage.Job {
	if workflow, task, has := strings.Cut(o.task, "/"); has {
		return lineage.Job{Namespace: o.namespace, Workflow: workflow, Task: task}
	}
	return lineage.Job{Namespace: o.namespace, Task: o.task}
}

func (a *app) parseScript(ctx context.Context, path string, stdin io.Reader, flags *parseOptions) error {
	options, err := flags.forScript()
	if err != nil {
		return err
	}
	text, err := readScript(path, stdin)
	if err != nil {
		return err
	}
	if flags.saves && strings.TrimSpace(text) == "" {
		return errors.New("the script is empty; to take away a task's edges, use tablescope lineage remove")
	}
	objects, err := a.openStore(ctx, mayBeNew)
	if err != nil {
		return err
	}
	catalogs, err := graph.LoadCatalogs(ctx, objects)
	if err != nil {
		return err
	}
	a.warnOfUnknownSource(catalogs, flags.place.Source)
	options.Columns = catalogs.Columns
	result, err := script.Parse(text, options)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if path == "-" {
		path = "standard input"
	}
	a.warnOfOtherEngine(catalogs, result.Edges, options.Default.Server)
	var saved lineage.Job
	switch {
	case !flags.saves:
	case result.Partial() && len(result.Edges) == 0: // as with the wrong dialect
		a.warn(fmt.Sprintf("no table was found, so nothing is saved and the task %s is left as it was", flags.task))
	default:
		if saved, err = saveTask(ctx, objects, flags.job(), result); err != nil {
			return err
		}
	}
	return a.printParsed(path, saved, result)
}

// warnOfUnknownSource refuses nothing, as the source may be ingested later.
func (a *app) warnOfUnknownSource(catalogs *graph.Catalogs, name string) {
	if name != "" && catalogs.Head(name) == nil {
		a.warn(fmt.Sprintf("the store has no catalog of a source named %q yet; tablescope catalog lists those that it has", name))
	}
}

// warnOfOtherEngine tells of a table that only the script's dialect keeps from being tied, as its edges would lead nowhere.
func (a *app) warnOfOtherEngine(catalogs *graph.Catalogs, edges []lineage.Edge, dialect string) {
	for _, edge := range edges {
		for _, table := range []lineage.Table{edge.From, edge.To} {
			if _, tied := catalogs.Columns(table); tied || table.Server != dialect {
				continue
			}
			table.Server = ""
			if _, elsewhere := catalogs.Columns(table); elsewhere && dialect != "" {
				a.warn(fmt.Sprintf("the only stored table named %s is on another engine than --dialect says; if it is meant, give its source with --source-name", table))
				return
			}
		}
	}
}

func readScript(path string, stdin io.Reader) (string, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		stdin = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)), script.MaxBytes+1))
	if err == nil && slices.Contains(text[:min(len(text), 64)], 0) {
		err = fmt.Errorf("%s is not text, or is UTF-16 with no byte order mark; save it as UTF-8", path)
	}
	return string(text), err
}

func (a *app) printParsed(path string, task lineage.Job, result script.Result) (err error) {
	if a.format == jsonFormat {
		err = a.printJSON(struct {
			lineage.Listing
			Partial   bool             `json:"partial"`
			Problems  []script.Problem `json:"problems"`
			Notes     []script.Problem `json:"notes"`
			Task      string           `json:"task,omitempty"`
			Namespace string           `json:"namespace,omitempty"`
		}{lineage.List(result.Edges), result.Partial(), append([]script.Problem{}, result.Problems...), append([]script.Problem{}, result.Notes...), task.String(), task.Namespace})
	} else {
		_, err = io.WriteString(a.stdout, terminal.Edges(result.Edges, task))
		for _, note := range result.Notes {
			a.warn(fmt.Sprintf("%s: line %d: note: %s", path, note.Line, note.Message))
		}
	}
	for _, problem := range result.Problems {
		a.warn(fmt.Sprintf("%s: %s", path, problem))
	}
	if err == nil && result.Partial() {
		a.warn("the result is partial")
		return errIncomplete
	}
	return err
}
