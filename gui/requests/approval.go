package requests

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
)

// longestEdit is the most that can be edited, in bytes: Fyne's entry lays out all of its text
// at each key.
const longestEdit = 16 << 10

// An approval is the body of a request for leave to act.
type approval struct {
	*dialog
	deny func() approvals.Decision

	editor          *kit.Entry // hidden unless the arguments are being edited
	unedited        string
	edit, approve   *kit.Button
	always, offered *kit.Button
}

func approvalBody(d *dialog) body {
	r := d.Request
	d.present(r.Size(), func() []transcript.Item { return requestItems(r) })

	a := &approval{dialog: d, editor: kit.NewArea("", 10)}
	a.editor.Hide()
	reason, deny := d.denial()
	a.deny = deny
	a.edit = d.button("Edit…", kit.Outlined, a.toggleEditor)
	a.offered = d.button("Agent’s options", kit.Outlined, func() { kit.ShowMenu(a.offered, a.options()...) })
	a.always = d.button("Always", kit.Outlined, func() { kit.ShowMenu(a.always, a.rules()...) })
	a.approve = d.button("Approve", kit.Primary, a.accept)
	a.offered.Arrow, a.always.Arrow = true, true
	a.offer()

	shown := kit.Either(d.pane, a.editor)
	return body{
		objects: append([]fyne.CanvasObject{shown}, reason...), flex: shown,
		buttons: []*kit.Button{a.edit, d.button("Deny", kit.Outlined, func() { d.answer(deny()) }), a.offered, a.always, a.approve},
	}
}

// offer shows the buttons that apply. Neither a rule nor an agent's option can carry an edit.
func (a *approval) offer() {
	r, editing := a.Request, a.editor.Visible()
	a.edit.Hidden = !r.TakesArgs || len(r.Args) == 0
	a.offered.Hidden = editing || len(r.Options) == 0
	a.always.Hidden = editing || !r.Ruled()
	a.pane.Hidden = editing
}

func (a *approval) toggleEditor() {
	c := a.p.opts.Window.Canvas()
	switch {
	case a.editor.Visible():
		c.Unfocus()
		a.editor.Hide()
		a.edit.SetText("Edit…")
		a.approve.SetText("Approve")
	case len(a.Request.Args) > longestEdit:
		a.complain(fmt.Sprintf("Arguments of more than %d KiB cannot be edited here. Deny, and tell the agent what to change.", longestEdit>>10))
		return
	default:
		a.unedited = escapeHidden(approvals.Indented(a.Request.Args))
		a.editor.SetText(a.unedited)
		a.editor.Show()
		c.Focus(a.editor)
		a.edit.SetText("Discard edits")
		a.approve.SetText("Approve as edited")
	}
	a.offer()
	a.complain("")
	// The buttons have moved, so the second half of a double click could land on another.
	a.shown = a.p.now()
	a.p.step()
}

// escapeHidden spells invisible characters as JSON escapes, which mean the same and can be seen.
func escapeHidden(text string) string {
	var b strings.Builder
	for _, r := range text {
		if approvals.Visible(string(r)) == string(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

func (a *approval) accept() {
	d := approvals.Decision{Approved: true}
	if text := a.editor.Text; a.editor.Visible() && text != a.unedited {
		if err := checkEdit(text); err != nil {
			a.complain(err.Error())
			return
		}
		d.Args = json.RawMessage(text)
	}
	a.answer(d)
}

func checkEdit(text string) error {
	var members map[string]json.RawMessage
	err := json.Unmarshal([]byte(text), &members)
	if mistake, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("This is not valid JSON. Line %d: %w.", 1+strings.Count(text[:max(mistake.Offset-1, 0)], "\n"), err)
	}
	if members == nil {
		return errors.New("The arguments must be a JSON object, in braces.")
	}
	return nil
}

func (a *approval) decision(allow bool) approvals.Decision {
	if allow {
		return approvals.Decision{Approved: true}
	}
	return a.deny()
}

func (a *approval) item(label string, allow bool, do func()) kit.MenuItem {
	return kit.MenuItem{Label: label, Deliberate: allow, Do: func() {
		if a.ready() {
			do()
		}
	}}
}

// rules lists the rules that this request can become.
func (a *approval) rules() (items []kit.MenuItem) {
	for _, group := range []verdict{{"Always allow", true}, {"Always deny", false}} {
		always := a.Advice.Proposal(group.allows)
		items = append(items, a.item(group.heading+" "+always[0].Match.String(), group.allows, func() { a.settle(a.decision(group.allows), always) }))
	}
	return items
}

// A verdict heads the lines of a menu that all approve, or all deny.
type verdict struct {
	heading string
	allows  bool
}

// options lists the agent's own choices under what they do, which their labels need not admit.
func (a *approval) options() (items []kit.MenuItem) {
	for _, group := range []verdict{{"These approve", true}, {"These deny", false}} {
		heading := []kit.MenuItem{{Label: group.heading}}
		for _, o := range a.Request.Options {
			if o.Allows != group.allows {
				continue
			}
			items = append(append(items, heading...), a.item(line(o.Label), o.Allows, func() {
				d := a.decision(o.Allows)
				d.Option = o.ID
				a.answer(d)
			}))
			heading = nil
		}
	}
	return items
}
