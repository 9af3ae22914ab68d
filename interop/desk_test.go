package interop

import (
	"io"
	"net/http"
	"testing"

	"agentdesk/agent"
	"agentdesk/host/hosttest"
	"agentdesk/host/protocols"
	"agentdesk/storage/folders"
)

// A desk is a conversation with a real server, through a real controller.
type desk struct {
	*hosttest.Desk
	t       *testing.T
	options hosttest.Options
	id      string
}

// newDesk also tests the connection.
func newDesk(t *testing.T, p agent.Profile) *desk {
	d := &desk{t: t}
	d.open(p)
	found, err := d.Settings.CheckAgent(t.Context(), p)
	d.Must(err)
	t.Log(found)
	return d
}

func (d *desk) open(p agent.Profile) {
	d.options = hosttest.Options{Paths: folders.PathsIn(d.t.TempDir()), Protocols: protocols.All()}
	d.Desk, p.Name = hosttest.Open(d.t, d.options), "peer"
	d.SaveAgent(p)
	d.id = d.Chat(p.Name)
}

func (d *desk) relaunch() {
	d.Quit()
	d.Desk = hosttest.Open(d.t, d.options)
}

func (d *desk) ends(run, want string) agent.Message {
	d.t.Helper()
	m := d.Ended(d.id, run)
	if m.Text() != want || m.State != agent.Done {
		d.t.Fatalf("the answer is %q, %s, %v; want %q", m.Text(), m.State, m.Failure, want)
	}
	return m
}

// begun sends a prompt, and returns once the answer says "one ".
func (d *desk) begun(prompt string) (run string) {
	d.t.Helper()
	run = d.Say(d.id, prompt)
	d.Shows(d.id, "one ")
	return run
}

func get(t *testing.T, url string) string {
	t.Helper()
	resp, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}
