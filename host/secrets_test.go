package host_test

import (
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
)

func TestASecretThatComesInPiecesIsBlanked(t *testing.T) {
	const key = "canary-0123456789"
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		for _, piece := range []string{"KEY=" + key[:8], key[8:]} {
			p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "1"}, Text: piece})
		}
		p.Say("It is "+key[:8], key[8:], ", etc")
		return nil
	})
	d.SaveAgent(agent.Profile{Name: "keyed", Address: "script", Headers: []agent.Value{{Name: "Authorization", Text: "Bearer " + key}}})
	id := d.Chat("keyed")
	if m := d.Ended(id, d.Say(id, "hi")); m.Parts[0].Tool.Output != "KEY=[secret]" || m.Text() != "It is [secret], etc" {
		t.Errorf("the output is %q, and the text %q", m.Parts[0].Tool.Output, m.Text())
	}
}
