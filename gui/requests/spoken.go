package requests

import (
	"cmp"

	"agentdesk/approvals"
	"agentdesk/gui/access"
)

// longestSpoken is how many bytes of a request are read out when its dialog takes the focus.
const longestSpoken = 4000

// speak describes a dialog to a screen reader, which reads the description before any button can be reached.
func (d *dialog) speak(n *access.Node) {
	text, whole := d.view.Spoken(longestSpoken)
	if !whole {
		text += "\nThis is only the start. Read the rest in Request, with Tab and the arrows."
	}
	n.Role, n.Name, n.Description, n.Actions = access.Dialog, question(d.Ticket), text, nil
	n.On("close", d.escape)
}

// nameControls names those that show only a sign, and says which keys approve.
func (d *dialog) nameControls() {
	d.view.Annotate = access.Named("Request")
	d.arrows[0].Annotate, d.arrows[1].Annotate = access.Named("Previous request"), access.Named("Next request")
	d.approver().Annotate = func(n *access.Node) { n.Description = "Press " + shortcutName() }
}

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
