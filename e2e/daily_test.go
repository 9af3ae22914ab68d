//go:build linux

package e2e

import (
	"image"
	"slices"
	"sync/atomic"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/agent/backends/stream/streamtest"
	"agentdesk/gui/access"
)

func (u *user) awaitTitles(want ...string) {
	u.t.Helper()
	var titles []string
	listed := func() bool {
		titles = nil
		for _, c := range u.conversations() {
			titles = append(titles, c.Title)
		}
		return slices.Equal(titles, want)
	}
	if !within(patience, listed) {
		u.t.Fatalf("the conversations are %q, want %q", titles, want)
	}
}

func TestDraftsAndTheSizeSurvive(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	server := streamtest.Start(t, streamtest.Options{})
	w := u.launch("--agent", server.Address())
	w.write("first line")
	w.press("shift+Return")
	w.write("second")
	await(t, "the draft to be stored", func() bool { return u.draft() == "first line\nsecond" })
	w.kill()

	w = u.launch()
	w.see("first line")
	w.see("Settings")
	w.write(" line here")
	small := image.Pt(700, 500)
	w.resize(small)
	w.see("second line here")
	w.seeNo("Settings") // the sidebar has folded away
	w.terminate()

	w = u.launch()
	if size := w.size(); size != small {
		t.Errorf("the window came back as %v", size)
	}
	w.see("second line")
	w.press("Return")
	if answer := u.awaitAnswer("the answer", ended); answer.Text() != "You said: first line\nsecond line here" {
		t.Errorf("the answer is %q", answer.Text())
	}
}

func TestSwitchRenameStopAndDelete(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	server := sockettest.Start(t, sockettest.Options{Agent: func(run *sockettest.Run) {
		run.Text("Working on ", run.Prompt)
		run.Wait(nil)
	}})
	w := u.launch("--agent", server.Address())
	w.send("apples")
	w.see("Working on apples")
	w.press("ctrl+n")
	w.send("pears")
	w.see("Working on pears")
	w.press("F2")
	w.see("Rename the conversation")
	w.send("Orchard")
	u.awaitTitles("Orchard", "apples")

	w.press("ctrl+r")
	w.see("Working on apples")
	w.see("Working on pears")
	if runs := server.Runs(); runs[0].Cancelled() || runs[1].Cancelled() {
		t.Fatal("switching stopped a run")
	}
	w.press("Escape", "ctrl+Next")
	w.seeNo("Working on pears")
	w.press("ctrl+period")
	await(t, "the older run to stop", server.Runs()[0].Cancelled)
	w.see("Stopped")
	if server.Runs()[1].Cancelled() {
		t.Error("Stop reached the other conversation")
	}

	w.press("F10")
	w.clickOn(access.MenuItem, "Delete*")
	u.awaitTitles("Orchard")
	w.command("undo the del")
	u.awaitTitles("apples", "Orchard")
	w.see("Working on apples")
}

func TestQuittingAsksAboutLiveRuns(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	w := u.launch()
	w.send("hello")
	w.see("decide later")
	w.press("ctrl+q")
	w.see("Quit with")
	w.clickOn(access.Button, "Keep going and quit")
	w.awaitExit()
	if answer := u.last(); answer.State != agent.Running {
		t.Fatalf("a run that was kept going is %s", answer.State)
	}

	w = u.launch()
	w.see("decide later")
	w.press("ctrl+q")
	w.clickOn(access.Button, "Stop and quit")
	w.awaitExit()
	if answer := u.awaitAnswer("the run to end", ended); answer.State != agent.Stopped {
		t.Errorf("a run that was stopped is %s", answer.State)
	}
}

func TestAFailureOffersRetry(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var tried atomic.Bool
	server := streamtest.Start(t, streamtest.Options{Agent: func(run *streamtest.Run) {
		if !tried.Swap(true) {
			run.Fail("The model is overloaded.")
			return
		}
		run.Token("Better luck this time.")
	}})
	w := u.launch("--agent", server.Address())
	w.send("try this")
	w.see("The model is overloaded")
	w.clickOn(access.Button, "Retry")
	w.see("Better luck this time")
	if sent := server.Requests(); len(sent) != 2 || sent[1].Prompt != "try this" {
		t.Errorf("the server got %+v", sent)
	}
}

func TestTheFirstNoticeShowsInAStillWindow(t *testing.T) {
	t.Parallel()
	w := newUser(t).launch("--agent", sockettest.Start(t, sockettest.Options{Dialect: sockettest.Guide}).Address())
	w.command("Join a chat")
	w.see("id of a chat")
	w.send("7") // this dialect ignores the question, so the error comes when nothing else moves
	w.see("sent no history")
}
