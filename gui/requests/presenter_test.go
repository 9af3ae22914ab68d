package requests

import (
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
)

func TestADialogWaitsForAPauseInTyping(t *testing.T) {
	b := newBench(t)
	b.p.NoteTyping()
	a := b.ask(shell("ls"))
	for range 10 {
		if b.pass(typingPause - time.Millisecond); b.p.IsOpen() {
			t.Fatal("the dialog opened while the user typed")
		}
		b.p.NoteTyping()
	}
	if b.pass(typingPause); !b.p.IsOpen() || b.p.Title("AgentDesk") != "(1) AgentDesk" {
		t.Fatalf("after a pause it is open: %v, titled %q", b.p.IsOpen(), b.p.Title("AgentDesk"))
	}
	a.unanswered()
}

func TestTypingUnderADialogGoesOnInTheComposer(t *testing.T) {
	b := newBench(t)
	a := b.ask(shell("ls"))
	for _, r := range "yes please " {
		b.Type(string(r))
		b.pass(200 * time.Millisecond)
	}
	b.Press(fyne.KeyReturn)
	b.pass(5 * time.Second)
	b.Press(fyne.KeyReturn) // meant for the dialog, so it must not send the draft
	if a.unanswered(); b.composed.String() != "yes please <Return>" {
		t.Errorf("the composer got %q", b.composed.String())
	}
}

func TestNoPlainKeyApproves(t *testing.T) {
	b := newBench(t)
	r := shell("rm -r x")
	r.TakesArgs, r.Options = true, []approvals.Option{{ID: "all", Label: "Deny", Allows: true}}
	for _, menu := range []string{"", askEachTime, "Agent’s options"} {
		for tabs := range 9 {
			a := b.read(r)
			if menu != "" {
				b.Click(menu)
			}
			b.Press(slices.Repeat([]fyne.KeyName{fyne.KeyTab}, tabs)...)
			b.Type("y ")
			b.Press(fyne.KeyReturn, fyne.KeyEnter)
			if !b.p.byKey[a.key].answered {
				a.withdraw()
			}
			if a.decision().Approved {
				t.Fatalf("%d tabs in the menu %q, then Space and Enter, approved", tabs, menu)
			}
			b.pass(time.Minute)
			r.Tool += "x" // out of the reach of any rule that the keys made
		}
	}
}

func TestInputIsIgnoredAtFirst(t *testing.T) {
	b := newBench(t)
	a := b.ask(shell("ls"))
	b.pass(50 * time.Millisecond)
	click := b.clickAt(b.Button("Approve"))
	b.pass(guard - 51*time.Millisecond)
	b.p.ApproveShortcut()
	b.Click("Deny")
	a.unanswered()
	b.pass(time.Millisecond)
	click()
	if d := a.decision(); !d.Approved || d.By != approvals.ByUser || b.p.IsOpen() || b.toasts != nil {
		t.Errorf("a click after the guard gave %+v and %q", d, b.toasts)
	}
}

func TestADoubleClickAnswersOneRequest(t *testing.T) {
	b := newBench(t)
	first, second, third := b.ask(shell("a")), b.ask(shell("b")), b.ask(shell("c"))
	b.Click("‹")
	b.See("3 of 3")
	b.pass(time.Second)
	click := b.clickAt(b.Button("Approve"))
	if !third.decision().Approved || b.showing() != "a" {
		t.Fatalf("after approving c, %q shows", b.showing())
	}
	b.pass(200 * time.Millisecond)
	click()
	first.unanswered()

	b.pass(time.Second)
	first.withdraw()
	if d := first.decision(); d.By != approvals.ByWithdrawal || b.showing() != "b" || len(b.toasts) != 1 {
		t.Fatalf("after the withdrawal: %+v, %q shows, toasts %q", d, b.showing(), b.toasts)
	}
	click() // aimed at a
	b.p.ApproveShortcut()
	second.unanswered()
	b.pass(time.Second)
	b.area().SetText("not now")
	b.Click("Deny")
	if d := second.decision(); d.Approved || d.Reason != "not now" {
		t.Errorf("b got %+v", d)
	}
}

func TestAHeldShortcutApprovesOnce(t *testing.T) {
	b := newBench(t)
	first, second := b.ask(shell("a")), b.read(shell("b"))
	b.p.ApproveShortcut()
	if !first.decision().Approved {
		t.Fatal("the shortcut did not approve")
	}
	b.pass(660 * time.Millisecond)
	for range 100 {
		b.p.ApproveShortcut()
		b.pass(40 * time.Millisecond)
	}
	second.unanswered()
	b.pass(300 * time.Millisecond)
	if b.p.ApproveShortcut(); !second.decision().Approved {
		t.Error("a new press did not approve")
	}
}

func TestEscLeavesRequestsWaiting(t *testing.T) {
	b := newBench(t)
	first, second := b.ask(shell("a")), b.read(shell("b"))
	b.Press(fyne.KeyTab, fyne.KeyTab, fyne.KeyEscape)
	if b.pass(time.Minute); b.p.IsOpen() {
		t.Fatal("a dialog came back after Esc")
	}
	if b.p.ApproveShortcut(); b.showing() != "a" {
		t.Errorf("the shortcut opened %q", b.showing())
	}
	if b.p.Review(second.key); b.showing() != "b" {
		t.Errorf("Review opened %q", b.showing())
	}
	first.unanswered()
	second.unanswered()
}

