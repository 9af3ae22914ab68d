package agent

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// reduced passes events through Reduce, and returns those that are left.
func reduced(events ...Event) (left []Event) {
	f := NewFold(Message{})
	for _, e := range events {
		if e, ok := f.Reduce(e); ok {
			_ = f.Apply(e)
			left = append(left, e)
		}
	}
	return left
}

func restating(output string, p Progress) Event {
	return Event{Kind: Tool, Tool: &ToolCall{ID: "c", Name: "shell", Subject: "make", Progress: p, Output: output,
		Args: []byte(`{"command":"` + strings.Repeat("make ", 200) + `"}`)}}
}

func TestRestatedOutputCostsItsSizeOnce(t *testing.T) {
	tail := func(s string) string { return s[max(len(s)-30_000, 0):] }
	for name, dress := range map[string]func(string) string{
		"plain":         func(s string) string { return s },
		"fenced":        func(s string) string { return "```sh\n" + s + "```\n" },
		"with a footer": func(s string) string { return fmt.Sprintf("%s\n(%d bytes so far)", s, len(s)) },
		"a tail":        tail,
		"a fenced tail under a heading": func(s string) string {
			return fmt.Sprintf("(%d bytes left out)\n```\n%s\n```", len(s)-len(tail(s)), tail(s))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var output string
			var events []Event
			for i := range 500 {
				output += fmt.Sprintf("line %d %s\n", i, strings.Repeat(".", 490))
				events = append(events, restating(dress(output), Working))
			}
			for _, last := range []Event{restating(dress(output), Completed), tool("c", Completed)} {
				left := reduced(append(events, last)...)
				if encoded, _ := json.Marshal(left); len(encoded) > len(output)*5/4 {
					t.Errorf("%d bytes of output took %d", len(output), len(encoded))
				}
				got := fold(t, Message{}, Merge(left)...).Parts[0].Tool
				if !strings.Contains(got.Output, output) || !strings.Contains(name, "tail") && got.Output != dress(output) || got.Progress != Completed {
					t.Errorf("the call is %s with %d bytes, ending in %q", got.Progress, len(got.Output), got.Output[len(got.Output)-40:])
				}
			}
		})
	}
}

func TestReducingKeepsTheFinalOutput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var events []Event
		var body, whole string
		for i := range rapid.IntRange(1, 12).Draw(t, "updates") {
			if rapid.IntRange(0, 5).Draw(t, "starts over") == 0 {
				body = ""
			}
			for j := range rapid.IntRange(1, 30).Draw(t, "words") {
				body += fmt.Sprint(i, ":", j, rapid.SampledFrom([]string{" ", "\n", "é"}).Draw(t, "gap"))
			}
			whole = body + rapid.SampledFrom([]string{"", "\n```", "```\n", "\n\n50%"}).Draw(t, "footer")
			events = append(events, restating(whole, Working))
		}
		f := NewFold(Message{})
		for _, e := range append(events, rapid.SampledFrom([]Event{tool("c", Completed), restating(whole, Errored), {Kind: End, State: Stopped}}).Draw(t, "end")) {
			e, _ = f.Reduce(e)
			_ = f.Apply(e)
		}
		if got := f.Tool("c").Output; got != whole {
			t.Fatalf("got %q, want %q", got, whole)
		}
	})
}

func TestARepeatedUpdateIsNothingNew(t *testing.T) {
	if left := reduced(restating("a", Working), restating("a", Working)); len(left) != 1 {
		t.Errorf("%d events are left", len(left))
	}
}

func TestMergeJoinsTheOutputOfOneCall(t *testing.T) {
	chunk := func(id, more string) Event { return Event{Kind: Tool, Tool: &ToolCall{ID: id}, Text: more} }
	var got []string
	for _, e := range Merge([]Event{tool("t", Working), chunk("t", "a"), chunk("t", "b"), chunk("u", "c"), tool("u", Completed)}) {
		got = append(got, e.Tool.ID+":"+e.Text)
	}
	if fmt.Sprint(got) != "[t:ab u:c u:]" {
		t.Errorf("got %v", got)
	}
}

func TestABackendsBareEndClosesNothing(t *testing.T) {
	if m := fold(t, Message{State: Running}, tool("t", Working), Event{Kind: End}); m.State != Running || outline(m) != "t:working" {
		t.Errorf("the message is %s, with %s", m.State, outline(m))
	}
}

func BenchmarkFoldFiftyMegabytes(b *testing.B) {
	piece := strings.Repeat("x", 50_000)
	for b.Loop() {
		f := NewFold(Message{})
		for range 1000 {
			e, _ := f.Reduce(Event{Kind: Tool, Tool: &ToolCall{ID: "c"}, Text: strings.Clone(piece)})
			_ = f.Apply(e)
		}
	}
}
