package gui

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/control"
	"agentdesk/gui/commands"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
	"agentdesk/storage"
)

// organising is what can be done with any conversation.
func (w *window) organising(conv storage.Conversation) []commands.Command {
	c := w.controller
	pin := func() { w.pump.Do(func() error { return c.SetPinned(conv.ID, !conv.Pinned) }, w.report) }
	archive := func(well string) func() {
		return func() { w.pump.Do(func() error { return c.SetArchived(conv.ID, !conv.Archived) }, w.reportOr(well)) }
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

func unused(conv storage.Conversation) bool { return conv.State == "" && conv.Title == "" }

func (w *window) confirm(title, text, action string, confirmed func()) {
	kit.Confirm(w.native.Canvas(), title, text, action, confirmed).OnClosed = w.chat.Focus
}

func (w *window) rename(conv storage.Conversation) {
	kit.Prompt(w.native.Canvas(), "Rename the conversation", conv.Title, "Rename", func(title string) {
		w.pump.Do(func() error { return w.controller.Rename(conv.ID, title) }, w.report)
	}).OnClosed = w.chat.Focus
}

// delete asks nothing, since it can be undone, unless it would also stop a run.
func (w *window) delete(conv storage.Conversation) {
	trash := func() {
		w.pump.Go(func(context.Context) error { return w.controller.Trash(conv.ID) }, func(err error) {
			if w.report(err); err == nil {
				w.replace(conv.ID, func() { w.openNewest(conv.ID) })
				w.toast.offer(fmt.Sprintf("Deleted “%s”.", turns.Gist(cmp.Or(conv.Title, "Draft"))), control.UndoTime, func() { w.restore(conv.ID) })
			}
		})
	}
	if conv.State != agent.Running {
		trash()
		return
	}
	w.confirm("Delete this conversation?", fmt.Sprintf("“%s” has a run going, which will be stopped.", conv.Title), "Delete", trash)
}

func (w *window) restore(id string) {
	w.pump.Do(func() error { return w.controller.Restore(id) }, func(err error) {
		if w.report(err); err == nil {
			w.open(id)
		}
	})
}

func (w *window) toggleArchive() {
	archived := !w.controller.Overview().Archived
	w.pump.Do(func() error { return w.controller.ListArchived(archived) }, w.report)
	w.revealSidebar()
}

func (w *window) search(typed string, found func([]storage.Hit)) (cancel func()) {
	const most = 60
	var hits []storage.Hit
	return w.pump.Go(func(ctx context.Context) (err error) {
		hits, err = w.controller.Store().Search(ctx, typed, most)
		return cmp.Or(ctx.Err(), err)
	}, func(err error) {
		if !errors.Is(err, context.Canceled) {
			w.report(err)
			found(hits)
		}
	})
}

func (w *window) reset(conv storage.Conversation) {
	text := fmt.Sprintf("The messages of “%s” are removed for good, and the agent starts afresh.", conv.Title)
	w.confirm("Reset this conversation?", text, "Reset", func() {
		var fresh string
		w.pump.Go(func(context.Context) (err error) {
			fresh, err = w.controller.Reset(conv.ID)
			return err
		}, func(err error) {
			if w.report(err); err == nil {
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
	if openAnother(); inRuns {
		w.showRuns()
	}
}
