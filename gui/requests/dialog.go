package requests

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/transcript"
)

const (
	tallestPane     = 300
	tallestQuestion = 110 // above a form
	// longName is how much of a name fits the line under the heading, in characters.
	longName = 48
	// urgentTime is the time left at which the clock changes colour.
	urgentTime = 30 * time.Second
	// longRequest is the size, in bytes, from which a request is laid out off the UI thread.
	longRequest = 64 << 10
)

// A body is the part of a dialog that differs with the kind of request.
type body struct {
	objects []fyne.CanvasObject
	flex    fyne.CanvasObject // the one of objects that gives way in a small window
	buttons []*kit.Button     // the last one approves
	first   fyne.Focusable    // takes the focus once the user has had time to see the dialog
	// update, if set, is called at each step. It returns a button that must not act now, or nil.
	update func() (barred *kit.Button)
}

// A dialog shows one request.
type dialog struct {
	*waiting
	body
	frame
	p       *Presenter
	content fyne.CanvasObject
	menu    *kit.Modal // the last that it opened
	view    *transcript.View
	pane    *fyne.Container // holds view

	problem, hint       *kit.Text
	asker, place, clock *kit.Label
	enlarge             *kit.IconButton
	arrows              [2]*kit.Button

	shown     time.Time
	busy      bool   // with work whose end it must wait for
	cancel    func() // ends that work
	covered   bool   // by another dialog, at the last step
	typedInto bool   // the user has typed into the draft that it hides
	focused   bool   // first has had the focus
}

func newDialog(p *Presenter, w *waiting) *dialog {
	d := &dialog{
		waiting: w, p: p, view: transcript.NewPane(), cancel: func() {},
		asker: kit.NewShrinkingLabel("", kit.Style{Size: look.SmallSize, Tone: kit.Muted, Align: fyne.TextAlignTrailing}), hint: kit.NewText("", kit.Small()), problem: kit.NewText("", kit.Style{Tone: kit.Bad}),
		place: kit.NewLabel("", kit.Small()), clock: kit.NewLabel("", kit.Small()),
	}
	tallest := float32(tallestPane)
	if w.Request.Kind == approvals.Form {
		tallest = tallestQuestion
	}
	d.pane = d.view.Fitted(tallest)
	d.hint.Optional, d.problem.MaxLines = true, 4
	d.enlarge = kit.NewIconButton(icons.Enlarge, "Fill the window with this request, or put it back", d.toggleSize)
	d.arrows = [2]*kit.Button{kit.NewButton("‹", kit.Quiet, func() { d.turn(-1) }), kit.NewButton("›", kit.Quiet, func() { d.turn(1) })}
	switch w.Request.Kind {
	case approvals.File:
		d.body = fileBody(d)
	case approvals.Form:
		d.body = formBody(d)
	case approvals.Clipboard:
		d.body = clipboardBody(d)
	case approvals.Address:
		d.body = addressBody(d)
	case approvals.Trust:
		d.body = trustBody(d)
	default:
		d.body = approvalBody(d)
	}
	d.approver().Deliberate = true
	d.nameControls()

	heading := kit.NewLabel(question(w.Ticket), kit.Heading())
	header := kit.Row(8, d.asker, kit.NewIcon(iconOf(w.Request), kit.Waiting), heading, d.asker, d.clock,
		kit.Row(0, nil, d.arrows[0], d.place, d.arrows[1], d.enlarge))
	footer := kit.Buttons(d.hint)
	for _, b := range d.buttons {
		footer.Objects = append(footer.Objects, b)
	}
	d.content = kit.FlexColumn(10, d.flex, slices.Concat([]fyne.CanvasObject{header}, d.objects, []fyne.CanvasObject{d.problem, footer})...)
	return d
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
	if r := d.Request; r.Kind == approvals.Approval && (r.Command == "" && r.Edits == nil && r.Plan == "" || r.ThroughServer()) {
		prepared = toolItem(d.Request)
	}
	if size < longRequest {
		d.view.Display(d.Key, append(prepared, items()...))
		return
	}
	d.view.Display("", transcript.Items{plain("wait", transcript.Muted, "Preparing a long request…")})
	d.work(func() error {
		prepared = append(prepared, items()...)
		return nil
	}, func(error) {
		d.view.Display(d.Key, prepared)
		d.fit()
		d.shown = d.p.now()
	})
}

