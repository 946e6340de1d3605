package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/registry"
	"github.com/tablescope/tablescope/shared/source/files"
	"github.com/tablescope/tablescope/shared/source/servers"
	"github.com/tablescope/tablescope/shared/source/transport"
	"github.com/tablescope/tablescope/shared/terminal"
)

func (a *app) sourceCommand() *cobra.Command {
	command := groupCommand("source", "Register sources in the store, to use them by name")
	command.Example = "  tablescope source add shop postgres://scope@db.example.com/shop\n  tablescope profile shop"
	command.AddCommand(a.sourceAddCommand(), a.sourceChecksCommand(), &cobra.Command{
		Use:     "list",
		Short:   "List the registered sources",
		Example: "  tablescope source list --store s3://BUCKET",
		Args:    takes(0, 0),
		RunE: a.withRegistry(mustExist, func(ctx context.Context, sources registry.Registry, _ []string) error {
			names, err := sources.Names(ctx)
			if err != nil {
				return err
			}
			return a.printSources(ctx, sources, names...)
		}),
	}, &cobra.Command{
		Use:     "remove NAME",
		Short:   "Forget a source, and keep its history",
		Example: "  tablescope source remove shop",
		Args:    takes(1, 1),
		RunE: a.withRegistry(mustExist, func(ctx context.Context, sources registry.Registry, args []string) error {
			if err := sources.Remove(ctx, args[0]); err != nil {
				return err
			}
			return a.announce("removed", args[0], "Removed the source")
		}),
	})
	return command
}

func (a *app) withRegistry(need storeNeed, run func(context.Context, registry.Registry, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		objects, err := a.openStore(command.Context(), need)
		if err != nil {
			return err
		}
		return run(command.Context(), registry.Registry{Store: objects}, args)
	}
}

func (a *app) sourceAddCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "add NAME [URL]",
		Short: "Register a source, or replace it",
		Long:  "Register a source, or replace it. A stack serves the sources in its own store.\nNo password is kept: name a secret, or supply it as for any URL.",
		Example: `  tablescope source add shop --secret SECRET-ARN --schedule '0 3 * * *' --store s3://BUCKET
  tablescope source add shop postgres://scope@db.example.com/shop --exclude 'tmp_*'
  tablescope source add warehouse --pushed`,
	}
	set := command.Flags()
	flags := addSourceFlags(set)
	flags.addViews()
	flags.addRunSettings()
	flags.addAlerts()
	set.StringVar(&flags.given.Source.Secret, "secret", "", "log in with this Secrets Manager secret's `ARN`")
	set.BoolVar(&flags.given.Source.IAMAuth, "iam-auth", false, "log in with RDS IAM tokens")
	set.StringVar(&flags.given.Schedule, "schedule", "", "have the stack profile it at these `CRON` times, in UTC")
	set.BoolVar(&flags.given.Watch, "watch", true, "have the stack look for schema changes, and profile the changed tables")
	set.BoolVar(&flags.given.Pushed, "pushed", false, "the source cannot be reached, and its catalog is sent to the stack's endpoint")
	command.RunE = a.withRegistry(mayBeNew, func(ctx context.Context, sources registry.Registry, args []string) error {
		if len(args) < 1 || len(args) > 2 {
			return errors.New("source add takes a NAME and then, unless a secret or a file gives it, a URL")
		}
		cfg, err := flags.over(config.Default(), append(args, "")[1])
		if cfg.SourceName = args[0]; err == nil {
			err = prepareToKeep(&cfg)
		}
		if err == nil {
			err = sources.Put(ctx, &cfg)
		}
		if err != nil {
			return err
		}
		a.applyLogLevel(&cfg)
		return a.printSources(ctx, sources, cfg.SourceName)
	})
	return command
}

