package kit

import (
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/textedit"
)

// An areaPointer is what an Area remembers of the mouse.
type areaPointer struct {
	at      fyne.Position
	pressed time.Time
	clicks  int            // 2 selects words, and 3 paragraphs
	origin  textedit.Range // what the last of those clicks selected
	onThumb bool           // the drag scrolls
	ticker  Ticker         // extends the selection while a drag is above or below the text
}

// Cursor implements desktop.Cursorable.
func (a *Area) Cursor() desktop.Cursor { return desktop.TextCursor }

// MouseDown implements desktop.Mouseable.
func (a *Area) MouseDown(e *desktop.MouseEvent) {
	const near = 4
	if a.disabled {
		return
	}
	CanvasFor(a).Focus(a)
	if e.Button != desktop.MouseButtonPrimary {
		return
	}
	p, moved := &a.pointer, e.Position.Subtract(a.pointer.at)
	if time.Since(p.pressed) > fyne.CurrentApp().Driver().DoubleTapDelay() || math.Hypot(float64(moved.X), float64(moved.Y)) > near {
		p.clicks = 0
	}
	p.at, p.pressed, p.clicks = e.Position, time.Now(), p.clicks%3+1
	p.onThumb = a.screen.thumb.Visible() && e.Position.X > a.Size().Width-areaPadding
	a.composition = composition{}
	p.origin = a.unitUnderPointer()
	a.followPointer(e.Modifier&fyne.KeyModifierShift != 0)
}

// MouseUp implements desktop.Mouseable.
func (a *Area) MouseUp(*desktop.MouseEvent) {}

// Dragged implements fyne.Draggable.
func (a *Area) Dragged(e *fyne.DragEvent) {
	const rowTime = 60 * time.Millisecond
	p := &a.pointer
	p.at = e.Position
	outside := !p.onThumb && (p.at.Y < 0 || p.at.Y > a.Size().Height)
	var last time.Time
	p.ticker.Keep(outside, func() {
		if time.Since(last) > rowTime {
			last = time.Now()
			a.followPointer(true)
		}
	})
	if !outside {
		a.followPointer(true)
	}
}

// DragEnd implements fyne.Draggable.
func (a *Area) DragEnd() {
	a.pointer.ticker.Keep(false, nil)
	a.followPointer(true)
	CanvasFor(a).Focus(a) // Fyne takes the focus away if the button is released elsewhere
}

// TappedSecondary implements fyne.SecondaryTappable.
func (a *Area) TappedSecondary(e *fyne.PointEvent) {
	if !a.disabled {
		a.showMenu(e.AbsolutePosition)
	}
}

func (a *Area) underPointer() (row textedit.Row, x float32) {
	at := a.pointer.at
	down := int(math.Floor(float64((at.Y - areaMargin) / a.rowHeight())))
	if 0 <= at.Y && at.Y <= a.Size().Height { // the margins belong to the rows beside them
		down = min(max(down, 0), len(a.screen.rows)-1)
	}
	return a.field.RowFromTop(down), (at.X - areaPadding) * a.screen.scale
}

// unitUnderPointer is the word or, after three clicks, the paragraph.
func (a *Area) unitUnderPointer() textedit.Range {
	row, x := a.underPointer()
	if a.pointer.clicks == 3 {
		return a.field.ParagraphAt(row.Start)
	}
	return a.field.WordAt(row.Character(x))
}

func (a *Area) followPointer(extend bool) {
	p := &a.pointer
	switch {
	case p.onThumb:
		share := (p.at.Y - areaMargin) / (a.Size().Height - 2*areaMargin)
		a.field.ScrollTo(int(share * float32(a.field.Len())))
	case p.clicks <= 1:
		row, x := a.underPointer()
		a.field.MoveToX(row, x, extend)
	default:
		unit := a.unitUnderPointer()
		if unit.Start < p.origin.Start {
			a.field.Select(p.origin.End, unit.Start)
		} else {
			a.field.Select(p.origin.Start, unit.End)
		}
	}
	a.show()
}

// A wheel covers an area whose text overflows. Fyne gives the wheel to the innermost object that can
// scroll, so an area that took it always would stop the form around it from scrolling.
type wheel struct {
	Panel
	area *Area
	rows float32 // turned, and not yet scrolled
}

// Scrolled implements fyne.Scrollable.
func (w *wheel) Scrolled(e *fyne.ScrollEvent) {
	const speed = 2
	w.rows -= speed * e.Scrolled.DY / w.area.rowHeight()
	whole := int(w.rows)
	w.rows -= float32(whole)
	w.area.field.ScrollTo(w.area.field.RowFromTop(whole).Start)
	w.area.Refresh()
}
