package requests

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf16"

	"fyne.io/fyne/v2"

	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
)

// tallestParts is the height from which the parts of a line scroll.
const tallestParts = 4.5 * partHeight

// An approval is the body of a request for leave to act.
type approval struct {
	*dialog
	advice *approvals.Advice // that rows show
	rows   []*partRow
	parts  *fyne.Container // holds rows
	rules  *fyne.Container // holds parts, and doubt
	doubt  *kit.Text

	instead  *kit.Area
	editor   *kit.Area // hidden unless the arguments are being edited
	unedited string

	edit, offered, approve *kit.Button
}

func approvalBody(d *dialog) body {
	r, folder := d.Request, d.Advice.Folder
	d.present(r.Size(), func() []transcript.Item { return requestItems(r, folder) })

	a := &approval{dialog: d, editor: kit.NewCodeArea("", 10), parts: kit.Column(0), doubt: kit.NewText("", kit.Small())}
	a.editor.Annotate = access.Named("Edited request")
	a.editor.Hide()
	a.doubt.MaxLines = 2
	scroll := kit.NewScroll(a.parts)
	a.rules = kit.Column(2, a.doubt, kit.Sized(scroll, func(float32) float32 { return min(float32(len(a.rows))*partHeight, tallestParts) }))
	var deny *kit.Button
	a.instead, deny = d.denial(a.settleWithRules)
	a.edit = d.button("Edit…", kit.Outlined, a.toggleEditor)
	a.offered = d.button("Agent’s options", kit.Outlined, func() { d.showMenu(a.offered, a.options()) })
	a.approve = d.button("Approve", kit.Primary, a.accept)
	a.offered.Arrow = true
	a.showAdvice()
	a.offer()

	shown := kit.Either(d.pane, a.editor)
	return body{
		objects: []fyne.CanvasObject{shown, a.rules, a.instead}, flex: shown,
		buttons: []*kit.Button{a.edit, a.offered, deny, a.approve}, update: a.update,
	}
}

// showAdvice makes a row of each part, and keeps those that have not changed.
func (a *approval) showAdvice() {
	before := a.rows
	a.advice, a.rows, a.parts.Objects = a.Advice, nil, nil
	for _, part := range a.advice.Parts {
		row := newPartRow(a, part)
		if i := slices.IndexFunc(before, func(r *partRow) bool { return reflect.DeepEqual(r.Part, part) }); i >= 0 {
			row = before[i]
		}
		a.rows, a.parts.Objects = append(a.rows, row), append(a.parts.Objects, row)
	}
	if a.advice.Doubt != "" {
		a.doubt.Text = "No rule on a prefix covers this line: it " + line(a.advice.Doubt) + "."
	}
}

// update takes in a change of the rules. To approve makes no sense once the user has chosen to always deny.
func (a *approval) update() (barred *kit.Button) {
	if a.advice != a.Advice {
		a.showAdvice()
		a.fit()
		a.shown = a.p.now()
	}
	if a.rules.Visible() && len(a.chosen(false)) > 0 {
		return a.approve
	}
	return nil
}

// chosen lists the rules that the user has picked, of those that allow or of those that deny.
func (a *approval) chosen(allow bool) (scopes []approvals.Scope) {
	for _, row := range a.rows {
		if row.reach != "" && row.allow == allow {
			scopes = append(scopes, approvals.Scope{Match: row.offer().Match, Reach: row.reach})
		}
	}
	return scopes
}

// settleWithRules makes only the rules that agree with the answer.
func (a *approval) settleWithRules(answer controller.Answer) {
	if a.rules.Visible() {
		answer.Always = a.chosen(answer.Decision.Approved)
	}
	a.settle(answer)
}

// offer shows what applies. Neither a rule nor an agent's option can carry an edit.
func (a *approval) offer() {
	r, editing := a.Request, a.editor.Visible()
	a.edit.Hidden = !r.TakesArgs || len(r.Args) == 0
	a.offered.Hidden = editing || len(r.Options) == 0
	a.rules.Hidden, a.pane.Hidden = editing, editing
}

func (a *approval) toggleEditor() {
	if a.editor.Visible() {
		a.canvas().Unfocus()
		a.editor.Hide()
		a.edit.SetText("Edit…")
		a.approve.SetText("Approve")
	} else {
		a.unedited = escapeHidden(approvals.Indented(a.Request.Args))
		a.editor.SetText(a.unedited)
		a.editor.Show()
		a.canvas().Focus(a.editor)
		a.edit.SetText("Discard edits")
		a.approve.SetText("Approve as edited")
	}
	a.offer()
	a.complain("")
	a.restartGuard()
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
	if text := a.editor.Text(); a.editor.Visible() && text != a.unedited {
		if err := checkEdit(text); err != nil {
			a.complain(err.Error())
			return
		}
		d.Args = json.RawMessage(text)
	}
	a.settleWithRules(controller.Answer{Decision: d})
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

// A verdict heads the lines of a menu that all approve, or all deny.
type verdict struct {
	heading string
	allows  bool
}

// options lists the agent's own choices under what they do, which their labels need not admit.
func (a *approval) options() (items []kit.MenuItem) {
	for _, group := range []verdict{{"These approve, and the agent keeps the rule", true}, {"These deny", false}} {
		heading := []kit.MenuItem{{Label: group.heading}}
		for _, o := range a.Request.Options {
			if o.Allows != group.allows {
				continue
			}
			items = append(append(items, heading...), kit.MenuItem{Label: line(o.Label), Hint: o.Covers, Deliberate: o.Allows, Do: func() { a.choose(o) }})
			heading = nil
		}
	}
	return items
}

func (a *approval) choose(o approvals.Option) {
	answer := controller.Answer{Decision: approvals.Decision{Approved: true}}
	if !o.Allows {
		answer = denying(a.instead)
	}
	answer.Decision.Option = o.ID
	if a.ready() {
		a.settleWithRules(answer)
	}
}
