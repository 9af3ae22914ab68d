package atspi

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDifferenceEndsAtTheCaret(t *testing.T) {
	if start, removed, inserted := difference("aab", "aaab", 1); start != 0 || removed != "" || inserted != "a" {
		t.Errorf("at %d, %q became %q", start, removed, inserted)
	}
}

func TestDifferenceIsAnEditOfWholeCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() (text string) {
		for range random.IntN(4) {
			text += []string{"a", "é", "è", "ũ", "😀"}[random.IntN(5)]
		}
		return text
	}
	for range 2000 {
		head, was, is := word(), word(), word()
		was, is, caret := head+was, head+is+word(), len(head+is)
		start, removed, inserted := difference(was, is, caret)
		rest, fits := strings.CutPrefix(was[start:], removed)
		if !fits || was[:start]+inserted+rest != is || !utf8.ValidString(removed) || !utf8.ValidString(inserted) {
			t.Fatalf("%q to %q: at %d, %q became %q", was, is, start, removed, inserted)
		}
	}
}
