// Package doctor checks the way to a source, step by step, and says how to mend it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/ingest"
	"github.com/tablescope/tablescope/shared/source"
)

// Status is a check's outcome.
type Status string

// The outcomes.
const (
	Pass    Status = "pass"
	Warn    Status = "warn"
	Fail    Status = "fail"
	Skipped Status = "skipped"
)

// Check is one step.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
}

// Report is the checks in order, and the statements that would mend the grants.
type Report struct {
	Checks []Check  `json:"checks"`
	Grants []string `json:"grants"`
	// Connected is set once the database has let us in.
	Connected bool `json:"connected"`
}

// Add appends a check.
func (r *Report) Add(name string, status Status, format string, args ...any) {
	r.Checks = append(r.Checks, Check{name, status, fmt.Sprintf(format, args...)})
}

// Failed reports whether any check did.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Fail })
}

const catalogCheck, grantsCheck = "catalog", "grants"

// Examine adds the checks of a source. It returns an error only if the settings are not valid, or ctx ends.
func (r *Report) Examine(ctx context.Context, open source.Opener, cfg *config.Config) error {
	stages := []source.Stage{source.Reach, source.TLS, source.Login, source.Database}
	if cfg.Source.Secret != "" {
		stages = slices.Insert(stages, 0, source.Secret)
	}
	settings := cfg.Source
	settings.Investigate = true
	db, err := open(ctx, settings)
	if err != nil {
		return r.addRefusal(stages, err)
	}
	defer db.Close()
	session, err := db.Session(ctx)
	if err != nil {
		return err
	}
	r.Connected = true
	details := map[source.Stage]string{source.Secret: "read from Secrets Manager", source.Reach: db.Name(), source.TLS: session.Encryption, source.Login: session.User}
	for _, stage := range stages {
		if stage == source.TLS && session.Exposed {
			r.Add(string(stage), Warn, "%s; use sslmode=verify-full", session.Encryption)
		} else {
			r.Add(string(stage), Pass, "%s", details[stage])
		}
	}
	return r.examineGrants(ctx, db, cfg.Filter)
}

func (r *Report) addRefusal(stages []source.Stage, err error) error {
	refusal, _ := errors.AsType[*source.Error](err)
	if refusal == nil || !slices.Contains(stages, refusal.Stage) {
		return err
	}
	status := Pass
	for _, stage := range stages {
		if stage == refusal.Stage {
			r.Add(string(stage), Fail, "%s", refusal.Message)
			status = Skipped
		} else {
			r.Add(string(stage), status, "")
		}
	}
	r.Add(catalogCheck, Skipped, "")
	r.Add(grantsCheck, Skipped, "")
	r.Grants = append(r.Grants, grantIn(refusal.Message)...)
	return nil
}

// grantIn returns the statement that a message ends with, if it does.
func grantIn(message string) []string {
	if _, statement, found := strings.Cut(message, " run GRANT "); found {
		return []string{"GRANT " + statement}
	}
	return nil
}

func (r *Report) examineGrants(ctx context.Context, db source.Source, filter catalog.Filter) error {
	profiled := filter.Selector()
	filter.Views = true // a catalog always has them
	look, err := ingest.List(ctx, db, filter)
	if err == nil {
		err = db.Describe(ctx, look.Tables, source.Detail{Access: true, Definitions: true, Grants: true})
	}
	if err != nil {
		r.Add(catalogCheck, Fail, "%v", err)
		r.Add(grantsCheck, Skipped, "")
		return ctx.Err()
	}
	switch problems := slices.Concat(look.Problems(), look.Unmatched(false)); {
	case problems != nil:
		r.Add(catalogCheck, Fail, "%s", strings.Join(problems[:min(len(problems), 5)], ". "))
	case look.Gaps() != nil:
		r.Add(catalogCheck, Warn, "the definitions of %d tables or views are partly hidden from this user, so some changes would not be seen", len(look.Gaps()))
	case len(look.Tables) == 0:
		r.Add(catalogCheck, Fail, "%s shows this user no table; check the database's name, the grants and the filters", strings.TrimSpace(look.Server.Product+" "+look.Server.Version))
	default:
		r.Add(catalogCheck, Pass, "%s, with %d of its tables chosen", strings.TrimSpace(look.Server.Product+" "+look.Server.Version), len(look.Tables))
	}

	r.addGrants(look, profiled)
	return nil
}

func (r *Report) addGrants(look *ingest.Look, profiled *catalog.Selector) {
	for _, database := range look.Databases {
		r.Grants = append(r.Grants, grantIn(database.Problem)...)
	}
	lacking, listed, database := 0, map[string]bool{}, ""
	for _, table := range look.Tables {
		grants := grantIn(table.Gap)
		if len(table.Grants) > 0 && profiled.Table(&table) {
			lacking, grants = lacking+1, append(grants, table.Grants...)
		}
		if grants == nil {
			continue
		}
		// PostgreSQL's grants hold only in the database where they are made.
		if len(look.Databases) > 1 && table.Database != table.Schema && table.Database != database {
			database, listed = table.Database, map[string]bool{}
			r.Grants = append(r.Grants, fmt.Sprintf("-- in database %q", database))
		}
		for _, grant := range grants {
			if !listed[grant] {
				listed[grant], r.Grants = true, append(r.Grants, grant)
			}
		}
	}
	switch {
	case lacking > 0:
		r.Add(grantsCheck, Fail, "%d of %d tables cannot be read in full", lacking, len(look.Tables))
	case len(look.Tables) == 0:
		r.Add(grantsCheck, Skipped, "")
	default:
		r.Add(grantsCheck, Pass, "every chosen table that this user can see can be read")
	}
}
