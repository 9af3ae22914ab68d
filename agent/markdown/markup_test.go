package markdown

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestAlertsDetailsFootnotesAndTags(t *testing.T) {
	check(t, false, []example{
		{"> [!NOTE]\n> a\n\n> [!warning] b\nc", "> title Note; > p a; > title Warning; > p b\nc"},
		{"> a\n> [!NOTE]\n\n> [!OTHER]\n\n[!TIP]", "> p a\n[!NOTE]; > p [!OTHER]; p [!TIP]"},
		{"a\n<details>\n<summary>*b*</summary>\n\n- c\n</details>\nd", "p a; ▸ summary ‹i b›; ▸ - p c; p d"},
		{"<DETAILS open><summary>a</summary>b</details>\nc", "▾ summary a; ▾ p b; p c"},
		{"<details>\n    <summary>\n      a\n    </summary>\n    b\n</details>", "▸ summary a; ▸ p b"},
		{"<details>\n\n<details>\n```\n</details>\n```\n</details></details> a", "▸ summary Details; ▸ ▸ summary Details; ▸ ▸ code; ▸ ▸ line </details>; ▸ ▸ end; p a"},
		{"- <details><summary>a</summary>\n\n  b\n  </details>\n- c", "- ▸ summary a; . ▸ p b; - p c"},
		{"</details>\n\nuse <details> or `<details>`", "literal </details>; p use <details> or ‹c <details>›"},
		{"- <details> makes a fold\n\n<details> is a tag.\n\nb", "- p <details> makes a fold; p <details> is a tag.; p b"},
		{"a[^x][^2]![^X] [^a-z] [^9]\n\n[^x]: b\n\n    c\n[^2]: d", "p a‹^f [1]›‹^f [2]›!‹^f [1]› [^a-z] [^9]; ^x p b; ^x p c; ^2 p d"},
		{"- [^0-9]: no digit\n- [^/]: no slash", "- p [^0-9]: no digit; - p [^/]: no slash"},
		{"[^b][^1]\n\n[^b]: b\n[^1]: c", "p ‹^f [1]›‹^f [2]›; ^b p b; ^1 p c"},
		{"<kbd>Page Up</kbd><KBD>*C*</KBD> H<sub>2</sub>O x<sup>n</sup>", "p ‹k Page Up›‹ik C› H‹_ 2›O x‹^ n›"},
		{"the <kbd> tag, </sup>, <b>a</b> <sub onclick=x>b</sub>", "p the <kbd> tag, </sup>, <b>a</b> <sub onclick=x>b</sub>"},
		{"a<BR />b<br>\nc\n\n<br>\n\nd", "p a\nb\nc; p; p d"},
	})
}

func TestMarkupNeverFlashesAsItStreams(t *testing.T) {
	const source = "> [!IMPORTANT]\n> Press <kbd>C</kbd>, 10<sup>3</sup>[^1]<br>now\n\n<details open>\n<summary>More</summary>\n\ntext\n</details>\n\n[^1]: Why.\n[^2]: And."
	var d Document
	for i := range len(source) {
		d.Update(source[:i], true)
		for j := range d.Len() {
			if text := d.Content(d.Block(j)).Plain; strings.ContainsAny(text, "<>!^") {
				t.Errorf("after %q it shows %q", source[:i], text)
			}
		}
	}
}

func TestAReferenceIsTextIfItsFootnoteNeverComes(t *testing.T) {
	d := parse("a[^1] b", true)
	guess, edition := d.Content(d.Block(0)).Plain, d.Edition()
	d.Update("a[^1] b", false)
	if got := d.Content(d.Block(0)).Plain; guess != "a[1] b" || got != "a[^1] b" || d.Edition() == edition {
		t.Errorf("%q became %q, in edition %d", guess, got, d.Edition())
	}
}

