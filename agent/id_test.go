package agent_test

import (
	"testing"
	"uuid"

	"agentdesk/agent"
)

func TestDerivedIDIsAVersion5UUID(t *testing.T) {
	dns := uuid.MustParse("6ba7b810-9dad-11d1-80b4-00c04fd430c8")
	if got, want := agent.DerivedID(dns, "www.example.com"), "2ed6657d-e927-568b-95e1-2665a8aea6a2"; got != want { // RFC 9562, A.4
		t.Errorf("got %s, want %s", got, want)
	}
}
