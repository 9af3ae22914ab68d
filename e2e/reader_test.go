//go:build linux

package e2e

import (
	"slices"
	"strings"
	"testing"

	"agentdesk/gui/access"
	"agentdesk/gui/access/atspi"
)

func TestAReaderThatComesLateFollowsTheTour(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	bus := u.startReader()
	bus.Switch(false)
	w := u.start("--agent", "demo")
	if nodes := bus.Nodes(); nodes != nil {
		t.Fatalf("with accessibility off, the window published %v", nodes)
	}
	bus.Switch(true)

	composer := bus.Find(access.TextField, "Message", atspi.Focused)
	bus.See("a script")
	w.write("S")
	bus.Await("the typed text", func() bool { return slices.Contains(bus.Events(), "TextChanged insert 0 S") })
	composer.SetText("Show me")
	w.press("Return")

	request := bus.Find(access.Dialog, "*", atspi.Focused)
	if !strings.Contains(request.Description, "cart/checkout.go") {
		t.Errorf("the request reads %q", request.Description)
	}
	bus.Click(access.Button, "Approve")
	bus.Click(access.Button, "Cancel")
	bus.Hear("That is the tour.")
	if said := bus.Announcements(); len(said) != 1 {
		t.Errorf("announced %q", said)
	}

	bus.Switch(false)
	bus.Await("the window to leave the bus", func() bool { return bus.Nodes() == nil })
	w.write("keys still work")
	await(t, "the draft", func() bool { return u.draft() == "keys still work" })
}
