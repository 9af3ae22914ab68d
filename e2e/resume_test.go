//go:build linux

package e2e

import (
	"encoding/json"
	"image"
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
	"agentdesk/gui/access"
	"agentdesk/interop/peers"
)

func says(text string) func(agent.Message) bool {
	return func(m agent.Message) bool { return strings.Contains(m.Text(), text) }
}

func waits(m agent.Message) bool {
	return slices.ContainsFunc(m.Parts, func(p agent.Part) bool { return p.Kind == agent.Request && p.Request.Decision == nil })
}

func TestApprovePickKillAndResume(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	killed, relaunched := make(chan struct{}), make(chan struct{})
	server := sockettest.Start(t, sockettest.Options{Agent: func(run *sockettest.Run) {
		run.Text("Checking ", "the order. ")
		if !run.Approve("Refund order 1182") {
			return
		}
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
	w.approve("Refund order 1182")
	w.pick(u.write("receipt.txt", "twenty dollars"))
	w.see("twenty dollars")
	w.kill()
	u.signalHost(syscall.SIGKILL)
	close(killed)

	w = u.launch()
	server.Await(t, "resume", 1)
	close(relaunched)
	w.see("Finished with marmalade")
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
	w.terminate()
}

// Most desktops have accessibility off. There, keys take another way into the window, and no tree is built.
func TestTheMainJobWithNoAccessibilityBus(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var approved atomic.Bool
	relaunched := make(chan struct{})
	server := sockettest.Start(t, sockettest.Options{Agent: func(run *sockettest.Run) {
		run.Text("Checking. ")
		approved.Store(run.Approve("Refund order 1182"))
		run.Wait(relaunched)
		run.Text("The refund is made.", strings.Repeat("\n\nAnd here is a line that goes on for a while.", 40))
	}})
	w := u.start("--agent", server.Address())
	w.send("Refund it, please")
	await(t, "the request", func() bool { return w.title() == "(1) AgentDesk" })
	w.insist("the approval", func() { w.press("ctrl+shift+y") }, approved.Load)
	w.press("ctrl+q", "Tab", "Tab", "Return") // Keep going and quit
	w.awaitExit()

	w = u.start()
	size := w.size()
	transcript := image.Rect(size.X/3, size.Y/2, size.X*2/3, size.Y/2+60)
	await(t, "a window with a short answer", func() bool { return w.hasInk(image.Rectangle{Max: size}) && !w.hasInk(transcript) })
	close(relaunched)
	await(t, "the answer to be painted", func() bool { return w.hasInk(transcript) })
	if answer := u.awaitAnswer("the end of the answer", ended); answer.State != agent.Done || !says("Checking. The refund is made.")(answer) {
		t.Errorf("the answer is %s, and reads %q", answer.State, answer.Text())
	}
	w.terminate()
}

func TestDemoTour(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	w := u.launch()
	w.see("a script, not a model")
	w.clickOn(access.Button, "Take the tour")
	w.see("decide later")
	if title := w.title(); title != "(1) AgentDesk" {
		t.Errorf("with a request waiting, the title is %q", title)
	}
	w.ready(access.Button, "Approve")
	w.press("ctrl+shift+y")
	w.pick(u.write("poem.txt", "one two three"))
	w.see("Ready for a real agent")
	answer := u.awaitAnswer("the end of the tour", ended)
	if answer.State != agent.Done || !says("You approved")(answer) || !says("Words in your file: 3.")(answer) {
		t.Errorf("the tour is %s, and reads %q", answer.State, answer.Text())
	}
	w.clickOn(access.Button, "Add agent…")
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
	t.Parallel()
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
	w.approve("Run this command")
	answer := u.awaitAnswer("the end of the answer", ended)
	if lines, err := os.ReadFile(tally); string(lines) != "ran\n" || answer.State != agent.Done {
		t.Errorf("the command left %q (%v), and the answer is %s: %+v", lines, err, answer.State, answer.Failure)
	}
	w.see(strings.TrimSpace(peers.AfterTool))
	w.terminate()
}
