package issue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	// Standing is how long a schema change must stay before it counts as meant.
	Standing = 7 * 24 * time.Hour

	keptFor     = 90 * 24 * time.Hour
	mostClosed  = 1000
	longestText = 1000
)

// Entry enters one run in a book. What the run says of an issue counts only if no later run has spoken
// of it, so a run may be entered twice, or late.
type Entry struct {
	book   *Book
	moment Moment
	newest map[subject]int
	// Opened and Closed count issues, and Changed is set once the book differs.
	Opened, Closed int
	Changed        bool
}

// Enter begins a run's entry.
func (b *Book) Enter(moment Moment) *Entry {
	e := &Entry{book: b, moment: moment, newest: make(map[subject]int, len(b.Issues))}
	for i := range b.Issues {
		e.newest[b.Issues[i].subject()] = i
	}
	return e
}

func (e *Entry) last(f *Finding) *Issue {
	if i, found := e.newest[f.subject()]; found {
		return &e.book.Issues[i]
	}
	return nil
}

// Open lists the findings of a kind whose issues are open.
func (e *Entry) Open(kind Kind) (findings []*Finding) {
	for i := range e.book.Issues {
		if issue := &e.book.Issues[i]; issue.Open() && issue.Kind == kind {
			findings = append(findings, &issue.Finding)
		}
	}
	return findings
}

// Found opens an issue for a finding, or updates the one that it has.
func (e *Entry) Found(f Finding) {
	last := e.last(&f)
	// Schema changes come from a log, once each and in order.
	if last != nil && f.Kind != SchemaChange && (!e.moment.after(last.Seen) || !last.Open() && last.Closed.Run != "" && !e.moment.after(*last.Closed)) {
		return
	}
	f.Title, f.Message, e.Changed = shortened(f.Title), shortened(f.Message), true
	if last != nil && last.Open() {
		last.update(f, e.moment)
		return
	}
	opened := Issue{Source: e.book.Source, Finding: f, Opened: e.moment, Seen: e.moment, Runs: 1, Peak: f.Severity, Stage: 1}
	before := ""
	if last != nil {
		if before = last.ID; last.Muted(e.moment.At) {
			opened.Mute = last.Mute
		}
		opened.succeed(last)
	}
	opened.ID = fmt.Sprintf("%012x", xxh3.HashString(fmt.Sprintf("%q", []string{e.book.Source, string(f.Kind), f.Key, e.moment.Run, before}))>>16)
	e.newest[f.subject()], e.book.Issues = len(e.book.Issues), append(e.book.Issues, opened)
	e.Opened++
}

// succeed takes over the groups that never heard of the last issue's end. To them, nothing has happened unless it is now graver.
func (i *Issue) succeed(last *Issue) {
	if len(last.Told) == 0 {
		return
	}
	if i.Told, i.Stage, last.Told = last.Told, last.Stage, nil; i.Severity.Rank() > last.Peak.Rank() || last.Unjudged && !i.Unjudged {
		i.Stage++
	}
}

func (i *Issue) update(f Finding, moment Moment) {
	graver := f.Severity.Rank() > i.Peak.Rank()
	if graver {
		i.Peak = f.Severity
	}
	if graver || i.Unjudged && !f.Unjudged || f.Kind == SchemaChange {
		i.Stage++
	}
	if f.Table == nil { // a check whose table is gone is still its owners' business
		f.Table = i.Table
	}
	if i.Basis == "" && !i.Unjudged {
		f.Basis = ""
	}
	// A check that was known to fail is no news when it can be judged again.
	f.Was, f.Alias, f.Unjudged = i.Was, cmp.Or(f.Alias, i.Alias), f.Unjudged && i.Unjudged
	i.Finding, i.Seen, i.Runs = f, moment, i.Runs+1
}

// Undone closes the issue of a schema change, if it is open and the finding's Was is what it did away with.
func (e *Entry) Undone(f Finding) bool {
	last := e.last(&f)
	if last == nil || last.Was != f.Was || !last.Open() {
		return false
	}
	e.close(last, Recovered)
	return true
}

// Resolve closes the open issues for which judge gives a resolution, unless this run or a later one has found them.
// judge may then reword the message.
func (e *Entry) Resolve(judge func(*Issue) Resolution) {
	for i := range e.book.Issues {
		if issue := &e.book.Issues[i]; issue.Open() && e.moment.after(issue.Seen) {
			if resolution := judge(issue); resolution != "" {
				issue.Message = shortened(issue.Message)
				e.close(issue, resolution)
			}
		}
	}
}

func (e *Entry) close(issue *Issue, resolution Resolution) {
	issue.Close(e.moment, resolution)
	e.Closed, e.Changed = e.Closed+1, true
}

// Close ends an issue, whatever runs have said of it.
func (i *Issue) Close(moment Moment, resolution Resolution) {
	if i.Closed, i.Resolution = &moment, resolution; resolution == Accepted || resolution == Explained {
		i.Told = nil // nothing has happened to the data
	}
}

// End accepts the schema changes that have stayed, and forgets old issues that hold no mute or feedback.
func (e *Entry) End() {
	now := e.moment.At
	e.Resolve(func(i *Issue) Resolution {
		if i.Kind == SchemaChange && now.Sub(i.Seen.At) >= Standing {
			return Accepted
		}
		return ""
	})
	var kept []Issue
	closed := 0
	for position, i := range slices.Backward(e.book.Issues) {
		if !i.Open() {
			closed++
		}
		switch {
		case i.Open(), i.Kind == Anomaly && i.Mark != Unmarked, i.Muted(now) && e.newest[i.subject()] == position:
		case now.Sub(i.Closed.At) > keptFor, closed > mostClosed && len(i.Told) == 0 && *i.Closed != e.moment:
			e.Changed = true
			continue
		}
		kept = append(kept, i)
	}
	slices.Reverse(kept)
	e.book.Issues, e.newest = kept, nil
}

func shortened(text string) string {
	if len(text) > longestText {
		return strings.ToValidUTF8(text[:longestText], "") + "…"
	}
	return text
}