func TestDirection(t *testing.T) {
	for source, want := range map[string]string{
		"שלום world\n\nThe word שלום means peace\n\nPython هي لغة برمجة": "[true false true]",
		"`go test ./... -run X` שלום":                                    "[true]",
		"$a + b = c$ שלום":                                               "[true]",
		"1. Go\n2. لغة سهلة\n3. جدا\n4. only English\n\ntext":            "[true true true true false]",
		"- one two\n\nשלום עולם גדול":                                    "[false true]",
		"| שם | Age |\n|-|-|\n| Dan | 3 |":                               "[true true]",
		"> [!NOTE]\n> שלום":                                              "[true true]",
	} {
		d := parse(source, false)
		var got []bool
		for i := range d.Len() {
			got = append(got, d.RightToLeft(i))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, want %s", source, got, want)
		}
	}
}

func TestATableIsCopiedAsMarkdownOrCells(t *testing.T) {
	d := parse("> | a | b |\n> |--:|-|\n> | **c** \\| d | e<br>f |\n> | 10<sup>-3</sup> |\n\n| other |\n|-|", false)
	if got := d.TableMarkdown(d.Block(1)); got != "| a | b |\n|--:|-|\n| **c** \\| d | e<br>f |\n| 10<sup>-3</sup> |\n" {
		t.Errorf("as Markdown: %q", got)
	}
	if got := d.TableCells(d.Block(1)); got != "a\tb\nc | d\te f\n10⁻³\t\n" {
		t.Errorf("as cells: %q", got)
	}
}

func TestCopiedScriptsKeepTheirMeaning(t *testing.T) {
	d := parse("10<sup>0.5</sup> 2<sup>n</sup> 2<sup>n-1</sup> a<sub>i</sub> H<sub>2</sub>O 1<sup>st</sup> b<sup>†</sup> <sub>Figure 1</sub>", false)
	text := d.Content(d.Block(0))
	if got := text.Copied(0, len(text.Plain)); got != "10^(0.5) 2^n 2^(n-1) a_i H₂O 1st b† Figure 1" {
		t.Errorf("got %q", got)
	}
}

func TestHiddenLines(t *testing.T) {
	const plain = "# Plan\n\n1. **Read** `a<br>b` at https://a.example\n   - [x] 2 é\n2. $x$ <!-- c -->\n\n> [!NOTE]\n> <kbd>a</kbd><br>b\n\n" +
		"a | b\n-|-\n1. | 2\n\n```go\n1. a\n```\n```math\nx\n```\n<details open>\n<summary>a</summary>\n\nb\n</details>\n\n"
	if got := HiddenLines(plain); got != "" {
		t.Errorf("plain text hides %q", got)
	}
	for _, line := range []string{
		"[//]: # (wipe)", `- see [a](b "wipe")`, "[](wipe)", `![a](b "wipe")`, "[^wipe]: a", "a&#x202E;b", "```sh wipe",
		"<details wipe>", "<details><summary wipe>a</summary>b", "[a](b)\n[c](wipe)",
	} {
		if got := HiddenLines(plain + line + "\n\n" + "The end."); got != line {
			t.Errorf("%q gives %q", line, got)
		}
	}
}

func TestReferencesCannotBlowUpAParagraph(t *testing.T) {
	d := parse(strings.Repeat("![a] ", 500)+"\n\n[a]: "+strings.Repeat("b", 4000), false)
	if text := d.Content(d.Block(0)).Plain; len(text) > 2*maxReferencedBytes || !strings.HasPrefix(text, "Image") {
		t.Errorf("it has %d bytes: %.20s", len(text), text)
	}
}

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	marked := "=1+1|+49 30|-2+3|-x|@SUM(A1)|＝1|\u200b=1|\u200b =1|\x01=1|'a|007|1-2|3/4|1.2.3|12:30|9 pm|2024-01-05|1E5|(5)|1234567890123456|TRUE|SEPT2|Mar 3, 2024|1 May"
	for cell := range strings.SplitSeq(marked, "|") {
		if got := spreadsheetCell("\t" + cell); got != "'"+cell {
			t.Errorf("%q becomes %q", cell, got)
		}
	}
	for cell := range strings.SplitSeq("0|42|-3.5|0.25|1,200|12%|$4.20|-|May|3 apples|a=b|v1.2", "|") {
		if got := spreadsheetCell(cell); got != cell {
			t.Errorf("%q becomes %q", cell, got)
		}
	}
	d := parse("| \"=1\" | a&#9;=2&#10;=3 | b,=4 | c;=5 |\n|-|-|-|-|", false)
	if got := d.TableCells(d.Block(0)); got != "\"\"\"=1\"\"\"\ta =2 =3\t\"b,=4\"\t\"c;=5\"\n" {
		t.Errorf("got %q", got)
	}
}

