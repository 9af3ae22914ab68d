package kit

import (
	"sort"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// A Frame is the place of a cell in a List.
type Frame struct{ X, Y, Width, Height float32 }

// Cells are one kind of thing in a List. Only those in sight have an object.
type Cells[T Celled] struct {
	Count int
	// Frame gives a cell's place in a list of that width. No cell lies above the one before it.
	Frame func(i int, width float32) Frame
	New   func() T
	Bind  func(i int, cell T)

	pool       []T
	first, end int
}

// InSight gives the cells from first up to, and not including, end.
func (c *Cells[T]) InSight() (first, end int) { return c.first, c.end }

func (c *Cells[T]) count() int { return c.Count }

func (c *Cells[T]) frame(i int, width float32) Frame { return c.Frame(i, width) }

func (c *Cells[T]) mounted(i int) *Cell {
	if i < c.first || i >= c.end {
		return nil
	}
	return c.pool[i-c.first].cell()
}

func (c *Cells[T]) bottom(i int, width float32) float32 {
	if i < 0 {
		return 0
	}
	f := c.Frame(i, width)
	return f.Y + f.Height
}

func (c *Cells[T]) height(width float32) float32 { return c.bottom(c.Count-1, width) }

func (c *Cells[T]) mount(top float32, view fyne.Size, objects []fyne.CanvasObject) []fyne.CanvasObject {
	c.first = sort.Search(c.Count, func(i int) bool { return c.bottom(i, view.Width) > top })
	c.end = sort.Search(c.Count, func(i int) bool { return c.Frame(i, view.Width).Y >= top+view.Height })
	for len(c.pool) < c.end-c.first {
		c.pool = append(c.pool, c.New())
	}
	// Spare cells stay in the tree, hidden, so that a change of theme reaches them.
	for k, cell := range c.pool {
		i := c.first + k
		if i < c.end {
			c.Bind(i, cell)
			f := c.Frame(i, view.Width)
			Place(cell, f.X, f.Y, f.Width, f.Height)
		}
		SetVisible(cell, i < c.end)
		objects = append(objects, cell)
	}
	return objects
}

// A Section is a *Cells of any type.
type Section interface {
	InSight() (first, end int)
	count() int
	frame(i int, width float32) Frame
	mounted(i int) *Cell
	height(width float32) float32
	mount(top float32, view fyne.Size, objects []fyne.CanvasObject) []fyne.CanvasObject
}

// A List scrolls any number of cells at the cost of those in sight. It is one stop for Tab: the arrows
// move in it, Enter or Space acts, and the Menu key opens a cell's menu.
type List struct {
	Panel
	// OnMounted, if set, runs after the cells in sight were bound.
	OnMounted func()
	// OnMoved and OnFocus, if set, run after MoveTo, and after the focus has come or gone.
	OnMoved, OnFocus func()
	// Driven is set for a list that takes no focus, since a field moves in it. It reports
	// whether the field has the keyboard now. The current cell is then always marked.
	Driven func() bool
	// Ticks says that the cells are check boxes, which Enter leaves alone.
	Ticks bool

	name     string
	current  int
	stepped  bool // it was a key that moved last
	focused  bool
	margin   float32
	sections []Section
	sheet    Panel
	scroll   *container.Scroll
}

// NewList returns a list with a margin below its last cell. Its name is for a screen reader.
func NewList(name string, margin float32, sections ...Section) *List {
	l := &List{name: name, margin: margin, sections: sections}
	l.sheet.Init(&l.sheet, func(fyne.Size) {})
	l.scroll = container.NewVScroll(&l.sheet)
	l.scroll.OnScrolled = func(fyne.Position) { l.mount() }
	l.Init(l, func(size fyne.Size) {
		l.scroll.Resize(size)
		l.Reload()
	}, l.scroll)
	return l
}

// Reload binds the cells in sight again, after their number or their content may have changed.
func (l *List) Reload() {
	width := l.scroll.Size().Width
	if width <= 0 {
		return
	}
	var height float32
	for _, s := range l.sections {
		height = max(height, s.height(width)+l.margin)
	}
	if height != l.sheet.Least.Height {
		l.sheet.Least.Height = height
		l.sheet.Resize(fyne.NewSize(width, max(height, l.scroll.Size().Height)))
		l.scroll.Refresh()
	}
	l.mount()
}

func (l *List) mount() {
	l.sheet.objects = l.sheet.objects[:0]
	for _, s := range l.sections {
		l.sheet.objects = s.mount(l.scroll.Offset.Y, l.scroll.Size(), l.sheet.objects)
	}
	above, current := 0, l.Current()
	for _, s := range l.sections {
		for i, end := s.InSight(); i < end; i++ {
			c := s.mounted(i)
			c.list, c.index = l, above+i
			c.change(&c.focused, l.focused && c.index == current)
			if l.Driven != nil {
				c.SetChosen(c.index == current && c.OnTapped != nil)
			}
		}
		above += s.count()
	}
	call(l.OnMounted)
}

func (l *List) scrollTo(y float32) {
	l.scroll.ScrollToOffset(fyne.NewPos(0, max(0, min(y, l.sheet.Least.Height-l.Size().Height))))
	l.mount()
}

// Shift is Reload for cells that have moved down by a distance: it scrolls along with them.
func (l *List) Shift(distance float32) {
	offset := l.scroll.Offset.Y
	l.Reload()
	if distance != 0 {
		l.scrollTo(offset + distance)
	}
}

// Reveal scrolls just far enough to show a frame.
func (l *List) Reveal(f Frame) {
	l.scrollTo(min(max(l.scroll.Offset.Y, f.Y+f.Height+l.margin-l.Size().Height), f.Y))
}

// ScrollToEnd shows the last cell.
func (l *List) ScrollToEnd() { l.scrollTo(l.sheet.Least.Height) }
