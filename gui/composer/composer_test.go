package composer_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/gui/composer"
	"agentdesk/gui/pump/pumptest"
	"agentdesk/host/hosttest"
)

type page struct{ text string }

func (p *page) Text() string        { return p.text }
func (p *page) SetText(text string) { p.text = text }

type desk struct {
	*hosttest.Desk
	ui       *pumptest.Thread
	page     page
	drafts   *composer.Drafts
	failures []error
	refused  []string
	a, b     string
}

func newDesk(t *testing.T) *desk {
	echo := agenttest.Scripted(func(p agenttest.Play) error { p.Say(p.Prompt); return nil })
	d := &desk{Desk: hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{echo}})}
	d.a, d.b = d.Chat("script"), d.Chat("script")
	d.launch(t, d.Controller)
	d.settle()
	return d
}

// launch is a new window, on the first conversation.
func (d *desk) launch(t *testing.T, c *controller.Controller) {
	d.ui, d.page = pumptest.New(t), page{}
	outbox := &composer.Outbox{Path: filepath.Join(d.Paths.State, "unstored.json"), Log: d.Settings.Log}
	d.drafts = &composer.Drafts{Page: &d.page, Controller: c, Pump: d.ui.Pump, Outbox: outbox, Report: func(err error) {
		if err != nil {
			d.failures = append(d.failures, err)
		}
	}}
	d.Must(outbox.Read())
	var err error
	d.refused, err = outbox.Recover(t.Context(), c)
	d.Must(err)
	d.drafts.Open(d.a)
}

func (d *desk) settle() { d.ui.Settle(d.Controller, d.a, d.b) }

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
	d.settle()
	if a, b := d.stored(d.a), d.stored(d.b); a != "for a" || b != "for b\nbefore it loaded" || d.page.text != a {
		t.Errorf("the drafts are %q and %q, and the page has %q", a, b, d.page.text)
	}
}

func TestASentPromptLeavesOnlyWhatWasTypedAfterIt(t *testing.T) {
	d := newDesk(t)
	d.write("one")
	d.drafts.Save()
	d.drafts.Send(nil, false, func() {})
	d.write("two")
	d.ui.Until("the next draft", func() bool { return d.stored(d.a) == "two" })
	agenttest.Eventually(t, "the answer", func() bool { return len(d.View(d.a).Messages) == 2 })
	d.Stored(d.a, "user: one", "assistant: one")
}

func TestAFailedSendGivesTheTextBack(t *testing.T) {
	const prompt = "Read this"
	refused := []agent.File{{Name: "a.png", MediaType: "image/png", Data: []byte{0, 1, 2}}}
	for name, meanwhile := range map[string]func(*desk) (rest string){
		"at once":         func(*desk) string { return "" },
		"before new text": func(d *desk) string { d.write("more"); return "\nmore" },
		"after a switch":  func(d *desk) string { d.drafts.Open(d.b); return "" },
		"after two":       func(d *desk) string { d.drafts.Open(d.b); d.drafts.Open(d.a); return "" },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.write(prompt)
			d.drafts.Send(refused, false, func() {})
			rest := meanwhile(d)
			d.settle()
			d.drafts.Open(d.a)
			if d.settle(); d.page.text != prompt+rest || len(d.failures) != 1 {
				t.Errorf("%d bytes came back, with the errors %v", len(d.page.text), d.failures)
			}
		})
	}
}

func TestWhatNoHostHasStoredComesBackAtTheNextLaunch(t *testing.T) {
	d := newDesk(t)
	d.Tell(controller.SetDraft{Conversation: d.a, Text: "from before"})
	frozen := hosttest.Open(t, hosttest.Options{Dial: func(ctx context.Context) (io.ReadWriteCloser, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}})
	d.launch(t, frozen.Controller)
	for _, prompt := range []string{"one", "two"} {
		d.write(prompt)
		d.drafts.Send(nil, false, func() {})
	}
	d.write("three")
	d.drafts.Open("never stored")
	d.write("four")
	d.ui.Until("the text to be kept", func() bool {
		kept, _ := os.ReadFile(d.drafts.Outbox.Path)
		return strings.Contains(string(kept), "four")
	})
	d.ui.Close() // as good as a kill

	broken := hosttest.Open(t, hosttest.Options{Dial: func(context.Context) (io.ReadWriteCloser, error) { return nil, errors.New("no host") }})
	outbox := &composer.Outbox{Path: d.drafts.Outbox.Path, Log: d.Settings.Log}
	d.Must(outbox.Read())
	if refused, err := outbox.Recover(t.Context(), broken.Controller); err == nil || refused != nil {
		t.Fatalf("with no host, it gave %q, %v", refused, err)
	}

	for _, refused := range []string{"four", ""} {
		d.launch(t, d.Controller)
		d.settle()
		if strings.Join(d.refused, "") != refused {
			t.Errorf("%q is left for the composer", d.refused)
		}
		queued := d.View(d.a).Queued
		if len(queued) != 2 || queued[0].Prompt != "one" || queued[1].Prompt != "two" || d.page.text != "from before\nthree" || d.stored(d.a) != d.page.text {
			t.Errorf("queued %+v; the page has %q, and the store %q", queued, d.page.text, d.stored(d.a))
		}
		if _, err := os.Stat(d.drafts.Outbox.Path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the file is still there: %v", err)
		}
	}
	d.Stored(d.a)
}
