package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/gui/commands"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
)

const toolbarHeight = 56

// A toolbar picks what is under review, and has what can be done with all of it.
type toolbar struct {
	kit.Panel
	view                                  *View
	scope, worktree, rewind, commit, send *kit.Button
	files                                 *kit.Label
	counts                                *kit.LineCounts
}

func newToolbar(v *View) *toolbar {
	t := &toolbar{view: v, files: kit.NewLabel("", kit.Style{Bold: true}), counts: kit.NewLineCounts(),
		scope:  kit.NewButton("", kit.Outlined, v.chooseScope),
		rewind: kit.NewButton("Rewind…", kit.Outlined, v.rewindScope),
		commit: kit.NewButton("Commit…", kit.Outlined, v.commit),
		send:   kit.NewButton("", kit.Primary, v.sendComments),
	}
	t.worktree = kit.NewButton("Worktree", kit.Outlined, func() {
		var items []kit.MenuItem
		for _, c := range v.worktreeCommands(v.changes) {
			items = append(items, kit.MenuItem{Label: c.Label, Do: c.Do})
		}
		kit.ShowMenu(t.worktree, items...).OnClosed = v.Focus
	})
	t.scope.Arrow, t.worktree.Arrow, t.rewind.Icon = true, true, icons.Back
	t.Annotate, t.scope.Annotate = access.As(access.Toolbar, "Changes"), access.Named("Turns under review")
	t.Init(t, func(size fyne.Size) {
		const gap, middle = 8, toolbarHeight / 2
		right := size.Width
		for _, b := range []*kit.Button{t.send, t.commit, t.rewind, t.worktree} {
			if b.Visible() {
				right = kit.PlaceRight(b, right, middle) - gap
			}
		}
		left := kit.PlaceLeft(t.scope, 0, middle, right) + gap
		left = kit.PlaceLeft(t.files, left, middle, right-left) + gap
		kit.SetVisible(t.counts, t.counts.MinSize().Width <= right-left)
		kit.PlaceLeft(t.counts, left, middle, right-left)
	}, t.scope, t.files, t.counts, t.worktree, t.rewind, t.commit, t.send)
	return t
}

func (t *toolbar) update() {
	v := t.view
	t.scope.SetText(scopeName(v.scope))
	t.files.SetText("")
	if v.review.Files > 0 {
		t.files.SetText(agent.Count(v.review.Files, "file"))
	}
	t.counts.Set(v.review.Added, v.review.Removed)
	t.send.SetText("Send " + agent.Count(len(v.changes.Comments), "comment"))
	kit.SetVisible(t.send, len(v.changes.Comments) > 0)
	kit.SetVisible(t.worktree, v.changes.Origin != "")
	kit.SetVisible(t.commit, v.options.Controller.View(v.id).Checkout.Branch != "")
	t.rewind.SetEnabled(v.review.Files > 0)
	t.Refresh()
}

func scopeName(scope int) string {
	switch scope {
	case LastTurn:
		return "Last turn"
	case AllTurns:
		return "All turns"
	}
	return fmt.Sprint("Turn ", scope)
}

func (v *View) chooseScope() {
	pick := func(scope int, detail string) kit.Pick {
		return kit.Pick{Label: scopeName(scope), Detail: detail, Chosen: scope == v.scope, Do: func() { v.Open(scope, "") }}
	}
	picks := []kit.Pick{pick(LastTurn, ""), pick(AllTurns, v.changes.Total.String())}
	for _, t := range slices.Backward(v.changes.Turns) {
		p := pick(t.Turn, t.Tally.String())
		if t.Rewound {
			p.Hint = "rewound"
		}
		if t.Files > 0 && p.Label != picks[len(picks)-1].Label {
			picks = append(picks, p)
		}
	}
	kit.ShowPicker(v.toolbar.scope, "Search the turns", picks).OnClosed = v.Focus
}

// rewindScope offers to rewind from the first turn under review.
func (v *View) rewindScope() {
	turn := v.turn()
	if i := slices.IndexFunc(v.changes.Turns, func(t agent.TurnChanges) bool { return t.Files > 0 }); turn == AllTurns && i >= 0 {
		turn = v.changes.Turns[i].Turn
	}
	v.Rewind(turn)
}

// Commands act on the open conversation's changes. Those with a letter as their Hint take it as a key in the view.
func (v *View) Commands() []commands.Command {
	view := v.options.Controller.View(v.options.Conversation())
	changes, hidden := view.Changes, !v.Visible()
	letter := func(key string) string {
		if hidden {
			return ""
		}
		return key
	}
	rewind := v.rewindScope
	if hidden {
		rewind = func() { v.Rewind(0) }
	}
	onFile := hidden || len(v.files) == 0
	return append([]commands.Command{
		{Label: "Rewind…", Hint: letter("R"), Do: rewind, Off: changes.LastTurn(hidden) == 0},
		{Label: "Undo the " + string(cmp.Or(changes.Undoable, agent.Rewind)) + "…", Hint: letter("U"), Do: v.Undo, Off: changes.Undoable == ""},
		{Label: "Commit…", Hint: letter("C"), Do: v.commit, Off: changes.LastTurn(false) == 0 || view.Checkout.Branch == ""},
		{Label: "Send the comments", Keys: commands.SendKeys(), Do: v.sendComments, Off: hidden || len(changes.Comments) == 0},
		{Label: "Choose the turn…", Hint: "T", Do: v.chooseScope, Off: hidden},
		{Label: "Next file", Hint: "N", Do: func() { v.showFile(v.current + 1) }, Off: onFile},
		{Label: "Previous file", Hint: "P", Do: func() { v.showFile(v.current - 1) }, Off: onFile},
		{Label: "Open the file in the editor", Hint: "O", Do: func() { v.openInEditor(v.files[v.current]) }, Off: onFile},
	}, v.worktreeCommands(changes)...)
}

func (v *View) worktreeCommands(changes agent.Changes) []commands.Command {
	return []commands.Command{
		{Label: "Bring the changes into the main folder…", Do: v.bring, Off: changes.Origin == ""},
		{Label: "Remove the worktree, and keep its commits…", Do: v.removeWorktree, Off: changes.Origin == ""},
	}
}

// TypedRune runs the command of a letter.
func (v *View) TypedRune(r rune) {
	for _, c := range v.Commands() {
		if !c.Off && strings.EqualFold(c.Hint, string(r)) {
			c.Do()
		}
	}
}

// TypedKey takes a key that was pressed elsewhere in the window.
func (v *View) TypedKey(key *fyne.KeyEvent) {
	if kit.Step(key.Name) != 0 {
		v.Focus()
		v.diffs.TypedKey(key)
	}
}