// work runs a job in the background, and then done unless the dialog has closed.
func (d *dialog) work(job func() error, done func(error)) {
	d.busy = true
	d.p.opts.Pump.Go(func(context.Context) error { return job() }, func(err error) {
		d.busy = false
		if d.isOpen() {
			done(err)
			d.p.step()
		}
	})
}

func (d *dialog) show() {
	d.focused = false
	d.describe(d.p.now())
	d.moveTo(d.home())
}

// home is where the dialog shows unless it is enlarged.
func (d *dialog) home() position {
	if d.Conversation == d.p.onScreen {
		return docked
	}
	return floating
}

func (d *dialog) toggleSize() {
	if d.position == enlarged {
		d.moveTo(d.home())
	} else {
		d.moveTo(enlarged)
	}
	d.p.step()
}

// restartGuard is for when a button may have come under the pointer, between the halves of a double click.
func (d *dialog) restartGuard() {
	d.shown = d.p.now()
	d.p.step()
}

// ready reports whether input counts.
func (d *dialog) ready() bool {
	return d.isOpen() && !d.covered && !d.busy && !d.answered && d.p.now().Sub(d.shown) >= guard
}

// step brings the dialog up to date, and says when it next needs to be.
func (d *dialog) step(now time.Time) time.Duration {
	d.describe(now)
	if d.covered {
		d.shown = now // a second click on what has just closed must not land here
	}
	d.covered = !d.onTop() && d.canvas().Overlays().Top() != d.menu
	var barred *kit.Button
	if d.update != nil {
		barred = d.update()
	}
	ready := d.ready()
	for _, b := range d.buttons {
		b.SetEnabled(ready && b != barred)
	}
	if d.first != nil && !d.focused && ready && !d.p.typing() {
		// A screen reader would break off reading the request.
		if c := d.canvas(); d.onTop() && (c.Focused() == nil || c.Focused() == d.card) && !access.ReaderOn(c) {
			c.Focus(d.first)
		}
		d.focused = true
	}
	if left := guard - now.Sub(d.shown); left > 0 {
		return min(left, guard)
	}
	return 250 * time.Millisecond
}

func (d *dialog) turn(by int) {
	if d.isOpen() && !d.answered {
		d.p.turn(by)
	}
}

func (d *dialog) escape() {
	if d.position == enlarged {
		d.toggleSize()
		return
	}
	d.p.putOff(d.Conversation, true)
	d.p.putOff(d.p.onScreen, true)
	d.close()
}

func (d *dialog) close() {
	if !d.isOpen() {
		return
	}
	d.cancel()
	d.draft = nil
	if kind := d.Request.Kind; !d.busy && (kind == approvals.Form || kind == approvals.Approval) {
		d.draft = d
	}
	// The keyboard goes back to the composer, unless the user has taken it elsewhere meanwhile.
	focused := d.canvas().Focused()
	hadKeys := d.card == nil || focused == nil || focused == d.card || !d.onTop() || kit.Holds(d.content, focused.(fyne.CanvasObject))
	d.moveTo(closed)
	d.p.open = nil
	if hadKeys {
		d.p.opts.Closed()
	}
}

// shortcut presses the approving button, or the focused line of a menu above the dialog.
func (d *dialog) shortcut() {
	if d.onTop() {
		d.approver().Tapped(nil)
	} else if b, ok := d.canvas().Focused().(*kit.Button); ok && b.Deliberate && d.canvas().Overlays().Top() == d.menu {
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
	if d.p.typing() {
		d.p.opts.Key(key)
	} else {
		d.view.ScrollKey(key.Name)
	}
}
