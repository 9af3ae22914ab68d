package transcript

import (
	"fmt"
	"regexp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

const findBarWidth, findBarHeight = 420, 52

type findBar struct {
	box   *fyne.Container
	paper *canvas.Rectangle
	entry *kit.Area
	count *kit.Label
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
	v.setQuery(entry.Text())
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
	bar := &findBar{paper: &canvas.Rectangle{CornerRadius: cornerRadius, StrokeWidth: 1},
		entry: kit.NewEntry("Find in this conversation"), count: kit.NewLabel("", kit.Small())}
	bar.entry.OnChanged = func() { v.setQuery(bar.entry.Text()) }
	bar.entry.OnKey = v.findKey
	step := func(direction int) func() {
		return func() {
			v.stepMatch(direction)
			v.canvas().Focus(bar.entry)
		}
	}
	controls := container.NewHBox(container.NewPadded(bar.count),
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
	bar.count.SetText(text)
}

// findKey steps through the matches on Enter and Shift+Enter, and closes the bar on Esc.
func (v *View) findKey(key *fyne.KeyEvent) (taken bool) {
	switch key.Name {
	case fyne.KeyEscape:
		v.closeFind()
	case fyne.KeyReturn, fyne.KeyEnter, fyne.KeyF3:
		if kit.Shifted() {
			v.stepMatch(-1)
		} else {
			v.stepMatch(1)
		}
	case fyne.KeyUp, fyne.KeyDown:
		v.stepMatch(kit.Step(key.Name))
	case fyne.KeyPageUp, fyne.KeyPageDown:
		v.ScrollKey(key.Name)
	default:
		return false
	}
	return true
}

// Parts implements access.Holder.
func (v *View) Parts() []fyne.CanvasObject {
	if !v.finder.open {
		return nil
	}
	return []fyne.CanvasObject{v.finder.bar.box}
}
