package chat

import (
	"fyne.io/fyne/v2"

	"agentdesk/agent/backends/demo"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
)

// A welcome stands in for the transcript of an empty conversation.
type welcome struct {
	kit.Panel
	title     *kit.Label
	text      *kit.Text
	tour, add *kit.Button
}

func newWelcome(tour, addAgent func()) *welcome {
	w := &welcome{
		title: kit.NewShrinkingLabel("", kit.Style{Size: 22, Bold: true, Align: fyne.TextAlignCenter}),
		text:  kit.NewText("", kit.Style{Tone: kit.Muted, Align: fyne.TextAlignCenter}),
		tour:  kit.NewButton("Take the tour", kit.Outlined, tour), add: kit.NewButton("Add agent…", kit.Primary, addAgent),
	}
	w.Hidden = true
	w.Init(w, w.arrange, w.title, w.text, w.tour, w.add)
	return w
}

func (w *welcome) set(view controller.View, ctrlEnterSends bool) {
	conv := view.Conversation
	title, text := "Chat with "+conv.Agent, "Enter sends, and Shift+Enter starts a new line."
	switch {
	case conv.Agent == demo.Name:
		title = "Welcome to AgentDesk"
		text = "The demo is a script, not a model: every prompt gets the same short tour of thinking, tools and approvals.\n" +
			"For real answers, add an agent."
	case conv.Folder != "":
		text = "Working folder: " + shortFolder(conv.Folder) + "\nYou can change it below, until the first prompt."
	case view.Abilities.Calls:
		text = "Hold " + string(TalkKey) + " or press Talk, and speak."
	case ctrlEnterSends:
		text = "Ctrl+Enter sends, and Enter starts a new line."
	}
	if title != w.title.Text || text != w.text.Text {
		w.title.SetText(title)
		w.text.SetText(text)
		kit.SetVisible(w.tour, conv.Agent == demo.Name)
		kit.SetVisible(w.add, conv.Agent == demo.Name)
		w.Refresh()
	}
}

func (w *welcome) arrange(size fyne.Size) {
	const titleHeight, gap, buttonsHeight = 32, 8, 60
	width := min(size.Width, 440)
	textHeight := kit.HeightFor(w.text, width)
	top := float32(int((size.Height - titleHeight - gap - textHeight - buttonsHeight) / 2))
	kit.Place(w.title, 0, top, size.Width, titleHeight)
	kit.Place(w.text, float32(int((size.Width-width)/2)), top+titleHeight+gap, width, textHeight)
	middle := top + titleHeight + gap + textHeight + 38
	left := float32(int((size.Width - w.tour.MinSize().Width - gap - w.add.MinSize().Width) / 2))
	kit.PlaceLeft(w.add, kit.PlaceLeft(w.tour, left, middle, size.Width)+gap, middle, size.Width)
}
