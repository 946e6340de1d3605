package sqlite

import (
	"bytes"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/value"
)

// parseMoment takes the forms that SQLite's date functions read, and the one that Go programs store. It may change the text.
func parseMoment(text []byte, kind catalog.Kind) (int64, bool) {
	text = toMicroseconds(text)
	if kind == catalog.Time {
		micros, secondsEast, valid := value.ParseTime(text)
		return micros - int64(secondsEast)*metric.MicrosPerSecond, valid && micros <= metric.MicrosPerDay
	}
	micros, valid := value.ParseISO(text)
	if !valid || kind != catalog.Date {
		return micros, valid
	}
	micros, _ = value.ParseISO(text[:len(time.DateOnly)]) // the day as it is written, in any zone
	return micros / metric.MicrosPerDay, true
}

// toMicroseconds zeroes the finer digits, and drops the reading of the monotonic clock that Go prints last.
func toMicroseconds(text []byte) []byte {
	const places = 6
	text, _, _ = bytes.Cut(text, []byte(" m="))
	_, fraction, _ := bytes.Cut(text, []byte("."))
	for i := 0; i < len(fraction) && fraction[i]-'0' <= 9; i++ {
		if i >= places {
			fraction[i] = '0'
		}
	}
	return text
}
