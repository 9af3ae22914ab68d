//go:build linux

package e2e

import (
	"strings"
	"testing"

	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/gui/access"
)

func TestEditRegenerateAndSearch(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	answers := []string{"Paris has boulevards.", "Paris has museums.", "Lisbon has trams.", "Nothing to add."}
	server := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) { r.Text(answers[r.N-1]) }})
	w := u.launch("--agent", server.Address())
	w.send("Name a city")
	w.tree.Hear("boulevards")
	w.see("boulevards")
	w.press("ctrl+shift+r")
	w.see("museums")
	w.tree.Hear("museums")
	w.seeNo("boulevards")

	w.press("ctrl+e")
	w.see("Edit the prompt")
	w.fill("Prompt", " by the sea")
	w.clickOn(access.Button, "Send")
	w.see("trams")
	if sent := server.Requests()[2]; len(sent.Messages) != 1 || sent.Last().Text() != "Name a city by the sea" {
		t.Errorf("the edit was sent as %s", sent.Body)
	}

	w.press("ctrl+n")
	w.send("Anything else")
	w.see("Nothing to add")
	w.press("ctrl+shift+f")
	w.fill("Search", "BOULEV")
	w.seeRow("Paris has boulevards")
	w.tree.Click(access.ListItem, "Name a city") // a real click is lost if newer results come between its halves
	w.see("boulevards")
	await(t, "the version that was found", func() bool {
		return strings.Contains(string(u.output("export", u.conversations()[1].ID)), "boulevards")
	})
	w.seeNo("Nothing to add")
}

func TestALargePasteReachesTheAgentUnchanged(t *testing.T) {
	t.Parallel()
	need(t, "xclip")
	u := newUser(t)
	server := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) { r.Text("Received.") }})
	w := u.launch("--agent", server.Address())
	large := strings.Repeat("\tcafé  \r\n", 20_000)
	w.copy("UTF8_STRING", []byte(large))
	w.write("Read: ")
	w.see("Read:")
	w.press("ctrl+v")
	w.seeNo("Read:") // which has scrolled away
	w.send("Thanks")
	w.see("Received")
	if server.Requests()[0].Last().Text() != "Read: "+large+"Thanks" {
		t.Errorf("the agent got %d bytes", len(server.Requests()[0].Last().Text()))
	}
}

func TestASecondLaunchGoesToTheFirstWindow(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	server := modeltest.Start(t, modeltest.Options{})
	w := u.launch()
	w.see("a script, not a model")
	u.output("--agent", server.Address())
	w.seeNo("a script, not a model")
	w.send("hello")
	w.see("You said: hello")
}
