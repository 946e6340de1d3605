package config

import (
	"time"

	"github.com/xhit/go-str2duration/v2"

	"github.com/tablescope/tablescope/shared/config/document"
)

// Duration is a length of time as a flag. It takes Go's units, and days and weeks.
type Duration time.Duration

// Set reads a flag's value.
func (d *Duration) Set(text string) error {
	length, err := document.ParseDuration(text)
	*d = Duration(length)
	return err
}

func (d *Duration) String() string {
	if *d == 0 {
		return "0"
	}
	return str2duration.String(time.Duration(*d))
}

// Type names the value in a command's help.
func (*Duration) Type() string { return "TIME" }
