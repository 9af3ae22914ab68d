package kit_test

import (
	"slices"
	"strconv"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
)

type numberCell struct {
	kit.Cell
	label *kit.Label
}

// A grid is a list of numbered cells, between two buttons.
type grid struct {
	*kittest.Desk
	list  *kit.List
	cells kit.Cells[*numberCell]
	modal *kit.Modal
	done  []string
}

func openGrid(t *testing.T, count, columns int) *grid {
	g := &grid{Desk: kittest.New(t)}
	g.cells = kit.Cells[*numberCell]{Count: count,
		Frame: func(i int, _ float32) kit.Frame {
			return kit.Frame{X: float32(i % columns * 100), Y: float32(i / columns * 30), Width: 100, Height: 30}
		},
		New: func() *numberCell {
			c := &numberCell{label: kit.NewLabel("", kit.Style{})}
			c.Init(c, c.label.Resize, c.label)
			return c
		},
		Bind: func(i int, c *numberCell) {
			name := strconv.Itoa(i)
			c.label.SetText(name)
			c.OnTapped = func() { g.done = append(g.done, name) }
			c.OnMenu = func(fyne.Position) { g.done = append(g.done, "menu "+name) }
		},
	}
	g.list = kit.NewList("Numbers", 0, &g.cells)
	g.modal = kit.NewModal(g.Window.Canvas(), 400, kit.FlexColumn(0, g.list, kit.NewButton("Before", kit.Outlined, nil), g.list, kit.NewButton("After", kit.Outlined, nil)))
	g.modal.Height = 300
	g.modal.Open()
	g.Press(fyne.KeyTab, fyne.KeyTab)
	return g
}

func TestKeysMoveThroughAGridOfAnyLength(t *testing.T) {
	g := openGrid(t, 10_000, 3)
	for _, step := range []struct {
		key  fyne.KeyName
		want string
	}{
		{fyne.KeyUp, "0"}, {fyne.KeyRight, "1"}, {fyne.KeyDown, "4"}, {fyne.KeyPageDown, "28"}, {fyne.KeyLeft, "27"}, {fyne.KeyEnd, "9999"},
		{fyne.KeyLeft, "9998"}, {fyne.KeyDown, "9999"}, {fyne.KeyDown, "9999"}, {fyne.KeyUp, "9996"}, {fyne.KeyHome, "0"}, {fyne.KeyTab, "After"},
	} {
		g.Press(step.key)
		g.FocusIs(step.want)
	}
	if mounted := len(kittest.All[*numberCell](g.Desk)); mounted > 27 {
		t.Errorf("%d cells have an object", mounted)
	}
	kittest.Audit(t, "grid", g.Window.Canvas())
}

func TestKeysActOnTheCurrentCellEvenOutOfSight(t *testing.T) {
	g := openGrid(t, 500, 1)
	g.Press(fyne.KeyDown, fyne.KeyReturn, desktop.KeyMenu)
	g.list.ScrollToEnd()
	g.Type(" ")
	g.list.Ticks = true
	g.Press(fyne.KeyReturn)
	if !slices.Equal(g.done, []string{"1", "menu 1", "1"}) {
		t.Errorf("it did %q", g.done)
	}
	if at := g.Tree().Focus; at.Role != access.ListItem || at.Position != 2 || at.Count != 500 {
		t.Errorf("a reader is told %+v", at)
	}
}

func TestTabEntersAScrolledListWhereItStands(t *testing.T) {
	g := openGrid(t, 500, 1)
	g.Press(fyne.KeyTab)
	g.list.ScrollToEnd()
	first, _ := g.cells.InSight()
	g.Window.Canvas().FocusPrevious()
	g.FocusIs(strconv.Itoa(first))
}

func TestAnEmptyListNeitherTakesNorKeepsTheFocus(t *testing.T) {
	g := openGrid(t, 3, 1)
	g.cells.Count = 0
	g.list.Reload()
	g.modal.Fit()
	g.Press(fyne.KeyTab)
	g.FocusIs("Before")
	g.Press(fyne.KeyTab)
	g.FocusIs("After")
}
