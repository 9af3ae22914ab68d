package wire

import (
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentdesk/agent"
)

func scanned(output io.Reader) (messages []string) {
	s := NewRPCScanner(output, slog.New(slog.DiscardHandler))
	for {
		data, err := s.Next()
		if err != nil {
			return messages
		}
		messages = append(messages, string(data))
	}
}

const plainRPC = `{"jsonrpc":"2.0","method":"a"}`

func TestJunkCostsNoMessage(t *testing.T) {
	junk := rapid.SliceOfN(rapid.SampledFrom([]string{"Loading...", "\x1b[2K", "\x1b]0;title\a", "\uFEFF", "\r", "\r\n", "\n", "\xff\x00",
		"{", "}", "[", `"`, `\`, ":", ",", " ", `{"level":"info"}`, `{"cut": x`, `{"a":1,`}), 0, 6)
	message := rapid.SampledFrom([]string{plainRPC, `{ "id": 1, "result": {"text": "}{\"\\", "b": "{"}, "jsonrpc": "2.0" }`,
		`{"params":{"args":[` + plainRPC + `]},"jsonrpc":"2.0","method":"b"}`})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(message, 1, 4).Draw(t, "messages")
		output := strings.Join(junk.Draw(t, "junk"), "")
		for _, m := range want {
			output += m + strings.Join(junk.Draw(t, "junk"), "")
		}
		if got := scanned(strings.NewReader(output)); !slices.Equal(got, want) {
			t.Fatalf("%q gave %q", output, got)
		}
	})
}

func TestOnlyWholeObjectsAreMessages(t *testing.T) {
	for output, want := range map[string]int{
		`{"logged":` + plainRPC + "}\n":                  0,
		`{"cut":` + plainRPC + "\n":                      1,
		strings.Repeat(".", agent.MaxFrame+1) + plainRPC: 1,
	} {
		if got := scanned(strings.NewReader(output)); len(got) != want {
			t.Errorf("%.40q gave %q", output, got)
		}
	}
}

func TestAMessageNeedsNoLineEnd(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	go func() { _, _ = io.WriteString(w, "{ wait: "+plainRPC+"Loading...") }()
	if data, err := NewRPCScanner(r, slog.New(slog.DiscardHandler)).Next(); string(data) != plainRPC {
		t.Errorf("got %q, %v", data, err)
	}
}

func BenchmarkJunk(b *testing.B) {
	for _, unit := range []string{plainRPC + "\n", "{", `{"jsonrpc":`, `{"jsonrpc" `} {
		for _, n := range []int{10_000, 100_000} {
			output := strings.Repeat(unit, n) + strings.Repeat("}", n) + plainRPC
			b.Run(fmt.Sprintf("%.11s x %d", unit, n), func(b *testing.B) {
				b.SetBytes(int64(len(output)))
				for b.Loop() {
					scanned(strings.NewReader(output))
				}
			})
		}
	}
}
