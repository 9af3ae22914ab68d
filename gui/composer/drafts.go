package composer

import (
	"time"

	"agentdesk/agent"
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
	unsaved bool
	// left holds the drafts of the conversations that were open before. Each is read from the
	// store once, so that a slow read can never bring back an older text.
	left map[string]string
}

// Open saves what is typed, and shows another conversation's draft.
func (d *Drafts) Open(id string) {
	if d.Save(); d.left == nil {
		d.left = map[string]string{}
	} else {
		d.left[d.id] = d.Page.Text()
	}
	text, known := d.left[id]
	d.id = id
	if d.Page.SetText(text); known {
		return
	}
	var stored string
	d.Pump.Do(func() (err error) {
		stored, err = d.Controller.Store().Draft(id)
		return err
	}, func(err error) {
		d.Report(err)
		d.restore(id, stored, true)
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
		d.store(d.id, d.Page.Text())
	}
}

func (d *Drafts) store(id, text string) {
	d.Pump.Do(func() error { return d.Controller.Store().SetDraft(id, text) }, d.Report)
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
func (d *Drafts) Put(text string) { d.restore(d.id, text, false) }

// Send sends the text. The page is free for the next prompt at once, but the stored draft goes
// only when the prompt is safe, and the text comes back if it is not.
func (d *Drafts) Send(files []agent.File, failed func()) {
	id, text, store := d.id, d.Page.Text(), d.Controller.Store()
	d.Discard()
	var unsent error
	d.Pump.Do(func() error {
		if _, unsent = d.Controller.Send(id, text, files...); unsent != nil {
			_ = store.SetDraft(id, text) // in case the window closes first; the user hears why the send failed
			return unsent
		}
		return store.SetDraft(id, "")
	}, func(err error) {
		if d.Report(err); unsent != nil {
			d.restore(id, text, true)
			failed()
		}
	})
}

// restore puts text in front of whatever was typed in its conversation meanwhile. stored says
// that the store has had it.
func (d *Drafts) restore(id, text string, stored bool) {
	if text == "" {
		return
	}
	since := d.left[id]
	if id == d.id {
		since = d.Page.Text()
	}
	if since != "" {
		text, stored = text+"\n"+since, false
	}
	if d.left[id] = text; id == d.id {
		d.Page.SetText(text)
	}
	if !stored {
		d.store(id, text)
	}
}
