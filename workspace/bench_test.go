package workspace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkCheckpoint takes turns with `git status`, and reports the ratio of their medians.
func BenchmarkCheckpoint(b *testing.B) {
	for _, count := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(count, " files"), func(b *testing.B) {
			name := func(i int) string { return fmt.Sprintf("part%d/package%d/file%d.go", i/500, i/20, i) }
			project := files{".gitignore": "*.o\n/build\n", "build/out": ""}
			for i := range count {
				project[name(i)] = strings.Repeat(fmt.Sprintln("// This is a line of file", i), 40)
			}
			f := newFolder(b, project)
			f.git("init", "-q")
			f.git("add", "-A")
			f.git("-c", "gc.auto=0", "commit", "-qm", "all")
			time.Sleep(time.Second) // until then git reads every file again
			f.git("status")
			snapshot := func() {
				_, err := f.Snapshot()
				f.must(err)
			}
			first, serial := timed(snapshot), 0
			for _, edits := range []int{0, 5} {
				b.Run(fmt.Sprint(edits, " edited and created"), func(b *testing.B) {
					var ours, gits []time.Duration
					for b.Loop() {
						for i := range edits {
							serial++
							f.write(files{name(i * 997): fmt.Sprint(serial), name(i*997) + fmt.Sprint(serial): "new"})
						}
						ours = append(ours, timed(snapshot))
						gits = append(gits, timed(func() { f.git("status") }))
					}
					b.ReportMetric(float64(median(ours)), "ns/op")
					b.ReportMetric(float64(median(ours))/float64(median(gits)), "x-git-status")
					b.ReportMetric(first.Seconds(), "s/first")
				})
			}
		})
	}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
