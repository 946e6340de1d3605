package tablediff

import "testing"

func TestASideThatHasEndedLeavesTheOthersRowsToCome(t *testing.T) {
	const estimate = 1000
	for _, c := range []struct {
		ended, other, want int64
	}{{ended: 1000, other: 100, want: 900}, {ended: 120, other: 100, want: 20}, {ended: 100, other: 500, want: 0}} {
		for side := range 2 {
			m := &matching{}
			m.rows[side].Store(c.ended)
			m.rows[1-side].Store(c.other)
			m.done[side].Store(true)
			if got := m.pairsToCome(estimate); got != c.want {
				t.Errorf("%+v, of side %d: got %d", c, side, got)
			}
		}
	}
}
