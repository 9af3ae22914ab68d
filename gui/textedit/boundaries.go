package textedit

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A paragraph is shaped whole up to longParagraph bytes. Its rest is cut near each multiple of cutEvery,
// so that the cuts around any offset can be found without reading from the paragraph's start.
const (
	longParagraph = 4096
	cutEvery      = 2048
	cutReach      = 256 // how far a cut moves to find a space
	longestBlock  = longParagraph + 2*cutEvery
)

// A block is what is shaped at once: a paragraph without its line end, or a piece of a long one.
type block struct {
	Range
	next int // where the next block starts; beyond the text for the last
}

func (b *Buffer) blockAt(offset int) block {
	from, to := max(0, offset-longestBlock), min(len(b.text), offset+longestBlock)
	start, end := from+bytes.LastIndexByte(b.text[from:offset], '\n')+1, to
	if i := bytes.IndexByte(b.text[offset:to], '\n'); i >= 0 {
		end = offset + i
	}
	next := end + 1
	if end > start && bytes.HasPrefix(b.text[end-1:], []byte("\r\n")) {
		end--
	}
	for at := (start + longParagraph + cutEvery - 1) / cutEvery * cutEvery; at+cutReach < end; at += cutEvery {
		cut := at + firstCut(b.text[at:at+cutReach])
		if cut > offset {
			return block{Range{start, cut}, cut}
		}
		start = cut
	}
	return block{Range{start, end}, next}
}

// firstCut finds a boundary in text that may start in the middle of a character.
func firstCut(text []byte) int {
	if space := bytes.IndexByte(text, ' '); space >= 0 {
		return space + 1
	}
	rest := text
	for !utf8.RuneStart(rest[0]) {
		rest = rest[1:]
	}
	for range 2 { // the first may be only the tail of a character, and end too early
		_, rest, _, _ = uniseg.FirstGraphemeCluster(rest, -1)
	}
	cut := min(len(text)-len(rest), len(text)-1)
	for !utf8.RuneStart(text[cut]) {
		cut--
	}
	return cut
}

// characterAfter is the end of the character at offset, as a reader sees it.
func (b *Buffer) characterAfter(offset int) int {
	character, _, _, _ := uniseg.FirstGraphemeCluster(b.text[offset:min(len(b.text), offset+longestBlock)], -1)
	return offset + len(character)
}

func (b *Buffer) characterBefore(offset int) int {
	if offset == 0 {
		return 0
	}
	start := b.blockAt(offset - 1).Start
	start += max(0, bytes.LastIndexByte(b.text[start:offset], ' '))
	for {
		next := b.characterAfter(start)
		if next >= offset {
			return start
		}
		start = next
	}
}

// segments splits a block into words and what lies between them.
func (b *Buffer) segments(in Range) (all []Range) {
	for at, state := in.Start, -1; at < in.End; {
		var segment []byte
		segment, _, state = uniseg.FirstWord(b.text[at:in.End], state)
		all = append(all, Range{at, at + len(segment)})
		at += len(segment)
	}
	return all
}

func (b *Buffer) isWord(segment Range) bool {
	return strings.ContainsFunc(b.Slice(segment), func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.So) })
}

// wordAfter is the end of the next word. It stops at both sides of a line end.
func (b *Buffer) wordAfter(offset int) int {
	in := b.blockAt(offset)
	if offset >= in.End {
		return b.characterAfter(offset)
	}
	for _, segment := range b.segments(in.Range) {
		if segment.End > offset && b.isWord(segment) {
			return segment.End
		}
	}
	return in.End
}

func (b *Buffer) wordBefore(offset int) int {
	in := b.blockAt(max(offset-1, 0))
	if offset > in.End {
		return in.End
	}
	start := in.Start
	for _, segment := range b.segments(in.Range) {
		if segment.Start < offset && b.isWord(segment) {
			start = segment.Start
		}
	}
	return start
}

// WordAt is what a double click on the character at offset selects.
func (b *Buffer) WordAt(offset int) Range {
	for _, segment := range b.segments(b.blockAt(offset).Range) {
		if segment.End > offset {
			return segment
		}
	}
	return Range{offset, offset}
}

// ParagraphAt is what a triple click selects.
func (b *Buffer) ParagraphAt(offset int) Range {
	start := bytes.LastIndexByte(b.text[:offset], '\n') + 1
	paragraph, _, _ := bytes.Cut(b.text[start:], []byte("\n"))
	return Range{start, start + len(bytes.TrimSuffix(paragraph, []byte("\r")))}
}
