package transcript

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"github.com/rivo/uniseg"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/typeset"
)

// A caret lets the keyboard read and select the text. It is always there for a screen reader, and otherwise on
// request. Its place is the moving end of the selection. Up and Down also stop at each row of buttons.
type caret struct {
	wanted   bool
	latest   string // the key of the last message, when the caret was placed
	mark     *canvas.Rectangle
	readings map[*sheet]*reading
}

// ToggleCaret turns the caret on or off, and gives the view the keyboard.
func (v *View) ToggleCaret() {
	v.caret.wanted, v.cursor.on = !v.caret.wanted, false
	if c := v.canvas(); c != nil {
		c.Focus(v)
	}
	v.update()
}

func (v *View) usesCaret() bool { return v.caret.wanted || access.ReaderOn(v.canvas()) }

// caretPosition says where the caret is, if it shows. One that has no place yet gets one.
func (v *View) caretPosition() (position, bool) {
	if !v.usesCaret() || len(v.frame) == 0 || v.canvas().Focused() != v {
		return position{}, false
	}
	if !v.selection.active {
		at := v.firstInSight()
		if v.place.following {
			at = v.firstReadable(position{message: v.content.len() - 1})
		}
		if v.readingAt(at).role == access.None {
			before, found := v.neighbour(at, -1, false)
			if !found { // placed now, it would stay below what is still to load
				return position{}, false
			}
			at = before
		}
		v.setCaret(at, false)
	}
	return v.selection.to.position, true
}

// refreshCaret forgets a place that the reader has left behind, when the focus comes back.
func (v *View) refreshCaret() {
	if _, _, selected := v.selected(); selected || !v.selection.active || v.pointer.pressed || !v.usesCaret() {
		return
	}
	news := v.place.following && v.caret.latest != v.content.source.Key(v.content.len()-1)
	if news || v.inFrame(v.selection.to.at(0)) == nil {
		v.selection = selection{}
	}
}

func (v *View) setCaret(at position, extend bool) {
	mark := v.content.mark(at)
	if !extend || !v.selection.active {
		v.selection.from = mark
	}
	v.selection = selection{active: true, from: v.selection.from, to: mark}
	v.cursor.on, v.caret.latest = false, v.content.source.Key(v.content.len()-1)
}

// selectText is a screen reader's way to put the caret somewhere.
func (v *View) selectText(anchor, at position) {
	v.canvas().Focus(v)
	v.setCaret(anchor, false)
	v.moveCaret(at, true)
}

func (v *View) moveCaret(at position, extend bool) {
	v.setCaret(at, extend)
	v.bringSideways(at)
	v.bringIntoSight(at, v.caretBox(at))
}

// bringIntoSight scrolls as little as shows a part of a block.
func (v *View) bringIntoSight(at position, box image.Rectangle) {
	margin := min(v.style.px(arrowStep), v.extent.Y/4)
	top, bottom := max(v.marginTop(), 0), v.extent.Y
	if p := v.inFrame(at.at(0)); p != nil && top <= p.origin.Y+box.Min.Y && p.origin.Y+box.Max.Y <= bottom {
		v.update()
		return
	}
	y := top + margin
	if len(v.frame) > 0 && at.compare(v.place.top.position) > 0 {
		y = max(top, bottom-margin-box.Dy())
	}
	v.askedAbove = false
	v.jumpTo(at.at(0), y-box.Min.Y+v.sheet(at).lineTop(0))
	v.tellScrolled()
}

func (v *View) inFrame(block position) *placed {
	if i := slices.IndexFunc(v.frame, func(p placed) bool { return p.at == block }); i >= 0 {
		return &v.frame[i]
	}
	return nil
}

// caretBox is where the caret lies in its sheet.
func (v *View) caretBox(at position) image.Rectangle {
	s, width := v.sheet(at), max(2, v.style.px(1.5))
	var holder *line
	for i := range s.lines {
		l := &s.lines[i]
		if holder == nil || l.selectable() && l.base+l.Start <= at.offset && (!holder.selectable() || l.base+l.Start > holder.base+holder.Start) {
			holder = l
		}
	}
	if holder == nil {
		return image.Rect(0, 0, width, s.height)
	}
	x := holder.box.Min.X + typeset.Round(holder.Caret(min(max(at.offset-max(holder.base, 0), holder.Start), holder.End)))
	return image.Rect(x, holder.box.Min.Y, x+width, holder.box.Max.Y)
}

