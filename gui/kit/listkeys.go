package kit

import (
	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
)

// This file moves through a List by keys. Its cells are numbered through all of its sections.

// Step is how many rows an arrow or a page key moves the choice in a list, or 0 for another key.
func Step(key fyne.KeyName) int {
	const page = 8
	return map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page}[key]
}

func (l *List) count() (n int) {
	for _, s := range l.sections {
		n += s.count()
	}
	return n
}

// locate gives a cell's section, and its number there. The list must have such a cell.
func (l *List) locate(i int) (Section, int) {
	sections := l.sections
	for i >= sections[0].count() {
		i -= sections[0].count()
		sections = sections[1:]
	}
	return sections[0], i
}

func (l *List) frame(i int) Frame {
	s, i := l.locate(i)
	return s.frame(i, l.Size().Width)
}

// mounted is nil for a cell that is out of sight.
func (l *List) mounted(i int) *Cell {
	if i >= l.count() {
		return nil
	}
	s, i := l.locate(i)
	return s.mounted(i)
}

// Current is the cell that Enter acts on. It is 0 in an empty list.
func (l *List) Current() int { return max(0, min(l.current, l.count()-1)) }

// SetCurrent changes that, for the next Reload, without scrolling.
func (l *List) SetCurrent(i int) { l.current = max(0, i) }

// MoveTo makes a cell the current one, and scrolls it into sight.
func (l *List) MoveTo(i int) {
	l.current, l.stepped = max(0, min(i, l.count()-1)), false
	l.Reload()
	if l.count() > 0 {
		l.Reveal(l.frame(l.current))
	}
	call(l.OnMoved)
}

// MoveByKey moves up or down as an arrow or a page key asks, and reports whether the key was one.
func (l *List) MoveByKey(key fyne.KeyName) bool {
	step := Step(key)
	if step == 0 || l.count() == 0 {
		return step != 0
	}
	i := l.Current()
	for range max(step, -step) {
		i = l.neighbour(i, max(-1, min(step, 1)))
	}
	l.MoveTo(i)
	l.stepped = true
	return true
}

// neighbour is the nearest cell in the row below or above, or i itself at the list's end.
func (l *List) neighbour(i, direction int) int {
	from, found := l.frame(i), i
	distance := func(f Frame) float32 { return max(f.X-from.X, from.X-f.X) }
	for next := i + direction; 0 <= next && next < l.count(); next += direction {
		switch f := l.frame(next); {
		case f.Y == from.Y:
		case found == i || f.Y == l.frame(found).Y && distance(f) < distance(l.frame(found)):
			found = next
		default:
			return found
		}
	}
	return found
}

// activate does what a click on the current cell does.
func (l *List) activate() {
	if c := l.reach(); c != nil {
		c.Tapped(nil)
	}
}

// reach scrolls to the current cell, since only one in sight knows what it does.
func (l *List) reach() *Cell {
	if l.count() > 0 {
		l.Reveal(l.frame(l.Current()))
	}
	return l.mounted(l.Current())
}

// Disabled has Tab pass over a list that is empty or that a field drives.
func (l *List) Disabled() bool { return l.Driven != nil || l.count() == 0 }

// Enable does nothing. Fyne asks Disabled only of a fyne.Disableable.
func (*List) Enable() {}

// Disable does nothing.
func (*List) Disable() {}

// FocusGained implements fyne.Focusable. It starts among the cells in sight.
func (l *List) FocusGained() {
	l.focused = true
	if l.mounted(l.Current()) == nil {
		first := 0
		for _, s := range l.sections {
			above, end := s.InSight()
			first += above
			if above < end {
				break
			}
		}
		l.current = first
	}
	l.Refresh()
	call(l.OnFocus)
}

// FocusLost implements fyne.Focusable.
func (l *List) FocusLost() {
	l.focused = false
	if c := l.mounted(l.Current()); c != nil {
		HideTip(c.self)
	}
	l.Refresh()
	call(l.OnFocus)
}

// Focused reports whether keys go to the list.
func (l *List) Focused() bool { return l.focused }

// KeyDown implements desktop.Keyable.
func (l *List) KeyDown(key *fyne.KeyEvent) { PassHeld(l, key, true) }

// KeyUp implements desktop.Keyable.
func (l *List) KeyUp(key *fyne.KeyEvent) { PassHeld(l, key, false) }

// TypedRune implements fyne.Focusable.
func (l *List) TypedRune(r rune) {
	if r == ' ' {
		l.activate()
		return
	}
	PassRune(l, r)
}

// TypedKey implements fyne.Focusable.
func (l *List) TypedKey(key *fyne.KeyEvent) {
	switch name := key.Name; {
	case IsEnter(name) && !l.Ticks:
		l.activate()
	case IsMenuKey(name):
		if c := l.reach(); c != nil {
			c.openMenu()
		}
	case l.MoveByKey(name) || l.jump(name):
		if c := l.mounted(l.Current()); c != nil {
			c.showTip()
		}
	default:
		PassKey(l, key)
	}
}

// jump is MoveByKey for the keys that a field would keep for itself.
func (l *List) jump(key fyne.KeyName) bool {
	to, known := map[fyne.KeyName]int{
		fyne.KeyHome: 0, fyne.KeyEnd: l.count() - 1, fyne.KeyLeft: l.Current() - 1, fyne.KeyRight: l.Current() + 1,
	}[key]
	if known {
		l.MoveTo(to)
	}
	return known
}

// Describe implements access.Describer. A reader stays in a field that drives the list until an arrow is
// pressed, so meanwhile it is told what Enter would take.
func (l *List) Describe(n *access.Node) {
	n.Role, n.Name = access.List, l.name
	if l.count() == 0 {
		n.Role = access.Hidden
	}
	if l.Driven == nil {
		return
	}
	n.Focus = nil
	if c := l.mounted(l.Current()); c != nil && !l.stepped && l.Driven() {
		var row access.Node
		c.self.(access.Describer).Describe(&row)
		n.Children = []*access.Node{{Key: "offered", Role: access.Alert, Name: row.Name, Bounds: access.Rect{Width: 1, Height: 1}}}
	}
}
