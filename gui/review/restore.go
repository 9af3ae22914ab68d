package review

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
)

// Rewind offers to undo the turns from one on, or for 0 the last.
func (v *View) Rewind(turn int) { v.preview(agent.Restore{Kind: agent.Rewind, Turn: turn}) }

// Undo offers to undo the last rewind, revert or merge.
func (v *View) Undo() { v.preview(agent.Restore{Kind: agent.Undo}) }

func (v *View) bring() { v.preview(agent.Restore{Kind: agent.Bring}) }

// askThenOpen opens a dialog on what the host says, unless the user has turned to something else by then.
func (v *View) askThenOpen[Out any](id string, request link.Request[Out], open func(Out)) {
	o := &v.options
	o.Pump.Ask(o.Controller, request, func(out Out, err error) {
		o.Report(err)
		if err == nil && id == o.Conversation() && !kit.Covered(o.Canvas) {
			open(out)
		}
	})
}

func (v *View) preview(wanted agent.Restore) {
	id := v.options.Conversation()
	v.askThenOpen(id, controller.PreviewRestore{Conversation: id, Restore: wanted}, func(p agent.Preview) {
		v.confirmRestore(controller.RestoreFiles{Conversation: id, Restore: wanted, Fingerprint: p.Fingerprint}, p)
	})
}

func choicesOf(p agent.Preview) (choices []choice) {
	for _, f := range p.Files {
		c := choice{path: f.Path, remark: f.Remark(), tone: kit.Muted, ticked: true}
		if f.Conflict != "" {
			// A merge goes on only once the user has left its conflicts out.
			c.tone, c.fixed = kit.Bad, p.Kind != agent.Bring
		} else if f.Unnamed {
			c.tone = kit.Waiting
		}
		choices = append(choices, c)
	}
	return choices
}

// explanation says what the list of files does not.
func explanation(p agent.Preview) string {
	where := "In " + kit.FolderPath(p.Root) + ". "
	switch {
	case len(p.Files) == 0:
		return where + "No file has to change."
	case p.Kind == agent.Bring && p.Refusal() != nil:
		return where + "Nothing is touched while there are conflicts. Settle them in either folder, or untick those files."
	case p.Kind == agent.Bring:
		return where + "The changes arrive uncommitted, and your own edits there stay."
	case slices.ContainsFunc(p.Files, func(f agent.PlannedFile) bool { return f.Unnamed }):
		return where + "Your later edits stay. A file that no tool call named may be your own work, or another chat's: untick it to keep it."
	}
	return where + "Your later edits stay. Untick a file to keep it as it is."
}

func (v *View) confirmRestore(command controller.RestoreFiles, p agent.Preview) {
	d := v.newDialog(p.Heading())
	var list *checklist
	chosen := func() agent.Preview {
		left := p
		left.Files = nil
		for i, f := range p.Files {
			if list.choices[i].ticked {
				left.Files = append(left.Files, f)
			}
		}
		return left
	}
	enable := func() {
		for _, b := range d.buttons[1:] {
			b.SetEnabled(chosen().Refusal() == nil && (len(chosen().Files) > 0 || len(p.Files) == 0))
		}
	}
	list = newChecklist(choicesOf(p), enable)
	restore := func(prompt string) {
		command.ID, command.LeaveOut = cmp.Or(command.ID, agent.NewID()), list.paths(false)
		d.submit(command, func() {
			v.restored(chosen())
			if prompt != "" {
				v.options.EditPrompt(prompt)
			}
		})
	}
	if len(p.Spared) > 0 {
		d.addButton("Include all…", kit.Outlined, func() {
			d.close()
			v.preview(agent.Restore{Kind: agent.Rewind, Turn: p.Turn, All: true})
		})
	}
	if p.Prompt != "" {
		d.addButton("Rewind, and edit the prompt", kit.Outlined, func() { restore(p.Prompt) })
	}
	verb := map[agent.RestoreKind]string{agent.Rewind: "Rewind", agent.Undo: "Put back", agent.Bring: "Bring in"}[p.Kind]
	d.addButton(verb, kit.Primary, func() { restore("") })
	enable()

	notes := strings.TrimSpace(agent.NotCovered(p.LeftOut) + " " + agent.Spares(p.Spared))
	uncovered := kit.NewText(approvals.Visible(notes), kit.Small())
	var focus fyne.Focusable = list.list
	if list.Hidden {
		focus = d.buttons[0]
	}
	d.open(focus, list, kit.NewText(explanation(p), kit.Style{Tone: kit.Muted}), list, uncovered)
}

// restored is for when files have changed.
func (v *View) restored(p agent.Preview) {
	if text := approvals.Visible(p.Outcome()); p.Kind == agent.Undo {
		v.options.Notify(text)
	} else {
		v.options.OfferUndo(text, v.Undo)
	}
	if v.Visible() {
		v.load()
	}
}

// revert asks nothing, since it can be undone.
func (v *View) revert(f *file, hunk int) {
	command := controller.RestoreFiles{Conversation: v.id, ID: agent.NewID(), Kind: agent.Revert, Turn: v.turn(), File: f.FileChange, Hunk: hunk}
	v.options.Pump.Send(v.options.Controller, command, func(err error) {
		v.options.Report(err)
		if err != nil {
			return
		}
		what := approvals.Visible(f.Path)
		if hunk != 0 {
			what = "a hunk of " + what
		}
		v.options.OfferUndo("Reverted "+what+".", v.Undo)
		v.load()
	})
}

func (v *View) removeWorktree() {
	id := v.options.Conversation()
	v.askThenOpen(id, controller.InspectWorktree{Conversation: id}, func(state agent.WorktreeState) {
		d := v.newDialog("Remove the worktree?")
		if len(state.Unsaved) > 0 {
			d.title = "The worktree cannot be removed yet"
			d.addButton("Bring in…", kit.Outlined, func() {
				d.close()
				v.bring()
			})
			d.addButton("Commit…", kit.Primary, func() {
				d.close()
				v.commitIn(state.Folder, nil)
			})
		} else {
			d.addButton("Remove", kit.Danger, func() {
				d.submit(controller.RemoveWorktree{Conversation: id, Ignored: state.Ignored}, func() { v.options.Notify("The worktree is removed.") })
			})
		}
		text := kit.NewText(approvals.Visible(state.String()), kit.Style{})
		text.MaxLines = 1000
		scroll := kit.NewScroll(text)
		d.open(d.buttons[0], scroll, kit.NewShrinkingLabel(kit.FolderPath(state.Folder), kit.Small()), scroll)
	})
}
