package review

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
)

// commit offers to commit what the conversation has changed. The files of one turn alone seldom make a whole commit.
func (v *View) commit() {
	id := v.options.Conversation()
	v.askThenOpen(id, controller.ReadReview{Conversation: id}, func(all agent.Review) {
		if all.Root == "" {
			v.options.Notify("The conversation has changed no files.")
			return
		}
		ours := map[string]bool{}
		for _, file := range all.Changed {
			for _, path := range file.Paths() {
				ours[path] = true
			}
		}
		v.commitIn(all.Root, ours)
	})
}

// commitIn lists all that is uncommitted in a folder, and ticks the conversation's own files, or all for nil.
func (v *View) commitIn(root string, ours map[string]bool) {
	id := v.options.Conversation()
	v.askThenOpen(id, controller.ListUncommitted{Root: root}, func(paths []string) {
		if len(paths) == 0 {
			v.options.Notify("All is committed already.")
			return
		}
		var ticked, others []choice
		for _, path := range paths {
			if ours == nil || ours[path] {
				ticked = append(ticked, choice{path: path, ticked: true})
			} else {
				others = append(others, choice{path: path, remark: "not from this chat", tone: kit.Muted})
			}
		}
		v.confirmCommit(root, v.options.Controller.View(id), slices.Concat(ticked, others))
	})
}

func (v *View) confirmCommit(root string, view controller.View, choices []choice) {
	d := v.newDialog("Commit to " + approvals.Visible(view.Checkout.Branch))
	message := kit.NewTextArea("The commit message", 2)
	message.MaxRows = 5
	message.SetText(commitSubject(view.Conversation.Title))
	var list *checklist
	button := d.addButton("Commit", kit.Primary, func() {
		commit := controller.Commit{Root: root, Paths: list.paths(true), Message: message.Text(), Environ: v.options.Settings().Environ()}
		d.ask(commit, func(summary string) { v.options.Notify("Committed " + approvals.Visible(summary)) })
	})
	list = newChecklist(choices, func() { button.SetEnabled(len(list.paths(true)) > 0) })
	list.changed()
	d.acceptIn(message, button)
	d.open(message, list, message, list, kit.NewText("Files are committed as they are now. Hooks run, and whatever else is staged stays staged.", kit.Small()))
	message.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// commitSubject ends a title that was cut short at its last whole word.
func commitSubject(title string) string {
	subject, cut := strings.CutSuffix(title, "…")
	if !cut {
		return title
	}
	subject, _, _ = strings.CutLast(subject, " ")
	return strings.TrimRight(subject, " ,;:")
}
