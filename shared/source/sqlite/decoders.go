package sqlite

import (
	"database/sql/driver"
	"math"
	"strconv"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/source/sqldriver"
)

// decoder reads one column, any of whose values may be of any storage class.
type decoder struct {
	state  *metric.Column
	def    *catalog.Column
	buffer []byte
	folded []byte
}

func bind(state *metric.Column, def *catalog.Column) sqldriver.AddValue {
	d := &decoder{state: state, def: def}
	switch def.Kind {
	case catalog.Integer, catalog.Decimal:
		return d.addNumber
	case catalog.Float64:
		return d.addFloat
	case catalog.Boolean:
		return d.addBoolean
	case catalog.Text:
		return d.addText
	case catalog.Date, catalog.Timestamp, catalog.Time:
		return d.addMoment
	case catalog.JSON:
		return d.addDocument
	default:
		return func(value driver.Value) { state.AddOpaque(d.canonical(value)) }
	}
}

// canonical inspects a value and tags it with its class, as SQLite holds 1, '1' and x'31' unequal.
func (d *decoder) canonical(value driver.Value) []byte {
	switch v := value.(type) {
	case string:
		d.buffer = append(append(d.buffer[:0], metric.ClassMark, 't'), v...)
	case []byte:
		d.buffer = append(append(d.buffer[:0], metric.ClassMark, 'b'), v...)
	default:
		d.buffer = appendNumber(append(d.buffer[:0], metric.ClassMark, 'n'), value)
	}
	d.state.Inspect(d.buffer[2:])
	if _, isText := value.(string); isText {
		return d.collated(d.buffer)
	}
	return d.buffer
}

func (d *decoder) addDocument(value driver.Value) {
	d.state.AddOpaque(d.canonical(value))
	if !d.def.Nests() {
		return
	}
	switch v := value.(type) {
	case string:
		d.folded = append(d.folded[:0], v...)
		source.AddPathsIfJSON(d.state, d.folded)
	default:
		source.AddPathsIfJSON(d.state, d.buffer[2:])
	}
}

func (d *decoder) addOtherType(value driver.Value) { d.state.AddOtherType(d.canonical(value)) }

// appendNumber writes a whole real as the integer that it equals, and any other by its shortest digits: those it was written with.
func appendNumber(out []byte, value driver.Value) []byte {
	float, isReal := value.(float64)
	switch {
	case !isReal:
		integer, _ := value.(int64)
		return strconv.AppendInt(out, integer, 10)
	case float == math.Trunc(float) && math.Abs(float) < 1<<63:
		return strconv.AppendInt(out, int64(float), 10)
	}
	return strconv.AppendFloat(out, float, 'f', -1, 64)
}

func (d *decoder) addNumber(value driver.Value) {
	switch v := value.(type) {
	case float64:
		if math.IsInf(v, 0) {
			d.state.AddNonFinite(v)
			return
		}
	case string, []byte:
		d.addOtherType(value)
		return
	}
	d.buffer = appendNumber(d.buffer[:0], value)
	d.state.AddDecimalText(d.buffer)
}

func (d *decoder) addFloat(value driver.Value) {
	switch v := value.(type) {
	case float64:
		d.state.AddFloat(v)
	case int64:
		d.state.AddFloat(float64(v))
	default:
		d.addOtherType(value)
	}
}

func (d *decoder) addBoolean(value driver.Value) {
	if v, isInteger := value.(int64); isInteger && (v == 0 || v == 1) {
		d.state.AddInt(v)
		return
	}
	d.addOtherType(value)
}

func (d *decoder) addText(value driver.Value) {
	text, isText := value.(string)
	if !isText {
		d.addOtherType(value)
		return
	}
	d.buffer = append(d.buffer[:0], text...)
	if d.def.Collation == "" {
		d.state.AddText(d.buffer)
		return
	}
	d.folded = d.collated(append(d.folded[:0], text...))
	d.state.AddCollatedText(d.buffer, d.folded)
}

// collated turns text, in place, into what the column's collation compares.
func (d *decoder) collated(text []byte) []byte {
	switch d.def.Collation {
	case "RTRIM":
		return source.TrimPadding(text)
	case "NOCASE": // folds ASCII only
		for i, char := range text {
			if 'A' <= char && char <= 'Z' {
				text[i] += 'a' - 'A'
			}
		}
	}
	return text
}

func (d *decoder) addMoment(value driver.Value) {
	text, isText := value.(string)
	if !isText {
		d.addOtherType(value)
		return
	}
	d.folded = append(d.folded[:0], text...)
	moment, valid := parseMoment(d.folded, d.def.Kind)
	if !valid {
		d.state.AddInvalidDate(d.canonical(value))
		return
	}
	d.buffer = append(d.buffer[:0], text...)
	d.state.AddDateText(moment, d.collated(d.buffer))
}
