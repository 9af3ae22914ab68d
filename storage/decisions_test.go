package storage

import (
	"testing"

	"agentdesk/agent"
	"agentdesk/approvals"
)

func TestADecisionIsFoundByATitleWithCapitalsBeyondASCII(t *testing.T) {
	s := mustOpen(t, t.TempDir(), migrations())
	must(t, s.Create("c", "demo", ""))
	record := &approvals.Record{Key: "1", Decision: &approvals.Decision{By: approvals.ByUser}}
	must(t, s.Append("c", "Änderung am Shop", agent.Message{ID: "1", Role: agent.Assistant, Parts: []agent.Part{{Kind: agent.Request, Request: record}}}))
	if found := got(s.Decisions("Änderung am shop", -1)); len(found) != 1 {
		t.Errorf("found %v", found)
	}
}
