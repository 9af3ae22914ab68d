package markdown

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func parse(source string, growing bool) *Document {
	d := &Document{}
	for d.Update(source, growing); d.Behind(); {
		d.Update(source, growing)
	}
	return d
}

var kindNames = [...]string{"p", "h", "rule", "math", "literal", "summary", "title", "code", "line", "end", "header", "row"}

// outline describes each block on a line: its containers, its kind and its styled text.
func outline(d *Document) []string {
	var lines []string
	for i := range d.Len() {
		b := d.Block(i)
		text := styled(d.Content(b))
		if b.Kind == CodeStart {
			text = d.Listing(b).Language
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s%s %s", nesting(b.In, i), kindNames[b.Kind], text)))
	}
	return lines
}

func nesting(c *Container, index int) string {
	if c == nil {
		return ""
	}
	marker := "- "
	switch {
	case c.IsDetails():
		marker = map[bool]string{false: "▸ ", true: "▾ "}[c.Open]
	case c.IsFootnote():
		marker = "^" + c.label + " "
	case c.IsQuote():
		marker = "> "
	case c.First != index:
		marker = ". "
	case c.Task:
		marker = fmt.Sprintf("done=%t ", c.Done)
	case c.IsNumbered():
		marker = fmt.Sprintf("%d ", c.Number)
	}
	return nesting(c.Parent, index) + marker
}

func styled(t Text) string {
	var out strings.Builder
	start := 0
	for _, span := range t.Spans {
		tags := ""
		for bit, tag := range "bisc^_!kfm" {
			if span.Style&(1<<bit) != 0 {
				tags += string(tag)
			}
		}
		if text := t.Plain[start:span.End]; tags+span.Link == "" {
			out.WriteString(text)
		} else {
			fmt.Fprintf(&out, "‹%s%s %s›", tags, span.Link, text)
		}
		start = span.End
	}
	return out.String()
}

type example struct{ source, want string }

func check(t *testing.T, growing bool, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := strings.Join(outline(parse(e.source, growing)), "; "); got != e.want {
			t.Errorf("%q\n got %q\nwant %q", e.source, got, e.want)
		}
	}
}

func TestFinishedText(t *testing.T) {
	check(t, false, []example{
		{"# A\nb *c* `d` ~~e~~ ~f~\ng", "h A; p b ‹i c› ‹c d› ‹s e› ~f~\ng"},
		{"1. a\n1. b\n   - c\n\n   d\n- [x] e\n- [ ] f", "1 p a; 2 p b; . - p c; . p d; done=true p e; done=false p f"},
		{"> a\n> > b\nc\n\n---", "> p a; > > p b\nc; rule"},
		{"- a\n  ```go x\n  b\n\n  ```", "- p a; . code go; . line b; . line; . end"},
		{"a\r\nb\r\n\r\n```\r\nc\r\n```\r\n", "p a\nb; code; line c; end"},
		{"text\n| a | b |\n|:-:|--:|\n| `c\\|d` | e<br>f | g |", "p text; header a\tb; row ‹c c|d›\te\nf | g"},
		{"Tea is **$3** and cake $4.20; see $HOME, List<T> and <div>.", "p Tea is ‹b $3› and cake $4.20; see $HOME, List<T> and <div>."},
		{"请先**（备份）**再升级。", "p 请先‹b （备份）›再升级。"},
		{"见 https://a.example/b。再见 www.c.example，好", "p 见 ‹https://a.example/b https://a.example/b›。再见 ‹http://www.c.example www.c.example›，好"},
		{"[a][1] https://b.example c@d.example\n\n[1]: /e", "p ‹/e a› ‹https://b.example https://b.example› ‹mailto:c@d.example c@d.example›; p"},
		{"![a](file:///b) <img src=c>", "p ‹!file:///b Image: a · file:///b› <img src=c>"},
		{"<div>\n *a*\n\n*b* <i title='*'>*", "literal <div>; literal  *a*; p ‹i b› <i title='*'>*"},
		{`\&amp; &amp;lt; \[1\]`, "p &amp; &lt; [1]"},
	})
}

func TestUnfinishedText(t *testing.T) {
	check(t, true, []example{
		{"a **b", "p a ‹b b›"},
		{"a **b*", "p a ‹b b›"},
		{"a **b *c ", "p a ‹b b ›‹bi c›"},
		{"a **b** c **", "p a ‹b b› c"},
		{"a `b*", "p a ‹c b*›"},
		{"a `", "p a"},
		{"2*3 and snake_case", "p 2*3 and snake_case"},
		{"see [the docs](https://exam", "p see the docs"},
		{"see ![a cat](https://exam", "p see a cat"},
		{"text\n-", "p text"},
		{"```go\na\n``", "code go; line a; end"},
		{"| a | b", "header a\tb"},
		{"| a | b |\n|--|-", "header a\tb"},
		{"\xe8\xaf\xb7\xe5\x85", "p 请"},
	})
}

func TestAFenceInsideALongerFenceStaysCode(t *testing.T) {
	const inner = "```go\nx := 1\n```"
	source := "````markdown\n" + inner + "\n````\n"
	var d Document
	for i := range len(source) + 1 {
		d.Update(source[:i], i < len(source))
		for j := range d.Len() {
			if b := d.Block(j); b.First != 0 || b.Kind < CodeStart {
				t.Fatalf("after %q: %q", source[:i], outline(&d))
			}
		}
	}
	if got := d.Code(d.Block(0)); got != inner {
		t.Errorf("code = %q", got)
	}
}

