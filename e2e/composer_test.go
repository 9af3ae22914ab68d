//go:build linux

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agentdesk/agent/child"
	"agentdesk/agent/document/documenttest"
	"agentdesk/interop/peers"
	"agentdesk/storage/folders"
)

// overhear stands between Claude Code and its scripted model. It gives the variable that sends Claude Code
// there, and a way to read all that the model has been sent.
func overhear(t *testing.T, program peers.Agent) (variable string, heard func() string) {
	const name = "ANTHROPIC_BASE_URL"
	model, err := url.Parse(child.Getenv(program.Environ, name))
	if err != nil {
		t.Fatal(err)
	}
	var (
		mu     sync.Mutex
		bodies strings.Builder
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		bodies.Write(body)
		mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		httputil.NewSingleHostReverseProxy(model).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return name + "=" + server.URL, func() string {
		mu.Lock()
		defer mu.Unlock()
		return bodies.String()
	}
}

func TestClaudeGetsAMentionACommandAScreenshotAndAWordFile(t *testing.T) {
	t.Parallel()
	program := peers.Claude(t)
	need(t, "xclip")
	u := newUser(t)
	variable, heard := overhear(t, program)
	u.env = append(append(u.env, program.Environ...), variable)
	command := "---\ndescription: Greets somebody warmly\n---\n" + peers.Hello + " Greet $ARGUMENTS from the command's file."
	if err := folders.WriteFile(filepath.Join(program.Home, ".claude", "commands", "welcome.md"), []byte(command)); err != nil {
		t.Fatal(err)
	}
	u.write("shop/billing/invoice.go", "package billing // totals are in cents\n")
	word := u.write("terms.docx", string(documenttest.Word("Payment is due in thirty days.")))
	w := u.launch(filepath.Join(u.home, "shop"), "--agent", "acp:"+program.Target)
	answered := func(prompts int) {
		await(t, "the answer", func() bool { return len(u.messages()) == 2*prompts && ended(u.last()) })
	}

	w.write("/welc")
	w.seeRow("somebody warmly")
	w.press("Tab")
	w.send("@billing/ warmly") // a command must be run also when files go with it
	answered(1)

	w.copy("image/png", w.png(wholeScreen))
	w.press("ctrl+v")
	w.see("about 1,400 tokens")
	w.copy("text/uri-list", []byte("file://"+word+"\r\n"))
	w.press("ctrl+v")
	w.see("terms.docx")
	w.write(peers.Hello + " Compare these with @invo")
	w.see("invoice.go")
	w.press("Return", "Return")
	answered(2)

	for what, want := range map[string]string{
		"command":    "Greet @billing/ warmly from the command's file.",
		"mention":    "/shop/billing/invoice.go",
		"screenshot": `"media_type":"image/png"`,
		"Word file":  "Payment is due in thirty days.",
	} {
		if !strings.Contains(heard(), want) {
			t.Errorf("the %s did not reach the model", what)
		}
	}
}
