package gui

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/commands"
)

const chatMenu, changesMenu = "Chat", "Changes"

// commands is all that the window can do now. The keys, the menus, the palette and the sheet of
// shortcuts come from here and from nowhere else.
func (w *window) commands() commands.Table {
	conv := w.chat.Conversation().Summary
	return commands.Table{
		{Name: "File", Commands: slices.Concat([]commands.Command{
			{Label: "New chat", Keys: newChatKeys(), Do: w.newChat},
			{Label: "New chat in a folder…", Keys: commands.CtrlShift(fyne.KeyO), Do: w.chooseFolder},
		}, w.inChat(w.exports(conv)), w.transfers(), []commands.Command{
			{Label: "Settings…", Keys: commands.Ctrl(fyne.KeyComma), Do: w.openSettings},
			{Label: "Quit", Keys: commands.Ctrl(fyne.KeyQ), Do: w.askToQuit, Anywhere: true},
		})},
		{Name: chatMenu, Commands: append(w.inChat(w.organising(conv)),
			commands.Command{Label: "Undo the deletion or rewind", Do: w.toast.undoLast, Off: !w.toast.canUndo()})},
		{Name: "Message", Commands: append(w.inChat(w.chat.MessageCommands()), commands.Command{
			Label: "Approve the request", Keys: commands.CtrlShift(fyne.KeyY), Do: w.requests.ApproveShortcut, Anywhere: true,
			Off: len(w.controller.Overview().Waiting) == 0,
		})},
		{Name: changesMenu, Commands: w.changeCommands()},
		{Name: "Agent", Commands: w.inChat(w.chat.AgentCommands())},
		{Name: "Go", Commands: w.goCommands()},
		{Name: "View", Commands: w.viewCommands()},
	}
}

func newChatKeys() []commands.Keys { return commands.Ctrl(fyne.KeyN) }

func (w *window) goCommands() []commands.Command {
	t, away := w.chat.Transcript, !w.chat.Visible() || w.chat.Starting()
	return []commands.Command{
		{Label: "Command palette…", Keys: commands.Ctrl(fyne.KeyK), Do: w.showPalette},
		{Label: "Menus", Keys: commands.Plain(fyne.KeyF10), Do: w.showMenus},
		{Label: "Find in this conversation…", Keys: commands.Ctrl(fyne.KeyF), Do: t.OpenFind, Off: away},
		{Label: "Search all conversations…", Keys: commands.CtrlShift(fyne.KeyF), Do: w.focusSearch},
		{Label: "List of conversations", Keys: commands.CtrlShift(fyne.KeyL), Do: w.focusConversations},
		{Label: "Archived conversations, and back", Do: w.toggleArchive},
		{Label: "Links and buttons in the transcript", Keys: commands.Plain(fyne.KeyF6), Do: t.Browse, Off: away},
		{Label: "Select in the transcript with the keys", Keys: commands.Plain(fyne.KeyF7), Do: t.ToggleCaret, Off: away},
		{Label: "Previous conversation", Keys: commands.Ctrl(fyne.KeyPageUp), Do: func() { w.sidebar.Step(-1) }},
		{Label: "Next conversation", Keys: commands.Ctrl(fyne.KeyPageDown), Do: func() { w.sidebar.Step(1) }},
		{Label: "Runs, and back", Keys: commands.Ctrl(fyne.KeyR), Do: w.toggleRuns},
		{Label: "Composer", Keys: commands.Ctrl(fyne.KeyL), Do: func() { w.open(w.chat.ID()) }},
		{Label: "Latest text", Keys: commands.Ctrl(fyne.KeyEnd), Do: t.ScrollToEnd, Off: away},
		{Label: "Scroll up", Keys: commands.Plain(fyne.KeyPageUp)},
		{Label: "Scroll down", Keys: commands.Plain(fyne.KeyPageDown)},
		{Label: "Next control", Keys: commands.Plain(fyne.KeyTab)},
		{Label: "Menu of the focused row or text", Keys: []commands.Keys{{Name: fyne.KeyF10, Modifier: fyne.KeyModifierShift}}},
		{Label: "Close, or go back", Keys: commands.Plain(fyne.KeyEscape)},
	}
}

func (w *window) viewCommands() []commands.Command {
	zoomBy := func(step float32) func() { return func() { w.zoom(zoomOf(w.settings) + step) } }
	plus := slices.Concat(commands.Ctrl(fyne.KeyEqual), commands.CtrlShift(fyne.KeyEqual), commands.Ctrl(fyne.KeyPlus))
	return []commands.Command{
		{Label: "Show or hide the sidebar", Keys: commands.Ctrl(fyne.KeyB), Do: w.toggleSidebar},
		{Label: "Show or hide Activity", Keys: commands.Ctrl(fyne.KeyJ), Do: w.toggleActivity, Off: !w.chat.Visible() || w.chat.Starting()},
		{Label: "Zoom in", Keys: plus, Do: zoomBy(zoomStep)},
		{Label: "Zoom out", Keys: commands.Ctrl(fyne.KeyMinus), Do: zoomBy(-zoomStep)},
		{Label: "Actual size", Keys: commands.Ctrl(fyne.Key0), Do: func() { w.zoom(1) }},
		{Label: "Keyboard shortcuts", Keys: append(commands.Ctrl(fyne.KeySlash), commands.Plain(fyne.KeyF1)...), Do: w.showShortcuts},
	}
}

// inChat turns commands off while the Runs view hides the conversation that they act on.
func (w *window) inChat(list []commands.Command) []commands.Command {
	for i := range list {
		list[i].Off = list[i].Off || !w.chat.Visible()
	}
	return list
}

func (w *window) showMenus() {
	under, first := w.chat.MenuButton(), chatMenu
	if w.runs.Visible() {
		under = w.runs.Header
	} else if w.review.Visible() {
		under, first = w.review.More, changesMenu
	}
	w.commands().ShowMenus(under, first, w.focus)
}

// showRowMenu offers what can be done with any conversation. The keys act on the one on screen only.
func (w *window) showRowMenu(conv agent.Summary, at fyne.Position) {
	list := slices.Concat(w.organising(conv), w.exports(conv))
	for i := range list {
		if conv.ID != w.onScreen() {
			list[i].Keys = nil
		}
	}
	byKey := w.native.Canvas().Focused() != nil // the list then gets the keyboard back
	menu := commands.Menu{Commands: list}.ShowAt(w.native.Canvas(), at)
	if !byKey {
		menu.OnClosed = w.chat.Focus
	}
}

func (w *window) showPalette() {
	listed := commands.Menu{Name: "Conversation"}
	for _, conv := range w.controller.Overview().Conversations {
		listed.Commands = append(listed.Commands, commands.Command{Label: cmp.Or(conv.Title, "Draft"), Do: func() { w.open(conv.ID) }})
	}
	append(w.commands(), listed).ShowPalette(w.native.Canvas()).OnClosed = w.focus
}

func (w *window) showShortcuts() { w.commands().ShowSheet(w.native.Canvas()).OnClosed = w.chat.Focus }
