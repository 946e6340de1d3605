package config

import (
	"testing"
	"time"

	"github.com/tablescope/tablescope/shared/config/document"
)

func TestADurationTakesDaysAndNeedsItsUnit(t *testing.T) {
	for text, want := range map[string]time.Duration{"1d12h": 36 * time.Hour, "500ms": time.Second / 2, "4h": 4 * time.Hour, "0": 0} {
		var d Duration
		if err := d.Set(text); err != nil || time.Duration(d) != want || d.String() != text {
			t.Errorf("%s gave %s: %v", text, &d, err)
		}
	}
	if length, err := document.ParseDuration("1 d 1.5 h"); err != nil || length != 1530*time.Minute {
		t.Errorf("with spaces, got %s: %v", length, err)
	}
	for _, text := range []string{"", "7", "-1h", "a day", "1 2h", "999999w"} {
		if length, err := document.ParseDuration(text); err == nil {
			t.Errorf("%q gave %s", text, length)
		}
	}
}
