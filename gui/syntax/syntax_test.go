package syntax

import (
	"runtime"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

func colour(c *Colours, language, code string, growing bool) {
	var h Highlighter
	h.Want(c, language, code, growing)
	for h.Start(); h.Busy() && !h.Collect(); {
		runtime.Gosched()
	}
}

func classOf(c *Colours, code, word string) Class {
	at := strings.LastIndex(code, word)
	if runs := c.Runs(at, at+1); len(runs) > 0 {
		return runs[0].Class
	}
	return Plain
}

func TestClassesLandOnTheirTokens(t *testing.T) {
	const code = "// 请 note\r\nfunc run() { return \"text\", 42, other }"
	var c Colours
	colour(&c, "go", code, false)
	for word, want := range map[string]Class{"note": Comment, "func": Keyword, "run": Name, "text": String, "42": Number, "other": Plain} {
		if got := classOf(&c, code, word); got != want {
			t.Errorf("%s has class %d, want %d", word, got, want)
		}
	}
	if colour(&c, "no such language", code, false); classOf(&c, code, "func") != Plain {
		t.Error("an unknown language has colours")
	}
}

func TestALexerThatPanicsLeavesTheRestPlain(t *testing.T) {
	lexers.Register(chroma.MustNewLexer(&chroma.Config{Name: "faulty"}, func() chroma.Rules {
		timeOut := chroma.MutatorFunc(func(*chroma.LexerState) error { panic("match timeout") })
		return chroma.Rules{"root": {{Pattern: "if", Type: chroma.Keyword}, {Pattern: " ", Mutator: timeOut}, {Pattern: "later", Type: chroma.Keyword}}}
	}))
	const code = "if later"
	var c Colours
	colour(&c, "faulty", code, false)
	if classOf(&c, code, "if") != Keyword || classOf(&c, code, "later") != Plain {
		t.Errorf("the runs are %v", c.runs)
	}
}

func TestALongStringKeepsItsColourAsCodeGrows(t *testing.T) {
	code := strings.Repeat("x = 1\n", 100) + `s = """` + strings.Repeat("if inside\n", 100) + `"""` + strings.Repeat("\nreturn 2", 100)
	var c Colours
	for end := 0; end < len(code); end += 37 {
		colour(&c, "python", code[:end], true)
	}
	if classOf(&c, code, "inside") != String || classOf(&c, code[:len(code)-40], "return") != Keyword || c.read.from == 0 {
		t.Errorf("last read from %d: %v", c.read.from, c.runs)
	}
}
