package composer

import (
	"errors"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/gui/pump"
)

const (
	// saveDelay is how much typing a kill can lose.
	saveDelay = 300 * time.Millisecond
	// retryDelay is the pause after a draft could not be stored.
	retryDelay = time.Second
)

// A Page is where the draft of the conversation on screen is written: a Composer.
type Page interface {
	Text() string
	SetText(string)
}

// Drafts keeps each conversation's unsent text in the store, so that nothing typed is lost to a
// switch, a kill or a failed send. It belongs to the UI thread. Until the first Open, the page
// belongs to no conversation, and its text then moves to the one that is opened.
type Drafts struct {
	Page       Page
	Controller *controller.Controller
	Pump       *pump.Pump
	Outbox     *Outbox
	Report     func(error) // is also given nil

	id      string
	unsaved bool
	drafts  map[string]*draft
}

// A draft is read from the store once, so that a slow read can never bring back an older text.
type draft struct {
	text         string // while its conversation is not on screen
	reading, has bool   // the stored text
}

func (d *Drafts) draft(id string) *draft {
	if d.drafts == nil {
		d.drafts = map[string]*draft{}
	}
	if d.drafts[id] == nil {
		d.drafts[id] = new(draft)
	}
	return d.drafts[id]
}

func (d *Drafts) text(id string) string {
	if id == d.id {
		return d.Page.Text()
	}
	return d.draft(id).text
}

// Open saves what is typed, and shows another conversation's draft.
func (d *Drafts) Open(id string) {
	var early string
	if d.id == "" {
		early = d.Take()
	}
	d.Save()
	d.draft(d.id).text = d.Page.Text()
	d.id = id
	d.Page.SetText(d.draft(id).text)
	d.Put(early)
	d.Read()
}

// Read asks for the stored draft, unless the page has it.
func (d *Drafts) Read() { d.read(d.id) }

func (d *Drafts) read(id string) {
	draft := d.draft(id)
	if id == "" || draft.reading || draft.has {
		return
	}
	draft.reading = true
	d.Pump.Ask(d.Controller, controller.GetDraft{Conversation: id}, func(stored string, err error) {
		draft.reading, draft.has = false, err == nil
		if err != nil { // which shows where the conversation would
			return
		}
		typed := d.text(id) != ""
		d.prepend(id, stored)
		if typed {
			d.store(id)
		}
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
		d.store(d.id)
	}
}

// store never overwrites a draft that has not been read: the outbox has the text until then.
func (d *Drafts) store(id string) {
	u := &unstored{Conversation: id, Text: d.text(id), WasDraft: d.draft(id).has}
	d.Outbox.add(u)
	if !u.WasDraft {
		d.read(id)
		return
	}
	d.submitDraft(u, d.Report)
}

// submitDraft tries until a draft is stored or outdated, since a full disk has no room for the outbox's file
// either. Only the first failure is reported.
func (d *Drafts) submitDraft(u *unstored, report func(error)) {
	again := func() {
		if d.Outbox.holds(u) {
			d.submitDraft(u, func(error) {})
		}
	}
	d.submit(u, func(err error) {
		if errors.Is(err, agent.ErrNotFound) {
			d.Outbox.remove(u)
			return
		}
		report(err)
		time.AfterFunc(retryDelay, func() { d.Pump.Post(again) })
	})
}

// submit has the host store a text, which leaves the outbox if that works, even after the window has closed.
func (d *Drafts) submit(u *unstored, failed func(error)) {
	d.Controller.Start(u.command(), func(_ link.Nothing, err error) {
		if err == nil {
			d.Outbox.remove(u)
		} else {
			d.Pump.Post(func() { failed(err) })
		}
	})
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
func (d *Drafts) Put(text string) { d.restore(d.id, text) }

// Send sends the text. The page is free for the next prompt at once, the stored draft goes in the
// write that stores the prompt, and the text comes back if that fails. now is as in controller.Send.
func (d *Drafts) Send(files []agent.File, now bool, failed func()) {
	u := &unstored{Conversation: d.id, Text: d.Page.Text(), Run: agent.NewID(), Files: files, WasDraft: d.draft(d.id).has, now: now}
	d.Discard()
	d.Outbox.add(u)
	d.submit(u, func(err error) {
		d.Report(err)
		d.restore(u.Conversation, u.Text)
		d.Outbox.remove(u)
		failed()
	})
}

// restore is Put for any conversation.
func (d *Drafts) restore(id, text string) {
	if text != "" {
		d.prepend(id, text)
		d.store(id)
	}
}

func (d *Drafts) prepend(id, text string) {
	if text == "" {
		return
	}
	text = joinLines(text, d.text(id))
	d.draft(id).text = text
	if id == d.id {
		d.Page.SetText(text)
	}
}
