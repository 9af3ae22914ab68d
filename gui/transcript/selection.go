package transcript

import (
	"image"
	"math"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"github.com/rivo/uniseg"
)

// A grain is what one step of a selection covers: a character, a word or a line.
type grain int

const (
	byCharacter grain = iota
	byWord
	byLine
)

// A selection runs from where it began to where it has been taken, in either direction.
type selection struct {
	active   bool
	from, to bookmark
	grain    grain
}

// selected returns the ends of the selection in order, widened to its grain.
func (v *View) selected() (start, end position, ok bool) {
	s := v.selection
	if !s.active {
		return start, end, false
	}
	start, end = s.from.position, s.to.position
	if start.compare(end) > 0 {
		start, end = end, start
	}
	if s.grain != byCharacter {
		start.offset, _ = s.grain.around(v.sheet(start).text, start.offset)
		_, end.offset = s.grain.around(v.sheet(end).text, end.offset)
	}
	if start == end {
		return start, end, false
	}
	start.offset, _ = v.sheet(start).formulaAround(start.offset)
	_, end.offset = v.sheet(end).formulaAround(end.offset)
	return start, end, true
}

// around returns the word or line of text that holds offset.
func (g grain) around(text string, offset int) (start, end int) {
	offset = min(offset, len(text))
	start = strings.LastIndexByte(text[:offset], '\n') + 1
	rest, _, _ := strings.Cut(text[start:], "\n")
	if g == byLine {
		return start, start + len(rest)
	}
	for state := -1; ; {
		var word string
		word, rest, state = uniseg.FirstWordInString(rest, state)
		end = start + len(word)
		if end > offset || rest == "" {
			return narrowWord(text, start, end, offset)
		}
		start = end
	}
}

// narrowWord parts names that Unicode joins with a full stop or a colon, as in cart.lines.
func narrowWord(text string, start, end, offset int) (int, int) {
	const joiners = ".:"
	if offset >= end || strings.ContainsAny(text[offset:offset+1], joiners) || strings.Trim(text[start:end], "0123456789,"+joiners) == "" {
		return start, end
	}
	if i := strings.IndexAny(text[offset:end], joiners); i >= 0 {
		end = offset + i
	}
	return start + strings.LastIndexAny(text[start:offset], joiners) + 1, end
}

// positionAt returns the place in the text that is nearest to a point in the view.
func (v *View) positionAt(point image.Point, g grain) (position, bool) {
	if len(v.frame) == 0 {
		return position{}, false
	}
	shown := v.frame[0]
	for _, p := range v.frame {
		if p.origin.Y <= point.Y {
			shown = p
		}
	}
	point = point.Sub(shown.origin)
	if point.Y >= shown.height {
		return shown.at.at(len(shown.text)), true
	}
	l := shown.nearestLine(point)
	if l == nil {
		return shown.at, true
	}
	x := float32(point.X - l.box.Min.X)
	offset := l.Offset(x)
	if g != byCharacter {
		offset = l.Character(x)
	}
	return shown.at.at(min(l.base+offset, len(shown.text))), true
}

func (s *sheet) nearestLine(point image.Point) *line {
	var nearest *line
	least := math.MaxInt
	for i := range s.lines {
		l := &s.lines[i]
		dx := max(l.box.Min.X-point.X, point.X-l.box.Max.X, 0)
		dy := max(l.box.Min.Y-point.Y, point.Y-l.box.Max.Y+1, 0)
		if distance := dy<<16 + dx; l.selectable() && distance < least {
			nearest, least = l, distance
		}
	}
	return nearest
}

func (v *View) extendSelection() {
	if at, ok := v.positionAt(v.pointer.at, v.selection.grain); ok && v.selection.active {
		v.selection.to = v.content.mark(at)
		v.update()
	}
}

// SelectAll selects the text of all the loaded messages.
func (v *View) SelectAll() {
	if last, ok := v.content.last(); ok {
		v.selection = selection{active: true, from: v.content.mark(position{}), to: v.content.mark(last)}
		v.update()
	}
}

// within returns the part of a block's text that lies between start and end.
func within(block position, text string, start, end position) (from, to int) {
	if block.compare(start.at(0)) < 0 || block.compare(end) > 0 {
		return 0, 0
	}
	to = len(text)
	if block == end.at(0) {
		to = wholeRune(text, end.offset)
	}
	if block == start.at(0) {
		from = wholeRune(text, start.offset)
	}
	return from, to
}

// wholeRune mends an offset that was taken before the text changed.
func wholeRune(text string, offset int) int {
	offset = min(offset, len(text))
	for 0 < offset && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// Copy puts the selection, if there is one, on the clipboard.
func (v *View) Copy() {
	if text := v.Selection(); text != "" {
		setClipboard(text)
	}
}

func setClipboard(text string) { fyne.CurrentApp().Clipboard().SetContent(text) }

// tint marks the selection and the matches of a search on the blocks of the frame.
func (v *View) tint() {
	start, end, selected := v.selected()
	for i := range v.frame {
		p := &v.frame[i]
		p.tints = v.finder.tints(p, &v.style)
		if from, to := within(p.at, p.text, start, end); selected && from < to {
			p.tints = append(p.tints, tint{start: from, end: to, colour: v.style.Selection})
		}
	}
}
