package document

import (
	"errors"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"github.com/tablescope/tablescope/shared/lazy"
)

var spacedUnit = lazy.Regexp(` ?([a-z]+) ?`)

// ParseDuration reads a length of time such as 90s, 1d12h or 2 h. It refuses a negative one.
func ParseDuration(text string) (time.Duration, error) {
	length, err := str2duration.ParseDuration(spacedUnit().ReplaceAllString(text, "$1"))
	if err != nil || length < 0 {
		return 0, errors.New("give a time with its unit, such as 90s, 12h or 7d")
	}
	return length, nil
}
