package tools

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheLogKeepsItsLast16KiB(t *testing.T) {
	last := "<" + strings.Repeat("x", 16<<10-2) + ">"
	for _, earlier := range []int{0, 1, 1 << 20} {
		var r record
		fmt.Fprint(&r, strings.Repeat("e", earlier))
		fmt.Fprint(&r, last)
		if log := r.snapshot().Log; log != last {
			t.Errorf("after %d earlier bytes, it has %d that start with %.10q", earlier, len(log), log)
		}
	}
}
