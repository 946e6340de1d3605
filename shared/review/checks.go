package review

import (
	"strings"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/history"
	"github.com/tablescope/tablescope/shared/issue"
)

// enterChecks opens no second issue for one fault: not for the errors of a run or a table that failed, nor for a warning whose graver level fails too.
func enterChecks(entry *issue.Entry, run *history.CheckRun, s *history.Summary) {
	unread, failing, broke := map[catalog.Identity]bool{}, map[string]bool{}, brokeDown(s)
	for _, table := range s.Tables {
		unread[table.Identity] = table.Status == history.Failed
	}
	for i := range run.Checks {
		if check := &run.Checks[i]; check.Status == history.Fail {
			failing[check.Title()+check.Where] = true
		}
	}
	for i := range run.Checks {
		switch check := &run.Checks[i]; {
		case check.Status == history.Pass:
		case check.Status == history.Error && (broke || check.Identity != nil && unread[*check.Identity]):
		case check.Status == history.Warn && failing[check.Title()+check.Where]:
		default:
			entry.Found(findingOf(check, run.Suite))
		}
	}
	resolveChecks(entry, run)
}

func findingOf(check *history.Check, suite string) issue.Finding {
	f := issue.Finding{
		Kind: issue.Check, Key: check.ID, Suite: suite, Severity: issue.Fail, Table: check.Identity, Column: check.Column, Rule: check.Rule,
		Title: check.Title(), Message: check.Explanation(), Basis: check.Basis,
	}
	if check.Status == history.Error {
		f.Unjudged, f.Message = true, "could not be evaluated: "+check.Message
	}
	if check.Basis != "" && !strings.Contains(f.Message, check.Basis) {
		f.Message += " (from a " + check.Basis + ")"
	}
	if check.Status == history.Warn {
		f.Severity = issue.Warn
	}
	return f
}

// resolveChecks takes a pass from any file, but only the file that last had a check can say that it is gone.
func resolveChecks(entry *issue.Entry, run *history.CheckRun) {
	results, grouped := make(map[string]*history.Check, len(run.Checks)), map[string]bool{}
	passed := map[string]bool{}
	for i := range run.Checks {
		check := &run.Checks[i]
		whole, _, isGroup := strings.Cut(check.ID, "-")
		if results[check.ID], grouped[whole] = check, isGroup; check.Status == history.Pass {
			passed[check.Title()] = true
		}
	}
	entry.Resolve(func(i *issue.Issue) issue.Resolution {
		ungrouped, _, _ := strings.Cut(i.Key, "-")
		switch check, whole := results[i.Key], results[ungrouped]; {
		case i.Kind != issue.Check || run.Skips(i.Key):
		case check != nil:
			if check.Status == history.Pass && (check.Basis == "" || check.Basis == i.Basis) { // a sample may have missed the rows
				return issue.Recovered
			}
		case grouped[i.Key]: // its groups can be judged again
			return issue.Recovered
		case i.Table == nil && passed[i.Title]: // it had another ID while its table was missing
			return issue.Recovered
		case i.Suite == run.Suite && (whole == nil || whole.Status != history.Error): // an error of the whole says nothing of a group
			return issue.Removed
		}
		return ""
	})
}
