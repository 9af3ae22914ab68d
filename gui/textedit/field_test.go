package textedit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"agentdesk/gui/textedit"
	"agentdesk/gui/typeset"
)

const width = 300

func newField(text string) *textedit.Field {
	f := textedit.New(typeset.Shared())
	f.SetFormat(textedit.Format{Width: width, Text: typeset.Style{Size: 14}})
	f.SetText(text)
	return f
}

// withFonts returns a field once the fonts that its text needs have been sought.
func withFonts(text string) *textedit.Field {
	newField(text).Visible(9)
	for {
		if _, searching := typeset.Shared().Poll(); !searching {
			return newField(text)
		}
		time.Sleep(time.Millisecond)
	}
}

// marked is the text with a bar at the caret.
func marked(f *textedit.Field) string { return f.Text()[:f.Caret()] + "|" + f.Text()[f.Caret():] }

func at(markedText string) *textedit.Field {
	before, after, _ := strings.Cut(markedText, "|")
	f := newField(before + after)
	f.Select(len(before), len(before))
	return f
}

func TestMotions(t *testing.T) {
	for _, c := range []struct {
		from   string
		motion textedit.Motion
		want   string
	}{
		{"one, two  |", textedit.WordLeft, "one, |two  "},
		{"one, |two", textedit.WordLeft, "|one, two"},
		{"one|, two three", textedit.WordRight, "one, two| three"},
		{"src/ma|in.go", textedit.WordLeft, "src/|main.go"},
		{"one\r\n|two", textedit.WordLeft, "one|\r\ntwo"},
		{"one|\r\ntwo", textedit.CharacterRight, "one\r\n|two"},
		{"one\r\n|two", textedit.CharacterLeft, "one|\r\ntwo"},
		{"o|ne\r\ntwo", textedit.RowEnd, "one|\r\ntwo"},
		{"one\ntw|o", textedit.RowStart, "one\n|two"},
		{"|", textedit.WordLeft, "|"},
		{"|שלום עולם", textedit.CharacterLeft, "ש|לום עולם"},
		{"|שלום עולם", textedit.WordLeft, "שלום| עולם"},
	} {
		f := at(c.from)
		f.Move(c.motion, false)
		if got := marked(f); got != c.want {
			t.Errorf("from %q, motion %d gave %q", c.from, c.motion, got)
		}
	}
}

func TestACharacterIsPassedAndErasedWhole(t *testing.T) {
	for _, character := range []string{"e\u0301", "👩\u200d👩\u200d👧", "🇵🇹", "👍🏽", "\u1112\u1161\u11ab", "بَ"} {
		f := newField("a\n" + strings.Repeat(character, 3))
		f.Move(textedit.CharacterBack, false)
		f.Erase(textedit.CharacterBack)
		f.Erase(textedit.CharacterForward)
		if got := marked(f); got != "a\n"+character+"|" {
			t.Errorf("%q left %q", character, got)
		}
	}
}

func TestTheCaretFollowsTheDirectionOfItsText(t *testing.T) {
	places := func(text string) (xs []float32) {
		f := withFonts(text)
		f.Move(textedit.TextStart, false)
		for range utf8.RuneCountInString(text) + 1 {
			xs = append(xs, f.CaretX())
			f.Move(textedit.CharacterForward, false)
		}
		return xs
	}
	for _, text := range []string{"שלום עולם", "سلام عليكم"} {
		xs := places(text)
		for i := range xs[1:] {
			if xs[0] < width-1 || xs[i+1] >= xs[i] {
				t.Fatalf("in %q the caret goes by %v", text, xs)
			}
		}
	}
	// The Hebrew letters lie between the others, from right to left.
	if xs := places("a אבג b"); xs[2] >= xs[3] || xs[3] <= xs[4] || xs[4] <= xs[5] || xs[6] <= xs[3] {
		t.Errorf("in mixed text the caret goes by %v", xs)
	}
}

func TestUpAndDownKeepTheColumnAndEndStaysInItsRow(t *testing.T) {
	f := at("0000|00\n0\n000000")
	f.MoveRows(1, false)
	f.MoveRows(1, true)
	if got := f.Slice(f.Selection()); got != "\n0000" {
		t.Errorf("%q is selected", got)
	}
	f = at("|" + strings.Repeat("x", 200))
	f.Move(textedit.RowEnd, false)
	if row := f.CaretRow(); row.Start != 0 || f.Caret() != row.End || f.CaretX() < width-20 {
		t.Errorf("End put the caret at %d, in the row %v", f.Caret(), row.Range)
	}
}

func TestUndoGoesByWords(t *testing.T) {
	f := newField("")
	for _, r := range "one two" {
		f.Type(string(r))
	}
	f.Erase(textedit.CharacterBack)
	f.Erase(textedit.CharacterBack)
	var seen []string
	for f.CanUndo() {
		f.Undo()
		seen = append(seen, marked(f))
	}
	if got := fmt.Sprint(seen); got != "[one two| one | |]" {
		t.Errorf("undoing gave %s", got)
	}
}

func TestAnyEditingCanBeUndoneAndLeavesTheCaretInSight(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "\r\n", "é", "אב", "👍🏽", "\t", strings.Repeat("word ", 1400), strings.Repeat("é", 3400)})
	rapid.Check(t, func(t *rapid.T) {
		f := newField("start")
		for range 6 {
			motion := textedit.Motion(rapid.IntRange(0, int(textedit.TextEnd)).Draw(t, "motion"))
			switch rapid.IntRange(0, 3).Draw(t, "action") {
			case 0:
				f.Type(pieces.Draw(t, "text"))
			case 1:
				f.Erase(motion)
			case 2:
				f.Move(motion, rapid.Bool().Draw(t, "extend"))
			case 3:
				f.MoveRows(rapid.IntRange(-40, 40).Draw(t, "rows"), false)
			}
			rows := f.Visible(3)
			if !utf8.ValidString(f.Text()[:f.Caret()]) || f.Caret() < rows[0].Start || f.Caret() > rows[len(rows)-1].End {
				t.Fatalf("the caret is at %d, and the first row is %v", f.Caret(), rows[0].Range)
			}
		}
		last := f.Text()
		for f.CanUndo() {
			f.Undo()
		}
		first := f.Text()
		for f.CanRedo() {
			f.Redo()
		}
		if first != "start" || f.Text() != last {
			t.Fatalf("undoing gave %.40q, and redoing %.40q", first, f.Text())
		}
	})
}

func TestTheRowsOfALongParagraphHoldAllOfItInWholeCharacters(t *testing.T) {
	for _, unit := range []string{"some words ", "x", "👩\u200d👩\u200d👧"} {
		text := strings.Repeat(unit, 13_000/len(unit))
		end := 0
		for _, row := range newField(text).Visible(1000) {
			if row.Start != end || unit[0] != 's' && row.End%len(unit) != 0 {
				t.Fatalf("%q: the row %v follows one that ends at %d", unit, row.Range, end)
			}
			end = row.End
		}
		if end != len(text) {
			t.Errorf("%q: the rows end at %d", unit, end)
		}
	}
}
