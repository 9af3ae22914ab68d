//go:build linux

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"agentdesk/agent/backends/model/modeltest"
)

func TestEditRegenerateAndSearch(t *testing.T) {
	u := newUser(t)
	answers := []string{"Paris has boulevards.", "Paris has museums.", "Lisbon has trams.", "Nothing to add."}
	server := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) { r.Text(answers[r.N-1]) }})
	w := u.launch("--agent", server.Address())
	w.send("Name a city")
	u.awaitAnswer("the first answer", ended)
	w.see("boulevards")
	w.press("ctrl+shift+r")
	w.see("museums")
	w.seeNo("boulevards")

	w.press("ctrl+e")
	w.see("Edit the prompt")
	w.write(" by the sea")
	w.clickPrimary()
	w.see("trams")
	if sent := server.Requests()[2]; len(sent.Messages) != 1 || sent.Last().Text() != "Name a city by the sea" {
		t.Errorf("the edit was sent as %s", sent.Body)
	}

	w.press("ctrl+n")
	w.send("Anything else")
	w.see("Nothing to add")
	w.press("ctrl+shift+f")
	w.write("BOULEV")
	w.insist("the version that was found", w.clickIfSeen("Paris has"), func() bool {
		return strings.Contains(string(u.output("export", u.conversations()[1].ID)), "boulevards")
	})
	w.seeNo("Nothing to add")
}

func TestALargePasteReachesTheAgentUnchanged(t *testing.T) {
	need(t, "xclip")
	u := newUser(t)
	server := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) { r.Text("Received.") }})
	w := u.launch("--agent", server.Address())
	large := strings.Repeat("\tcafé  \r\n", 20_000)
	clipboard := exec.CommandContext(t.Context(), "xclip", "-display", w.display, "-selection", "clipboard")
	clipboard.Stdin = strings.NewReader(large)
	if err := clipboard.Run(); err != nil { // it ends with the X server
		t.Fatal(err)
	}
	w.write("Read: ")
	w.see("Read:")
	w.press("ctrl+v")
	w.seeNo("Read:") // which has scrolled away
	w.send("Thanks")
	if w.see("Received"); server.Requests()[0].Last().Text() != "Read: "+large+"Thanks" {
		t.Errorf("the agent got %d bytes", len(server.Requests()[0].Last().Text()))
	}
}

func TestASecondLaunchGoesToTheFirstWindow(t *testing.T) {
	u := newUser(t)
	server := modeltest.Start(t, modeltest.Options{})
	w := u.launch()
	w.see("a script, not a model")
	u.output("--agent", server.Address())
	w.seeNo("a script, not a model")
	w.send("hello")
	w.see("You said: hello")
}
