package workflow

import (
	"context"
	"fmt"
	"slices"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/delivery"
	"github.com/tablescope/tablescope/shared/quality"
	"github.com/tablescope/tablescope/shared/quality/testcase"
	"github.com/tablescope/tablescope/shared/sink"
	"github.com/tablescope/tablescope/shared/source"
)

// takeTestCases makes the run's checks out of a TestSuite workflow's cases and the server's. It returns what the run cannot cover.
func (c *choice) takeTestCases(ctx context.Context, tables []catalog.Table) (problems []string, err error) {
	tests := c.cfg.Tests
	stored, err := c.courier.TestCases(ctx, tests)
	switch {
	case err != nil:
		return nil, err
	case stored.Remembered:
		c.note(fmt.Sprintf("the test cases in %s could not be read, and the last ones known are run: %v", sink.OpenMetadataKind, stored.Fault))
	case stored.Fault != nil && tests.Cases == nil:
		return nil, source.Errorf(source.Lasting, "the test cases could not be read: %v", stored.Fault)
	case stored.Fault != nil:
		problems = []string{fmt.Sprintf("only the file's test cases are run, as those in %s could not be read: %v", sink.OpenMetadataKind, stored.Fault)}
	}
	cases, warnings := tests.Choose(stored.Cases)
	c.note(warnings...)
	if c.cases, err = c.ofOneService(cases); err != nil {
		return nil, err
	}
	if len(c.cases) == 0 {
		return nil, source.Errorf(source.Lasting, "there is no test case to run for %s; check its name and testCases, or add some to the processor's config", tests.Name())
	}
	c.cfg.Checks = tests.Suite(c.cases, c.finder(tables))
	return problems, nil
}

// ofOneService leaves out a logical suite's cases of other services. If the file names none, they must all be of one.
func (c *choice) ofOneService(cases []testcase.Case) ([]testcase.Case, error) {
	service := c.cfg.Naming.Service
	if service == "" && len(cases) > 0 {
		service = cases[0].Service()
	}
	own := slices.DeleteFunc(slices.Clone(cases), func(other testcase.Case) bool { return other.Service() != service })
	if left := len(cases) - len(own); left > 0 && c.cfg.Naming.Service == "" {
		return nil, source.Errorf(source.Lasting, "the suite has test cases of several services; name this source's under serviceConnections")
	} else if left > 0 {
		c.note(fmt.Sprintf("%d of the suite's %d test cases are not run, as their tables are not of the service %s", left, len(cases), service))
	}
	c.naming.Service = service
	return own, nil
}

// finder gives the shortest name that means no other table.
func (c *choice) finder(tables []catalog.Table) testcase.Finder {
	byFQN, directory := make(map[string]catalog.Identity, len(tables)), quality.NewDirectory(tables)
	for i := range tables {
		byFQN[c.naming.FQN(tables[i].Identity)] = tables[i].Identity
	}
	return func(fqn string) (string, error) {
		id, found := byFQN[fqn]
		if !found && len(tables) > 0 {
			return "", fmt.Errorf("the source has no table %s that this user may see; its tables have names such as %s", fqn, c.naming.FQN(tables[0].Identity))
		} else if !found {
			return "", fmt.Errorf("the source has no table %s, nor any other that this user may see", fqn)
		}
		if table, err := directory.Find(quality.Mention{Name: id.String()}); err == nil && table.Identity == id {
			return id.String(), nil
		}
		return id.FullyQualifiedName("")[1:], nil
	}
}

// owedResults is what a run of test cases will owe the server, which is nil if there is none.
func (c *choice) owedResults(ctx context.Context, r run) (*delivery.Owed, error) {
	owed := delivery.Owed{Source: r.Source, Run: r.ID, Naming: c.naming, Tests: &delivery.Tests{Timestamp: r.Started.UnixMilli(), Cases: c.cases}}
	owed.Checks = c.cfg.Sinks.OpenLineage != nil
	return delivery.Address(ctx, c.db.db, owed, sink.Settings{OpenMetadata: c.cfg.Sinks.OpenMetadata, OpenLineage: c.cfg.Sinks.OpenLineage})
}
