package access

import (
	"slices"
	"testing"
)

func TestTextFallsIntoLinesWordsAndSentences(t *testing.T) {
	text := &Text{Content: "Één twee. Drie vier\n\n  five", Lines: []Line{{Span: Span{0, 12}}, {Span: Span{12, 21}}}}
	for unit, c := range map[string]struct {
		at   func(int) Span
		want []string
	}{
		"line":      {text.LineAt, []string{"Één twee. ", "Drie vier\n", "\n", "  five"}},
		"paragraph": {text.ParagraphAt, []string{"Één twee. Drie vier\n", "\n", "  five"}},
		"sentence":  {text.SentenceAt, []string{"Één twee. ", "Drie vier\n", "\n", "  five"}},
		"word":      {text.WordAt, []string{"Één ", "twee", ". ", "Drie ", "vier\n", "\n", "  ", "five"}},
	} {
		var got []string
		for offset := range text.Content {
			span := c.at(offset)
			if offset < span.Start || offset >= span.End {
				t.Errorf("the %s at %d is %v", unit, offset, span)
			}
			if offset == span.Start {
				got = append(got, text.Content[span.Start:span.End])
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("by %s: %q", unit, got)
		}
		if last := c.at(len(text.Content)); last.End != len(text.Content) {
			t.Errorf("the %s at the end is %v", unit, last)
		}
	}
}

func TestBoundsOfText(t *testing.T) {
	n := &Node{Bounds: Rect{100, 50, 200, 40}, Text: &Text{Content: "aaaabb",
		Lines: []Line{{Span{0, 4}, Rect{0, 0, 40, 20}}, {Span{4, 6}, Rect{0, 20, 20, 20}}}}}
	for span, want := range map[Span]Rect{{1, 2}: {110, 50, 10, 20}, {0, 4}: {100, 50, 40, 20}, {4, 6}: {100, 70, 20, 20}, {2, 5}: {100, 50, 40, 40}} {
		if got := n.BoundsOf(span); got != want {
			t.Errorf("%v lies at %v, want %v", span, got, want)
		}
	}
}
