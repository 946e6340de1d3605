// Command bench measures tablescope against the cost of merely reading the rows, and against other profilers.
// It prints Markdown. `make bench ARGS=--help` lists what it can do.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
)

const usage = `Usage: bench [flags] [MODE...]

Modes (default: speed startup):
  speed     time tablescope, the floor, OpenMetadata's query plan and, with --peers, the real peers
  sql       time "--engine sql" against OpenMetadata's query plan, and hold its figures to the stream engine's
  catalog   time "tablescope ingest" of 2,000 tables, pg_dump and, with --peers, SQLAlchemy's inspector
  commands  time each of the CLI's commands on the workloads
  memory    measure the peak resident memory and the estimates under each of --budgets
  growth    time tablescope on the workloads and on ten times their rows
  sampling  time samples against the full profile
  checks    time twelve checks of the reference table, alone, with a profile and, with --peers, in Soda Core
  report    time the report of 1,000 tables with 30 runs each against reading their profiles; needs no server
  diff      time "tablescope diff" of the reference table and its copies, and count the bytes that checksums move
  files     time tablescope and DuckDB on the workloads as files, in each of --shapes
  mongodb   time tablescope on the workloads as MongoDB collections against reading their documents
  impact    time "tablescope impact" on 100,000 edges against loading the graph; needs no server
  parse     time finding the edges of 10,000 statements against the parsers alone; needs no server
  startup   time each Lambda function from exec to its first request for an event, and the CLI to its first connection
  compare   check tablescope's numbers against OpenMetadata's on $TABLESCOPE_SHARED/data/chinook
  load      only load the workloads, each into a database named bench_WORKLOAD_SIZE

The servers are $TABLESCOPE_TEST_POSTGRES and $TABLESCOPE_TEST_MYSQL, which "make bench" starts.
"make bench SERVERS=mariadb" starts that one instead. A SQLite file is copied from PostgreSQL.

Flags:
`

type bench struct {
	engines, workloads []string
	budgets, shapes    []string
	keptFiles          string
	scale              float64
	rounds             int
	plan, peers        bool
	freezeGC           bool
	cli, cliFlags      string
	scratch            string // a directory for binaries
}

var modes = map[string]func(*bench, context.Context) error{
	"speed":    (*bench).speed,
	"sql":      (*bench).sqlEngine,
	"catalog":  (*bench).catalog,
	"commands": (*bench).commands,
	"memory":   (*bench).memory,
	"growth":   (*bench).growth,
	"sampling": (*bench).sampling,
	"checks":   (*bench).checks,
	"report":   (*bench).report,
	"diff":     (*bench).diff,
	"files":    (*bench).files,
	"mongodb":  (*bench).mongodb,
	"impact":   (*bench).impact,
	"parse":    (*bench).parse,
	"startup":  (*bench).startup,
	"compare":  (*bench).compare,
	"load":     (*bench).load,
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")

	var b bench
	pflag.StringSliceVar(&b.engines, "engines", []string{"postgres", "mysql"}, "the engines to use; speed and commands also take mariadb and sqlite")
	pflag.StringSliceVar(&b.workloads, "workloads", []string{"reference"}, "all, or some of "+strings.Join(workloadNames(), ", "))
	pflag.StringSliceVar(&b.budgets, "budgets", []string{"64MiB", "256MiB", "2GiB"}, "the values of --memory that the memory mode tries")
	pflag.StringSliceVar(&b.shapes, "shapes", []string{"csv", "parquet"}, "for files, some of "+strings.Join(fileShapeNames(), ", ")+"; parts are for the reference table")
	pflag.StringVar(&b.keptFiles, "keep-files", "", "keep exported files in this folder; the files mode uses those that it has")
	pflag.Float64Var(&b.scale, "scale", 1, "multiply the rows (for many-tables, catalog and report, the tables) by this")
	pflag.IntVar(&b.rounds, "rounds", 5, "timed rounds after the warm-up")
	pflag.BoolVar(&b.plan, "plan", true, "run OpenMetadata's query plan, which is slow")
	pflag.BoolVar(&b.peers, "peers", false, "also run OpenMetadata and DuckDB (for catalog, the inspector), installed from PyPI")
	pflag.BoolVar(&b.freezeGC, "freeze-gc", false, "spare OpenMetadata the full garbage collection that it runs after every statement")
	pflag.StringVar(&b.cli, "cli", "", "time this tablescope binary instead of building one")
	pflag.StringVar(&b.cliFlags, "cli-flags", "", `more flags for the timed tablescope, such as "--connections 2"`)
	pflag.Usage = func() { fmt.Fprint(os.Stderr, usage, pflag.CommandLine.FlagUsagesWrapped(110)) }
	pflag.Parse()

	if err := b.run(pflag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(chosen []string) (err error) {
	if len(chosen) == 0 {
		chosen = []string{"speed", "startup"}
	}
	for _, name := range chosen {
		if modes[name] == nil {
			return fmt.Errorf("unknown mode %q; see --help", name)
		}
	}
	if b.rounds < 1 || b.scale <= 0 {
		return errors.New("--rounds and --scale must be positive")
	}
	if b.scratch, err = os.MkdirTemp("", "tablescope-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, name := range chosen {
		err = errors.Join(err, modes[name](b, ctx))
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
	}
	return err
}

// tablescope returns the CLI's path, building it on first use.
func (b *bench) tablescope(ctx context.Context) (string, error) {
	if b.cli == "" {
		log.Print("building tablescope")
		cli := filepath.Join(b.scratch, "tablescope")
		if err := build(ctx, "cmd/tablescope", cli); err != nil {
			return "", err
		}
		b.cli = cli
	}
	return b.cli, nil
}

func (b *bench) eachServer(visit func(server) error) error {
	return b.eachEngine(func(name string) error {
		srv, err := findServer(name)
		if err != nil {
			return err
		}
		return visit(srv)
	})
}

func (b *bench) eachEngine(visit func(name string) error) error {
	var failures []error
	for _, name := range b.engines {
		if err := visit(name); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}
