package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/tablescope/tablescope/shared/cloud/login"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/execution"
	"github.com/tablescope/tablescope/shared/registry"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/source/files"
	"github.com/tablescope/tablescope/shared/source/servers"
	"github.com/tablescope/tablescope/shared/source/sqlite"
	"github.com/tablescope/tablescope/shared/store"
)

// target is a source and the store that goes with it.
type target struct {
	config.Config
	store store.Store
}

// resolve finds what the argument, the file and the flags describe. A file of that name wins over a registered source.
func (a *app) resolve(ctx context.Context, command string, flags *sourceFlags, args []string) (*target, error) {
	if len(args) > 1 || len(args) == 0 && flags.file == "" {
		return nil, fmt.Errorf("%s takes one SOURCE: a URL such as postgres://user@host/database, a file, a folder or a registered name; quote patterns such as --table 'order*'", command)
	}
	objects, err := a.openStore(ctx, mayBeNew)
	if err != nil {
		return nil, err
	}
	standing, location := config.Default(), append(args, "")[0]
	if !isFile(location) {
		switch registered, err := (registry.Registry{Store: objects}).Find(ctx, location); {
		case err == nil && flags.file != "":
			return nil, fmt.Errorf("%q is a registered source, which has settings of its own; leave out -c, or register it again with the file", location)
		case err == nil:
			standing, location = *registered, ""
		default:
			if none := a.lacksStore(mayBeNewIf(!registry.IsName(location) || isFolder(location))); none != nil {
				return nil, fmt.Errorf("%q is not a file, nor a registered source, as %w", location, none)
			}
			if !errors.Is(err, registry.ErrUnknown) {
				return nil, err
			}
		}
	}
	cfg, err := flags.over(standing, location)
	if err == nil {
		err = cfg.CheckPurpose(command)
	}
	switch {
	case err != nil:
		return nil, err
	case cfg.Pushed:
		return nil, fmt.Errorf("source %q only has its catalog pushed; tablescope catalog and tablescope changes show it", cfg.SourceName)
	case cfg.Source.Location == "" && cfg.Source.Secret == "":
		return nil, config.ErrNoSource
	}
	shared, err := registry.Registry{Store: objects}.Alerts(ctx)
	if err != nil {
		return nil, err
	}
	cfg.Alerts = append(cfg.Alerts, shared...)
	a.applyLogLevel(&cfg)
	flags.useEveryCore(&cfg.Source)
	return &target{cfg, objects}, nil
}

// applyLogLevel prints the warnings about a file, and sets up the log of statements, as the flag or else the file says.
func (a *app) applyLogLevel(cfg *config.Config) {
	level := cmp.Or(a.logLevel, cfg.LogLevel)
	if level != "ERROR" {
		a.warn(cfg.Warnings...)
	}
	if cfg.Warnings = nil; level == "DEBUG" {
		cfg.Source.Trace = source.TraceTo(slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: slog.LevelDebug})).Debug)
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// fetchSecret turns to AWS only when it is called, and to the region of an ARN.
func fetchSecret(ctx context.Context, id string) (string, error) {
	account, err := awsAccount(ctx, execution.RegionOf(id))
	if err != nil {
		return "", fmt.Errorf("cannot read the secret %s: %w", id, err)
	}
	return login.Fetch(account)(ctx, id)
}

func awsProfile(ctx context.Context, profile string) (aws.Config, error) {
	return awsconfig.LoadDefaultConfig(ctx, awsconfig.WithSharedConfigProfile(profile))
}

func openSource(ctx context.Context, settings source.Settings) (source.Source, error) {
	if settings.Secret != "" || settings.IAMAuth || servers.IsURL(settings.Location) {
		return login.OpenerWith(fetchSecret, awsProfile)(ctx, settings)
	}
	if files.Holds(settings.Location, settings.Files) {
		return files.Open(ctx, settings)
	}
	return sqlite.Open(ctx, settings)
}
