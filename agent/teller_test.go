package agent

import (
	"testing"

	"pgregory.net/rapid"
)

func told(held Message) (*Teller, *Fold) {
	fold := NewFold(held)
	return NewTeller(held, func(e Event) { _ = fold.Apply(e) }), fold
}

func TestARetellingDoublesNothingHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ab ]{0,30}`).Draw(t, "text")
		teller, fold := told(Message{Parts: []Part{{Kind: Text, Text: text[:rapid.IntRange(0, len(text)).Draw(t, "held")]}}})
		for _, end := range []int{rapid.IntRange(0, len(text)).Draw(t, "drop"), len(text)} {
			teller.Rewind()
			for at := 0; at < end; {
				next := rapid.IntRange(at+1, end).Draw(t, "cut")
				teller.Say(text[at:next])
				at = next
			}
		}
		if got := fold.Message().Text(); got != text {
			t.Fatalf("got %q", got)
		}
	})
}

func TestARetellingThatDiffersReplacesOnlyTheText(t *testing.T) {
	teller, fold := told(Message{})
	teller.Think("hm")
	teller.Call(ToolCall{ID: "c", Progress: Completed})
	teller.Attach(File{Name: "a"})
	teller.Say("draft")

	teller.Rewind()
	teller.Think("other")
	teller.Call(ToolCall{ID: "c", Progress: Pending})
	teller.Attach(File{Name: "a"})
	teller.Say("done\n")
	teller.Paragraph()
	teller.Say("more")
	m := fold.Message()
	if m.Text() != "done\n\nmore" || m.Parts[0].Text != "hm" || fold.Tool("c").Progress != Completed || len(m.Parts) != 4 {
		t.Errorf("got %+v", m.Parts)
	}

	teller.Rewind()
	teller.Say("do")
	teller.CatchUp()
	if teller.Say("!"); fold.Message().Text() != "done\n\nmore!" {
		t.Errorf("after a short telling: %q", fold.Message().Text())
	}
}