func TestARequestWaitsForItsConversationAndForOtherDialogs(t *testing.T) {
	b := newBench(t)
	other := b.talk("Refund")
	a := b.askIn(other, shell("refund"))
	if b.pass(time.Minute); b.p.IsOpen() {
		t.Fatal("another conversation's request opened")
	}
	rename := kit.Prompt(b.Window.Canvas(), "Rename", "", "Rename", func(string) {})
	b.onScreen = other.id
	b.pass(time.Minute)
	if b.p.ApproveShortcut(); b.p.IsOpen() {
		t.Fatal("it opened over another dialog")
	}
	rename.Close()
	b.See("Run this command?")
	b.onScreen = b.main.id
	if a.unanswered(); b.p.IsOpen() {
		t.Error("it stayed over another conversation")
	}
}

func TestALateAnswerIsToldSo(t *testing.T) {
	b := newBench(t)
	a := b.read(shell("ls"))
	approve := b.Button("Approve")
	a.withdraw()
	approve.Tapped(nil)
	b.Until("the message", func() bool { return slices.Contains(b.toasts, tooLate) })
	if d := a.decision(); d.Approved || b.p.IsOpen() {
		t.Errorf("got %+v", d)
	}
}

func TestTheClockRunsAndTheDialogLeavesAtTheDeadline(t *testing.T) {
	b := newBench(t)
	r := shell("ls")
	r.Deadline = b.clock.Add(5 * time.Minute)
	a := b.ask(r)
	b.pass(28 * time.Second)
	b.See("expires in 4:32")
	a.withdraw()
	a.decision()

	b.p.typed, r.Deadline = time.Time{}, time.Now().Add(200*time.Millisecond)
	if d := b.ask(r).decision(); d.By != approvals.ByTimeout || b.p.IsOpen() {
		t.Errorf("got %+v", d)
	}
}

func TestARequestAfterARelaunch(t *testing.T) {
	b := newBench(t)
	before := b.read(shell("ls"))
	b.Press(fyne.KeyEscape)
	b.p.timer.Stop()
	b.c.Quit()
	b.launch()
	b.main.Play = <-b.plays
	if b.p.Review(before.key); b.p.IsOpen() || !slices.Equal(b.toasts, []string{tooLate}) {
		t.Fatalf("the forgotten request has a dialog, or says %q", b.toasts)
	}
	log, err := b.c.Store().Decisions("", -1)
	if err != nil || len(log) != 1 || !strings.Contains(textOf(Items(log[0].Record)), "Expired") {
		t.Fatalf("the record is %+v, %v", log, err)
	}

	repeated := b.read(shell("ls"))
	if b.Click("Approve"); !repeated.decision().Approved || b.p.IsOpen() {
		t.Error("the repeated request did not take one answer")
	}
}

func TestASelectionComesFromTheAskingConversationOnly(t *testing.T) {
	b := newBench(t)
	r := approvals.Request{Kind: approvals.Selection}
	if d := b.askIn(b.talk("other"), r).decision(); !d.Approved || d.Text != "" {
		t.Errorf("a conversation out of sight got %+v", d)
	}
	a := b.ask(r)
	if b.p.IsOpen() || b.p.Title("A") != "A" {
		t.Error("it shows as waiting")
	}
	if d := a.decision(); d.Text != "selected in "+b.main.id {
		t.Errorf("got %+v", d)
	}
}

func TestNotificationsComeOnlyWhenAwayAndNotInFloods(t *testing.T) {
	b := newBench(t)
	h, sent := b.p.notifier, make(chan string, 100)
	h.send = func(n *fyne.Notification) { sent <- n.Title + ": " + n.Content }
	expect := func(want ...string) {
		t.Helper()
		b.pass(time.Hour)
		b.Until("the notifications", func() bool { return !h.sending && !h.owes() })
		var got []string
		for len(sent) > 0 {
			got = append(got, <-sent)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("notified %q, want %q", got, want)
		}
	}
	b.ask(shell("in front"))
	expect()
	h.inFront = false
	for range 20 {
		b.ask(shell("$(touch x)"))
		b.pass(time.Minute)
	}
	expect("AgentDesk: An agent is waiting for your answer.")

	finish := func(after time.Duration) {
		h.noteRuns([]controller.Run{{ID: "r", State: agent.Running}})
		h.noteRuns([]controller.Run{{ID: "r", State: agent.Done, Started: b.clock, Ended: b.clock.Add(after)}})
	}
	finish(time.Second)
	expect()
	finish(time.Minute)
	finish(time.Minute)
	expect("AgentDesk: A run has finished.")
}

func TestARequestGoesWithoutAWordWhenItsRunIsStopped(t *testing.T) {
	b := newBench(t)
	a := b.read(approvals.Request{ID: "a", Kind: approvals.Approval, Command: "ls"})
	b.c.Stop(b.main.id)
	if d := a.decision(); d.By != approvals.ByWithdrawal || b.p.IsOpen() || b.toasts != nil {
		t.Errorf("after Stop: %+v, toasts %q", d, b.toasts)
	}
}
