// Package source says what a database must offer to be profiled, and holds
// what its implementations share. Each engine is a package below it.
package source

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
)

// Source is an open database. It never writes, keeps within its connection
// limit, and is safe for concurrent use. Its errors are of type *Error, or the context's or the memory budget's.
type Source interface {
	// Name identifies the database, or the server if all its databases are read, in a store. It holds no secret.
	Name() string
	// List returns the databases, their schemas, and the identity and kind of their tables. It passes over a database that is not wanted.
	List(ctx context.Context, wanted func(catalog.Database) bool) (*catalog.Catalog, error)
	// Describe fills in the columns of tables that List returned, and whatever else is asked for.
	Describe(ctx context.Context, tables []catalog.Table, detail Detail) error
	// Hides reports whether a table or its columns, or for an identity without a name a database, could exist without being listed to us.
	Hides(ctx context.Context, id catalog.Identity) (bool, error)
	// Session tells who we are to the server, and how we are connected.
	Session(ctx context.Context) (Session, error)
	// Split cuts a table into at most n ranges that may be read at different times.
	Split(ctx context.Context, table *catalog.Table, n int) ([]Range, error)
	// Read reads a range's rows once.
	Read(ctx context.Context, scan *Scan) (*Result, error)
	// CountDistinct asks the database for the counts of a column that has no canonical form.
	// It returns ErrNoEquality where the database cannot compare the values either.
	CountDistinct(ctx context.Context, table *catalog.Table, column *catalog.Column) (distinct, unique int64, err error)
	// Dialect narrows tables to the subsets that Read, CountDistinct and Ask then keep to.
	Dialect() Dialect
	// Ask runs one statement that gives few rows, though it may take long.
	Ask(ctx context.Context, table *catalog.Table, q Question) (Answer, error)
	// Activity reads the record of writes to tables, which are in order. If it must be current, that may take some seconds.
	Activity(ctx context.Context, tables []catalog.Table, current bool) (Activity, error)
	// Received is the number of bytes that have come from the server so far.
	Received() int64
	// Rate is the limit on its reads.
	Rate() Rate
	// Close ends every connection.
	Close()
}

// Detail says what to find out about tables. Only a description without Definitions is fit for Read.
type Detail struct {
	// Access is their sizes and what it takes to read their rows.
	Access bool
	// Definitions are their comments, defaults, constraints, indexes, partitions and queries.
	Definitions bool
	// Grants are those that are missing, even where that takes a query for each table.
	Grants bool
	// Guess lets types that only all the rows can tell be taken from the first. A read that meets another then fails as Reshaped, and the next description is exact.
	Guess bool
}

// Session describes a connection.
type Session struct {
	User string
	// Encryption says in words how the connection is protected.
	Encryption string
	// Exposed is set when it leaves this machine unencrypted or unverified.
	Exposed bool
}

// Settings say how to reach a database.
type Settings struct {
	// Location is a URL or a path. It may hold a password.
	Location    string `json:"url,omitempty"`
	Connections int    `json:"connections,omitempty"`
	// AllDatabases takes in the server's other databases too.
	AllDatabases bool `json:"allDatabases,omitempty"`
	// Secret and IAMAuth ask an Opener that knows AWS to complete the login.
	Secret  string `json:"secret,omitempty"`
	IAMAuth bool   `json:"iamAuth,omitempty"`
	Access  Access `json:"access,omitzero"`
	// Files is for a source of data files.
	Files FileOptions `json:"files,omitzero"`

	// Rate limits all reads together.
	Rate Rate `json:"maxRate,omitzero"`
	// SnapshotAge is the longest that a snapshot is held. Zero means DefaultSnapshotAge.
	SnapshotAge time.Duration `json:"-"`

	// Token, if set, makes the password for each new connection.
	Token func(ctx context.Context, address, user string) (string, error) `json:"-"`
	// BeforeConnect, if set, is given the source's name before its first connection. Its error ends the opening.
	BeforeConnect func(name string) error `json:"-"`
	// Reread, if set, fetches the credentials again after the server has refused them.
	Reread func(ctx context.Context) (Credentials, error) `json:"-"`
	Trace  Trace                                          `json:"-"`
	// Memo may be nil.
	Memo Memo `json:"-"`
	// Glance lets a source that has no schema take its first rows for all, where nothing is kept of its description.
	Glance bool `json:"-"`
	// Investigate allows further logins to find the cause of a refused one.
	Investigate bool `json:"-"`
}

// Announce calls BeforeConnect, if it is set.
func (s *Settings) Announce(name string) error {
	if s.BeforeConnect == nil {
		return nil
	}
	return s.BeforeConnect(name)
}

// Opener connects to a database, so that a fault of the login shows at once.
type Opener func(ctx context.Context, settings Settings) (Source, error)

// Limits that every engine applies.
const (
	ClientName     = "tablescope"
	ConnectTimeout = 10 * time.Second
	// LockTimeout is shorter than any statement's, so that a lock is not taken for slowness.
	LockTimeout = time.Second

	DefaultSnapshotAge = 5 * time.Minute
	// longestTimeout fits a server's settings.
	longestTimeout = 20 * 24 * time.Hour
)

// StatementTimeout is the server's own limit for work under ctx, in case this
// process dies. It ends just after the context, whose error says more.
func StatementTimeout(ctx context.Context) time.Duration {
	const unbounded, grace = 10 * time.Minute, lingerTimeout / 2
	if deadline, ok := ctx.Deadline(); ok {
		return min(max(time.Until(deadline), 0)+grace, longestTimeout)
	}
	return unbounded
}

// Scan asks for some columns of some rows.
type Scan struct {
	Table   *catalog.Table
	Columns []catalog.Column
	Range   Range
	// Sole is set if no other read of the table goes into the same result. One statement then needs no later look at the table's shape.
	Sole bool
	// Streams is how many connections may share the work. More than one serves only a whole table without Pause.
	Streams int
	// Pause, if not nil, makes the read resumable. Once it is set, the read ends early, though never before making progress.
	Pause *atomic.Bool
	// Progress, if not nil, is increased as rows arrive. A read that fails takes its rows back.
	Progress *atomic.Int64
	// Memory bounds the states. Its errors end the read, and come back unchanged.
	Memory metric.Budget
	// Watch, if not nil, is given the states of each stream of each try. After those of Columns come those of Derived, which only the watcher fills.
	Watch   func(intake *metric.Table) Watcher
	Derived []catalog.Column
}

// Result is what a Scan read.
type Result struct {
	State *metric.Table
	// Rest is what remains of the range after a pause.
	Rest *Range
	// BestEffort is set when rows may have been missed or met twice.
	BestEffort bool
	// Hidden says why some rows or columns may have been kept from us. Filtered is set if it is rows.
	Hidden   string
	Filtered bool
	// Watchers are those that saw the rows of State.
	Watchers []Watcher
}

// HiddenRows is Hidden if that is about rows.
func (r *Result) HiddenRows() string {
	if r.Filtered {
		return r.Hidden
	}
	return ""
}
