package requests

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
)

const (
	dialogWidth     = 660
	tallestPane     = 560
	tallestQuestion = 110 // above a form
	// longName is how much of a name fits the line under the heading, in characters.
	longName = 48
	// urgent is the time left at which the clock changes colour.
	urgent = 30 * time.Second
	// heavy is the size, in bytes, from which a request is laid out off the UI thread.
	heavy = 64 << 10
)

// A body is the part of a dialog that differs with the kind of request.
type body struct {
	objects []fyne.CanvasObject
	flex    fyne.CanvasObject // the one of objects that gives way in a small window
	buttons []*kit.Button     // the last one approves
	first   fyne.Focusable    // takes the focus once the user has had time to see the dialog
}

// A dialog shows one request.
type dialog struct {
	*waiting
	body
	p     *Presenter
	modal *kit.Modal
	view  *transcript.View
	pane  *fyne.Container // holds view

	asker, problem *kit.Text
	place, clock   *kit.Label
	arrows         [2]*kit.Button

	shown   time.Time
	busy    bool   // with work whose end it must wait for
	cancel  func() // ends that work
	focused bool   // first has had the focus
}

func newDialog(p *Presenter, w *waiting) *dialog {
	d := &dialog{
		waiting: w, p: p, view: transcript.NewPane(), cancel: func() {},
		asker: kit.NewText("", kit.Small()), problem: kit.NewText("", kit.Style{Tone: kit.Bad}),
		place: kit.NewLabel("", kit.Small()), clock: kit.NewLabel("", kit.Small()),
	}
	tallest := float32(tallestPane)
	if w.Request.Kind == approvals.Form {
		tallest = tallestQuestion
	}
	d.pane = kit.Sized(d.view, func(width float32) float32 { return d.view.HeightFor(width, tallest) })
	d.asker.MaxLines, d.problem.MaxLines = 3, 4
	d.arrows = [2]*kit.Button{kit.NewButton("‹", kit.Quiet, func() { d.turn(-1) }), kit.NewButton("›", kit.Quiet, func() { d.turn(1) })}
	switch w.Request.Kind {
	case approvals.File:
		d.body = fileBody(d)
	case approvals.Form:
		d.body, w.draft = formBody(d), d
	case approvals.Clipboard:
		d.body = clipboardBody(d)
	default:
		d.body = approvalBody(d)
	}
	d.approver().Deliberate = true

	heading := kit.NewShrinkingLabel(question(w.Request), kit.Heading())
	header := kit.Column(1, kit.Row(2, heading, heading, d.arrows[0], d.place, d.arrows[1], d.clock), d.asker)
	hint := kit.NewText("Esc: decide later\n"+shortcutName()+": "+strings.ToLower(strings.TrimSuffix(d.approver().Text, "…")), kit.Small())
	hint.Optional = true
	footer := kit.Buttons(hint)
	for _, b := range d.buttons {
		footer.Objects = append(footer.Objects, b)
	}
	content := kit.FlexColumn(13, d.flex, slices.Concat([]fyne.CanvasObject{header}, d.objects, []fyne.CanvasObject{d.problem, footer})...)
	d.modal = kit.NewModal(p.opts.Window.Canvas(), dialogWidth, content)
	d.modal.OnEscape, d.modal.OnClosed, d.modal.OnRune, d.modal.OnKey = d.escape, d.closed, d.typedRune, d.typedKey
	return d
}

// question names only the end of a path, which the diff below it gives in full.
func question(r approvals.Request) string {
	if path := r.EditedFile(); path != "" {
		return "Edit " + shorten(filepath.Base(path)) + "?"
	}
	return r.Heading()
}

func shortcutName() string {
	if runtime.GOOS == "darwin" {
		return "Cmd+Shift+Y"
	}
	return "Ctrl+Shift+Y"
}

func (d *dialog) approver() *kit.Button { return d.buttons[len(d.buttons)-1] }

// button returns a button that does nothing until the dialog is ready.
func (d *dialog) button(label string, kind kit.Kind, do func()) *kit.Button {
	return kit.NewButton(label, kind, func() {
		if d.ready() {
			do()
		}
	})
}

// present fills the pane. A large request is prepared in the background, and cannot be
// answered until it has been in sight for the whole guard.
func (d *dialog) present(size int, items func() []transcript.Item) {
	var prepared transcript.Items
	if len(d.Request.Tool) > longName {
		prepared = toolItem(d.Request)
	}
	if size < heavy {
		d.view.Display(d.Key, append(prepared, items()...))
		return
	}
	d.view.Display("", transcript.Items{plain("wait", transcript.Muted, "Preparing a long request…")})
	d.work(func() error { prepared = append(prepared, items()...); return nil }, func(error) {
		d.view.Display(d.Key, prepared)
		d.modal.Fit()
		d.shown = d.p.now()
	})
}

// work runs a job in the background, and then done unless the dialog has closed.
func (d *dialog) work(job func() error, done func(error)) {
	d.busy = true
	d.p.opts.Pump.Go(func(context.Context) error { return job() }, func(err error) {
		if d.busy = false; d.modal.IsOpen() {
			done(err)
			d.p.step()
		}
	})
}

func (d *dialog) show() {
	d.focused = false
	d.shown = d.p.now()
	d.describe(d.shown)
	d.modal.Open()
	d.shown = d.p.now() // laying out a long request must not use up the guard
}

