package main

import (
	"strings"
	"testing"

	"agentdesk/cli"
)

func TestThePageHasEachCommandThatPeopleType(t *testing.T) {
	root := cli.Commands("1.2.3")
	page := manual(root, "2027-01-02")
	for _, cmd := range root.Commands() {
		if strings.Contains(page, `.SS "agentdesk `+cmd.Name()) == cmd.Hidden {
			t.Errorf("%s is hidden: %v", cmd.Name(), cmd.Hidden)
		}
	}
	for _, want := range []string{"AgentDesk 1.2.3", `.SS "agentdesk mcp test SERVER"`, `\fB\-\-agent\fR`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestHelpIsNotTakenForRequests(t *testing.T) {
	if got := escape(".env\n'a' \\n"); got != "\\&.env\n\\(aqa\\(aq \\en" {
		t.Errorf("it is written %q", got)
	}
}
