//go:build unix

package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/document/documenttest"
)

func (h *home) file(name string, data []byte) (path string) {
	path = filepath.Join(h.dir, name)
	h.must(os.WriteFile(path, data, 0o600))
	return path
}

func TestAskSendsDocumentsAsTextAndReadsItsPrompt(t *testing.T) {
	server := modeltest.Start(t, modeltest.Options{})
	h := newHome(t)
	stdout, stderr, status := h.run("Sum up\r\nthese", "ask", "--agent", server.Address(), "-",
		"--attach", h.file("prices.csv", []byte("item;price\r\nR\xf6stkaffee;4,50 \x80\r\n")),
		"--attach", h.file("a.docx", documenttest.Word("from Word")),
		"--attach", h.file("a.xlsx", documenttest.Excel("from Excel")),
		"--attach", h.file("a.pdf", documenttest.PDF(documenttest.Line(50, 700, "from a PDF"), documenttest.Scan)))
	for _, want := range []string{"You said: Sum up\nthese\n", "item;price\nRöstkaffee;4,50 €", "from Word", "## Sheet: Prices\n\n| from Excel |", "## Page 1\n\nfrom a PDF"} {
		if status != 0 || !strings.Contains(stdout, want) {
			t.Errorf("status %d, and %q is not in %q", status, want, stdout)
		}
	}
	if !strings.Contains(stderr, "a.pdf: Page 2 has no text") {
		t.Errorf("stderr: %s", stderr)
	}
}

func TestAskSaysWhichFilesDoNotGo(t *testing.T) {
	server := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) { r.Refuse(http.StatusBadRequest, "No pictures here.") }})
	h := newHome(t)
	_, stderr, status := h.run("", "ask", "--agent", server.Address(), "--attach", h.file("scan.pdf", documenttest.PDF(documenttest.Scan)), "Look")
	if status != 1 || !strings.Contains(stderr, "scan.pdf has no text") || len(server.Requests()) > 0 {
		t.Errorf("status %d, stderr %q", status, stderr)
	}
	nine := slices.Repeat([]string{"--attach", h.file("a.txt", []byte("text"))}, 9)
	_, stderr, status = h.run("", append([]string{"ask", "--agent", server.Address(), "Look"}, nine...)...)
	if status != 1 || !strings.Contains(stderr, "at most 8 attachments") {
		t.Errorf("status %d, stderr %q", status, stderr)
	}
	const note = "Later turns go without a.png."
	_, stderr, status = h.run("", "ask", "--agent", server.Address(), "--attach", h.file("a.png", documenttest.PNG(1, 1)), "Look")
	exported, _, _ := h.run("", "export", h.newest().ID)
	if status != 1 || !strings.Contains(stderr, note) || !strings.Contains(exported, note) {
		t.Errorf("status %d, stderr %q, export %q", status, stderr, exported)
	}
}

func TestAskSaysWhichFilesDoNotGoAfterANote(t *testing.T) {
	server := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) { r.Refuse(http.StatusBadRequest, "Not this temperature.") }})
	h := newHome(t)
	const note = "Later turns go without a.png."
	_, stderr, _ := h.run("", "ask", "--agent", server.Address(), "--temperature", "2", "--attach", h.file("a.png", documenttest.PNG(1, 1)), "Look")
	exported, _, _ := h.run("", "export", h.newest().ID)
	if strings.Count(stderr, note) != 1 || strings.Count(exported, note) != 1 || !strings.Contains(exported, "answers at its own") {
		t.Errorf("stderr %q, export %q", stderr, exported)
	}
}
