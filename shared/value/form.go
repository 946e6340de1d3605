package value

import (
	"bytes"
	"encoding/hex"
	"math"

	"github.com/tablescope/tablescope/shared/canonical"
)

// Form is what the values of two columns of different types are turned into, so that equal ones have equal bytes.
// A value that does not fit the form stays as it is.
type Form string

// The forms.
const (
	AsIs     Form = ""
	AsNumber Form = "number"
	// AsSingle is AsNumber beside a 4-byte float, which equals both the decimal that it was written as and the double that it widens to.
	AsSingle Form = "single"
	AsMoment Form = "moment"
	AsClock  Form = "clock"
	AsUUID   Form = "uuid"
	AsJSON   Form = "json"
	AsText   Form = "text"
)

// unsettled holds, for each form, a bit for each type that it would change.
var unsettled = map[Form]uint16{
	AsNumber: 1<<Double | 1<<Single | 1<<Text, AsSingle: 1<<Integer | 1<<Double | 1<<Single | 1<<Decimal | 1<<Digits | 1<<Text,
	AsMoment: 1<<Date | 1<<Text, AsClock: 1 << Text, AsUUID: 1<<Text | 1<<Bytes, AsText: 1 << Bytes,
	AsJSON: 1<<Text | 1<<Bytes | 1<<Integer | 1<<Decimal | 1<<Digits,
}

// converter holds the working space for putting values into forms.
type converter struct {
	original []byte
	document canonical.JSON
}

// replace converts the last value of a row, which begins at start.
func (c *converter) replace(row []byte, start int, form Form) []byte {
	c.original = append(c.original[:0], row[start:]...)
	if converted, fits := c.convert(row[:start], c.original, form); fits {
		return converted
	}
	return append(row[:start], c.original...)
}

func (c *converter) convert(row []byte, v Value, form Form) (_ []byte, fits bool) {
	switch t := v.Type(); {
	case form == AsNumber:
		return asNumber(row, v)
	case form == AsSingle:
		return asSingle(row, v)
	case form == AsUUID && t == Text:
		return asUUID(row, v.Content())
	case form == AsUUID && t == Bytes && len(v.Content()) == uuidBytes:
		return AppendBytes(row, UUID, v.Content()), true
	case form == AsText && t == Bytes:
		return AppendBytes(row, Text, v.Content()), true
	case form == AsMoment && t == Date:
		return midnight(row, v.Word())
	case form == AsMoment && t == Text:
		micros, exists := ParseISO(v.Content())
		return AppendWord(row, Moment, micros), exists
	case form == AsClock && t == Text:
		micros, exists := parseClock(v.Content())
		return AppendWord(row, Clock, micros), exists
	case form == AsJSON && (t == Text || t == Bytes):
		text, valid := c.document.Of(v.Content())
		return AppendBytes(row, JSON, text), valid
	case form == AsJSON && v.IsNumber(): // SQLite stores a document that is only a number as one
		text, valid := c.document.Of([]byte(v.String()))
		return AppendBytes(row, JSON, text), valid
	}
	return row, false
}

func asNumber(row []byte, v Value) (_ []byte, fits bool) {
	switch v.Type() {
	case Double, Single:
		return appendShortest(row, v.Float(), 64), true
	case Text:
		// Zeros in front make it a code, which a number does not keep.
		if digits := bytes.TrimPrefix(v.Content(), []byte("-")); len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
			return row, false
		}
		return AppendNumber(row, v.Content())
	}
	return append(row, v...), v.IsNumber()
}

func asSingle(row []byte, v Value) (_ []byte, fits bool) {
	if v.Type() == Single {
		return appendShortest(row, v.Float(), 32), true
	}
	start := len(row)
	if row, fits = asNumber(row, v); !fits {
		return row, false
	}
	var space [32]byte
	number := Value(row[start:])
	if f := number.Float(); math.Abs(f) <= math.MaxFloat32 && float64(float32(f)) == f && bytes.Equal(appendShortest(space[:0], f, 64), number) {
		return appendShortest(row[:start], f, 32), true
	}
	return row, true
}

const uuidBytes = 16

func asUUID(row, text []byte) (_ []byte, fits bool) {
	var digits [2 * uuidBytes]byte
	switch {
	case len(text) == len(digits):
		copy(digits[:], text)
	case len(text) == len(digits)+4 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-':
		copy(digits[:], text[:8])
		copy(digits[8:], text[9:13])
		copy(digits[12:], text[14:18])
		copy(digits[16:], text[19:23])
		copy(digits[20:], text[24:])
	default:
		return row, false
	}
	row, err := hex.AppendDecode(append(row, byte(UUID), uuidBytes), digits[:])
	return row, err == nil
}
