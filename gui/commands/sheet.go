package commands

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"agentdesk/gui/kit"
)

// ShowSheet opens a list of every command that has keys.
func (t Table) ShowSheet(c fyne.Canvas) *kit.Modal {
	const gutter = 14 // for the scroll bar
	var groups []*fyne.Container
	lines := 0
	for _, m := range t {
		group := kit.Column(5, kit.NewLabel(m.Name, kit.Style{Size: 13, Bold: true}))
		for _, command := range m.Commands {
			if len(command.Keys) > 0 {
				label := kit.NewShrinkingLabel(command.Label, kit.Style{Size: 13})
				group.Objects = append(group.Objects, kit.Row(8, label, label, kit.NewLabel(command.hint(), kit.Small())))
			}
		}
		if len(group.Objects) > 1 {
			groups, lines = append(groups, group), lines+len(group.Objects)
		}
	}
	left, right, placed := kit.Column(16), kit.Column(16), 0
	for _, group := range groups {
		column := left
		if 2*placed+len(group.Objects) > lines {
			column = right
		}
		column.Objects, placed = append(column.Objects, group), placed+len(group.Objects)
	}
	columns := container.NewGridWithColumns(2, kit.Inset(0, gutter, 0, 0, left), kit.Inset(0, gutter, 0, gutter, right))
	scroll := kit.NewScroll(columns)
	var modal *kit.Modal
	done := kit.NewButton("Close", kit.Outlined, func() { modal.Close() })
	modal = kit.NewBareModal(c, 720, kit.Inset(20, 22-gutter, 16, 22, kit.FlexColumn(12, scroll,
		kit.Inset(0, gutter, 0, 0, kit.Buttons(kit.NewShrinkingLabel("Keyboard shortcuts", kit.Heading()), done)), scroll)))
	modal.Passing = true
	modal.Open()
	c.Focus(done)
	return modal
}
