package composer_test

import (
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/control"
	"agentdesk/agent/control/controltest"
	"agentdesk/gui/composer"
	"agentdesk/gui/pump/pumptest"
)

type page struct{ text string }

func (p *page) Text() string        { return p.text }
func (p *page) SetText(text string) { p.text = text }

type desk struct {
	*controltest.Desk
	ui       *pumptest.Thread
	page     page
	drafts   composer.Drafts
	failures []error
	a, b     string
}

func newDesk(t *testing.T) *desk {
	echo := agenttest.Scripted(func(p agenttest.Play) error { p.Say(p.Prompt); return nil })
	d := &desk{Desk: controltest.Open(t, control.Options{Protocols: agent.Protocols{echo}}), ui: pumptest.New(t)}
	d.a, d.b = d.Chat("script"), d.Chat("script")
	d.drafts = composer.Drafts{Page: &d.page, Controller: d.Controller, Pump: d.ui.Pump, Report: func(err error) {
		if err != nil {
			d.failures = append(d.failures, err)
		}
	}}
	d.drafts.Open(d.a)
	d.ui.Settle()
	return d
}

func (d *desk) write(text string) {
	d.page.text += text
	d.drafts.Changed()
}

func (d *desk) stored(id string) string {
	text, err := d.Store().Draft(id)
	d.Must(err)
	return text
}

func TestEachConversationKeepsItsDraftHoweverFastTheSwitching(t *testing.T) {
	d := newDesk(t)
	d.Must(d.Store().SetDraft(d.b, "for b"))
	d.write("for a")
	d.drafts.Open(d.b)
	d.write("before it loaded")
	d.drafts.Open(d.a)
	d.drafts.Open(d.b)
	d.drafts.Open(d.a)
	d.ui.Settle()
	if a, b := d.stored(d.a), d.stored(d.b); a != "for a" || b != "for b\nbefore it loaded" || d.page.text != a {
		t.Errorf("the drafts are %q and %q, and the page has %q", a, b, d.page.text)
	}
}

func TestASentPromptLeavesOnlyWhatWasTypedAfterIt(t *testing.T) {
	d := newDesk(t)
	d.write("one")
	d.drafts.Save()
	d.drafts.Send(nil, func() {})
	d.write("two")
	d.ui.Until("the next draft", func() bool { return d.stored(d.a) == "two" })
	agenttest.Eventually(t, "the answer", func() bool { return len(d.View(d.a).Messages) == 2 })
	d.Stored(d.a, "user: one", "assistant: one")
}

func TestAFailedSendGivesTheTextBack(t *testing.T) {
	tooLong := strings.Repeat("x", control.MaxPrompt+1)
	for name, meanwhile := range map[string]func(*desk) (rest string){
		"at once":         func(*desk) string { return "" },
		"before new text": func(d *desk) string { d.write("more"); return "\nmore" },
		"after a switch":  func(d *desk) string { d.drafts.Open(d.b); return "" },
		"after two":       func(d *desk) string { d.drafts.Open(d.b); d.drafts.Open(d.a); return "" },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.write(tooLong)
			d.drafts.Send(nil, func() {})
			rest := meanwhile(d)
			d.ui.Settle()
			d.drafts.Open(d.a)
			if d.ui.Settle(); d.page.text != tooLong+rest || len(d.failures) != 1 {
				t.Errorf("%d bytes came back, with the errors %v", len(d.page.text), d.failures)
			}
		})
	}
}