// caretMark is the caret to draw, or nil.
func (v *View) caretMark() fyne.CanvasObject {
	at, ok := v.caretPosition()
	p := v.inFrame(at.at(0))
	if !ok || p == nil {
		return nil
	}
	box := v.caretBox(at).Add(p.origin).Intersect(image.Rectangle{Max: v.extent})
	if box.Empty() {
		return nil
	}
	if v.caret.mark == nil {
		v.caret.mark = &canvas.Rectangle{}
	}
	kit.Fill(v.caret.mark, v.style.Accent, kit.Frame(v.rect(box)))
	return v.caret.mark
}

func (v *View) firstInSight() position {
	return v.firstReadable(v.place.top.position)
}

// firstReadable is a position itself if its block has something to read, or else the start of the next that has.
func (v *View) firstReadable(at position) position {
	if v.readingAt(at).role != access.None {
		return at
	}
	next, _ := v.neighbour(at, 1, false)
	return next
}

// neighbour finds the nearest block in a direction that has text, or with buttons those too. If there is none it returns at.
func (v *View) neighbour(at position, direction int, buttons bool) (position, bool) {
	step := v.content.next
	if direction < 0 {
		step = v.content.previous
	}
	for next, ok := step(at); ok; next, ok = step(next) {
		if r := v.readingAt(next); r.role != access.None || buttons && r.buttons != nil {
			return next, true
		}
	}
	return at, false
}

// caretKey reports whether the key was for the caret.
func (v *View) caretKey(key fyne.KeyName, shift bool) bool {
	at, ok := v.caretPosition()
	if !ok {
		return false
	}
	if chosen, onControl := v.underCursor(); onControl {
		return v.leaveControl(chosen, key)
	}
	text := &v.readingAt(at).text
	at.offset = wholeRune(text.Content, at.offset)
	switch key {
	case fyne.KeyUp, fyne.KeyDown:
		v.stepLine(at, kit.Step(key), shift)
	case fyne.KeyLeft:
		v.stepWithin(at, -1, shift, characterAt)
	case fyne.KeyRight:
		v.stepWithin(at, 1, shift, characterAt)
	case fyne.KeyHome:
		v.moveCaret(at.at(text.LineAt(at.offset).Start), shift)
	case fyne.KeyEnd:
		v.moveCaret(at.at(lineEnd(text, at.offset)), shift)
	case fyne.KeyPageUp, fyne.KeyPageDown:
		v.ScrollKey(key)
		v.moveCaret(v.firstInSight(), shift)
	case fyne.KeyReturn, fyne.KeyEnter:
		v.activateAt(at) // passed on, it would send a draft
	default:
		return false
	}
	return true
}

// caretShortcut is caretKey for Ctrl with an arrow, Home or End.
func (v *View) caretShortcut(shortcut fyne.Shortcut) bool {
	keys, custom := shortcut.(*desktop.CustomShortcut)
	at, ok := v.caretPosition()
	if !ok || !custom || keys.Modifier&^fyne.KeyModifierShift != fyne.KeyModifierControl {
		return false
	}
	shift := keys.Modifier&fyne.KeyModifierShift != 0
	at.offset = wholeRune(v.readingAt(at).text.Content, at.offset)
	toMessage := func(i int) { v.moveCaret(v.firstReadable(position{message: min(max(i, 0), v.content.len()-1)}), shift) }
	switch keys.KeyName {
	case fyne.KeyLeft:
		v.stepWithin(at, -1, shift, (*access.Text).WordAt)
	case fyne.KeyRight:
		v.stepWithin(at, 1, shift, wordAhead)
	case fyne.KeyUp:
		if at.compare(v.firstReadable(position{message: at.message})) <= 0 {
			at.message--
		}
		toMessage(at.message)
	case fyne.KeyDown:
		toMessage(at.message + 1)
	case fyne.KeyHome:
		toMessage(0)
	case fyne.KeyEnd:
		end, _ := v.neighbour(position{message: v.content.len()}, -1, false)
		v.moveCaret(end.at(len(v.readingAt(end).text.Content)), shift)
		v.ScrollToEnd()
	default:
		return false
	}
	return true
}

func lineEnd(text *access.Text, offset int) int {
	line := text.LineAt(offset)
	if line.End == len(text.Content) {
		return line.End
	}
	return characterAt(text, line.End-1).Start
}

