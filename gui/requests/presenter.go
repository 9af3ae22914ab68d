// Package requests puts an agent's requests to the user: approvals, files, forms and the
// clipboard. It decides when a dialog may appear and which input counts as an answer.
package requests

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/files"
	"agentdesk/gui/kit"
	"agentdesk/gui/pump"
)

const (
	// typingPause is how long the composer must be quiet before a dialog appears by itself.
	typingPause = time.Second
	// guard is how long a dialog ignores input, so that what was aimed elsewhere does nothing.
	guard = 500 * time.Millisecond
	// recheck is how often a request that is held back looks for its chance.
	recheck = 100 * time.Millisecond
	// A held shortcut repeats after at most repeatDelay, and then within each repeatGap.
	repeatDelay, repeatGap = 800 * time.Millisecond, 150 * time.Millisecond
	// lateShortcutTime is how long after a request has left a shortcut is taken to be meant for it.
	lateShortcutTime = 2 * time.Second
)

const tooLate = "Too late: that request was already answered, withdrawn or timed out."

// Options connect a Presenter to its window.
type Options struct {
	Window     fyne.Window
	Controller *controller.Controller
	Pump       *pump.Pump
	// Selection gives the text that is selected in a conversation that is on screen.
	Selection func(conversation string) string
	// Dock shows a dialog in the composer's place, and is called again when its height may have changed.
	// It is given nil when the dialog leaves.
	Dock func(fyne.CanvasObject)
	// Typed and Key take what the user goes on typing for the composer under a dialog.
	Typed func(rune)
	Key   func(*fyne.KeyEvent)
	// Notify shows a passing message.
	Notify func(string)
	// Closed runs after a dialog has closed.
	Closed func()
	// InFront, if set, runs when the window comes to the front.
	InFront func()
}

// A Presenter shows the waiting requests, one at a time. It belongs to the UI thread.
type Presenter struct {
	opts     Options
	now      func() time.Time
	chooser  *files.Chooser
	notifier *notifier
	timer    *time.Timer

	overview controller.Overview
	onScreen string
	queue    []*waiting // those that need a person, oldest first
	byKey    map[string]*waiting
	open     *dialog
	// unannounced are the requests that a screen reader has yet to hear of.
	unannounced []*waiting

	typed, pressed, obeyed, left time.Time // the last key, shortcut, shortcut that acted, and request that left
}

// A waiting request is a ticket and what the window has done with it.
type waiting struct {
	approvals.Ticket
	putOff   bool    // by Esc, until the user asks for it
	answered bool    // though the overview may not know yet
	draft    *dialog // its dialog after it was put off, with what was filled in
}

// New returns a presenter. It takes the app's foreground hooks, to know when to notify.
func New(o Options) *Presenter {
	p := &Presenter{opts: o, now: time.Now, chooser: files.New(o.Window, o.Pump)}
	p.notifier = newNotifier(fyne.CurrentApp(), o.Pump, p.now(), o.InFront)
	p.timer = time.AfterFunc(time.Hour, func() { o.Pump.Post(p.step) })
	p.timer.Stop()
	return p
}

// Update brings the dialog into line with the overview. onScreen is the conversation in
// sight, or "". While the requests are unchanged, it costs little however many they are.
func (p *Presenter) Update(o controller.Overview, onScreen string) {
	// The queue shares one slice until it changes.
	same := len(o.Waiting) == len(p.overview.Waiting) && (len(o.Waiting) == 0 || &o.Waiting[0] == &p.overview.Waiting[0])
	moved := onScreen != p.onScreen
	if o.Version != p.overview.Version {
		p.notifier.noteRuns(o.Runs)
	}
	p.overview, p.onScreen = o, onScreen
	if !same {
		p.adopt(o.Waiting)
	}
	if moved && p.open != nil && p.open.Conversation != onScreen {
		p.open.close()
	}
	p.step()
}

func (p *Presenter) adopt(tickets []approvals.Ticket) {
	known, arrived := p.byKey, false
	p.byKey, p.queue = make(map[string]*waiting, len(tickets)), nil
	for _, t := range tickets {
		w := known[t.Key]
		if w == nil {
			w = &waiting{Ticket: t}
			if t.Request.Kind == approvals.Selection {
				p.giveSelection(w)
			} else {
				arrived, p.unannounced = true, append(p.unannounced, w)
			}
		}
		w.Advice, p.byKey[t.Key] = t.Advice, w
		if t.Request.Kind != approvals.Selection {
			p.queue = append(p.queue, w)
		}
	}
	p.notifier.noteRequests(len(p.queue), arrived)
}

func (p *Presenter) giveSelection(w *waiting) {
	d := approvals.Decision{Approved: true}
	if w.Conversation == p.onScreen {
		d.Text = p.opts.Selection(w.Conversation)
	}
	p.opts.Pump.Send(p.opts.Controller, controller.Answer{Conversation: w.Conversation, Key: w.Key, Decision: d}, func(err error) {
		if err != nil && !errors.Is(err, approvals.ErrLate) {
			p.opts.Notify("The selection could not be sent: " + err.Error())
		}
	})
}

