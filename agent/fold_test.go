package agent

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"agentdesk/approvals"
)

func text(s string) Event { return Event{Kind: Text, Text: s} }

func tool(id string, p Progress) Event {
	return Event{Kind: Tool, Tool: &ToolCall{ID: id, Progress: p}}
}

func request(by approvals.Decider) Event {
	record := &approvals.Record{Request: approvals.Request{ID: "q"}}
	if by != "" {
		record.Decision = &approvals.Decision{By: by}
	}
	return Event{Kind: Request, Request: record}
}

func fold(t *testing.T, from Message, events ...Event) Message {
	t.Helper()
	f := NewFold(from)
	for _, e := range events {
		if err := f.Apply(e); err != nil {
			t.Fatal(err)
		}
	}
	return f.Message()
}

func outline(m Message) string {
	var parts []string
	for _, p := range m.Parts {
		switch {
		case p.Tool != nil:
			parts = append(parts, p.Tool.ID+":"+string(p.Tool.Progress))
		case p.Request != nil && p.Request.Decision != nil:
			parts = append(parts, "by:"+string(p.Request.Decision.By))
		default:
			parts = append(parts, string(p.Kind)+":"+p.Text)
		}
	}
	return strings.Join(parts, " ")
}

func TestFold(t *testing.T) {
	end := Event{Kind: End, State: Stopped}
	for _, c := range []struct {
		name   string
		events []Event
		want   string
	}{
		{"order", []Event{{Kind: Thinking, Text: "hm"}, text("a"), text("b"), tool("t", ""), text("c"), tool("t", Completed)}, "thinking:hm text:ab t:completed text:c"},
		{"a final text that agrees", []Event{text("a"), tool("t", ""), text("b"), {Kind: Final, Text: "abc"}}, "text:a t:working text:bc"},
		{"a final text that differs", []Event{text("a"), tool("t", ""), text("b"), {Kind: Final, Text: "x"}, tool("t", Errored)}, "t:failed text:x"},
		{"an empty final text", []Event{text("a"), {Kind: Final}}, "text:a"},
		{"nothing to show", []Event{text(""), {Kind: Tool}, {Kind: Request}, {Kind: Spent}, {Kind: "new"}}, ""},
		{"the end closes what is open", []Event{tool("t", ""), request(""), end}, "t:abandoned by:expiry"},
		{"a repeated request", []Event{request(""), request(approvals.ByDisconnect), request(""), request(approvals.ByUser)}, "by:user"},
		{"an id that is used again", []Event{request(""), request(approvals.ByUser), request("")}, "by:user request:"},
	} {
		if got := outline(fold(t, Message{}, c.events...)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTextExtendsACallsOutput(t *testing.T) {
	output := func(id, whole, more string) Event {
		return Event{Kind: Tool, Tool: &ToolCall{ID: id, Output: whole}, Text: more}
	}
	events := []Event{output("t", "", "old"), output("u", "", "x"), output("t", "a", ""), output("t", "", "b"), text("c"), output("u", "", "y"), output("t", "", "d")}
	for cut := range events {
		m := fold(t, fold(t, Message{}, Merge(events[:cut])...), events[cut:]...)
		if got := m.Parts[0].Tool.Output + " " + m.Parts[1].Tool.Output + " " + m.Text(); got != "abd xy c" {
			t.Errorf("resumed at %d: %q", cut, got)
		}
	}
}

func TestASnapshotNeverChanges(t *testing.T) {
	f := NewFold(fold(t, Message{}, tool("t", ""), text("a")))
	before := f.Message()
	for _, e := range []Event{text("b"), tool("t", Completed), {Kind: Final, Text: "x"}, {Kind: End, State: Done}} {
		if err := f.Apply(e); err != nil {
			t.Fatal(err)
		}
	}
	if got := outline(before); got != "t:working text:a" {
		t.Errorf("the snapshot became %q", got)
	}
}

func TestMergingAndStoppingAnywhereGiveTheSameMessage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		events := make([]Event, random.IntN(30))
		for i := range events {
			word := []string{"", "la ", "di "}[random.IntN(3)]
			events[i] = []Event{text(word), text(word), {Kind: Thinking, Text: word}, {Kind: Final, Text: word},
				tool(word, Completed), tool(word, ""), request(""), request(approvals.ByUser)}[random.IntN(8)]
			events[i].At, events[i].Offset = time.Unix(int64(i), 0), int64(i+1)
		}
		cut := random.IntN(len(events) + 1)
		stored := Merge(events[:cut])
		var appended []Event
		for _, e := range events[:cut] {
			appended = Append(appended, e)
		}
		if !reflect.DeepEqual(appended, stored) {
			t.Fatalf("appending gives %+v, and merging %+v", appended, stored)
		}
		if cut > 0 && stored[len(stored)-1].Offset != int64(cut) {
			t.Fatalf("merging lost offset %d", cut)
		}
		whole, resumed := fold(t, Message{}, events...), fold(t, fold(t, Message{}, stored...), events[cut:]...)
		if !reflect.DeepEqual(whole, resumed) {
			t.Fatalf("whole %q, resumed at %d %q", outline(whole), cut, outline(resumed))
		}
	}
}

func TestTheAnswerLimit(t *testing.T) {
	f := NewFold(Message{})
	if err := f.Apply(text(strings.Repeat("x", MaxAnswer))); err != nil {
		t.Fatal("at the limit:", err)
	}
	for _, e := range []Event{text("y"), tool("t", "")} {
		if err := f.Apply(e); err == nil || !strings.Contains(err.Error(), "64 MiB") || len(f.Message().Text()) != MaxAnswer {
			t.Errorf("%s past the limit: %v", e.Kind, err)
		}
	}
}

func TestUnknownCostIsNotZero(t *testing.T) {
	tokens := Usage{InputTokens: new(int64(18000)), OutputTokens: new(int64(400))}
	for want, u := range map[string]Usage{
		"cost unknown": {}, "cost unknown · 18,400 tokens": tokens,
		"$0.0003 · 18,400 tokens": tokens.Plus(Usage{CostUSD: new(0.0003)}), "$0.00": {CostUSD: new(0.0)},
	} {
		if u.String() != want {
			t.Errorf("got %q, want %q", u, want)
		}
	}
}

func BenchmarkToken(b *testing.B) {
	for _, size := range []int{0, 1 << 20} {
		b.Run(fmt.Sprint("after ", size, " bytes"), func(b *testing.B) {
			start := Message{Parts: []Part{{Kind: Text, Text: strings.Repeat("x", size)}}}
			for f := NewFold(start); b.Loop(); {
				if f.Apply(text("word")) != nil {
					f = NewFold(start)
				}
			}
		})
	}
}
