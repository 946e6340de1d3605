package pushdown

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/metric"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/value"
)

// Operand is a column in expressions. Its values are numbers, or what metric.Column.AddInt is given for a date, a time or a boolean.
type Operand struct {
	source.Terms
	sql *SQL
	def *catalog.Column
}

// Operand is a column of the table that a statement calls t.
func (s *SQL) Operand(def *catalog.Column) *Operand {
	return &Operand{s.Terms(def, "t."+s.quote(def.Name)), s, def}
}

func (o *Operand) isFloat() bool {
	return o.def.Kind == catalog.Float32 || o.def.Kind == catalog.Float64
}

// Ordinary is the value where it has a place in the order, and otherwise NULL.
func (o *Operand) Ordinary() string {
	if o.Odd == "" {
		return o.Value
	}
	return When(Not(o.Odd), o.Value)
}

// Unordered is true of NaN and impossible dates. It is empty for a type that has none.
func (o *Operand) Unordered() string {
	if o.Odd == "" || o.Invalid {
		return o.Odd
	}
	return "(" + o.Odd + " AND " + o.TextIn("NaN") + ")"
}

// places is how many digits a value can have after its point, or negative if there is no limit.
func (o *Operand) places() int {
	switch {
	case o.def.Kind != catalog.Decimal:
		return 0
	case o.def.Precision == 0 && o.sql.Digits == 0:
		return -1
	}
	return max(o.def.Scale, 0)
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func wholeDigits(x *big.Rat) int {
	return len(new(big.Int).Quo(new(big.Int).Abs(x.Num()), x.Denom()).String())
}

// literal writes the greatest value of the column's type that is not above x, and reports whether that is x.
// It is empty for one beyond any that the server has.
func (o *Operand) literal(x *big.Rat) (text string, same bool) {
	if o.isFloat() {
		float, _ := x.Float64()
		if math.IsInf(float, 0) {
			return "", false
		}
		return o.sql.double(float), true
	}
	places := o.places()
	if places < 0 {
		places, _ = x.FloatPrec()
	}
	units := new(big.Int).Div(new(big.Int).Mul(x.Num(), powerOfTen(places)), x.Denom())
	floor := new(big.Rat).SetFrac(units, powerOfTen(places))
	switch digits := len(new(big.Int).Abs(units).String()); {
	case o.def.Kind.IsTemporal():
		text = o.Moment(units.Int64())
	case o.sql.Digits > 0 && digits > o.sql.Digits:
	case places == 0 && !units.IsInt64(): // which Trino would take for an integer
		text = o.sql.Decimal("'"+units.String()+"'", digits, 0)
	default:
		text = "(" + floor.FloatString(places) + ")"
	}
	return text, floor.Cmp(x) == 0
}

func (s *SQL) double(x float64) string { return s.Double(strconv.FormatFloat(x, 'e', -1, 64)) }

// From is true of the values from x up or, if strict, of those above it.
func (o *Operand) From(x *big.Rat, strict bool) string {
	switch floor, same := o.literal(x); {
	case floor == "" && x.Sign() < 0:
		return Always
	case floor == "":
		return Never
	case same && !strict:
		return o.Value + " >= " + floor
	default:
		return o.Value + " > " + floor
	}
}

// In is true of the values that are among some.
func (o *Operand) In(values ...*big.Rat) string {
	var list []string
	for _, x := range values {
		if text, same := o.literal(x); same && text != "" {
			list = append(list, text)
		}
	}
	return in(o.Value, list)
}

func in(value string, list []string) string {
	if list == nil {
		return Never
	}
	return value + " IN (" + strings.Join(list, ", ") + ")"
}

// Bytewise returns what is compared with texts byte by byte, and a text as it is written for that.
func (o *Operand) Bytewise(text string) (operand, literal string) {
	if o.Hex != "" {
		return o.sql.bytes(o.Hex), o.sql.Quoted(hex.EncodeToString([]byte(text)))
	}
	return o.sql.bytes(o.Text), o.sql.Quoted(text)
}

// TextIn is true of the values that print as one of some texts.
func (o *Operand) TextIn(texts ...string) string {
	var operand string
	var list []string
	for _, text := range texts {
		operand, text = o.Bytewise(text)
		list = append(list, text)
	}
	return in(operand, list)
}

// Length counts the characters that a value prints as, or its bytes.
func (o *Operand) Length() string {
	if o.Hex != "" {
		return "(" + o.sql.Length(o.Hex) + " / 2)"
	}
	return o.sql.Length(o.Text)
}

// Printed makes text, for Parse, of an expression that has the column's type.
func (o *Operand) Printed(value string) string {
	switch {
	case o.Print != nil:
		return o.Print(value)
	case o.isFloat():
		return o.sql.Text(o.sql.Double(value))
	}
	return o.sql.Text(value)
}

// Parse reads what Printed gives, or returns nil.
func (o *Operand) Parse(text string) *big.Rat {
	if units, err := strconv.ParseInt(text, 10, 64); err == nil && !o.isFloat() {
		return big.NewRat(units, 1)
	}
	switch o.def.Kind {
	case catalog.Float32, catalog.Float64:
		return parseFloat(text)
	case catalog.Date, catalog.Timestamp:
		return parseMoment(text, o.def.Kind)
	case catalog.Time:
		return parseClock(text)
	}
	return parseDecimal(text)
}

func parseFloat(text string) *big.Rat {
	float, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	return new(big.Rat).SetFloat64(float)
}

func parseDecimal(text string) *big.Rat {
	if _, valid := metric.ParseDecimal([]byte(text)); !valid {
		return nil
	}
	x, _ := new(big.Rat).SetString(text)
	return x
}

func parseMoment(text string, kind catalog.Kind) *big.Rat {
	micros, exists := value.ParseMoment([]byte(text))
	switch {
	case !exists, kind == catalog.Date && micros%metric.MicrosPerDay != 0:
		return nil
	case kind == catalog.Date:
		return big.NewRat(micros, metric.MicrosPerDay)
	}
	return big.NewRat(micros, 1)
}

// parseClock takes a time that may be negative or pass 24 hours.
func parseClock(text string) *big.Rat {
	parts := strings.Split(text, ":")
	if len(parts) != 3 {
		return nil
	}
	length, err := time.ParseDuration(parts[0] + "h" + parts[1] + "m" + parts[2] + "s")
	if err != nil {
		return nil
	}
	return big.NewRat(length.Microseconds(), 1)
}
