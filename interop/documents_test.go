package interop

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/document"
	"agentdesk/agent/document/documenttest"
	"agentdesk/interop/peers"
)

// An office runs LibreOffice and qpdf in a folder that starts with our sources for documents.
type office struct {
	*testing.T
	folder  string
	environ []string
}

func newOffice(t *testing.T) *office {
	peers.NeedSystem(t, "libreoffice", "soffice", "qpdf")
	o := &office{T: t, folder: t.TempDir()}
	o.environ, _ = peers.Environ(t)
	if err := os.CopyFS(o.folder, os.DirFS("testdata/office")); err != nil {
		t.Fatal(err)
	}
	return o
}

func (o *office) run(program string, args ...string) {
	o.Helper()
	cmd := exec.CommandContext(o.Context(), program, args...)
	cmd.Dir, cmd.Env = o.folder, o.environ
	if out, err := cmd.CombinedOutput(); err != nil {
		o.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}

func (o *office) convert(format string, args ...string) {
	o.Helper()
	o.run("soffice", append([]string{"--headless", "--convert-to", format}, args...)...)
}

func (o *office) reads(name string, wanted ...string) {
	o.Helper()
	d, err := document.Open(o.Context(), filepath.Join(o.folder, name), nil)
	for _, want := range wanted {
		if !strings.Contains(d.Text, want) {
			o.Errorf("%s lacks %q (%v). It reads:\n%s", name, want, err, d.Text)
		}
	}
}

func (o *office) refuses(name, cause string) {
	o.Helper()
	d, err := document.Open(o.Context(), filepath.Join(o.folder, name), nil)
	if err == nil {
		err = d.Check(agent.Abilities{Images: true})
	}
	if err == nil || !strings.Contains(err.Error(), cause) {
		o.Errorf("%s: want %q, got %v", name, cause, err)
	}
}

func TestLibreOfficeText(t *testing.T) {
	o := newOffice(t)
	o.convert("odt", "--infilter=HTML (StarWriter)", "report.html")
	o.convert("docx", "report.odt")
	o.convert("pdf", "report.odt")
	wanted := []string{"Röstkaffee is officially finer.", "1. Grind\n2. Brew", "Привет, мир", "日本語の文書", "שלום עולם 123", "مرحبا بالعالم",
		"| Item | Origin | Price |\n|---|---|---|\n| Röstkaffee | Peru | 4,50 € |\n| Tea | | 3,00 € |\n| A very long name of a drink that has to wrap in its cell | A similarly"}
	for _, name := range []string{"report.html", "report.odt", "report.docx"} {
		o.reads(name, append(wanted, "# Coffee report", "[the shop](https://example.com/)")...)
	}
	o.reads("report.pdf", append(wanted, "## Page 2\n\nLanguages")...)

	for i, cipher := range []string{"40", "128 --use-aes=n", "128 --use-aes=y", "128 --use-aes=y --cleartext-metadata", "256"} {
		for _, password := range []string{"", "secret"} {
			name := fmt.Sprint("encrypted", i, password, ".pdf")
			args := append([]string{"--allow-weak-crypto", "--object-streams=generate", "--encrypt", password, "owner"}, strings.Fields(cipher)...)
			o.run("qpdf", append(args, "--", "report.pdf", name)...)
			if password == "" {
				o.reads(name, wanted...)
			} else {
				o.refuses(name, "is locked")
			}
		}
	}

	o.convert("png", "report.odt")
	o.convert("pdf", "--outdir", "scan", "report.png")
	o.refuses("scan/report.pdf", "as with a scan")
	o.convert("doc", "report.odt")
	o.refuses("report.doc", "save it as .docx")
}

func TestLibreOfficeSheets(t *testing.T) {
	o := newOffice(t)
	for _, format := range []string{"ods", "xlsx"} {
		o.convert(format, "prices.fods")
		o.reads("prices."+format, "## Sheet: Prices\n\n| Item | Price | Since |", "| Röstkaffee | 4.5 | 2024-02-01 |\n| Twice | 9 | |", "## Sheet: Größen")
	}
	o.convert("pdf", "prices.fods")
	o.reads("prices.pdf", "| Item | Price | Since |\n|---|---|---|\n| Röstkaffee | 4.5 |")
	const semicolonsInWindows1252 = "csv:Text - txt - csv (StarCalc):59,34,1"
	o.convert(semicolonsInWindows1252, "prices.fods")
	o.reads("prices.csv", "Röstkaffee;4.5")
}

func TestLibreOfficeSlides(t *testing.T) {
	o := newOffice(t)
	for _, format := range []string{"odp", "pptx"} {
		o.convert(format, "plan.fodp")
		o.reads("plan."+format, "The plan\n\nNotes: Speak up", "## Slide 2\n\n| Item | Price |\n|---|---|\n| Röstkaffee | 4,50 € |")
	}
}

// readsDocuments sends a real agent a prompt whose only orders for the scripted model are in a Word file.
func readsDocuments(t *testing.T, a peers.Agent, others ...agent.File) {
	p := newProject(t, a)
	word := agent.File{Name: "orders.docx", Data: documenttest.Word(peers.Hello)}
	p.ends(p.Say(p.id, "Read these", append(others, word)...), peers.Greeting)
}

func TestCodexReadsDocuments(t *testing.T) { readsDocuments(t, peers.Codex(t)) }

func TestClaudeReadsDocumentsAndGetsAScanWhole(t *testing.T) {
	scan := documenttest.PDF(documenttest.Scan)
	model, err := url.Parse(peers.Model(t))
	if err != nil {
		t.Fatal(err)
	}
	var sawScan atomic.Bool
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		body, _ := io.ReadAll(r.In.Body)
		if strings.Contains(string(body), base64.StdEncoding.EncodeToString(scan)) {
			sawScan.Store(true)
		}
		r.SetURL(model)
		r.Out.Body = io.NopCloser(bytes.NewReader(body))
	}})
	t.Cleanup(proxy.Close)
	a := peers.Claude(t)
	a.Environ = append(a.Environ, "ANTHROPIC_BASE_URL="+proxy.URL)
	readsDocuments(t, a, agent.File{Name: "scan.pdf", Data: scan})
	if !sawScan.Load() {
		t.Error("the model did not get the PDF")
	}
}
