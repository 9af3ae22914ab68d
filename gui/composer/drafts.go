package composer

import (
	"time"

	"agentdesk/agent/control"
	"agentdesk/gui/pump"
)

// saveDelay is how much typing a kill can lose.
const saveDelay = 300 * time.Millisecond

// A Page is where the draft of the conversation on screen is written: a Composer.
type Page interface {
	Text() string
	SetText(string)
}

// Drafts keeps each conversation's unsent text in the store, so that nothing typed is lost to a
// switch, a kill or a failed send. It belongs to the UI thread, and relies on the pump's order.
type Drafts struct {
	Page       Page
	Controller *control.Controller
	Pump       *pump.Pump
	Report     func(error) // is also given nil

	id      string
	visit   int // rises with each switch
	unsaved bool
}

// Open saves what is typed, and shows another conversation's draft.
func (d *Drafts) Open(id string) {
	d.Save()
	d.id = id
	d.visit++
	d.Page.SetText("")
	var text string
	visit := d.visit
	d.Pump.Do(func() (err error) {
		text, err = d.Controller.Store().Draft(id)
		return err
	}, func(err error) {
		d.Report(err)
		d.restore(id, visit == d.visit, text)
	})
}

// Changed has the text saved soon.
func (d *Drafts) Changed() {
	if !d.unsaved {
		d.unsaved = true
		time.AfterFunc(saveDelay, func() { d.Pump.Post(d.Save) })
	}
}

// Save stores the text, if it has changed.
func (d *Drafts) Save() {
	if d.unsaved {
		d.unsaved = false
		id, text := d.id, d.Page.Text()
		d.Pump.Do(func() error { return d.Controller.Store().SetDraft(id, text) }, d.Report)
	}
}

// Discard forgets the text of a conversation that is gone.
func (d *Drafts) Discard() {
	d.Page.SetText("")
	d.unsaved = false
}

// Take empties the draft and returns it, for Put to give to another conversation.
func (d *Drafts) Take() string {
	text := d.Page.Text()
	d.Page.SetText("")
	d.Changed()
	return text
}

// Put adds text in front of what is typed.
func (d *Drafts) Put(text string) { d.restore(d.id, true, text) }

// Send sends the text. The page is free for the next prompt at once, but the stored draft goes
// only when the prompt is safe, and the text comes back if it is not.
func (d *Drafts) Send() {
	id, text, store := d.id, d.Page.Text(), d.Controller.Store()
	d.Page.SetText("")
	d.unsaved = false
	var unsent error
	d.Pump.Do(func() error {
		if _, unsent = d.Controller.Send(id, text); unsent != nil {
			_ = store.SetDraft(id, text) // in case the window closes first; the user hears why the send failed
			return unsent
		}
		return store.SetDraft(id, "")
	}, func(err error) {
		if d.Report(err); unsent != nil {
			d.restore(id, id == d.id, text)
		}
	})
}

// restore puts text in front of whatever was typed in its conversation meanwhile.
func (d *Drafts) restore(id string, onPage bool, text string) {
	switch {
	case text == "":
	case onPage:
		d.Page.SetText(before(text, d.Page.Text()))
		d.Changed()
	default:
		d.Pump.Do(func() error {
			store := d.Controller.Store()
			since, err := store.Draft(id)
			if err != nil || since == text {
				return err
			}
			return store.SetDraft(id, before(text, since))
		}, d.Report)
	}
}

func before(text, later string) string {
	if later == "" {
		return text
	}
	return text + "\n" + later
}
