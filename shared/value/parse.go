package value

import (
	"bytes"
	"strconv"

	"github.com/tablescope/tablescope/shared/metric"
)

// ParseMoment reads a date or timestamp as a server prints it, in microseconds from the start of 2000, UTC.
// Its year may have a sign or five digits, or be followed by BC.
func ParseMoment(text []byte) (micros int64, exists bool) {
	text, beforeChrist := bytes.CutSuffix(text, []byte(" BC"))
	if len(text) < dateLength {
		return 0, false
	}
	if text[4] == '-' && !beforeChrist {
		return ParseISO(text)
	}
	// The calendar repeats every 400 years, so the date is moved to a year of four digits.
	const cycle, daysPerCycle, farthest = 400, 146_097, 290_000
	end := 1 + bytes.IndexByte(text[1:], '-')
	year, err := strconv.Atoi(string(text[:end]))
	if beforeChrist {
		year = 1 - year
	}
	if err != nil || year > farthest || year < -farthest {
		return 0, false
	}
	near := 2000 + year%cycle
	micros, exists = ParseISO(append(strconv.AppendInt(nil, int64(near), 10), text[end:]...))
	return micros + int64(year-near)/cycle*daysPerCycle*metric.MicrosPerDay, exists
}

// ParseTime reads a time of day, and its offset from UTC if it has one.
func ParseTime(text []byte) (micros int64, secondsEast int32, exists bool) {
	micros, zone, isClock := cutClock(text)
	east, isZone := parseZone(zone)
	return micros, int32(east / metric.MicrosPerSecond), isClock && isZone
}
