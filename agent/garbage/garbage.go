// Package garbage gives unused memory back to the system. An idle process collects no garbage by itself,
// so it would keep what its last work left behind.
package garbage

import (
	"runtime/debug"
	"runtime/metrics"
)

// Return collects the garbage and gives its memory back, unless there is too little to be worth a collection.
func Return() {
	const worthwhile = 1 << 20
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/gc/heap/live:bytes"},
	}
	metrics.Read(samples)
	objects, free, live := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
	if objects+free > live+worthwhile {
		debug.FreeOSMemory()
	}
}
