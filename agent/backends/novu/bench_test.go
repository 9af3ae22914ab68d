package novu

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentdesk/interop/peers"
)

// turns makes envelopes in turns of a hundred: a prompt, and a run that streams its answer.
func turns(count int) (lines [][]byte) {
	for n := range count {
		var event string
		turn := n / 100
		switch n % 100 {
		case 0:
			event = fmt.Sprintf(`"message","role":"user","messageId":"msg_%012d","content":{"markdown":"A question"}`, turn)
		case 1:
			event = `"run-start"`
		case 99:
			event = `"run-finish","outcome":"completed"`
		default:
			event = fmt.Sprintf(`"message-delta","messageId":"act_%012d","delta":"word%d "`, turn, n%97)
		}
		lines = append(lines, fmt.Appendf(nil, `{"version":1,"conversationId":"665f00000000000000000001","conversationIdentifier":"conv_a1b2c3d4e5f6","agentId":"support",`+
			`"runId":"run_%d","turnId":"turn_%[1]d","sequence":%d,"timestamp":"2026-09-01T10:00:12.000Z","event":{"type":%s}}`, turn, n+1, event))
	}
	return lines
}

// BenchmarkFold parses and folds. Where `make interop PEER=novu` has installed Novu's client, that does the same.
func BenchmarkFold(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		lines := turns(count)
		b.Run(fmt.Sprint("ours/", count), func(b *testing.B) {
			for b.Loop() {
				t := newTimeline(notes{}, nothingStored)
				for _, line := range lines {
					e, _ := decodeEnvelope(line)
					t.take(e)
				}
				if messages := t.takeChanged(); len(messages) != count/50 {
					b.Fatal(len(messages))
				}
			}
			b.ReportMetric(float64(b.N*count)/b.Elapsed().Seconds(), "events/s")
		})
		b.Run(fmt.Sprint("novu-js/", count), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "envelopes")
			if err := os.WriteFile(path, bytes.Join(lines, []byte("\n")), 0o600); err != nil {
				b.Fatal(err)
			}
			var whole, folding time.Duration
			var messages int
			for b.Loop() {
				out, err := peers.Script(b, "novu", "novu-fold.cjs", path).CombinedOutput()
				if _, unread := fmt.Sscan(string(out), &whole, &folding, &messages); err != nil || unread != nil || messages != count/50 {
					b.Fatalf("%v: %s", err, out)
				}
			}
			b.ReportMetric(float64(whole), "ns/op") // without the start of Node.js
			b.ReportMetric(float64(folding), "ns-folding")
		})
	}
}
