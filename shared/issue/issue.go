// Package issue keeps what is wrong with a source: one issue for each finding, from the run that first shows it to the one that no longer does.
package issue

import (
	"cmp"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
)

// Kind says what found an issue.
type Kind string

// The kinds of issue.
const (
	Check        Kind = "check"
	Anomaly      Kind = "anomaly"
	SchemaChange Kind = "schema_change"
	FailedTable  Kind = "failed_table"
	FailedRun    Kind = "failed_run"
	// These are of a pipeline's workflows and tasks.
	FailedJob  Kind = "failed_job"
	MissingJob Kind = "missing_job"
	SlowJob    Kind = "slow_job"
)

// Kinds lists them all, the likely causes before their effects.
var Kinds = []Kind{FailedRun, FailedJob, MissingJob, SlowJob, SchemaChange, FailedTable, Check, Anomaly}

// Severity has the words of the checks file.
type Severity string

// The severities.
const (
	Warn Severity = "warn"
	Fail Severity = "fail"
)

// Rank is higher for the graver.
func (s Severity) Rank() int {
	if s == Fail {
		return 1
	}
	return 0
}

// Mark is a person's judgement of an issue.
type Mark string

// The marks.
const (
	Unmarked   Mark = ""
	GoodAlarm  Mark = "good"
	FalseAlarm Mark = "false"
)

// Finding is something that a run found wrong.
type Finding struct {
	Kind Kind `json:"kind"`
	// Key tells it from all others of its kind in the source, and is the same in every run. A check's is an ID of it.
	Key string `json:"key"`
	// Alias is a check's other ID: it has one while its table is there, and one while it is missing.
	Alias string `json:"alias,omitempty"`
	// Suite names what the run that last found it was to look at: a file of checks, or a choice of tables.
	Suite    string   `json:"suite,omitempty"`
	Severity Severity `json:"severity"`
	// Table is nil for what concerns the whole source, and lacks a name for a schema or a database.
	Table  *catalog.Identity `json:"table,omitempty"`
	Column string            `json:"column,omitempty"`
	// Rule is a check's rule, an anomaly's detector, or the kind of a change.
	Rule string `json:"rule,omitempty"`
	// Tags are those that a dropped table or column had.
	Tags []string `json:"tags,omitempty"`
	// Basis is set if it was only ever found in a part: a sample, a partition, a query, or the columns that checks need.
	Basis string `json:"basis,omitempty"`
	// Unjudged marks a check that could not be evaluated.
	Unjudged bool `json:"unjudged,omitempty"`
	// Was is a digest of what a schema change did away with, by which its undoing is told.
	Was string `json:"was,omitempty"`
	// Title names it in a few words, and Message says what was last found. Both may hold text from the database.
	Title   string `json:"title"`
	Message string `json:"message"`
	// Errors holds the lines of a job's log that tell why it failed, and Downstream names the first of the tables and tasks that it may hurt.
	Errors     []string `json:"errors,omitempty"`
	Downstream []string `json:"downstream,omitempty"`
}

// subject is what the issues of one finding share.
type subject struct {
	kind Kind
	key  string
}

func (f *Finding) subject() subject { return subject{f.Kind, f.Key} }

// Moment is a run, with the times at which it began and ended. What happened between runs has no Run.
type Moment struct {
	Run   string    `json:"run,omitempty"`
	At    time.Time `json:"at"`
	Ended time.Time `json:"ended,omitzero"`
}

// after goes by the ends, as runs take turns at a source, and one that began first may have waited.
func (m Moment) after(other Moment) bool {
	return cmp.Or(cmp.Or(m.Ended, m.At).Compare(cmp.Or(other.Ended, other.At)), cmp.Compare(m.Run, other.Run)) > 0
}

// Issue is a finding's life. One that comes back after it was closed is a new issue.
type Issue struct {
	// ID is unique in a store.
	ID     string `json:"id"`
	Source string `json:"source"`
	Finding
	Opened Moment `json:"opened"`
	// Seen is the last run that found it, and Runs counts those that did.
	Seen Moment `json:"seen"`
	Runs int    `json:"runs"`
	// Closed is nil while the issue is open. Resolution says why it was closed.
	Closed     *Moment    `json:"closed,omitempty"`
	Resolution Resolution `json:"resolution,omitempty"`
	Mute       *Mute      `json:"mute,omitempty"`
	Mark       Mark       `json:"mark,omitempty"`
	Cause      *Cause     `json:"cause,omitempty"`

	// Peak is the gravest severity that it has had. Stage is 1 at first, and grows with each turn for the worse.
	Peak  Severity `json:"peak"`
	Stage int      `json:"stage"`
	// Told holds, for each alert group that knows it to be open, the stage that it has heard of.
	Told map[string]int `json:"told,omitempty"`
}

// Cause is the failure or the change upstream that most likely led to an issue with data.
type Cause struct {
	Kind Kind `json:"kind"`
	// Issue is the ID of its own issue, if it has one. Job is the job's ID, unless it is a change.
	Issue string `json:"issue,omitempty"`
	Job   string `json:"job,omitempty"`
	Text  string `json:"text"`
}

// Resolution says why an issue was closed.
type Resolution string

// The resolutions.
const (
	// Recovered means that a run looked, and found it well.
	Recovered Resolution = "recovered"
	// Removed means that the check or the table is gone.
	Removed Resolution = "removed"
	// Adopted means that an anomaly has not gone back, but has lasted until it became the normal.
	Adopted Resolution = "adopted"
	// Accepted means that a schema change has stayed, or that a person has closed the issue.
	Accepted Resolution = "accepted"
	// Explained means that a workflow's trouble has turned out to be that of one of its tasks, which has an issue of its own.
	Explained Resolution = "explained"
)

// Mute keeps an issue out of alerts, also if its finding goes and comes back.
type Mute struct {
	// Until is zero for a mute without an end.
	Until time.Time `json:"until,omitzero"`
}

// Open reports whether the issue is not closed.
func (i *Issue) Open() bool { return i.Closed == nil }

// Muted reports whether a mute is in force at a time.
func (i *Issue) Muted(at time.Time) bool {
	return i.Mute != nil && (i.Mute.Until.IsZero() || at.Before(i.Mute.Until))
}

// Compare puts first what needs attention first: the open, then the graver, then the newer.
func Compare(a, b Issue) int {
	switch {
	case a.Open() && !b.Open():
		return -1
	case !a.Open() && b.Open():
		return 1
	case !a.Open():
		return cmp.Or(b.Closed.At.Compare(a.Closed.At), cmp.Compare(a.Title, b.Title), cmp.Compare(a.ID, b.ID))
	}
	return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), b.Opened.At.Compare(a.Opened.At), cmp.Compare(a.Title, b.Title), cmp.Compare(a.ID, b.ID))
}
