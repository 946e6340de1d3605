package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tablescope/tablescope/shared/lineage/graph"
	"github.com/tablescope/tablescope/shared/terminal"
)

func (a *app) lineageAliasCommand() *cobra.Command {
	var remove bool
	command := &cobra.Command{
		Use:   "alias [SERVER SOURCE]",
		Short: "Say that jobs know a source by another address, or list such aliases",
		Long:  "Say that jobs and events know a source by another address than tablescope does, as when it\nreads a replica. Without arguments, list the aliases.",
		Example: `  tablescope lineage alias postgres://primary.example.com:5432 shop
  tablescope lineage alias postgres://primary.example.com:5432 shop --remove`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 2 && (len(args) > 0 || remove) {
				return errors.New("alias takes a server, such as postgres://primary.example.com:5432, and the name of a source")
			}
			ctx, adds := command.Context(), len(args) == 2 && !remove
			objects, err := a.openStore(ctx, mayBeNewIf(adds))
			if err == nil && len(args) == 2 {
				err = graph.SetAlias(ctx, objects, graph.Alias{Server: args[0], Source: args[1]}, !remove)
			}
			if err != nil {
				return err
			}
			if adds {
				catalogs, err := graph.LoadCatalogs(ctx, objects)
				if err != nil {
					return err
				}
				a.warnOfUnknownSource(catalogs, args[1])
			}
			aliases, err := graph.Aliases(ctx, objects)
			if err != nil {
				return err
			}
			if a.format == jsonFormat {
				return a.printJSON(map[string][]graph.Alias{"aliases": aliases})
			}
			var lines []string
			for _, alias := range aliases {
				lines = append(lines, terminal.Plain(alias.Server+" is "+alias.Source))
			}
			_, err = fmt.Fprintln(a.stdout, cmp.Or(strings.Join(lines, "\n"), "There are no aliases."))
			return err
		},
	}
	command.Flags().BoolVar(&remove, "remove", false, "take the alias away")
	return command
}