func (a *app) sourceChecksCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "checks NAME [FILE]",
		Short:   "Keep a checks file for a source, to be judged in each of its runs",
		Long:    "Keep a checks file for a source, to be judged in each of its runs, or without FILE print the one that is kept.\nNAME is that of a registered source, or the SourceName of a stack.",
		Example: "  tablescope source checks shop checks.yaml --store s3://BUCKET\n  tablescope source checks shop --remove",
		Args:    takes(1, 2),
	}
	remove := command.Flags().Bool("remove", false, "forget the source's checks")
	command.RunE = a.withRegistry(mayBeNew, func(ctx context.Context, sources registry.Registry, args []string) error {
		name := args[0]
		switch {
		case len(args) == 2 && *remove:
			return errors.New("--remove forgets the checks that are kept, so it does not go with a FILE")
		case len(args) == 2:
			return a.keepChecks(ctx, sources, name, args[1])
		}
		data, err := sources.ChecksFile(ctx, name)
		switch {
		case err != nil:
			return err
		case data == nil:
			return fmt.Errorf("no checks are kept under that name in %s; give a FILE to keep", sources.Store.Location(""))
		case *remove:
			if err := sources.Store.Remove(ctx, registry.ChecksKey(name)); err != nil {
				return err
			}
			return a.announce("removed", name, "Removed the checks of")
		}
		return a.printEither(map[string]string{"file": string(data)}, string(data))
	})
	return command
}

func (a *app) keepChecks(ctx context.Context, sources registry.Registry, name, path string) error {
	data, err := readChecks(path)
	if err != nil {
		return err
	}
	suite, err := sources.PutChecks(ctx, name, data, path)
	if err != nil {
		return err
	}
	if _, err := sources.Find(ctx, name); errors.Is(err, registry.ErrUnknown) {
		a.warn(fmt.Sprintf("no source is registered as %q, so they serve only a stack of that SourceName, or --source-name", name))
	}
	place := sources.Store.Location(registry.ChecksKey(name))
	text := fmt.Sprintf("%s kept in %s\n", english.Plural(len(suite.Checks), "check is", "checks are"), terminal.Plain(place))
	return a.printEither(map[string]any{"checks": len(suite.Checks), "location": place}, text)
}

// prepareToKeep refuses a source with a password or without a place, and makes a file's path absolute.
func prepareToKeep(cfg *config.Config) (err error) {
	location, reached := &cfg.Source.Location, cfg.Source.Location != "" || cfg.Source.Secret != ""
	switch {
	case cfg.CheckStorable() != nil:
		return cfg.CheckStorable()
	case reached == cfg.Pushed:
		return errors.New("a source needs a URL or --secret, or else --pushed")
	case cfg.Source.Secret != "" && !strings.HasPrefix(cfg.Source.Secret, "arn:"):
		return errors.New("--secret takes the ARN of a Secrets Manager secret, not its name or its value")
	case cfg.Source.InBucket() && !strings.Contains(strings.Split(*location, "/")[2], "@"): // a key may hold any character
	case servers.IsURL(*location):
		parsed, err := transport.ParseURL(*location)
		if err != nil {
			return err
		}
		if _, has := parsed.User.Password(); has || strings.Contains(strings.ToLower(parsed.RawQuery), "password=") {
			return errors.New("a registered URL must not hold a password; use --secret, or PGPASSWORD, ~/.pgpass or MYSQL_PWD")
		}
	case *location != "":
		if *location, err = filepath.Abs(*location); err != nil || !isFile(*location) && !files.Holds(*location, cfg.Source.Files) {
			return errors.New("the source is neither a URL, such as postgres://user@host/database, nor a file or folder")
		}
	}
	return nil
}

func (a *app) printSources(ctx context.Context, sources registry.Registry, names ...string) error {
	found := []*config.Config{}
	for _, name := range names {
		cfg, err := sources.Find(ctx, name)
		if err != nil {
			return err
		}
		a.applyLogLevel(cfg)
		found = append(found, cfg)
	}
	text := "No source is registered in " + terminal.Plain(sources.Store.Location("")) + "\n"
	if len(found) > 0 {
		text = terminal.Sources(found)
	}
	return a.printEither(map[string][]*config.Config{"sources": found}, text)
}