// step does what is due now, and sets the timer for what is due next.
func (p *Presenter) step() {
	now := p.now()
	p.notifier.step(now)
	if d := p.open; d != nil && p.byKey[d.Key] == nil {
		p.dismiss(d)
	}
	var held bool
	if p.open == nil {
		if w := p.next(); w != nil {
			held = p.typing() || p.covered()
			if !held {
				p.show(w)
			}
		}
	}
	p.announce()
	switch {
	case p.open != nil:
		p.timer.Reset(p.open.step(now))
	case held:
		p.timer.Reset(recheck)
	case p.notifier.owes():
		p.timer.Reset(time.Second)
	}
}

// dismiss closes the dialog of a request that has gone, and says why unless the user answered it.
func (p *Presenter) dismiss(d *dialog) {
	d.close()
	if d.answered {
		return
	}
	p.left = p.now()
	if deadline := d.Request.Deadline; !deadline.IsZero() && !p.left.Before(deadline) {
		p.opts.Notify("The request timed out, so it was not approved.")
	} else if !wasStopped(p.opts.Controller.View(d.Conversation)) { // which the transcript says
		p.opts.Notify("The request was withdrawn, or settled elsewhere.")
	}
}

func wasStopped(view controller.View) bool {
	if view.Live != nil {
		return view.Live.State == agent.Stopped
	}
	return view.Conversation.State == agent.Stopped
}

func (p *Presenter) next() *waiting {
	for _, w := range p.queue {
		if w.Conversation == p.onScreen && !w.putOff && !w.answered {
			return w
		}
	}
	return nil
}

func (p *Presenter) typing() bool { return p.now().Sub(p.typed) < typingPause }

func (p *Presenter) covered() bool { return kit.Covered(p.opts.Window.Canvas()) }

func (p *Presenter) show(w *waiting) {
	if p.open != nil {
		p.open.close()
	}
	p.open = w.draft
	if p.open == nil {
		p.open = newDialog(p, w)
	}
	p.open.show()
}

// putOff leaves a conversation's requests waiting, or takes them up again.
func (p *Presenter) putOff(conversation string, off bool) {
	for _, w := range p.queue {
		if w.Conversation == conversation {
			w.putOff = off
		}
	}
}

// Review opens a waiting request at the user's wish, whichever conversation it belongs to.
func (p *Presenter) Review(key string) {
	p.Update(p.opts.Controller.Overview(), p.onScreen) // the caller may know a newer overview
	w := p.byKey[key]
	switch {
	case w == nil || w.answered:
		p.opts.Notify(tooLate)
	case w.Request.Kind != approvals.Selection && (p.open == nil || p.open.waiting != w):
		p.putOff(w.Conversation, false)
		p.show(w)
		p.step()
	}
}

// turn moves the dialog to a neighbour in the queue.
func (p *Presenter) turn(by int) {
	if i := slices.Index(p.queue, p.open.waiting); i >= 0 {
		p.Review(p.queue[(i+by+len(p.queue))%len(p.queue)].Key)
	}
}

// TypedKey takes a key that no control has used, and reports whether it was for a docked dialog. The
// keys that page are left to the transcript above it.
func (p *Presenter) TypedKey(key *fyne.KeyEvent) bool {
	switch {
	case p.open == nil || p.open.position != docked:
		return false
	case key.Name == fyne.KeyEscape:
		p.open.escape()
	case slices.Contains([]fyne.KeyName{fyne.KeyReturn, fyne.KeyEnter, fyne.KeyBackspace, fyne.KeyUp, fyne.KeyDown}, key.Name):
		p.open.typedKey(key)
	default:
		return false
	}
	return true
}

// NoteTyping holds dialogs back until the typing pauses.
func (p *Presenter) NoteTyping() { p.typed = p.now() }

// ApproveShortcut approves the request in sight. With none in sight it approves nothing, and
// opens the first that waits in the conversation on screen.
func (p *Presenter) ApproveShortcut() {
	p.shortcutPressed(p.now().Add(-access.KeyDelay(p.opts.Window.Canvas())))
}

// shortcutPressed goes by when the keys went down, since they may have waited for a screen reader since then.
func (p *Presenter) shortcutPressed(at time.Time) {
	repeating := at.Sub(p.pressed) < repeatGap || at.Sub(p.obeyed) < repeatDelay
	p.pressed = at
	switch {
	case repeating:
	case p.open != nil && p.open.ready() && at.Sub(p.open.shown) >= guard:
		p.obeyed = at
		p.open.shortcut()
	case at.Sub(p.left) < lateShortcutTime:
		p.opts.Notify(tooLate)
	case p.open == nil && !p.covered():
		p.putOff(p.onScreen, false)
		if w := p.next(); w != nil {
			p.obeyed = at
			p.Review(w.Key)
		}
	}
}

// IsOpen reports whether a request's dialog is showing.
func (p *Presenter) IsOpen() bool { return p.open != nil }

// Title puts the number of waiting requests before the window's title.
func (p *Presenter) Title(base string) string {
	if len(p.queue) == 0 {
		return base
	}
	return fmt.Sprintf("(%d) %s", len(p.queue), base)
}

func (p *Presenter) conversationTitle(id string) string {
	for _, run := range p.overview.Runs {
		if run.Conversation == id {
			return run.Title
		}
	}
	for _, c := range p.overview.Conversations {
		if c.ID == id {
			return c.Title
		}
	}
	return ""
}
