package commands

import (
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
)

// ShowAt opens the menu at a point of the canvas.
func (m Menu) ShowAt(c fyne.Canvas, at fyne.Position) *kit.Modal {
	return kit.ShowMenuAt(c, at, m.items()...)
}

// ShowMenus opens the table as one pop-up under an object, at the named menu. A row of names at
// its top, and Left and Right, lead to the others, so the window needs no menu bar.
func (t Table) ShowMenus(under fyne.CanvasObject, name string, closed func()) {
	t = slices.DeleteFunc(slices.Clone(t), func(m Menu) bool { return len(m.items()) == 0 })
	current := max(0, slices.IndexFunc(t, func(m Menu) bool { return m.Name == name }))
	var modal *kit.Modal
	turnTo := func(i int) {
		modal.Close()
		t.ShowMenus(under, t[(i+len(t))%len(t)].Name, closed)
	}
	names := kit.Row(2, nil)
	for i, m := range t {
		names.Objects = append(names.Objects, kit.NewTab(m.Name, i == current, func() { turnTo(i) }))
	}
	modal = kit.ShowMenuWith(under, kit.Described(access.As(access.TabList, "Menus"), kit.Inset(0, 0, 5, 2, names)), t[current].items()...)
	modal.OnClosed = closed
	modal.Annotate = func(n *access.Node) {
		n.Role, n.Name, n.Description = access.Menu, t[current].Name, "Left and Right lead to the other menus"
	}
	upAndDown := modal.OnKey
	modal.OnKey = func(key *fyne.KeyEvent) {
		switch key.Name {
		case fyne.KeyLeft:
			turnTo(current - 1)
		case fyne.KeyRight:
			turnTo(current + 1)
		default:
			upAndDown(key)
		}
	}
}

// A MenuBar keeps a window's own menu bar, which macOS expects, in line with the table.
type MenuBar struct {
	Window fyne.Window
	Table  func() Table

	shown []Command
}

// Update sets the menus again if a label or an offer has changed.
func (b *MenuBar) Update() {
	var (
		all   []Command
		menus []*fyne.Menu
	)
	table := b.Table()
	for _, c := range table.All() {
		all = append(all, c)
	}
	if slices.EqualFunc(all, b.shown, func(a, b Command) bool { return a.Label == b.Label && a.Off == b.Off }) {
		return
	}
	b.shown = all
	for _, m := range table {
		menu := fyne.NewMenu(m.Name)
		for _, c := range m.Commands {
			if c.Do != nil {
				menu.Items = append(menu.Items, b.item(c))
			}
		}
		menus = append(menus, menu)
	}
	b.Window.SetMainMenu(fyne.NewMainMenu(menus...))
}

// item looks its command up when it is chosen, since the conversation on screen may be another by then.
func (b *MenuBar) item(shown Command) *fyne.MenuItem {
	item := &fyne.MenuItem{Label: shown.Label, Disabled: shown.Off, Action: func() {
		for _, c := range b.Table().All() {
			if c.Label == shown.Label && c.runsOn(b.Window.Canvas()) {
				c.Do()
				return
			}
		}
	}}
	if len(shown.Keys) > 0 && shown.Keys[0].isShortcut() {
		item.Shortcut = shown.Keys[0].shortcut()
	}
	return item
}
