package markdown

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

type specExample struct {
	Markdown, HTML, Section string
	Example                 int
}

func specExamples(t *testing.T) []specExample {
	folder, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/yuin/goldmark/v2").Output()
	if err != nil {
		t.Skipf("the go command cannot find goldmark's copy of the specification: %v", err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "testdata", "spec.json"))
	if err != nil {
		t.Fatal(err)
	}
	var examples []specExample
	if err := json.Unmarshal(data, &examples); err != nil || len(examples) < 600 {
		t.Fatalf("read %d examples: %v", len(examples), err)
	}
	return examples
}

var (
	tag     = regexp.MustCompile(`(?s)<!--.*?-->|<(?:"[^"]*"|'[^']*'|[^>])*(?:>|$)`)
	rawHTML = regexp.MustCompile(`<[A-Za-z/!?]`)
)

func withoutSpace(s string) string { return strings.Join(strings.Fields(s), "") }

func TestNoSpecExampleLosesVisibleText(t *testing.T) {
	for _, e := range specExamples(t) {
		shown, d := "", parse(e.Markdown, false)
		for i := range d.Len() {
			shown += d.Content(d.Block(i)).Plain
		}
		rest := shown
		for _, r := range withoutSpace(html.UnescapeString(tag.ReplaceAllString(e.HTML, ""))) {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Errorf("example %d (%s) loses %q\nsource %q\n shows %q\n  spec %q", e.Example, e.Section, r, e.Markdown, shown, e.HTML)
				break
			}
		}
	}
}

// shape lists each character with the quotes, items, headings and code blocks that hold it.
type shape struct{ strings.Builder }

func (s *shape) add(text, within string) {
	for _, r := range withoutSpace(text) {
		s.WriteString(within + string(r) + " ")
	}
}

func specShape(document string) string {
	var s shape
	within, signs := "", map[string]string{"blockquote": ">", "li": "-", "pre": "`", "h1": "1", "h2": "2", "h3": "3", "h4": "4", "h5": "5", "h6": "6"}
	for piece := range strings.SplitSeq(document, "<") {
		name, text, _ := strings.Cut(piece, ">")
		if closed, ok := strings.CutPrefix(name, "/"); ok {
			within = strings.TrimSuffix(within, signs[closed])
		}
		within += signs[name]
		s.add(html.UnescapeString(text), within)
	}
	return s.String()
}

func ourShape(d *Document) string {
	var s shape
	for i := range d.Len() {
		b, within := d.Block(i), ""
		switch b.Kind {
		case CodeLine:
			within = "`"
		case Heading:
			within = string('0' + b.Level)
		}
		for c := b.In; c != nil; c = c.Parent {
			within = map[bool]string{true: ">", false: "-"}[c.IsQuote()] + within
		}
		s.add(d.Content(b).Plain, within)
	}
	return s.String()
}

// HTML stays text here and images show their address, so examples with either differ on purpose.
func TestSpecExamplesHaveTheSpecsStructure(t *testing.T) {
	compared := 0
	for _, e := range specExamples(t) {
		if rawHTML.MatchString(e.Markdown) || strings.Contains(e.HTML, "<img") {
			continue
		}
		compared++
		if got, want := ourShape(parse(e.Markdown, false)), specShape(e.HTML); got != want {
			t.Errorf("example %d (%s) %q\n got %s\nwant %s", e.Example, e.Section, e.Markdown, got, want)
		}
	}
	if compared < 500 {
		t.Errorf("only %d examples were compared", compared)
	}
}
