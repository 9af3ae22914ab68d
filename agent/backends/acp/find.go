package acp

import (
	"context"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/child"
)

// find lists the known agents that are on the PATH. It starts none.
func find(_ context.Context, environ []string) (found []agent.Profile) {
	var programs []string
	for _, d := range dialects() {
		programs = append(programs, strings.Fields(d.command)[0])
	}
	for _, program := range child.Installed(programs, environ) {
		d := recognise(program)
		found = append(found, agent.Profile{Name: d.name, Address: "acp:" + d.command})
	}
	return found
}

func installs() (all []agent.Install) {
	for _, d := range dialects() {
		all = append(all, agent.Install{Name: d.name, Command: d.install()})
	}
	return all
}
