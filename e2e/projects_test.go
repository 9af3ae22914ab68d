//go:build linux

package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/stream/streamtest"
	"agentdesk/interop/peers"
)

func TestAFolderOpensInTheWindowAndAPromptIsSentNow(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("bakery/.git/HEAD", "ref: refs/heads/sourdough\n")
	server := streamtest.Start(t, streamtest.Options{Agent: func(run *streamtest.Run) {
		run.Token("Working on " + run.Prompt)
		if run.Prompt == "apples" {
			<-t.Context().Done()
		}
	}})
	w := u.launch()
	u.output("bakery", "--agent", server.Address())
	w.see("sourdough")
	w.send("apples")
	w.see("Working on apples")
	w.write("pears")
	w.press("ctrl+shift+Return")
	w.see("Working on pears")
	if list := u.conversations(); len(list) != 1 || list[0].Folder != filepath.Join(u.home, "bakery") {
		t.Errorf("the conversations are %+v", list)
	}
}

func TestOpencodeRunsSessionContinuesInTheWindow(t *testing.T) {
	t.Parallel()
	opencode := peers.Opencode(t)
	u := newUser(t)
	u.env = append(u.env, opencode.Environ...)
	shop := filepath.Dir(u.write("shop/README", ""))
	run := exec.CommandContext(t.Context(), peers.Program(t, "opencode", "opencode"), "run", "--title", "Slow build", peers.Hello)
	run.Dir, run.Env = shop, u.env
	if out, err := run.CombinedOutput(); err != nil {
		t.Fatalf("opencode run: %v: %s", err, out)
	}

	w := u.launch(shop, "--agent", "acp:"+opencode.Target)
	w.click(middle(w.see("Slow build")))
	w.see(peers.Greeting)
	w.send(peers.Recall)
	await(t, "the second answer", func() bool { return len(u.messages()) == 4 && ended(u.last()) })
	if answer := u.last(); answer.State != agent.Done || !says("hello recall")(answer) {
		t.Errorf("the answer is %s, and reads %q", answer.State, answer.Text())
	}
	w.terminate()
}
