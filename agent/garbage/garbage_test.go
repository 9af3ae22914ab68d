package garbage

import (
	"runtime"
	"testing"
)

func TestOnlyMuchGarbageIsCollected(t *testing.T) {
	var before, after runtime.MemStats
	runtime.KeepAlive(make([]byte, 8<<20))
	Return()
	runtime.ReadMemStats(&before)
	if kept := before.HeapSys - before.HeapReleased; kept > 4<<20 {
		t.Errorf("%d bytes are kept", kept)
	}
	Return()
	runtime.ReadMemStats(&after)
	if after.NumGC != before.NumGC {
		t.Error("a clean heap was collected again")
	}
}
