package turns

import (
	"testing"

	"agentdesk/agent/markdown"
)

func TestLiteralTextIsNoFormula(t *testing.T) {
	for _, text := range []string{"a [b_c] d", "[ x ]", `\(x\) and \[x^2\]`, "$x$ and $$y$$"} {
		var doc markdown.Document
		doc.Update(literal(text), false)
		if got := doc.Content(doc.Block(0)); got.Plain != text || len(got.Spans) != 1 || got.Spans[0].Style != 0 {
			t.Errorf("%q shows as %+v", text, got)
		}
	}
}
