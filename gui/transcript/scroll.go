package transcript

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
)

const (
	wheelFactor = 2.4 // Fyne's notch is barely a line
	arrowStep   = 44
)

// A place is where the reader is in one conversation.
type place struct {
	following bool     // the end of the text stays at the bottom of the view
	top       bookmark // otherwise the line that holds this position...
	y         int      // ...starts this far below the top of the view
	held      bool     // top stays even if its message is replaced
	folds     map[foldID]bool
	choices   map[choiceID]choice
}

// A placed is a sheet on screen.
type placed struct {
	*sheet
	at     position
	part   *part // nil for an overlay
	origin image.Point
	tints  []tint
}

func (v *View) marginTop() int {
	switch {
	case v.finder.open:
		return v.device(findBarHeight)
	case v.pane:
		return -v.style.px(messageGap)
	}
	return v.style.px(4)
}

func (v *View) marginBottom() int {
	if v.pane {
		return 0
	}
	return v.style.px(16)
}

// arrange works out which blocks are on screen, and where.
func (v *View) arrange() {
	v.fillFrame()
	// A little room may open below the end, so that text which shrinks does not move the top line.
	if slack := v.extent.Y / 2; v.spare > slack || v.pane && v.spare > 0 {
		v.place.y += v.spare
		v.fillFrame()
	}
}

func (v *View) fillFrame() {
	v.frame, v.spare = v.frame[:0], 0
	if v.content.len() == 0 {
		return
	}
	at, y := v.topBlock()
	for more := true; more; at, more = v.content.next(at) {
		s := v.sheet(at)
		if y >= v.extent.Y && len(v.frame) > 0 && s.height > 0 {
			v.spare = -v.extent.Y
			break
		}
		v.frame = append(v.frame, placed{sheet: s, at: at, part: v.content.part(at), origin: image.Pt(v.left, y)})
		y += s.height
		v.spare = v.extent.Y - v.marginBottom() - y
	}
	v.remember(v.frame[0])
}

// topBlock returns the first block on screen, and where it starts.
func (v *View) topBlock() (at position, y int) {
	if v.place.following && !v.pointer.pressed {
		at, _ = v.content.last()
		y = v.extent.Y - v.marginBottom() - v.sheet(at).height
	} else {
		at = v.place.top.at(0)
		at.block, _ = v.content.nearestShown(v.content.part(at), at.block)
		y = v.place.y - v.sheet(at).lineTop(v.place.top.offset)
	}
	for y > 0 || at == (position{}) {
		above, ok := v.content.previous(at)
		if !ok {
			y = min(y, v.marginTop())
			break
		}
		at, y = above, y-v.sheet(above).height
	}
	for height := v.sheet(at).height; y+height <= 0; height = v.sheet(at).height {
		below, ok := v.content.next(at)
		if !ok {
			break
		}
		at, y = below, y+height
	}
	return at, y
}

// remember makes the top line the view's place. The offset stays as it is while it lies in
// that line, or the place would creep backwards as the window is resized.
func (v *View) remember(top placed) {
	offset := 0
	if i := slices.IndexFunc(top.lines, func(l line) bool { return l.selectable() && top.origin.Y+l.box.Max.Y > 0 }); i >= 0 {
		l, old := &top.lines[i], v.place.top
		offset = l.base + l.Start
		if old.at(0) == top.at && offset < old.offset && old.offset < l.base+l.End {
			offset = old.offset
		}
	}
	v.place.top, v.place.y = v.content.mark(top.at.at(offset)), top.origin.Y+top.lineTop(offset)
}

// scrollBy moves down the text by some device pixels. Reaching the end resumes following.
func (v *View) scrollBy(distance int) {
	if distance != 0 {
		v.place.following = v.place.following && distance > 0
		v.place.y -= distance
		v.askedAbove = v.askedAbove && distance > 0
	}
	if v.style.width > 0 && v.extent.Y > 0 && v.content.len() > 0 {
		v.fillFrame()
		if v.spare >= 0 {
			v.place.y += v.spare
			v.place.following = !v.pane
		}
	}
	v.update()
	if distance != 0 {
		v.tellScrolled()
	}
}

func (v *View) tellScrolled() {
	if v.OnScrolled != nil {
		v.OnScrolled()
	}
}

// jumpTo puts the line that holds at y pixels below the top.
func (v *View) jumpTo(at position, y int) {
	v.place.following, v.place.top, v.place.y = false, v.content.mark(at), y
	v.scrollBy(0)
}

// ScrollToEnd shows the latest text, and follows it.
func (v *View) ScrollToEnd() {
	if last, ok := v.content.last(); ok && v.pane {
		v.jumpTo(last, 0)
		return
	}
	v.place.following, v.place.held = !v.pane, false
	v.update()
}

// ScrollKey scrolls for a page, arrow, Home or End key, and reports whether key was one.
func (v *View) ScrollKey(key fyne.KeyName) bool {
	step := v.style.px(arrowStep)
	page := max(v.extent.Y-step, v.extent.Y/2)
	switch key {
	case fyne.KeyUp:
		v.scrollBy(-step)
	case fyne.KeyDown:
		v.scrollBy(step)
	case fyne.KeyPageUp:
		v.scrollBy(-page)
	case fyne.KeyPageDown:
		v.scrollBy(page)
	case fyne.KeyHome:
		if v.content.len() > 0 {
			v.jumpTo(position{}, v.extent.Y)
		}
		v.tellScrolled()
	case fyne.KeyEnd:
		v.ScrollToEnd()
		v.tellScrolled()
	default:
		return false
	}
	return true
}

// Scrolled implements fyne.Scrollable.
func (v *View) Scrolled(e *fyne.ScrollEvent) {
	point := v.devicePoint(e.Position)
	across, down := -v.device(e.Scrolled.DX*wheelFactor), -v.device(e.Scrolled.DY*wheelFactor)
	if max(across, -across) > max(down, -down) {
		v.wheelSideways(point.Y, across)
	} else {
		v.scrollBy(down)
	}
	v.hover(point)
}

// Reveal scrolls to an item and opens it. With no item of that key, it scrolls to the message.
func (v *View) Reveal(messageKey, itemKey string) {
	index, ok := v.content.find(messageKey)
	if !ok {
		return
	}
	m, at := v.content.message(index), position{message: index}
	if i := slices.IndexFunc(m.parts, func(p *part) bool { return p.item.Key == itemKey }); i >= 0 {
		at.part = i
		v.place.folds[m.parts[i].id()] = true
		v.content.unfold(m.parts[i])
	}
	v.jumpTo(at, v.extent.Y/4)
}

// toggle opens or closes a fold, which stays where it is on screen.
func (v *View) toggle(p *part) {
	v.place.folds[p.id()] = !p.outer.open
	v.place.following = false
	v.content.invalidate()
	v.relocate()
	v.scrollBy(0)
}