// ready reports whether input counts.
func (d *dialog) ready() bool {
	return d.modal.IsOpen() && !d.busy && !d.answered && d.p.now().Sub(d.shown) >= guard
}

// step brings the dialog up to date, and says when it next needs to be.
func (d *dialog) step(now time.Time) time.Duration {
	d.describe(now)
	ready := d.ready()
	for _, b := range d.buttons {
		b.SetEnabled(ready)
	}
	if d.first != nil && !d.focused && ready && !d.p.typing() {
		if c := d.p.opts.Window.Canvas(); c.Focused() == nil && c.Overlays().Top() == d.modal {
			c.Focus(d.first)
		}
		d.focused = true
	}
	if left := guard - now.Sub(d.shown); left > 0 {
		return min(left, guard)
	}
	return 250 * time.Millisecond
}

// describe says who asks, where the request stands in the queue and how long it has left.
func (d *dialog) describe(now time.Time) {
	who := []string{shorten(d.Agent)}
	if title := d.p.conversationTitle(d.Conversation); title != "" {
		who = append(who, shorten(title))
	}
	if d.Request.Tool != "" {
		who = append(who, "tool “"+shorten(d.Request.Tool)+"”")
	}
	var place, clock string
	if len(d.p.queue) > 1 {
		place = fmt.Sprintf("%d of %d", slices.Index(d.p.queue, d.waiting)+1, len(d.p.queue))
	}
	style := kit.Small()
	if !d.Request.Deadline.IsZero() {
		left := d.Request.Deadline.Sub(now)
		if clock = "expires in " + countdown(left); left < urgent {
			style.Tone = kit.Waiting
		}
	}
	asker := strings.Join(who, " · ")
	if asker == d.asker.Text && place == d.place.Text && clock == d.clock.Text {
		return
	}
	d.asker.SetText(asker)
	d.place.SetText(place)
	d.clock.Set(clock, style)
	d.arrows[0].Hidden, d.arrows[1].Hidden = place == "", place == ""
	d.modal.Fit()
}

func shorten(name string) string {
	count := 0
	for i := range name {
		if count++; count > longName {
			return line(name[:i]) + "…"
		}
	}
	return line(name)
}

func countdown(left time.Duration) string {
	seconds := int((max(left, 0) + time.Second - 1) / time.Second)
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func (d *dialog) turn(by int) {
	if d.modal.IsOpen() && !d.answered {
		d.p.turn(by)
	}
}

func (d *dialog) escape() {
	d.p.putOff(d.Conversation, true)
	d.p.putOff(d.p.onScreen, true)
	d.modal.Close()
}

func (d *dialog) closed() {
	d.cancel()
	d.p.open = nil
	d.p.opts.Closed()
}

// shortcut presses the approving button, or the focused line of a menu above the dialog.
func (d *dialog) shortcut() {
	c := d.p.opts.Window.Canvas()
	if c.Overlays().Top() == d.modal {
		d.approver().OnTapped()
	} else if b, ok := c.Focused().(*kit.Button); ok && b.Deliberate {
		b.OnTapped()
	}
}

func (d *dialog) typedRune(r rune) {
	d.p.NoteTyping()
	d.p.opts.Typed(r)
}

// typedKey passes on the keys of someone who is still writing. From anyone else they are meant
// for the dialog, where Enter must not send a draft that lies under it.
func (d *dialog) typedKey(key *fyne.KeyEvent) {
	if d.p.typing() || d.p.now().Sub(d.shown) < guard {
		d.p.opts.Key(key)
	} else {
		d.view.ScrollKey(key.Name)
	}
}

func (d *dialog) complain(problem string) {
	d.problem.SetText(problem)
	d.modal.Fit()
}

func (d *dialog) answer(decision approvals.Decision) {
	d.settle(decision, nil)
}

// settle gives an answer, which always may make a rule. The dialog stays until it is known to have
// counted, so that a failure loses nothing that the user entered.
func (d *dialog) settle(decision approvals.Decision, always []approvals.Scope) {
	d.answered = true
	answer := controller.Answer{Conversation: d.Conversation, Key: d.Key, Decision: decision, Always: always}
	d.p.opts.Pump.Send(d.p.opts.Controller, answer, func(err error) {
		switch {
		case errors.Is(err, approvals.ErrLate):
			d.modal.Close()
			d.p.opts.Notify(tooLate)
		case err == nil:
			d.modal.Close()
		case d.modal.IsOpen():
			d.answered = false
			d.complain("The answer did not go through: " + err.Error())
		default:
			d.answered = false
			d.p.opts.Notify("The answer did not go through in full: " + err.Error())
		}
		d.p.step()
	})
}

// denial is the field for a reason, which is empty unless the protocol carries one, and the
// decision that it makes.
func (d *dialog) denial() (field []fyne.CanvasObject, deny func() approvals.Decision) {
	reason := kit.NewEntry("Reason, if you deny (sent to the agent)")
	deny = func() approvals.Decision { return approvals.Decision{Reason: strings.TrimSpace(reason.Text)} }
	reason.OnSubmitted = func(text string) {
		if text != "" && d.ready() {
			d.answer(deny())
		}
	}
	if d.Request.TakesReason {
		field = append(field, reason)
	}
	return field, deny
}
