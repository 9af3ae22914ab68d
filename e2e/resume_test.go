//go:build linux

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/interop/peers"
)

// approve clicks Approve in the dialog that has this heading, until the agent has heard.
func (w *window) approve(heading string, heard func() bool) {
	w.t.Helper()
	w.see(heading)
	w.see("decide later")
	w.insist("the approval", w.clickPrimary, heard)
}

// pick answers a request for a file by typing its path.
func (w *window) pick(path string) {
	w.t.Helper()
	w.see("Choose a file for the agent")
	await(w.t, "the dialog to take input", func() bool {
		_, ready := w.primaryButton()
		return ready
	})
	w.clickOn("paste a path")
	w.write(path)
	w.clickPrimary()
}

func says(text string) func(agent.Message) bool {
	return func(m agent.Message) bool { return strings.Contains(m.Text(), text) }
}

func waits(m agent.Message) bool {
	return slices.ContainsFunc(m.Parts, func(p agent.Part) bool { return p.Kind == agent.Request && p.Request.Decision == nil })
}

func TestApprovePickKillAndResume(t *testing.T) {
	u := newUser(t)
	var approved atomic.Bool
	killed, relaunched := make(chan struct{}), make(chan struct{})
	server := sockettest.Start(t, sockettest.Options{Agent: func(run *sockettest.Run) {
		run.Text("Checking ", "the order. ")
		if !run.Approve("Refund order 1182") {
			return
		}
		approved.Store(true)
		var file struct{ Text string }
		_ = json.Unmarshal(run.Call("pick_file", map[string]string{"reason": "The receipt, please."}).Wait().Result, &file) // the answer shows a failure
		run.Text("The receipt says: ", file.Text, " la ", "la ")
		run.Wait(killed)
		run.Text("di ")
		if !run.Wait(relaunched) {
			return
		}
		run.Repeat(5, 6)
		run.Text("da. ", "Finished with marmalade.")
	}})

	w := u.launch("--agent", server.Address())
	w.send("Refund it, please")
	w.approve("Refund order 1182", approved.Load)
	w.pick(u.write("receipt.txt", "twenty dollars"))
	w.see("twenty dollars")
	w.kill()
	u.signalHost(syscall.SIGKILL)
	close(killed)

	w = u.launch()
	server.Await(t, "resume", 1)
	close(relaunched)
	answer := u.awaitAnswer("the end of the answer", ended)
	const want = "Checking the order. The receipt says: twenty dollars la la di da. Finished with marmalade."
	if answer.Text() != want || answer.State != agent.Done {
		t.Errorf("the answer is %s, and reads\n%q, not\n%q", answer.State, answer.Text(), want)
	}
	if all := u.messages(); len(all) != 2 || all[0].Text() != "Refund it, please" {
		t.Errorf("the conversation is %+v", all)
	}
	if runs := server.Runs(); len(runs) != 1 {
		t.Errorf("the server played %d runs", len(runs))
	}
	w.see("Finished with marmalade")
	w.terminate()
}

func TestDemoTour(t *testing.T) {
	u := newUser(t)
	w := u.launch()
	w.see("a script, not a model")
	w.clickOn("Take the tour")
	w.see("decide later")
	if title := w.title(); title != "(1) AgentDesk" {
		t.Errorf("with a request waiting, the title is %q", title)
	}
	w.insist("the approval", func() { w.press("ctrl+shift+y") }, func() bool { return says("You approved")(u.last()) })
	w.pick(u.write("poem.txt", "one two three"))
	if answer := u.awaitAnswer("the end of the tour", ended); answer.State != agent.Done || !says("Words in your file: 3.")(answer) {
		t.Errorf("the tour is %s, and reads %q", answer.State, answer.Text())
	}
	w.see("Ready for a real agent")
	w.clickPrimary()
	w.see("Test connection")
}

// holdModel puts a gate before the model that opencode's environment names. asked says that
// opencode waits at it.
func holdModel(t *testing.T, environ []string) (asked func() bool, release func()) {
	i := slices.IndexFunc(environ, func(variable string) bool { return strings.HasPrefix(variable, "OPENCODE_CONFIG_CONTENT=") })
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(environ[i])
	model, err := url.Parse(address)
	if err != nil || address == "" {
		t.Fatalf("no model in %s", environ[i])
	}
	var waiting atomic.Bool
	gate, proxy := make(chan struct{}), httputil.NewSingleHostReverseProxy(model)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		waiting.Store(true)
		select {
		case <-gate:
			proxy.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(front.Close)
	environ[i] = strings.Replace(environ[i], address, front.URL, 1)
	return waiting.Load, func() { close(gate) }
}

func TestOpencodeOutlivesAKilledWindow(t *testing.T) {
	opencode := peers.Opencode(t)
	asked, release := holdModel(t, opencode.Environ)
	u := newUser(t)
	u.env = append(u.env, opencode.Environ...)
	tally := filepath.Join(u.home, "tally")

	w := u.launch("--agent", "acp:"+opencode.Target)
	w.send(peers.Run("echo ran >> tally"))
	await(t, "opencode to ask its model", asked)
	w.kill()
	release()
	u.awaitAnswer("the request, with no window open", waits)
	if _, err := os.Stat(tally); err == nil {
		t.Fatal("the command ran before it was approved")
	}

	w = u.launch()
	w.approve("Run this command", func() bool { return !waits(u.last()) })
	answer := u.awaitAnswer("the end of the answer", ended)
	if lines, err := os.ReadFile(tally); string(lines) != "ran\n" || answer.State != agent.Done {
		t.Errorf("the command left %q (%v), and the answer is %s: %+v", lines, err, answer.State, answer.Failure)
	}
	w.see(strings.TrimSpace(peers.AfterTool))
	w.terminate()
}
