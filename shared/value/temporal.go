package value

import "github.com/tablescope/tablescope/shared/catalog"

// ParseTemporal reads ISO 8601 into microseconds: from midnight for a time, and from metric.Epoch for a date or a timestamp.
func ParseTemporal(kind catalog.Kind, text []byte) (micros int64, valid bool) {
	if kind == catalog.Time {
		return parseClock(text)
	}
	return ParseISO(text)
}
