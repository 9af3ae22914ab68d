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
