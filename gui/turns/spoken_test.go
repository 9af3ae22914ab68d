package turns_test

import (
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/gui/turns"
)

func TestAnAnswerIsSpokenWholeUpToTheLimit(t *testing.T) {
	start := strings.Repeat("word ", 399)
	for end, want := range map[string]string{
		"final":  start + "final",
		"finale": strings.TrimSpace(start) + "\nThe rest is in the conversation.",
	} {
		answer := agent.Message{State: agent.Done, Parts: []agent.Part{{Kind: agent.Text, Text: start + end}}}
		if got := turns.Spoken(answer); got != "Answer: "+want {
			t.Errorf("%d bytes are spoken as %q", len(start+end), got)
		}
	}
}