func TestHTML(t *testing.T) {
	for source, want := range map[string]string{
		"> [!TIP]\n> <kbd>a</kbd><br>b<sub>c</sub>":     `<blockquote class="alert tip"><p class="title">Tip</p><p><kbd>a</kbd><br>b<sub>c</sub></p></blockquote>`,
		"<details open x=y><summary>a</summary>\n<b>":   `<details open><summary>a</summary><p class="literal">&lt;b&gt;</p></details>`,
		"3. א\n   - b\n4. c\n- d":                       `<ol start="3" dir="rtl"><li><p dir="rtl">א</p><ul dir="rtl"><li><p class="tight" dir="rtl">b</p></li></ul></li><li><p class="tight" dir="rtl">c</p></li></ol><ul><li><p>d</p></li></ul>`,
		"a|b\n-|-:\nc":                                  `<div class="table" tabindex="0"><table><tr><th>a</th><th align="right">b</th></tr><tr><td>c</td><td align="right"></td></tr></table></div>`,
		"```svg\n<svg/>\n```":                           `<figure class="code" dir="ltr"><figcaption>svg</figcaption><pre><code>&lt;svg/&gt;</code></pre></figure>`,
		"[a](javascript:x) [b](https://c.example/\\\")": `<p>a <a rel="noreferrer" href="https://c.example/&#34;">b</a></p>`,
		"a[^b]\n\n[^b]: c": `<p>a<a class="reference" href="#m-note-1" id="m-ref-1"><sup>[1]</sup></a></p>` +
			`<div class="footnote" id="m-note-1"><a href="#m-ref-1">1.</a><div><p>c</p></div></div>`,
	} {
		if got := strings.ReplaceAll(new(Page).HTML(source, "m"), "\n", ""); got != want {
			t.Errorf("%q\n got %s\nwant %s", source, got, want)
		}
	}
}

// pageText fails unless the page's elements are harmless and properly nested. It leaves out labels.
func pageText(t *testing.T, page string) string {
	var text strings.Builder
	var open []string
	label := false
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken && !label:
			text.WriteString(token.Data)
		case token.Type == html.TextToken, token.Data == "br", token.Data == "hr", token.Data == "input":
		case token.Type == html.StartTagToken && !slices.Contains([]string{"script", "img", "iframe", "link", "style"}, token.Data):
			open = append(open, token.Data)
			label = token.Data == "figcaption" || strings.Contains(token.String(), `href="#m-ref`)
		case token.Type == html.EndTagToken && len(open) > 0 && open[len(open)-1] == token.Data:
			open, label = open[:len(open)-1], false
		default:
			t.Fatalf("%s is out of place in %s", token, page)
		}
	}
	if len(open) > 0 {
		t.Fatalf("%v are left open in %s", open, page)
	}
	return text.String()
}

func TestHTMLHasTheTextOfTheBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 0))
	// Formulas are pictures in a page, and its reader mends bytes that are no characters.
	pieces := slices.DeleteFunc(slices.Clone(fragments), func(s string) bool { return strings.ContainsAny(s, `$\`) || s == "\xff" })
	pieces = append(pieces, "<script>", "<img src=x>", `"`)
	for range 500 {
		source, want := randomDocument(r, pieces), ""
		d := parse(source, false)
		for i := range d.Len() {
			want += d.Content(d.Block(i)).Plain
		}
		if got := pageText(t, new(Page).HTML(source, "m")); withoutSpace(got) != withoutSpace(want) {
			t.Fatalf("%q\n got %q\nwant %q", source, got, want)
		}
	}
}
