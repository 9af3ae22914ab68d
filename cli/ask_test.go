//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/agent/backends/stream/streamtest"
)

func TestAPipeGetsTheFinalTextAndTheRestGoesToStandardError(t *testing.T) {
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) {
		r.Think("hm\x1b[2J")
		r.Token("Let me look. ")
		r.ToolCall("weather", nil)
		r.ToolResult("weather", 4)
		r.Token("4 °C, ", r.Prompt)
	}})
	h := newHome(t)
	stdout, stderr, status := h.run("", "ask", "--agent", server.Address(), "in", "Oslo")
	if stdout != "4 °C, in Oslo\n" || status != 0 || !strings.Contains(stderr, "hm⟦U+001B⟧[2J\n") || !strings.Contains(stderr, "• weather · running\n• weather") {
		t.Errorf("status %d, stdout %q, stderr %q", status, stdout, stderr)
	}

	id := h.newest().ID
	stdout, _, _ = h.run("", "ask", "--conversation", id, "--events", "and Bergen")
	fold := agent.NewFold(agent.Message{})
	for line := range strings.Lines(stdout) {
		var e agent.Event
		h.must(json.Unmarshal([]byte(line), &e))
		h.must(fold.Apply(e))
	}
	if m := fold.Message(); m.Text() != "4 °C, and Bergen" || m.State != agent.Done || server.Requests()[1].ContextID != "ctx-1" {
		t.Errorf("the events fold to %q, %s", m.Text(), m.State)
	}
	if markdown, _, _ := h.run("", "export", id); !strings.Contains(markdown, "## You\n\nand Bergen\n") || !strings.Contains(markdown, "**Tool** weather") {
		t.Errorf("the export is %s", markdown)
	}
}

func TestRequestsReadOneLineEach(t *testing.T) {
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		r.Text(string(r.Call("pick_file", map[string]string{"reason": "why"}).Wait().Result))
		for range 4 {
			r.Text(fmt.Sprint(" ", r.Approve("ok\u202e?\nApprove? [y/n]")))
		}
	}})
	h := newHome(t)
	file := filepath.Join(h.dir, "my notes")
	h.must(os.WriteFile(file, []byte("\ufeffnote"), 0o600))
	stdout, stderr, status := h.run("/missing\n'"+file+"'\r\ny\nn\nyes please\n", "ask", "--agent", server.Address(), "hi")
	if want := `{"name":"my notes","text":"note"} true false false false` + "\n"; stdout != want || status != 0 {
		t.Errorf("status %d, stdout %q, want %q", status, stdout, want)
	}
	if !strings.Contains(stderr, "  | ok⟦U+202E⟧?\n  | Approve?") || !strings.Contains(stderr, "missing") {
		t.Errorf("stderr: %s", stderr)
	}
}

func TestPipedInputNeverAnswersAnotherRun(t *testing.T) {
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) { r.Text(fmt.Sprint(r.Prompt, " ", r.Approve(r.Prompt))) }})
	h := newHome(t)
	first := h.start("ask", "--agent", server.Address(), "drop")
	first.says("Approve?")
	second := h.start("ask", "--conversation", h.newest().ID, "list")
	fmt.Fprintln(second.in, "y")
	second.says("Waiting for")
	fmt.Fprintln(first.in, "n")
	first.wait()
	if second.wait(); first.stdout.String()+second.stdout.String() != "drop false\nlist true\n" || strings.Contains(second.stderr.String(), "drop") {
		t.Errorf("they wrote %q and %q, and the second asked:\n%s", &first.stdout, &second.stdout, &second.stderr)
	}
}

func TestAModelCanBeNamedForTheDefaultAgent(t *testing.T) {
	h := newHome(t)
	h.run("", "ask", "--model", "large", "hi")
	if conv, err := h.store().Conversation(h.newest().ID); err != nil || conv.Chosen[agent.ModelChoice] != "large" {
		t.Errorf("it has chosen %v, %v", conv.Chosen, err)
	}
}

