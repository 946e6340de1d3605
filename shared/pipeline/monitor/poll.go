package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tablescope/tablescope/shared/issue"
	"github.com/tablescope/tablescope/shared/pipeline/dolphin"
	"github.com/tablescope/tablescope/shared/pipeline/logtext"
)

const (
	pollRule = "poll"
	// pollsEnded is how long after its last failure an address is taken to be polled no more, as one that was mistyped.
	pollsEnded = 2 * time.Hour
)

// ErrLater is how a source of pages leaves the rest to the next poll.
var ErrLater = errors.New("the rest is left for the next poll")

// Poll applies the pages that next gives, until one is the last. A Look must then judge the jobs of the earlier ones.
// A server that cannot be read has an issue until it can.
func (m *Monitor) Poll(ctx context.Context, address string, next func(context.Context) (*dolphin.Page, error), out *Outcome) error {
	for more := true; more; {
		page, err := next(ctx)
		if errors.Is(err, ErrLater) {
			return err
		}
		if err == nil {
			err = page.Update.Check(m.now())
		}
		if err != nil {
			return errors.Join(err, m.enterPoll(ctx, address, err, out))
		}
		if err := m.apply(ctx, page.Update, page.More, out); err != nil {
			return err
		}
		if err := page.Save(ctx, m.Store); err != nil {
			return fmt.Errorf("cannot note how far %s has been read: %w", address, err)
		}
		if more = page.More; !more && page.Problems != nil { // each page asks again for what was refused
			out.Problems = append(out.Problems, page.Problems...)
			return m.enterPoll(ctx, address, errors.New(page.Problems[0]), out)
		}
	}
	return m.enterPoll(ctx, address, nil, out)
}

// enterPoll opens an issue for a poll's fault or, with nil, closes it.
func (m *Monitor) enterPoll(ctx context.Context, address string, fault error, out *Outcome) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	_, err := m.updateBook(ctx, out, func(book *issue.Book, now time.Time) error {
		f := issue.Finding{Kind: issue.FailedRun, Key: "poll " + address, Rule: pollRule, Severity: issue.Fail, Title: "the poll of " + address + " failed"}
		if fault != nil {
			f.Message = logtext.Redact(fault.Error())
			book.Enter(issue.Moment{At: now}).Found(f)
		} else if at := slices.IndexFunc(book.Issues, func(i issue.Issue) bool { return i.Open() && i.Key == f.Key }); at >= 0 {
			book.Issues[at].Close(issue.Moment{At: now}, issue.Recovered)
		}
		return nil
	})
	return err
}

// pollsFail reports whether a server cannot be read. It closes the issues of those that are no longer tried.
func pollsFail(book *issue.Book, now time.Time) (fail bool) {
	for at := range book.Issues {
		switch i := &book.Issues[at]; {
		case !i.Open() || i.Rule != pollRule:
		case now.Sub(i.Seen.At) > pollsEnded:
			i.Close(issue.Moment{At: now}, issue.Removed)
		default:
			fail = true
		}
	}
	return fail
}
