package agent

import (
	"strings"
	"testing"
)

func TestABudgetIsNoRefusalOfAPromptsFiles(t *testing.T) {
	notes := &File{Name: "n.txt", MediaType: "text/plain", Data: []byte("marmalade")}
	for state, kept := range map[State]bool{OverBudget: true, Failed: false} {
		m := Message{State: state, Failure: &Failure{Cause: Limit}, Parts: []Part{{Kind: Attached, File: notes}}}
		if text, _ := m.Spoken(); strings.Contains(text, "marmalade") != kept {
			t.Errorf("%s: the model reads %q", state, text)
		}
	}
}

func TestTheAgentIsToldThatAFileIsEmpty(t *testing.T) {
	for want, f := range map[string]File{
		"[The file new.txt was attached here. It is empty.]": {Name: "new.txt", MediaType: "text/plain"},
		"[The file lost.txt was attached here.]":             {Name: "lost.txt", MediaType: "text/plain", Size: 9},
		"[The file imported.txt was attached here.]":         {Name: "imported.txt"},
	} {
		m := Turn{Files: []File{f}}.Message()
		if text, _ := m.Spoken(); text != want || !m.WasSpokenAs(text) {
			t.Errorf("the agent reads %q, not %q", text, want)
		}
	}
}
