package requests

import (
	"cmp"

	"agentdesk/approvals"
)

// Announcement tells a screen reader of a request that has just come. It is "" for one that needs nobody,
// and for one whose dialog has taken the focus and so is being read.
func (p *Presenter) Announcement(t approvals.Ticket) string {
	d := p.open
	if t.Request.Kind == approvals.Selection || d != nil && d.Key == t.Key && d.card != nil && d.card.Focused {
		return ""
	}
	text := "Request waiting: " + question(t)
	if t.Conversation != p.onScreen {
		text += " In " + cmp.Or(shorten(p.conversationTitle(t.Conversation)), "another conversation") + "."
	}
	return text
}
