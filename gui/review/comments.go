package review

import (
	"fmt"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
	"agentdesk/gui/turns"
)

// commentOn is a comment on a line, with no text yet.
func commentOn(path string, line agent.DiffLine) agent.Comment {
	const longest = 300
	quote := strings.TrimRight(line.Text[:min(len(line.Text), longest)], "\r\n")
	c := agent.Comment{Path: path, Line: line.New, Quote: strings.ToValidUTF8(quote, "")}
	if line.Sign == '-' {
		c.Line, c.Removed = line.Old, true
	}
	return c
}

// isAbout reports whether two comments are on the same line.
func isAbout(a, b agent.Comment) bool {
	a.Text = b.Text
	return a == b
}

func placeOf(c agent.Comment) string {
	if c.Removed {
		return fmt.Sprint("the removed line ", c.Line)
	}
	return fmt.Sprint("line ", c.Line)
}

func (v *View) commentItem(c agent.Comment, where string) transcript.Item {
	return transcript.Item{Key: fmt.Sprint("comment ", c.Path, c.Line, c.Removed, c.Quote), Kind: transcript.Comment,
		Title: "Your comment on " + placeOf(c) + where, Note: c.Text,
		Actions: []transcript.Action{{Label: "Edit or delete the comment", Do: func() { v.editComment(c) }}}}
}

// otherComments are those on files that are not under review. They are sent too.
func (v *View) otherComments() (items []transcript.Item) {
	for _, c := range v.changes.Comments {
		if !slices.ContainsFunc(v.files, func(f *file) bool { return f.Path == c.Path }) {
			items = append(items, v.commentItem(c, " of "+approvals.Visible(c.Path)))
		}
	}
	return items
}

// A draftKey is a line in a conversation's review. Its comment has no text.
type draftKey struct {
	conversation string
	line         agent.Comment
}

// editComment writes or changes the comment on a line.
func (v *View) editComment(c agent.Comment) {
	sameLine := func(other agent.Comment) bool { return isAbout(c, other) }
	id, area := v.id, kit.NewTextArea("What should change here?", 3)
	d := v.newDialog("Comment on " + placeOf(c))
	store := func(text string) {
		comments := slices.DeleteFunc(slices.Clone(v.options.Controller.View(id).Changes.Comments), sameLine)
		c.Text = strings.TrimSpace(text)
		if c.Text != "" {
			comments = append(comments, c)
		}
		d.submit(controller.SetComments{Conversation: id, Comments: comments}, func() {})
	}
	save := func() { store(area.Text()) }
	if i := slices.IndexFunc(v.changes.Comments, sameLine); i >= 0 {
		area.SetText(v.changes.Comments[i].Text)
		d.addButton("Delete", kit.Outlined, func() { store("") })
	}
	stored, key := area.Text(), draftKey{id, c}
	key.line.Text = ""
	if draft, ok := v.drafts[key]; ok {
		area.SetText(draft)
		delete(v.drafts, key)
	}
	d.acceptIn(area, d.addButton("Save", kit.Primary, save))
	d.open(area, nil, kit.NewShrinkingLabel(approvals.Visible(c.Path), kit.Small()),
		kit.NewShrinkingLabel(turns.Gist(c.Quote), kit.Style{Size: 12.5, Mono: true}), area)
	d.modal.OnClosed = v.diffs.ResumeBrowsing
	d.modal.OnEscape = func() {
		if area.Text() != stored {
			v.drafts[key] = area.Text()
		}
		d.close()
	}
}

// sendComments sends them as one prompt, and goes back to the chat.
func (v *View) sendComments() {
	v.options.Pump.Send(v.options.Controller, controller.SendComments{Conversation: v.id, Run: agent.NewID()}, func(err error) {
		v.options.Report(err)
		if err == nil && v.Visible() {
			v.options.Back()
		}
	})
}
