package transcript

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
)

const (
	barWidth, barReach = 5, 14 // the pointer finds the bar further out than it is drawn
	minThumb           = 32

	typicalBlocks = 8  // in a message that has not been read
	typicalHeight = 24 // of a block
)

// The scroll bar counts blocks rather than pixels, since most of the text has no height yet.
type scrollBar struct {
	thumb       *canvas.Rectangle
	needed      bool
	top, length int // of the thumb, in device pixels

	// While the thumb is dragged:
	ruler ruler // fixed, or reading the messages on the way would move it
	grip  int
}

func newScrollBar() scrollBar {
	return scrollBar{thumb: &canvas.Rectangle{CornerRadius: barWidth / 2.0}}
}

// A ruler estimates the number of blocks before each message.
type ruler struct {
	messages int
	known    []measured
}

type measured struct{ index, blocks int }

func (r *ruler) measure(c *content) {
	r.messages, r.known = c.len(), r.known[:0]
	for _, m := range c.messages {
		if 0 <= m.index && m.index < r.messages {
			r.known = append(r.known, measured{m.index, m.blocks})
		}
	}
}

func (r *ruler) before(message int) int {
	blocks := message * typicalBlocks
	for _, m := range r.known {
		if m.index < message {
			blocks += m.blocks - typicalBlocks
		}
	}
	return blocks
}

// messageAt returns the message that holds a block, and how far into the message that is, from 0 to 1.
func (r *ruler) messageAt(block float64) (index int, within float64) {
	low, high := 0, r.messages-1
	for low < high {
		if middle := (low + high + 1) / 2; float64(r.before(middle)) <= block {
			low = middle
		} else {
			high = middle - 1
		}
	}
	start := r.before(low)
	return low, min(1, (block-float64(start))/float64(max(1, r.before(low+1)-start)))
}

// travel returns how many blocks lie above the screen, and how many would at the end.
func (v *View) travel() (above, most float64) {
	r := &v.bar.ruler
	locate := func(p placed, y int) float64 {
		blocks := r.before(p.at.message) + p.part.before + p.at.block
		return float64(blocks) + min(1, max(0, float64(y-p.origin.Y)/float64(max(1, p.height))))
	}
	if !v.atStart() {
		above = locate(v.frame[0], 0)
	}
	return above, above + max(0, float64(r.before(r.messages))-locate(v.frame[len(v.frame)-1], v.extent.Y))
}

// atStart allows for blocks that lie wholly in a pane's negative margin.
func (v *View) atStart() bool {
	for at, y := v.frame[0].at, v.frame[0].origin.Y; y >= v.marginTop(); y -= v.sheet(at).height {
		var more bool
		at, more = v.content.previous(at)
		if !more {
			return true
		}
	}
	return false
}

func (v *View) placeScrollBar() {
	bar := &v.bar
	bar.needed = len(v.frame) > 0 && (v.spare < 0 || !v.atStart())
	if !bar.needed {
		return
	}
	if !v.pointer.onBar {
		bar.ruler.measure(&v.content)
		above, most := v.travel()
		height, outside := float64(v.extent.Y), float64(max(1, bar.ruler.before(bar.ruler.messages)*v.style.px(typicalHeight)))
		bar.length = max(v.device(minThumb), int(height*min(0.9, height/outside)))
		bar.top = int(float64(v.extent.Y-bar.length) * above / max(most, 1e-3))
	}
	if bar.thumb.FillColor != v.style.Edge {
		bar.thumb.FillColor = v.style.Edge
		bar.thumb.Refresh()
	}
	bar.thumb.Resize(fyne.NewSize(barWidth, float32(bar.length)/v.scale))
	bar.thumb.Move(fyne.NewPos(v.Size().Width-barWidth-2, float32(bar.top)/v.scale))
}

// grabThumb starts a drag. A press beside the thumb brings its middle there.
func (v *View) grabThumb(y int) {
	v.bar.grip = y - v.bar.top
	if v.bar.grip < 0 || v.bar.grip > v.bar.length {
		v.bar.grip = v.bar.length / 2
		v.dragThumb(y)
	}
}

func (v *View) dragThumb(y int) {
	bar := &v.bar
	room := max(1, v.extent.Y-bar.length)
	bar.top = min(max(y-bar.grip, 0), room)
	bar.ruler.messages = v.content.len()
	if bar.ruler.messages == 0 {
		return
	}
	// The block that is a given way through the text goes the same way down the screen.
	fraction := float64(bar.top) / float64(room)
	index, within := bar.ruler.messageAt(fraction * float64(bar.ruler.before(bar.ruler.messages)))
	m := v.content.message(index)
	rest := min(within*float64(m.blocks), float64(m.blocks)-1e-3)
	at := position{message: index, block: int(rest)}
	at.part = slices.IndexFunc(m.parts, func(p *part) bool {
		if !p.hidden && at.block >= p.len() {
			at.block -= p.len()
			return false
		}
		return !p.hidden
	})
	s := v.sheet(at)
	line := int(fraction*float64(v.extent.Y-v.marginBottom()-v.marginTop()-1)-(rest-float64(int(rest)))*float64(s.height)) + v.marginTop()
	v.jumpTo(at, line+s.lineTop(0))
}
