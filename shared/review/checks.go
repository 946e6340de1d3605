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
	keys := openKeys(entry)
	for i := range run.Checks {
		switch check := &run.Checks[i]; {
		case check.Status == history.Pass:
		case check.Status == history.Error && (broke || check.Identity != nil && unread[*check.Identity]):
		case check.Status == history.Warn && failing[check.Title()+check.Where]:
		default:
			f := findingOf(check, run.Suite)
			f.Key, f.Alias = keys.of(check)
			entry.Found(f)
		}
	}
	resolveChecks(entry, run, keys)
}

// checkKeys leads from both IDs of a check with an open issue to that issue's key, so that it outlasts the table's going and coming.
type checkKeys map[string]string

func openKeys(entry *issue.Entry) checkKeys {
	keys := checkKeys{}
	for _, f := range entry.Open(issue.Check) {
		whole, _, _ := strings.Cut(f.Key, "-")
		if keys[whole] = whole; f.Alias != "" && keys[f.Alias] == "" {
			keys[f.Alias] = whole
		}
	}
	return keys
}

func (k checkKeys) of(check *history.Check) (key, alias string) {
	whole, _, _ := strings.Cut(check.ID, "-")
	known := k[whole]
	if known == "" && k[check.WrittenID] == check.WrittenID { // otherwise the name has come to mean another table
		known = check.WrittenID
	}
	if known == "" || known == whole {
		return check.ID, check.WrittenID
	}
	return known + check.ID[len(whole):], whole
}

func findingOf(check *history.Check, suite string) issue.Finding {
	f := issue.Finding{
		Kind: issue.Check, Suite: suite, Severity: issue.Fail, Table: check.Identity, Column: check.Column, Rule: check.Rule,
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
func resolveChecks(entry *issue.Entry, run *history.CheckRun, keys checkKeys) {
	results, grouped := make(map[string]*history.Check, len(run.Checks)), map[string]bool{}
	for i := range run.Checks {
		key, _ := keys.of(&run.Checks[i])
		whole, _, isGroup := strings.Cut(key, "-")
		results[key], grouped[whole] = &run.Checks[i], isGroup
	}
	skipped := make(map[string]bool, len(run.Skipped))
	for _, id := range run.Skipped {
		skipped[id] = true
	}
	entry.Resolve(func(i *issue.Issue) issue.Resolution {
		ungrouped, _, _ := strings.Cut(i.Key, "-")
		switch check, whole := results[i.Key], results[ungrouped]; {
		case i.Kind != issue.Check || skipped[ungrouped] || skipped[i.Alias]:
		case check != nil:
			if check.Status == history.Pass && (check.Basis == "" || check.Basis == i.Basis) { // a sample may have missed the rows
				return issue.Recovered
			}
		case grouped[i.Key]: // its groups can be judged again
			return issue.Recovered
		case i.Suite == run.Suite && (whole == nil || whole.Status != history.Error): // an error of the whole says nothing of a group
			return issue.Removed
		}
		return ""
	})
}
