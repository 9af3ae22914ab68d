package commands

import (
	"fyne.io/fyne/v2"

	"agentdesk/gui/kit"
)

// ShowPalette opens a list of the commands that apply now, which typing narrows.
func (t Table) ShowPalette(c fyne.Canvas) *kit.Modal {
	var picks []kit.Pick
	for menu, command := range t.All() {
		if command.offered() {
			picks = append(picks, kit.Pick{Label: command.Label, Detail: menu, Hint: command.hint(), Do: command.Do})
		}
	}
	return kit.ShowPalette(c, "Type a command, or a conversation’s title", picks)
}
