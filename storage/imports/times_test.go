package imports

import (
	"testing"
	"time"
)

func TestTimesAsTheyAreWritten(t *testing.T) {
	want := time.Date(2026, 3, 1, 10, 0, 0, 500e6, time.UTC)
	for i, got := range []time.Time{
		instant("2026-03-01T10:00:00.500000Z"), instant("2026-03-01 10:00:00.5+00:00"), instant("2026-03-01T11:00:00.5+0100"), instant("2026-03-01T10:00:00.5"),
		seconds(1772359200.5).time(), seconds(1772359200500).time(),
	} {
		if !got.Equal(want) {
			t.Errorf("form %d gave %v", i, got)
		}
	}
}
