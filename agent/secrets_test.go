package agent

import (
	"encoding/json"
	"strings"
	"testing"
)

const testKey = "sk-test-0123+4567/89s"

// redacted plays events through a Redactor. It returns the answer, and all that was passed on.
func redacted(t *testing.T, events ...Event) (Message, []Event) {
	t.Helper()
	launch := Launch{Access: Access{Secrets: Secrets{testKey, "ollama"}}, Servers: []ServerAccess{{Access: Access{Secrets: Secrets{"/home/me/project"}}}}}
	fold := NewFold(Message{})
	var passed []Event
	emit := func(e Event) {
		passed = append(passed, e)
		if e, isNews := fold.Reduce(e); isNews {
			if err := fold.Apply(e); err != nil {
				t.Fatal(err)
			}
		}
	}
	var r Redactor
	r.SetLaunch(launch)
	for _, e := range events {
		r.Redact(e, emit)
	}
	r.Flush(emit)
	return fold.Message(), passed
}

func outputOf(id, more string) Event { return Event{Kind: Tool, Tool: &ToolCall{ID: id}, Text: more} }

func TestASecretIsBlankedHoweverItIsSplit(t *testing.T) {
	const text, want = "ssk-" + testKey + testKey + " é sk-test-0123%2B4567%2F89s ollama sk", "ssk-[secret][secret] é [secret] ollama sk"
	ways := map[string]func(from, to int) []Event{
		"text":     func(from, to int) []Event { return []Event{{Kind: Text, Text: text[from:to]}, {Kind: Spent}} },
		"thinking": func(from, to int) []Event { return []Event{{Kind: Thinking, Text: text[from:to]}} },
		"final":    func(_, to int) []Event { return []Event{{Kind: Final, Text: text[:to]}} },
		"offsets":  func(from, to int) []Event { return []Event{{Kind: Text, Text: text[from:to], Offset: int64(to)}} },
		"output":   func(from, to int) []Event { return []Event{outputOf("1", text[from:to]), outputOf("2", "s")} },
		"restated": func(_, to int) []Event { return []Event{{Kind: Tool, Tool: &ToolCall{ID: "1", Output: text[:to]}}} },
	}
	for name, way := range ways {
		for size := 1; size <= len(text); size++ {
			var events []Event
			for from := 0; from < len(text); from += size {
				events = append(events, way(from, min(from+size, len(text)))...)
			}
			m, passed := redacted(t, events...)
			got := m.Parts[0].Text
			if call := m.Parts[0].Tool; call != nil {
				got = call.Output
			}
			if journal, _ := json.Marshal(Merge(passed)); got != want || strings.Contains(string(journal), "sk-t") {
				t.Fatalf("%s in pieces of %d gives %q from %s", name, size, got, journal)
			}
		}
	}
}

func TestAnOffsetNeverPassesHeldText(t *testing.T) {
	_, passed := redacted(t, Event{Kind: Text, Text: "two cats", Offset: 1}, Event{Kind: Text, Text: " and dogs", Offset: 2}, Event{Kind: Skip, Offset: 3})
	wanted := map[int64]string{0: "", 1: "two cats", 2: "two cats and dogs", 3: "two cats and dogs"}
	text, offset := "", int64(0)
	for _, e := range passed {
		text, offset = text+e.Text, max(offset, e.Offset)
		if text != wanted[offset] {
			t.Errorf("a run resumed after %d would hold %q", offset, text)
		}
	}
}

func TestASecretIsNotStoredWhenAnotherEventSplitsIt(t *testing.T) {
	for _, between := range []Event{{Kind: Skip, Offset: 2}, {Kind: Thinking, Text: "hm"}, outputOf("1", "done")} {
		for cut := 1; cut < len(testKey); cut++ {
			m, _ := redacted(t, Event{Kind: Text, Text: "key " + testKey[:cut]}, between, Event{Kind: Text, Text: testKey[cut:] + "."})
			var said string
			for _, p := range m.Parts {
				if p.Kind == Text {
					said += p.Text
				}
			}
			if left := len(strings.ReplaceAll(said, secretMark, "")) - len("key ."); left >= shortestInAnswer {
				t.Errorf("%q after %d bytes leaves %q", between.Kind, cut, said)
			}
		}
	}
}

func TestHeldTextKeepsItsPlace(t *testing.T) {
	m, _ := redacted(t, Event{Kind: Text, Text: "/home/me/project has tests"}, outputOf("1", "/home/me/project has tests"),
		Event{Kind: Tool, Tool: &ToolCall{ID: "1", Progress: Completed}}, Event{Kind: Text, Text: "cut at " + testKey[:15]})
	if len(m.Parts) != 3 || m.Parts[0].Text != "/home/me/project has tests" || m.Parts[1].Tool.Output != "[secret] has tests" || m.Parts[2].Text != "cut at [secret]" {
		t.Errorf("the parts are %+v", m.Parts)
	}
}

func TestARestatedAnswerIsBlanked(t *testing.T) {
	m, _ := redacted(t, Event{Kind: Text, Text: "s"}, Event{Kind: Restate, Parts: []Part{{Kind: Tool, Tool: &ToolCall{Output: testKey}}, {Kind: Text, Text: testKey}}})
	if m.Text() != "[secret]" || m.Parts[0].Tool.Output != "[secret]" {
		t.Errorf("the parts are %+v", m.Parts)
	}
}

func TestASecretThatHoldsAnotherIsBlankedWhole(t *testing.T) {
	if got := (Secrets{"hunter", "hunter-and-more"}).Redact("hunter-and-more"); got != "[secret]" {
		t.Errorf("got %q", got)
	}
}
