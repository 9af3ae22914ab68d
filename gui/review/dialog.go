package review

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent/link"
	"agentdesk/agent/termtext"
	"agentdesk/approvals"
	"agentdesk/gui/commands"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
)

// A dialog sends the host one request. If that fails it stays, with what was typed, and says why.
type dialog struct {
	options *Options
	title   string
	modal   *kit.Modal
	buttons []*kit.Button
	hint    *kit.Label
	problem *transcript.View // a hook may say a lot
	cancel  func()           // nil unless a request is under way
}

func (v *View) newDialog(title string) *dialog {
	d := &dialog{options: &v.options, title: title, hint: kit.NewShrinkingLabel("", kit.Small()), problem: transcript.NewPane()}
	d.addButton("Cancel", kit.Outlined, d.close)
	return d
}

func (d *dialog) close() {
	if d.cancel != nil {
		d.cancel()
	}
	d.modal.Close()
}

func (d *dialog) addButton(text string, kind kit.Kind, tapped func()) *kit.Button {
	b := kit.NewButton(text, kind, tapped)
	d.buttons = append(d.buttons, b)
	return b
}

// acceptIn has Ctrl+Enter in a field press a button.
func (d *dialog) acceptIn(area *kit.Area, button *kit.Button) {
	d.hint.SetText(commands.SendKeys()[0].String() + ": " + strings.ToLower(button.Text))
	area.OnShortcut = func(s fyne.Shortcut) bool {
		if !commands.IsSend(s) {
			return false
		}
		button.Tapped(nil)
		return true
	}
}

// open shows the dialog. flex, if it is not nil, is the part that gives way in a small window.
func (d *dialog) open(focus fyne.Focusable, flex fyne.CanvasObject, parts ...fyne.CanvasObject) {
	const width, tallestProblem = 620, 130
	var buttons []fyne.CanvasObject
	for _, b := range d.buttons {
		buttons = append(buttons, b)
	}
	d.problem.Hidden = true
	problem := d.problem.Fitted(tallestProblem)
	column := slices.Concat([]fyne.CanvasObject{kit.NewText(d.title, kit.Heading())}, parts, []fyne.CanvasObject{problem, kit.Buttons(d.hint, buttons...)})
	d.modal = kit.NewModal(d.options.Canvas, width, kit.FlexColumn(12, flex, column...))
	d.modal.OnClosed, d.modal.OnEscape = d.options.Focus, d.close
	d.modal.Open()
	d.options.Canvas.Focus(focus)
}

// ask closes the dialog and calls done once a request has worked.
func (d *dialog) ask[Out any](request link.Request[Out], done func(Out)) {
	if d.cancel != nil {
		return
	}
	hint := d.hint.Text
	d.hint.SetText("Working…")
	d.cancel = d.options.Pump.Ask(d.options.Controller, request, func(out Out, err error) {
		d.cancel = nil
		d.hint.SetText(hint)
		if err == nil {
			d.modal.Close()
			done(out)
		} else if d.modal.IsOpen() {
			d.fail(err)
		}
	})
}

func (d *dialog) submit(command link.Request[link.Nothing], done func()) {
	d.ask(command, func(link.Nothing) { done() })
}

func (d *dialog) fail(err error) {
	text := approvals.Visible(termtext.Plain(err.Error()))
	d.problem.Display("", transcript.Items{{Kind: transcript.Plain, Tone: transcript.Bad, Text: text}})
	d.problem.Show()
	d.modal.Fit()
}