func characterAt(text *access.Text, offset int) access.Span {
	within := text.LineAt(offset)
	for state := -1; ; {
		var character string
		character, _, _, state = uniseg.FirstGraphemeClusterInString(text.Content[within.Start:within.End], state)
		end := within.Start + len(character)
		if end > offset || end == within.End {
			return access.Span{Start: within.Start, End: end}
		}
		within.Start = end
	}
}

// wordAhead ends where the next word does, as in other programs, so that the caret stays in a link that it has just passed.
func wordAhead(text *access.Text, offset int) access.Span {
	start := len(text.Content) - len(strings.TrimLeftFunc(text.Content[offset:], unicode.IsSpace))
	word := text.Content[start:text.WordAt(start).End]
	return access.Span{Start: start, End: start + len(strings.TrimRightFunc(word, unicode.IsSpace))}
}

// stepWithin moves by a character or a word, and on into the next block.
func (v *View) stepWithin(at position, direction int, extend bool, unitAt func(*access.Text, int) access.Span) {
	text := &v.readingAt(at).text
	switch end := unitAt(text, at.offset).End; {
	case direction < 0 && at.offset > 0:
		at.offset = unitAt(text, at.offset-1).Start
	case direction > 0 && at.offset < end:
		at.offset = end
	default:
		next, ok := v.neighbour(at, direction, false)
		if !ok {
			return
		}
		if text := &v.readingAt(next).text; direction < 0 && text.Content != "" {
			next.offset = unitAt(text, len(text.Content)-1).Start
		}
		at = next
	}
	v.moveCaret(at, extend)
}

// stepLine goes to the start of the next line, or to the first of a row of buttons.
func (v *View) stepLine(at position, direction int, extend bool) {
	r := v.readingAt(at)
	line := r.text.LineAt(at.offset)
	byLines := r.role == access.Paragraph || r.role == access.Heading
	switch {
	case byLines && direction < 0 && line.Start > 0:
		v.moveCaret(at.at(r.text.LineAt(line.Start-1).Start), extend)
	case byLines && direction > 0 && line.End < len(r.text.Content):
		v.moveCaret(at.at(line.End), extend)
	case direction > 0 && r.buttons != nil && !extend:
		v.chooseZone(at, r.buttons[0].zone)
	default:
		v.stepBlock(at, direction, extend)
	}
}

func (v *View) stepBlock(from position, direction int, extend bool) {
	at, ok := v.neighbour(from, direction, !extend)
	r := v.readingAt(at)
	switch {
	case !ok && extend && direction > 0:
		v.moveCaret(at.at(len(r.text.Content)), true)
	case !ok:
	case r.buttons != nil && !extend && (direction < 0 || r.role == access.None):
		v.chooseZone(at, r.buttons[0].zone)
	case direction < 0:
		v.moveCaret(at.at(r.lastLine()), extend)
	default:
		v.moveCaret(at, extend)
	}
}

func (r *reading) lastLine() int {
	return r.text.LineAt(max(0, len(r.text.Content)-1)).Start
}

// leaveControl lets Up and Down go from a link or a button back into the text. The cursor has the other keys.
func (v *View) leaveControl(chosen stop, key fyne.KeyName) bool {
	if key != fyne.KeyUp && key != fyne.KeyDown {
		return false
	}
	holder := slices.IndexFunc(v.frame, func(p placed) bool { return chosen.block == blockID{p.part, p.at.block} })
	at := v.frame[holder].at
	if r := v.readingAt(at); key == fyne.KeyUp && r.role != access.None {
		v.moveCaret(at.at(r.lastLine()), false)
	} else {
		v.stepBlock(at, kit.Step(key), false)
	}
	return true
}

// chooseZone puts the cursor on a link or a button.
func (v *View) chooseZone(at position, zone int) {
	z := v.sheet(at).zones[zone]
	v.bringIntoSight(at, z.Rectangle)
	v.cursor.on, v.cursor.at = true, stop{z, blockID{v.content.part(at), at.block}, at.message, zone}
	v.update()
}

// activateAt follows the link that the caret is in, or else does what a click on its block does.
func (v *View) activateAt(at position) {
	r := v.readingAt(at)
	zone := r.main
	for _, link := range r.links {
		if r.role != access.Button && link.span.Start <= at.offset && at.offset <= link.span.End {
			zone = link.zone
		}
	}
	if zone != noZone {
		v.activate(at, zone)
	}
}

func (v *View) activate(at position, zone int) {
	z := v.sheet(at).zones[zone]
	if p := v.inFrame(at.at(0)); p != nil {
		v.activated = image.Pt(z.Min.X, z.Max.Y).Add(p.origin)
	}
	z.do()
}
