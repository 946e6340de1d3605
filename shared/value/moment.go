package value

import (
	"bytes"
	"math"
	"time"

	"github.com/tablescope/tablescope/shared/metric"
)

const microsPerMinute = 60 * metric.MicrosPerSecond

func midnight(row []byte, days int64) (_ []byte, fits bool) {
	return AppendWord(row, Moment, days*metric.MicrosPerDay), max(days, -days) <= math.MaxInt64/metric.MicrosPerDay
}

func fromClocks(micros int64, zone *time.Location) int64 {
	t := time.Unix(metric.Epoch+micros/metric.MicrosPerSecond, micros%metric.MicrosPerSecond*1000).UTC()
	return micros + (time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone).Unix()-t.Unix())*metric.MicrosPerSecond
}

func statesOffset(v Value) bool {
	return v.Type() == Text && bytes.ContainsAny(v.Content()[dateLength:], "Z+-U")
}

// twoDigits is negative for anything else, by enough to keep a sum of such parts so.
func twoDigits(text []byte) int {
	if len(text) < 2 || text[0]-'0' > 9 || text[1]-'0' > 9 {
		return -1e6
	}
	return 10*int(text[0]-'0') + int(text[1]-'0')
}

const dateLength = len("YYYY-MM-DD")

// parseDate reads YYYY-MM-DD at the start of a text.
func parseDate(text []byte) (days int64, exists bool) {
	if len(text) < dateLength || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	year := 100*twoDigits(text) + twoDigits(text[2:])
	if year < 0 {
		return 0, false
	}
	return metric.Days(year, twoDigits(text[5:]), twoDigits(text[8:]))
}

// ParseISO reads an ISO 8601 date, with or without a time and an offset. It refuses one that is finer than a microsecond.
func ParseISO(text []byte) (micros int64, exists bool) {
	days, exists := parseDate(text)
	if !exists || len(text) == dateLength {
		return days * metric.MicrosPerDay, exists
	}
	clock, zone, isClock := cutClock(text[dateLength+1:])
	east, isZone := parseZone(zone)
	separated := text[dateLength] == ' ' || text[dateLength] == 'T'
	return days*metric.MicrosPerDay + clock - east, separated && isClock && text[len("YYYY-MM-DD HH")] == ':' && isZone && clock <= metric.MicrosPerDay
}

// parseClock reads a time of day, or a duration that may be negative and pass 24 hours.
func parseClock(text []byte) (micros int64, exists bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	micros, rest, exists := cutClock(text)
	if negative {
		micros = -micros
	}
	return micros, exists && len(rest) == 0
}

func cutClock(text []byte) (micros int64, rest []byte, ok bool) {
	hours, digits := 0, 0
	for ; digits < min(len(text), 3) && text[digits]-'0' <= 9; digits++ {
		hours = 10*hours + int(text[digits]-'0')
	}
	if text = text[digits:]; digits < 2 || !isSixtieth(text) {
		return 0, nil, false
	}
	micros = int64(60*hours+twoDigits(text[1:])) * microsPerMinute
	if text = text[3:]; !isSixtieth(text) {
		return micros, text, true
	}
	micros += int64(twoDigits(text[1:])) * metric.MicrosPerSecond
	if text = text[3:]; len(text) < 2 || text[0] != '.' {
		return micros, text, true
	}
	text = text[1:]
	for place := int64(metric.MicrosPerSecond / 10); len(text) > 0 && text[0]-'0' <= 9; place, text = place/10, text[1:] {
		if place == 0 && text[0] != '0' {
			return 0, nil, false
		}
		micros += place * int64(text[0]-'0')
	}
	return micros, text, true
}

func isSixtieth(text []byte) bool {
	return len(text) > 2 && text[0] == ':' && uint(twoDigits(text[1:])) < 60
}

// isZoneName takes such names as CEST, ChST and -03.
func isZoneName(name []byte) bool {
	if name[0] == '+' || name[0] == '-' {
		return twoDigits(name[1:]) >= 0 && len(bytes.Trim(name[1:], "0123456789")) == 0
	}
	return len(bytes.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZh")) == 0 && string(name) != "BC"
}

// parseZone reads Z, +HH, +HHMM or +HH:MM, and passes over what Go programs write after it: a name, and the reading of their monotonic clock.
func parseZone(text []byte) (microsEast int64, ok bool) {
	if len(text) == 0 {
		return 0, true
	}
	text, name, _ := bytes.Cut(bytes.TrimPrefix(text, []byte(" ")), []byte(" "))
	name, reading, _ := bytes.Cut(name, []byte(" m="))
	switch {
	case len(name) > 0 && !isZoneName(name), len(bytes.Trim(reading, "+-.0123456789")) > 0:
		return 0, false
	case string(text) == "Z" || string(text) == "UTC":
		return 0, true
	case len(text) < 3 || text[0] != '+' && text[0] != '-':
		return 0, false
	}
	hours, minutes, rest := twoDigits(text[1:]), 0, bytes.TrimPrefix(text[3:], []byte(":"))
	if len(rest) == 2 {
		minutes, rest = twoDigits(rest), nil
	}
	if microsEast = int64(60*hours+minutes) * microsPerMinute; text[0] == '-' {
		microsEast = -microsEast
	}
	return microsEast, uint(hours) < 24 && uint(minutes) < 60 && len(rest) == 0
}
