package sqlite

import (
	"bytes"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/value"
)

// parseMoment takes ISO 8601, and the form that Go programs store. It may change the text.
func parseMoment(text []byte, kind catalog.Kind) (int64, bool) {
	const day = metric.MicrosPerDay
	toMicroseconds(text)
	micros, valid := value.ParseISO(text)
	switch {
	case kind == catalog.Time:
		if !valid { // only some programs, such as Rails, store a time with a date
			clock, secondsEast, isClock := value.ParseTime(text)
			micros, valid = clock-int64(secondsEast)*metric.MicrosPerSecond, isClock && clock < day
		}
		return (micros%day + day) % day, valid
	case kind == catalog.Date && valid:
		micros, _ = value.ParseISO(text[:len(time.DateOnly)]) // the day as it is written, in any zone
		return micros / day, true
	}
	return micros, valid
}

// toMicroseconds zeroes the finer digits.
func toMicroseconds(text []byte) {
	const places = 6
	_, fraction, _ := bytes.Cut(text, []byte("."))
	for i := 0; i < len(fraction) && fraction[i]-'0' <= 9; i++ {
		if i >= places {
			fraction[i] = '0'
		}
	}
}
