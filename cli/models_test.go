//go:build unix

package cli

import (
	"strings"
	"testing"

	"agentdesk/agent/backends/model/modeltest"
)

func TestModelsAreListedSetAndChangedInTheTerminal(t *testing.T) {
	near := modeltest.Start(t, modeltest.Options{})
	far := modeltest.Start(t, modeltest.Options{Dialect: modeltest.Messages, Models: []string{"claude-sonnet-4-6", "other"}})
	h := newHome(t)
	if out, _, _ := h.run("", "models", "--agent", far.Address(), "sonnet"); !strings.Contains(out, "$3 in, $15 out") || strings.Contains(out, "other") {
		t.Errorf("it lists:\n%s", out)
	}
	h.run("", "ask", "--agent", near.Address(), "--instructions", "Be brief.", "--temperature", "0.25", "one")
	if sent := near.Requests()[0].Body; !strings.Contains(sent, "Be brief.") || !strings.Contains(sent, "0.25") {
		t.Errorf("the first service was sent %s", sent)
	}
	_, said, _ := h.run("", "ask", "--conversation", h.newest().ID, "--agent", far.Address(), "--effort", "low", "two")
	if sent := far.Requests()[0].Body; !strings.Contains(sent, "You said: one") || !strings.Contains(sent, `"low"`) || !strings.Contains(said, "about $") {
		t.Errorf("the second was sent %s, and the command said %s", sent, said)
	}
	_, said, _ = h.run("", "ask", "--conversation", h.newest().ID, "--agent", "demo", "--effort", "low", "three")
	if !strings.Contains(said, "are for model services") {
		t.Errorf("for an agent that has no efforts, the command said %s", said)
	}
}
