package gui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/commands"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

// organising is what can be done with any conversation.
func (w *window) organising(conv agent.Summary) []commands.Command {
	c := w.controller
	pin := func() { w.pump.Send(c, controller.SetPinned{Conversation: conv.ID, Pinned: !conv.Pinned}, w.report) }
	archive := func(success string) func() {
		return func() {
			w.pump.Send(c, controller.SetArchived{Conversation: conv.ID, Archived: !conv.Archived}, w.reportOr(success))
		}
	}
	return []commands.Command{
		{Label: "Rename…", Keys: commands.Plain(fyne.KeyF2), Do: func() { w.rename(conv) }},
		{Label: "Pin", Do: pin, Off: conv.Pinned || unused(conv)},
		{Label: "Unpin", Do: pin, Off: !conv.Pinned},
		{Label: "Archive", Do: archive("Archived. Search still finds it, and the Go menu lists the archive."), Off: conv.Archived || unused(conv)},
		{Label: "Unarchive", Do: archive("It is back in the list."), Off: !conv.Archived},
		{Label: "Reset…", Do: func() { w.reset(conv) }, Off: unused(conv)},
		{Label: "Delete", Do: func() { w.delete(conv) }},
	}
}

func unused(conv agent.Summary) bool { return conv.State == "" && conv.Title == "" }

func (w *window) confirm(title, text, action string, confirmed func()) {
	kit.Confirm(w.native.Canvas(), title, text, action, confirmed).OnClosed = w.chat.Focus
}

func (w *window) rename(conv agent.Summary) {
	kit.Prompt(w.native.Canvas(), "Rename the conversation", conv.Title, "Rename", func(title string) {
		w.pump.Send(w.controller, controller.Rename{Conversation: conv.ID, Title: title}, w.report)
	}).OnClosed = w.chat.Focus
}

// delete asks nothing, since it can be undone, unless it would also stop a run.
func (w *window) delete(conv agent.Summary) {
	deleted := fmt.Sprintf("Deleted “%s”.", turns.Gist(cmp.Or(conv.Title, "Draft")))
	if w.controller.Overview().Worktrees[conv.Folder] {
		deleted += " If its worktree holds work, that stays in " + kit.FolderPath(conv.Folder) + "."
	}
	trash := func() {
		w.pump.Send(w.controller, controller.Trash{Conversation: conv.ID}, func(err error) {
			if !w.failed(err) {
				w.replace(conv.ID, func() { w.openNewest(conv.ID) })
				w.toast.offer(deleted, controller.UndoTime, func() { w.restore(conv.ID) })
			}
		})
	}
	if !slices.ContainsFunc(w.controller.Stoppable(), func(r controller.Run) bool { return r.Conversation == conv.ID }) {
		trash()
		return
	}
	w.confirm("Delete this conversation?", fmt.Sprintf("“%s” has a run going, which will be stopped.", conv.Title), "Delete", trash)
}

func (w *window) restore(id string) {
	w.pump.Send(w.controller, controller.Restore{Conversation: id}, func(err error) {
		if !w.failed(err) {
			w.open(id)
		}
	})
}

func (w *window) toggleArchive() {
	w.controller.ListArchived(!w.controller.Overview().Archived)
	w.revealSidebar()
}

func (w *window) search(typed string, found func([]agent.Hit)) (cancel func()) {
	const most = 60
	var hits []agent.Hit
	return w.pump.Go(func(ctx context.Context) (err error) {
		hits, err = w.controller.Get(ctx, controller.Search{Text: typed, Limit: most})
		return cmp.Or(ctx.Err(), err)
	}, func(err error) {
		if !errors.Is(err, context.Canceled) {
			w.report(err)
			found(hits)
		}
	})
}

func (w *window) reset(conv agent.Summary) {
	text := fmt.Sprintf("The messages of “%s” are removed for good, and the agent starts afresh.", conv.Title)
	w.confirm("Reset this conversation?", text, "Reset", func() {
		fresh := agent.NewID()
		w.pump.Send(w.controller, controller.Reset{Conversation: conv.ID, Fresh: fresh}, func(err error) {
			if !w.failed(err) {
				w.replace(conv.ID, func() {
					w.chat.Drafts.Discard()
					w.open(fresh)
				})
			}
		})
	})
}

// replace has the chat pane leave a conversation that is gone, without leaving the Runs view.
func (w *window) replace(gone string, openAnother func()) {
	if w.chat.ID() != gone {
		return
	}
	inRuns := w.runs.Visible()
	openAnother()
	if inRuns {
		w.showRuns()
	}
}
