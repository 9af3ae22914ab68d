package chat

import (
	"image/color"

	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
)

// A goneNotice shows above the composer while the conversation's folder is missing.
type goneNotice struct {
	*kit.Box
	text *kit.Text
}

func newGoneNotice(locate func()) goneNotice {
	text := kit.NewText("", kit.Style{Size: 13})
	text.MaxLines = 3
	row := kit.Inset(8, 8, 8, 14, kit.Row(12, text, text, kit.NewButton("Choose its new place…", kit.Outlined, locate)))
	box := kit.NewBox(row, func(p look.Palette) (fill, edge color.NRGBA) { return p.WaitingFill, edge })
	box.Hidden = true
	return goneNotice{box, text}
}

// set reports whether the notice has changed.
func (n goneNotice) set(view controller.View) bool {
	text := ""
	if view.Program && view.Checkout.Gone {
		text = "The folder " + kit.FolderPath(view.Conversation.Folder) + " has been moved or deleted, so the agent cannot work in it."
	}
	if text == n.text.Text {
		return false
	}
	n.text.SetText(text)
	kit.SetVisible(n.Box, text != "")
	return true
}

func (p *Pane) locateFolder() {
	from := p.view.Conversation.Folder
	p.askForFolder("The new place of "+kit.FolderName(from), func(to string) {
		moved := p.options.ReportOr("Its conversations now work in " + kit.FolderPath(to) + ".")
		p.options.Pump.Send(p.options.Controller, controller.MoveFolder{From: from, To: to}, moved)
	})
}
