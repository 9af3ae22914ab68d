package agent_test

import (
	"strings"
	"testing"

	"agentdesk/agent"
)

func TestARecapKeepsTheEndOfALongConversation(t *testing.T) {
	said := func(role agent.Role, text string) agent.Message {
		return agent.Message{Role: role, Parts: []agent.Part{{Kind: agent.Text, Text: text}}}
	}
	last := said(agent.Assistant, "Fixed.")
	last.Parts = append(last.Parts, agent.Part{Kind: agent.Tool, Tool: &agent.ToolCall{Kind: agent.CommandCall, Subject: "make", Progress: agent.Errored}})
	recap := agent.Recap([]agent.Message{said(agent.User, "oldest"), said(agent.User, strings.Repeat("long\n", 1<<20)), last}, "Go on")
	const end = "[assistant]\n(command, failed: make)\nFixed.\n\n[user, now]\nGo on"
	if len(recap) > 1<<19 || strings.Contains(recap, "oldest") || !strings.Contains(recap, "left out") || !strings.HasSuffix(recap, end) {
		t.Errorf("the recap has %d bytes: %.200q", len(recap), recap)
	}
}