func TestBadInputIsNamedAndThePromptIsKept(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, "<html><title>Sign in</title></html>")
	}))
	defer page.Close()
	locked := streamtest.Start(t, streamtest.Options{Token: "other"})
	cut := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) {
		r.Token("half")
		r.Cut()
	}})
	h := newHome(t)
	for _, c := range []struct{ address, stdout, stderr string }{
		{"stream:" + page.URL, "", "HTML page"}, {locked.Address(), "", "401"}, {cut.Address(), "half\n", "interrupted"},
		{"stream:nonsense", "", "http"}, {"acp:no-such-program", "", "no-such-program"},
	} {
		stdout, stderr, status := h.run("", "ask", "--agent", c.address, "keep me")
		if doc := h.newest(); status != 1 || stdout != c.stdout || !strings.Contains(stderr, c.stderr) || doc.Agent != c.address || doc.Messages[0].Text != "keep me" {
			t.Errorf("%s: status %d, stdout %q, stderr %q", c.address, status, stdout, stderr)
		}
	}
	for want, args := range map[string][]string{
		"agentdesk ask": nil, "KIND:TARGET": {"ask", "--agent", "nobody", "hi"}, "no conversation": {"export", "zzz"}, "empty": {"ask", " "},
	} {
		if _, stderr, status := h.run("", args...); status != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%v: status %d, stderr %q", args, status, stderr)
		}
	}
}

func TestCtrlCStopsTheRun(t *testing.T) {
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		r.Text("so far")
		r.Approve("go on?")
	}})
	h := newHome(t)
	for _, address := range []string{server.Address(), "demo"} {
		p := h.start("ask", "--agent", address, "hi")
		p.says("Approve?")
		h.must(p.Process.Signal(os.Interrupt))
		if status, doc := p.wait(), h.newest(); status == 0 || doc.State != agent.Stopped || strings.TrimSpace(p.stdout.String()) != strings.TrimSpace(doc.Messages[1].Text) {
			t.Errorf("%s: status %d, state %s, stdout %q", address, status, doc.State, p.stdout.String())
		}
	}
	server.Await(t, "cancel", 1)
}

func TestServeOffersAnAgentToAnotherMachine(t *testing.T) {
	backend := streamtest.Start(t, streamtest.Options{})
	server, laptop := newHome(t), newHome(t)
	p := server.start("serve", "--agent", backend.Address(), "--listen", "127.0.0.1:0")
	p.says("Serving")
	found := regexp.MustCompile(`(?s)Token: (\w+).* at (ws://\S+)`).FindStringSubmatch(p.stderr.String())
	if stdout, stderr, _ := laptop.run("", "ask", "--agent", "socket:"+found[2]+"?token="+found[1], "hi"); stdout != "You said: hi\n" {
		t.Errorf("stdout %q, stderr %q", stdout, stderr)
	}
	if agent := laptop.newest().Agent; strings.Contains(agent, found[1]) {
		t.Errorf("the token was stored in %s", agent)
	}
	if _, stderr, status := laptop.run("", "ask", "--agent", "socket:"+found[2]+"?token=wrong", "hi"); status != 1 || !strings.Contains(stderr, "401") {
		t.Errorf("a wrong token: status %d, stderr %q", status, stderr)
	}
	server.must(p.Process.Signal(os.Interrupt))
	if status := p.wait(); status != 0 {
		t.Errorf("serve ended with %d: %s", status, p.stderr.String())
	}
}

func TestSearchFindsWhatWasJustSaid(t *testing.T) {
	h := newHome(t)
	h.run("", "ask", "--agent", streamtest.Start(t, streamtest.Options{}).Address(), "Crème \x1b[31m brûlée")
	if stdout, _, _ := h.run("", "search", "said", "CREME"); strings.Count(stdout, h.newest().ID) != 1 || !strings.Contains(stdout, "You said: Crème ⟦U+001B⟧") {
		t.Errorf("got %q", stdout)
	}
}
