package transcript

import (
	"image"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/test"

	"agentdesk/gui/look"
)

// A reader uses a View as a person would.
type reader struct {
	*View
	t      testing.TB
	window fyne.Window
}

func open(t testing.TB, v *View, width, height float32) reader {
	test.NewTempApp(t).Settings().SetTheme(look.Theme{Variant: "light"})
	w := test.NewTempWindow(t, v)
	w.SetPadded(false)
	w.Resize(fyne.NewSize(width, height))
	return reader{v, t, w}
}

// zoom scales the window, and keeps its size in pixels.
func (r reader) zoom(scale float32) {
	c := r.window.Canvas().(software.WindowlessCanvas)
	size, ratio := c.Size(), c.Scale()/scale
	c.SetScale(scale)
	r.window.Resize(fyne.NewSize(size.Width*ratio, size.Height*ratio))
}

// messages is a Source that counts how often it is read.
type messages struct {
	first, count int
	items        func(n int) []Item
	reads        *int
}

func (m messages) Len() int { return m.count }

func (m messages) Key(i int) string { return strconv.Itoa(m.first + i) }

func (m messages) Items(i int) []Item {
	if m.reads != nil {
		*m.reads++
	}
	return m.items(m.first + i)
}

func numbered(first, count int) messages {
	return messages{first: first, count: count, items: func(n int) []Item { return []Item{{Text: "message " + strconv.Itoa(n) + "."}} }}
}

func listed(all ...[]Item) messages {
	return messages{count: len(all), items: func(n int) []Item { return all[n] }}
}

func (r reader) show(src Source) {
	r.Display("test", src)
	r.settle()
}

func (r reader) answer(text string, growing bool) { r.show(Items{{Text: text, Growing: growing}}) }

// settle runs the frames that the test driver does not.
func (r reader) settle() {
	for r.ticker.streaming = false; r.busy() && r.overshoot() == 0; runtime.Gosched() {
		r.tick()
	}
}

// A seen is a line on screen.
type seen struct {
	text   string
	box    image.Rectangle
	line   *line
	origin image.Point
}

func (r reader) lines() []seen {
	var lines []seen
	for _, p := range r.frame {
		for i := range p.lines {
			l := &p.lines[i]
			if box := l.box.Add(p.origin); l.selectable() && box.Max.Y > 0 && box.Min.Y < r.extent.Y {
				lines = append(lines, seen{p.text[l.base+l.Start : min(len(p.text), l.base+l.End)], box, l, p.origin})
			}
		}
	}
	return lines
}

func (r reader) text() string {
	var texts []string
	for _, l := range r.lines() {
		texts = append(texts, l.text)
	}
	return strings.Join(texts, "\n")
}

// topLine says what the top line is, and where.
func (r reader) topLine() string {
	top := r.lines()[0]
	return top.text + " at " + strconv.Itoa(top.box.Min.Y)
}

// where returns the box around some text on screen.
func (r reader) where(text string) image.Rectangle {
	r.t.Helper()
	for _, l := range r.lines() {
		if i := strings.Index(l.text, text); i >= 0 {
			start := l.line.base + l.line.Start + i
			return l.line.extents(start, start+len(text))[0].Add(l.origin)
		}
	}
	r.t.Fatalf("%q is not on screen:\n%s", text, r.text())
	return image.Rectangle{}
}

func (r reader) zones() []image.Rectangle {
	var boxes []image.Rectangle
	for _, p := range r.frame {
		for _, z := range p.zones {
			boxes = append(boxes, z.Add(p.origin))
		}
	}
	return boxes
}

func middle(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

func leftOf(box image.Rectangle) image.Point { return image.Pt(box.Min.X+1, middle(box).Y) }

func rightOf(box image.Rectangle) image.Point { return image.Pt(box.Max.X-1, middle(box).Y) }

func mouse(at image.Point) *desktop.MouseEvent {
	return &desktop.MouseEvent{Position: fyne.NewPos(float32(at.X), float32(at.Y)), Button: desktop.MouseButtonPrimary}
}

func (r reader) press(at image.Point) {
	r.pointer.lastPress = time.Time{}
	r.MouseDown(mouse(at))
}

func (r reader) dragTo(at image.Point) { r.Dragged(&fyne.DragEvent{PointEvent: mouse(at).PointEvent}) }

func (r reader) drag(from, to image.Point) {
	r.press(from)
	r.dragTo(to)
	r.MouseUp(mouse(to))
	r.DragEnd()
}

func (r reader) click(at image.Point, times int) {
	r.press(at)
	for r.MouseUp(mouse(at)); times > 1; times-- {
		r.pointer.lastPress = time.Now().Add(time.Hour)
		r.MouseDown(mouse(at))
		r.MouseUp(mouse(at))
	}
	r.settle()
}

func (r reader) wheel(notches float32) {
	r.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, 25*notches)})
}

func (r reader) want(what string, got, want any) {
	r.t.Helper()
	if got != want {
		r.t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func clipboard() string { return fyne.CurrentApp().Clipboard().Content() }
