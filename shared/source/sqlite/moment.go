package sqlite

import (
	"bytes"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/lazy"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/value"
)

var (
	shortHour     = lazy.Regexp(`^(\d{4}-\d\d-\d\d[ T])?(\d:)`)
	commaFraction = lazy.Regexp(`(:\d\d:\d\d),`)
	shiftedGMT    = lazy.Regexp(`(\d{4} GMT)[+-]\d\d?\b`)
)

// parseMoment takes ISO 8601, the form that Go programs store, and looser spellings of them. It may change the text.
func parseMoment(text []byte, kind catalog.Kind) (int64, bool) {
	if moment, valid := parseStrictly(text, kind); valid {
		return moment, true
	}
	if text = bytes.TrimRight(text, " "); bytes.HasSuffix(text, []byte("z")) {
		text[len(text)-1] = 'Z'
	}
	text = shortHour().ReplaceAll(text, []byte("${1}0$2"))
	text = commaFraction().ReplaceAll(text, []byte("$1."))
	return parseStrictly(shiftedGMT().ReplaceAll(text, []byte("$1")), kind)
}

func parseStrictly(text []byte, kind catalog.Kind) (int64, bool) {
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
