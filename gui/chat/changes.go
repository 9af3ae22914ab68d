package chat

import (
	"path/filepath"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
)

// showChanges keeps the header's button up to date.
func (p *Pane) showChanges() {
	changes := p.view.Changes
	resized := p.changes.SetCounts(changes.Total.Added, changes.Total.Removed)
	if kit.SetVisible(p.changes, changes.LastTurn(false) > 0 || changes.Origin != "") || resized {
		p.Header.Refresh()
	}
}

// recordAhead has the folder recorded at a prompt's first keystroke, so that the prompt need not wait for that.
func (p *Pane) recordAhead() {
	q, conv := p.inquiry, p.view.Conversation
	if q.typed && !q.recorded && conv.ID == p.id && conv.Folder != "" && !p.running() {
		q.recorded = true
		p.options.Controller.Start(controller.RecordAhead{Conversation: p.id}, func(link.Nothing, error) {}) // the prompt says what is wrong
	}
}

// changedFiles lists what a conversation has changed. Until a turn ends and its checkpoint is there, it
// goes by the edits that the agent reports.
type changedFiles struct {
	files  []agent.FileChange
	counts map[*approvals.Edit]agent.FileChange // of the live answer's edits
}

func (c *changedFiles) update(view controller.View) {
	c.files = view.Changes.Files
	recorded := func(t agent.TurnChanges) bool { return t.Run == view.Live.ID }
	if view.Live == nil || view.Conversation.Folder == "" || slices.ContainsFunc(view.Changes.Turns, recorded) {
		c.counts = nil
		return
	}
	c.files = slices.Clone(c.files)
	index := map[string]int{}
	for i, f := range c.files {
		index[f.Path] = i
	}
	for _, part := range view.Live.Parts {
		if part.Tool == nil || part.Tool.Progress != agent.Completed {
			continue
		}
		for i := range part.Tool.Edits {
			c.add(&part.Tool.Edits[i], view.Checkout.Tree, index)
		}
	}
}

func (c *changedFiles) add(edit *approvals.Edit, tree string, index map[string]int) {
	live, known := c.counts[edit]
	if !known {
		live.Added, live.Removed = approvals.CountLines(edit.Hunks())
		live.Path = edit.Path
		if rest, err := filepath.Rel(tree, edit.Path); err == nil && filepath.IsLocal(rest) {
			live.Path = filepath.ToSlash(rest)
		}
		if c.counts == nil {
			c.counts = map[*approvals.Edit]agent.FileChange{}
		}
		c.counts[edit] = live
	}
	i, listed := index[live.Path]
	if !listed {
		index[live.Path], c.files = len(c.files), append(c.files, live)
		return
	}
	c.files[i].Added += live.Added
	c.files[i].Removed += live.Removed
}
