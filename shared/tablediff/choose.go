package tablediff

import (
	"context"
	"errors"
	"time"

	"github.com/tablescope/tablescope/shared/source"
)

const (
	// trialTime is how long rows are streamed before their speed is judged.
	trialTime = time.Second
	// nearSpeed, in bytes a second, is about what a server digests. No network that is as quick is worth sparing.
	nearSpeed = 40e6
	// worthwhile is the least time left to stream for which to try checksums.
	worthwhile = 3 * time.Second
)

// slowStream ends a stream that checksums may beat.
type slowStream struct {
	rowsPerSecond float64
	// beaten is set if a trial has shown that already.
	beaten bool
}

func (slowStream) Error() string { return "the stream is slow" }

// byBestMethod streams, unless that proves slow and a trial shows checksums to be quicker. The choice holds for later ranges.
func (c *Comparer) byBestMethod(ctx context.Context, span Span) (*Result, error) {
	switch c.method {
	case Stream:
		return c.match(ctx, c.scansOf(span), nil)
	case Checksum:
		result, err := c.checksum(ctx, span)
		if source.FaultOf(err) != source.InColumn || c.Plan.Options.Method == Checksum {
			return result, err
		}
		c.method = Stream // a server may refuse what only checksums need, such as MD5
	default:
		result, err := c.match(ctx, c.scansOf(span), c.watchSpeed)
		slow, gaveUp := errors.AsType[slowStream](err)
		if !gaveUp {
			return result, err
		}
		if c.method = Stream; slow.beaten || c.checksumsBeat(ctx, slow.rowsPerSecond) {
			c.method = Checksum
		}
	}
	return c.byBestMethod(ctx, span)
}

func (c *Comparer) watchSpeed(ctx context.Context, m *matching) error {
	// Logging in is no part of the speed.
	for m.rows[Left].Load() == 0 || m.rows[Right].Load() == 0 {
		if source.Sleep(ctx, trialTime/20) != nil {
			return nil //nolint:nilerr // the reads have ended
		}
	}
	progress := func() (rows, bytes int64) {
		return min(m.rows[Left].Load(), m.rows[Right].Load()), min(c.Sources[Left].Received(), c.Sources[Right].Received())
	}
	rowsBefore, bytesBefore := progress()
	started := time.Now()
	if source.Sleep(ctx, trialTime) != nil {
		return nil //nolint:nilerr // as above
	}
	rows, bytes := progress()
	seconds := time.Since(started).Seconds()
	rowSpeed := float64(rows-rowsBefore) / seconds
	m.Lock()
	counts := m.judge.result.Counts
	m.Unlock()
	const denseShare = 20
	near, dense := float64(bytes-bytesBefore)/seconds >= nearSpeed, counts.Changed*denseShare > counts.Equal
	if near || dense || float64(m.pairsToCome(c.Plan.estimatedRows())) <= rowSpeed*worthwhile.Seconds() {
		return nil
	}
	// With a connection and its lookout to spare, the stream goes on during the trial.
	if c.Connections < 3 {
		return slowStream{rowsPerSecond: rowSpeed}
	}
	if c.checksumsBeat(ctx, rowSpeed) {
		return slowStream{beaten: true}
	}
	return nil
}

// pairsToCome is how many more rows may find a partner. A near side can end long before the far one.
func (m *matching) pairsToCome(estimate int64) int64 {
	rows := [2]int64{m.rows[Left].Load(), m.rows[Right].Load()}
	for side := range rows {
		if m.done[side].Load() {
			estimate = min(estimate, rows[side])
		}
	}
	return estimate - min(rows[Left], rows[Right])
}

func (c *Comparer) checksumsBeat(ctx context.Context, rowsPerSecond float64) bool {
	const margin = 1.5 // for the blocks that are summed again
	return c.checksumSpeed(ctx) > margin*rowsPerSecond
}

// checksumSpeed is the rows a second that the slower server digests, or zero if one cannot. Two samples leave the round trips out.
func (c *Comparer) checksumSpeed(ctx context.Context) float64 {
	var speeds [2]float64
	err := EachSide(ctx, func(ctx context.Context, side int) error {
		const bytes, fewest, most = 8 << 20, 100, 30_000
		s := c.readers[side]
		var rows [2]int64
		var took [2]time.Duration
		for i, limit := range []int64{1, s.sampleRows(bytes, fewest, most)} {
			started := time.Now()
			answer, err := s.db.Ask(ctx, s.head(limit), source.Question{Select: "COUNT(*), SUM(" + s.digest("0") + ")"})
			if err != nil {
				return err
			}
			rows[i], took[i] = source.Number(string(answer.Rows[0][0])), time.Since(started)
		}
		speeds[side] = float64(rows[1]) / max(took[1]-took[0], time.Millisecond).Seconds()
		return nil
	})
	if err != nil { // the stream will meet any fault that matters
		return 0
	}
	return min(speeds[Left], speeds[Right])
}
