package requests

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
)

func (b *bench) tree() *access.Tree { return new(access.Builder).Build(b.Window.Canvas(), "") }

// approveAsReader uses the button's action, if it has one.
func (b *bench) approveAsReader() {
	for n := range b.tree().Root.All() {
		if n.Name == "Approve" && n.Actions != nil {
			n.Actions[0].Do()
		}
	}
}

func TestAReaderApprovesOnlyWhenAClickCould(t *testing.T) {
	b := newBench(t)
	a := b.ask(shell("rm -r build"))
	b.approveAsReader()
	a.unanswered()

	b.pass(guard)
	stale := b.tree().Find(access.Button, "Approve").Actions[0]
	above := kit.Confirm(b.Window.Canvas(), "Quit?", "", "Quit", func() {})
	b.approveAsReader()
	a.unanswered()
	b.pass(guard)
	above.Close()
	stale.Do()
	b.approveAsReader()
	a.unanswered()

	b.pass(guard)
	if b.approveAsReader(); !a.decision().Approved {
		t.Error("after the guard, it was not approved")
	}
}

func TestARequestIsSpokenWholeUpToTheLimit(t *testing.T) {
	spoken := func(length int) string {
		b := newBench(t)
		b.read(shell(strings.Repeat("x", length)))
		return b.tree().Find(access.Dialog, question(b.p.open.Ticket)).Description
	}
	if text := spoken(3900); strings.Count(text, "x") < 3900 || strings.Contains(text, "only the start") {
		t.Errorf("under the limit: %q", text)
	}
	if text := spoken(4001); len(text) > 4200 || !strings.Contains(text, "only the start") {
		t.Errorf("past the limit: %q", text)
	}
}

func TestAReaderCanReadAllOfALongRequest(t *testing.T) {
	b := newBench(t)
	b.read(shell("echo \u202estart\n" + strings.Repeat("echo something harmless, at some length\n", 120) + "rm -r end"))
	var dialog *access.Node
	for n := range b.tree().Root.All() {
		if n.Role == access.Dialog {
			dialog = n
		}
	}
	if d := dialog.Description; strings.Contains(d, "\u202e") || !strings.Contains(d, "start") || !strings.Contains(d, "only the start") {
		t.Errorf("the dialog reads %q", d)
	}
	b.p.open.view.ToggleCaret()
	for range 130 {
		if text := b.tree().Focus.Text; text != nil && text.Content == "rm -r end" {
			return
		}
		b.Press(fyne.KeyDown)
	}
	t.Error("the caret did not reach the last line")
}

func TestAShortcutThatWaitedForAReaderCountsFromItsPress(t *testing.T) {
	b := newBench(t)
	pressed := b.clock
	a := b.ask(shell("rm -r build"))
	b.pass(guard)
	b.p.shortcutPressed(pressed)
	a.unanswered()
}

func TestAReaderHearsWhatADiffsSignsMean(t *testing.T) {
	b := newBench(t)
	b.read(approvals.Request{Kind: approvals.Approval, Tool: "edit", Edits: []approvals.Edit{{Path: "a.txt", Old: "tea\n", New: "jam\n"}}})
	if d := b.tree().Find(access.Dialog, "Edit a.txt?").Description; !strings.Contains(d, "removed tea\nadded jam") {
		t.Errorf("the dialog reads %q", d)
	}
}
