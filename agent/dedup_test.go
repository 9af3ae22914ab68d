package agent

import (
	"testing"

	"pgregory.net/rapid"
)

func deduplicated(held Message) (*Deduplicator, *Fold) {
	fold := NewFold(held)
	return NewDeduplicator(held, func(e Event) { _ = fold.Apply(e) }), fold
}

func TestASecondPassDoublesNothingHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ab ]{0,30}`).Draw(t, "text")
		dedup, fold := deduplicated(Message{Parts: []Part{{Kind: Text, Text: text[:rapid.IntRange(0, len(text)).Draw(t, "held")]}}})
		for _, end := range []int{rapid.IntRange(0, len(text)).Draw(t, "drop"), len(text)} {
			dedup.Rewind()
			for at := 0; at < end; {
				next := rapid.IntRange(at+1, end).Draw(t, "cut")
				dedup.Text(text[at:next])
				at = next
			}
		}
		if got := fold.Message().Text(); got != text {
			t.Fatalf("got %q", got)
		}
	})
}

func TestASecondPassThatDiffersReplacesOnlyTheText(t *testing.T) {
	dedup, fold := deduplicated(Message{})
	dedup.Thinking("hm")
	dedup.Call(ToolCall{ID: "c", Progress: Completed})
	dedup.File(File{Name: "a"})
	dedup.Text("draft")

	dedup.Rewind()
	dedup.Thinking("other")
	dedup.Call(ToolCall{ID: "c", Progress: Pending})
	dedup.File(File{Name: "a"})
	dedup.Text("done\n")
	dedup.Paragraph()
	dedup.Text("more")
	m := fold.Message()
	if m.Text() != "done\n\nmore" || m.Parts[0].Text != "hm" || fold.Tool("c").Progress != Completed || len(m.Parts) != 4 {
		t.Errorf("got %+v", m.Parts)
	}

	dedup.Rewind()
	dedup.Text("do")
	dedup.SkipToEnd()
	dedup.Text("!")
	if fold.Message().Text() != "done\n\nmore!" {
		t.Errorf("after a short pass: %q", fold.Message().Text())
	}
}
