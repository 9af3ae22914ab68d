package acp

import (
	"context"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/child"
)

// find lists the known agents that are on the PATH. It starts none.
func find(_ context.Context, environ []string) (found []agent.Profile) {
	for _, d := range dialects() {
		if program, _, _ := strings.Cut(d.command, " "); child.Installed(program, environ) {
			found = append(found, agent.Profile{Name: d.name, Address: "acp:" + d.command})
		}
	}
	return found
}
