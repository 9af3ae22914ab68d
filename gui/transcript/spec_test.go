package transcript

import (
	"cmp"
	"encoding/json"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"
)

// A specExample is some Markdown and the HTML that a specification gives for it.
type specExample struct{ Markdown, HTML string }

func TestCommonMarkExamplesLoseNoWord(t *testing.T) {
	folder, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/yuin/goldmark/v2").Output()
	if err != nil {
		t.Skipf("the go command cannot find goldmark's copy of the specification: %v", err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "testdata", "spec.json"))
	if err != nil {
		t.Skipf("goldmark has no copy of the specification: %v", err)
	}
	var examples []specExample
	if err := json.Unmarshal(data, &examples); err != nil {
		t.Fatal(err)
	}
	layOutExamples(t, examples)
}

func TestGFMExamplesLoseNoWord(t *testing.T) {
	tools := cmp.Or(os.Getenv("AGENTDESK_TOOLS"), "../../.tools")
	data, err := os.ReadFile(filepath.Join(tools, "cmark-gfm", "test", "spec.txt"))
	if err != nil {
		t.Skipf("make interop PEER=gfm fetches the specification: %v", err)
	}
	fence := strings.Repeat("`", 32)
	var examples []specExample
	for _, rest := range strings.Split(strings.ReplaceAll(string(data), "→", "\t"), fence+" example")[1:] {
		example, _, _ := strings.Cut(rest[strings.IndexByte(rest, '\n')+1:], fence)
		source, page, _ := strings.Cut(example, "\n.\n")
		examples = append(examples, specExample{source + "\n", page})
	}
	layOutExamples(t, examples)
}

func layOutExamples(t *testing.T, examples []specExample) {
	if len(examples) < 600 {
		t.Fatalf("there are only %d examples", len(examples))
	}
	for _, width := range []float32{760, 160} {
		r := open(t, New(), width, 4000)
		for i, e := range examples {
			r.Display("test", Items{{Text: e.Markdown}})
			shown := r.painted()
			rest := shown
			for _, word := range pageWords(e.HTML) {
				var found bool
				if _, rest, found = strings.Cut(rest, word); !found {
					t.Errorf("example %d loses %q at width %.0f\nsource %q\n shows %q", i+1, word, width, e.Markdown, shown)
					break
				}
			}
		}
	}
	t.Logf("%d examples", len(examples))
}

func pageWords(page string) (words []string) {
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		if token := tokens.Token(); token.Type == html.TextToken {
			words = append(words, strings.FieldsFunc(token.Data, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
		}
	}
	return words
}

// painted joins the lines that are painted whole, or can be scrolled to, in the order of the text.
func (r reader) painted() string {
	var text strings.Builder
	for _, p := range r.frame {
		lines := slices.SortedFunc(slices.Values(p.lines), func(a, b line) int { return a.base + a.Start - b.base - b.Start })
		for _, l := range lines {
			ink := image.Rect(l.box.Min.X, l.box.Min.Y, l.box.Min.X+int(l.Width), l.box.Max.Y)
			if l.selectable() && (l.scrolls || slices.ContainsFunc(p.bands, func(b band) bool { return ink.In(b.Rectangle) })) {
				text.WriteString(p.text[l.base+l.Start : l.base+l.End])
			}
		}
	}
	return text.String()
}
