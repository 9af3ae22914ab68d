package requests

import (
	"cmp"
	"slices"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
)

// longestSpoken is how many bytes of a request are read out when its dialog takes the focus.
const longestSpoken = 4000

// speak describes a dialog to a screen reader, which reads the description before any button can be reached.
func (d *dialog) speak(n *access.Node) {
	text, whole := d.view.Spoken(longestSpoken)
	if !whole {
		text += "\nThis is only the start. Read the rest in Request, with Tab and the arrows."
	}
	text += "\nAsked by " + d.asker.Text + "."
	if deadline := d.Request.Deadline; !deadline.IsZero() { // a countdown would have all of it read again each second
		text += " It expires at " + deadline.Local().Format("15:04") + "."
	}
	n.Role, n.Name, n.Description, n.Actions = access.Dialog, question(d.Ticket), text, nil
	n.On("close", d.escape)
}

// nameControls names those that show only a sign, and says which keys approve.
func (d *dialog) nameControls() {
	d.view.Annotate = access.Named("Request")
	d.arrows[0].Annotate, d.arrows[1].Annotate = access.Named("Previous request"), access.Named("Next request")
	d.approver().Annotate = access.Explained("Press " + kit.ApprovalKeys())
}

// announce tells a screen reader of the requests that have come. One whose dialog has taken the focus is being read
// already. One that is held back only until the typing pauses may be so in a moment.
func (p *Presenter) announce() {
	c := p.opts.Window.Canvas()
	p.unannounced = slices.DeleteFunc(p.unannounced, func(w *waiting) bool {
		docked := p.open != nil && p.open.waiting == w && p.open.card != nil
		switch {
		case p.byKey[w.Key] == nil || docked && p.open.card.Focused:
		case p.open == nil && p.typing() && w == p.next():
			return false
		case docked:
			access.Announce(c, "Request waiting: "+question(w.Ticket)+" It is in the composer's place.")
		default:
			access.Announce(c, "Request waiting in "+cmp.Or(shorten(p.conversationTitle(w.Conversation)), "a conversation")+": "+question(w.Ticket))
		}
		return true
	})
}

// Describe implements access.Describer. The row is named after its labels.
func (r *partRow) Describe(n *access.Node) { n.Role = access.ListItem }

// nameControls has each control say what the rule would cover, which the eye finds beside it.
func (r *partRow) nameControls() {
	covers := func(n *access.Node) { n.Description = r.name.Text }
	r.wider.Annotate, r.narrower.Annotate = covers, covers
	r.rule.Annotate = func(n *access.Node) { n.Name = "Rule for " + r.words() }
}