func TestDeepNestingBecomesText(t *testing.T) {
	d := parse(strings.Repeat(">", MaxDepth+3)+" deep", false)
	if b := d.Block(0); b.In.Depth != MaxDepth || d.Content(b).Plain != ">>> deep" {
		t.Errorf("got %q", outline(d))
	}
}

func TestALongLineIsCutBetweenCharacters(t *testing.T) {
	for _, character := range []string{"x", "请", "e\u0301", "👨\u200d👩\u200d👧", "🇫🇷", "👍🏽"} {
		for lead := range 9 {
			source := strings.Repeat("a", lead) + strings.Repeat(character, 3*maxBlock/len(character))
			d, joined := parse(source, false), ""
			for i := range d.Len() {
				piece := d.Source(d.Block(i))
				if joined += piece; len(piece) > maxBlock || (len(joined)-lead)%len(character) != 0 {
					t.Fatalf("%q after %d letters: block %d has %d bytes", character, lead, i, len(piece))
				}
			}
			if joined != source {
				t.Errorf("%q: text was lost", character)
			}
		}
	}
}

func TestCountlessLinesAreKeptInBoundedMemory(t *testing.T) {
	const lines = 2 * maxBlocks
	d, shown := parse("```\n"+strings.Repeat("x\n", lines), false), 0
	for i := range d.Len() {
		shown += strings.Count(d.Content(d.Block(i)).Plain, "x")
	}
	if shown != lines || d.Len() > maxBlocks+1000 {
		t.Errorf("%d lines show, in %d blocks", shown, d.Len())
	}
}

func TestReplacedTextIsReadAfresh(t *testing.T) {
	d := parse("```\nold\n", true)
	edition := d.Edition()
	if d.Update("new", false); !slices.Equal(outline(d), []string{"p new"}) || d.Edition() == edition {
		t.Errorf("got %q in edition %d", outline(d), d.Edition())
	}
}

var fragments = []string{
	"\n", "\n", "\n", "\n\n", "\r\n", " ", "  ", "    ", "\t", "word", "two words", "请", "👍🏽", "\xff", "> ", "- ", "* ", "1. ", "7) ", "[x] ",
	"# ", "---", "===", "```", "````", "~~~", "go", "*", "**", "_", "~~", "`", "|", "| a | b |\n", "|---|:-:|\n", `\|`, `\`,
	"$", "$x$", "$$", "math", `\begin{align}`, `\\`, `\[`, `\]`, `\(`, `\)`, `\frac`, `\sqrt[`, "{", "}", "^", "[a]", "[a]: /u\n", "[", "](", ")", "![", "<", "<br>", "<pre>", "</pre>", "<div>", "&amp;", "www.a.example",
	"<details>", "</details>", "<summary>", "</summary>", "<kbd>", "</kbd>", "<sup>", "</sup>", "> [!TIP]", "[^1]", "[^a]: ", "[^1]: ", "שלום",
	strings.Repeat("long ", maxBlock/6),
}

func randomDocument(r *rand.Rand, fragments []string) string {
	var source strings.Builder
	for range r.IntN(40) {
		source.WriteString(fragments[r.IntN(len(fragments))])
	}
	return source.String()
}

// details adds to the outline all else that layout reads.
func details(t *testing.T, d *Document) []string {
	lines := outline(d)
	for i := range lines {
		b := d.Block(i)
		switch b.Kind {
		case TableHeader:
			lines[i] += fmt.Sprint(*d.Table(b), d.TableMarkdown(b), d.TableCells(b))
		case CodeLine:
			lines[i] += fmt.Sprint(d.Listing(b), d.Code(b))
		}
		if text := d.Content(b); utf8.ValidString(d.source) && !utf8.ValidString(text.Plain) {
			t.Fatalf("%q was cut inside a character: %q", d.source, text.Plain)
		}
		b.In = nil
		lines[i] += fmt.Sprint(b, d.RightToLeft(i), d.Break(i))
	}
	return lines
}

func TestAnySplitEndsInTheSameBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for range 300 {
		source := randomDocument(r, fragments)
		var d Document
		for at := 0; at < len(source); at += 1 + r.IntN(1+len(source)/12) {
			d.Update(source[:at], true)
			if got, want := details(t, &d), details(t, parse(source[:at], true)); !slices.Equal(got, want) {
				t.Fatalf("%q so far\n got %q\nwant %q", source[:at], got, want)
			}
		}
		d.Update(source, false)
		if got, want := details(t, &d), details(t, parse(source, false)); !slices.Equal(got, want) {
			t.Fatalf("%q\n got %q\nwant %q", source, got, want)
		}
	}
}

func FuzzUpdate(f *testing.F) {
	f.Add(strings.Join(fragments[:len(fragments)-1], ""), 40)
	f.Fuzz(func(t *testing.T, source string, split int) {
		d := parse(source[:min(max(split, 0), len(source))], true)
		details(t, d)
		if d.Update(source, false); !d.Behind() && !slices.Equal(details(t, d), details(t, parse(source, false))) {
			t.Errorf("a split at %d changes %q", split, source)
		}
	})
}

func BenchmarkParagraph(b *testing.B) {
	d := parse("Some **bold** and *slanted* words, `code`, a [link](https://example.com/a), ~~old~~ text &amp; www.example.com.\nThen a second line of plain prose, to end on.", false)
	for b.Loop() {
		d.Content(d.Block(0))
	}
}
