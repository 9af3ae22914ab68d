package transcript

import (
	"fmt"
	"regexp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

const findBarWidth, findBarHeight = 420, 52

type findBar struct {
	box   *fyne.Container
	paper *canvas.Rectangle
	entry *findEntry
	count *widget.Label
}

// A findEntry steps through the matches on Enter and Shift+Enter, and closes on Esc.
type findEntry struct {
	kit.Entry
	view  *View
	shift bool
}

// OpenFind shows the find bar and gives it the focus. A short selection becomes the query.
func (v *View) OpenFind() {
	f := &v.finder
	if f.bar == nil {
		f.bar = newFindBar(v)
	}
	f.open, f.mayLoad = true, true
	entry := f.bar.entry
	if start, end, ok := v.selected(); ok && start.at(0) == end.at(0) && end.offset-start.offset < 100 {
		entry.SetText(strings.ReplaceAll(v.Selection(), "\n", " "))
	}
	v.Refresh()
	v.setQuery(entry.Text)
	if c := v.canvas(); c != nil {
		c.Focus(entry)
	}
	entry.TypedShortcut(&fyne.ShortcutSelectAll{})
}

func (v *View) closeFind() {
	v.finder.open = false
	v.finder.restart()
	if c := v.canvas(); c != nil {
		c.Focus(v)
	}
	v.scrollBy(0)
	if v.OnFindClosed != nil {
		v.OnFindClosed()
	}
}

func (v *View) setQuery(query string) {
	f := &v.finder
	f.restart()
	f.pattern, f.chosen = nil, false
	if query == "" {
		f.bar.count.SetText("")
	} else if pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(query)); err == nil {
		f.pattern = pattern
		v.search()
	}
	v.update()
}

func newFindBar(v *View) *findBar {
	bar := &findBar{paper: &canvas.Rectangle{CornerRadius: cornerRadius, StrokeWidth: 1}, entry: &findEntry{view: v}, count: widget.NewLabel("")}
	bar.entry.ExtendBaseWidget(bar.entry)
	bar.entry.PlaceHolder, bar.entry.OnChanged = "Find in this conversation", v.setQuery
	bar.count.SizeName, bar.count.Importance = theme.SizeNameCaptionText, widget.LowImportance
	step := func(direction int) func() {
		return func() {
			v.stepMatch(direction)
			v.canvas().Focus(bar.entry)
		}
	}
	controls := container.NewHBox(container.NewCenter(bar.count),
		kit.NewIconButton(icons.Left, "Previous match", step(-1)), kit.NewIconButton(icons.Right, "Next match", step(1)),
		kit.NewIconButton(icons.Cross, "Close", v.closeFind))
	bar.box = container.NewStack(bar.paper, container.NewPadded(container.NewBorder(nil, nil, nil, controls, bar.entry)))
	return bar
}

func (f *finder) layout(size fyne.Size) {
	if !f.open {
		return
	}
	palette, width := look.Current(), min(findBarWidth, size.Width-2*barReach)
	f.bar.paper.FillColor, f.bar.paper.StrokeColor = palette.Page, palette.Line
	f.bar.box.Resize(fyne.NewSize(width, f.bar.box.MinSize().Height))
	f.bar.box.Move(fyne.NewPos(size.Width-width-barReach, 4))
	f.bar.box.Refresh()
}

// showCount numbers the matches from the top, although index counts from the newest.
func (bar *findBar) showCount(index, total int, searching bool) {
	text := fmt.Sprintf("%d of %d", total-index, total)
	switch {
	case searching:
		text = "Searching…"
	case total == 0:
		text = "No matches"
	case index < 0:
		text = fmt.Sprintf("%d found", total)
	case total >= maxMatches:
		text += "+"
	}
	if text != bar.count.Text {
		bar.count.SetText(text)
	}
}

func (e *findEntry) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyEscape:
		e.view.closeFind()
	case fyne.KeyReturn, fyne.KeyEnter, fyne.KeyF3:
		if e.shift {
			e.view.stepMatch(-1)
		} else {
			e.view.stepMatch(1)
		}
	case fyne.KeyUp:
		e.view.stepMatch(-1)
	case fyne.KeyDown:
		e.view.stepMatch(1)
	case fyne.KeyPageUp, fyne.KeyPageDown:
		e.view.ScrollKey(key.Name)
	default:
		e.Entry.TypedKey(key)
	}
}

func (e *findEntry) KeyDown(key *fyne.KeyEvent) {
	e.shift = e.shift || isShift(key)
	e.Entry.KeyDown(key)
}

func (e *findEntry) KeyUp(key *fyne.KeyEvent) {
	e.shift = e.shift && !isShift(key)
	e.Entry.KeyUp(key)
}

func isShift(key *fyne.KeyEvent) bool {
	return key.Name == desktop.KeyShiftLeft || key.Name == desktop.KeyShiftRight
}

// Parts implements access.Holder.
func (v *View) Parts() []fyne.CanvasObject {
	if !v.finder.open {
		return nil
	}
	return []fyne.CanvasObject{v.finder.bar.box}
}
