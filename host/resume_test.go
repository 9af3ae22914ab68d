package host_test

import (
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/agent/controller"
	"agentdesk/host/hosttest"
)

func TestARelaunchResumesWithoutDoubling(t *testing.T) {
	gate := make(chan struct{})
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		if r.Text("la ", "la ", "di "); r.Prompt == "sing" && r.Wait(gate) {
			r.Repeat(2, 3)
			r.Text("da")
			r.Repeat(2, 3, 4)
		}
	}})
	paths := newPaths(t)
	d := open(t, paths, nil)
	id := d.Chat(server.Address())
	d.Ended(id, d.Say(id, "before"))
	run := d.Say(id, "sing")
	d.Shows(id, "la la di ")
	d.Quit()

	d = open(t, paths, nil)
	if after := server.Await(t, "resume", 1)[0].After; after != 3 {
		t.Errorf("resumed after %d", after)
	}
	close(gate)
	d.Ended(id, run)
	d.Stored(id, "user: before", "assistant: la la di ", "user: sing", "assistant: la la di da")
	if n := len(server.Received("run")); n != 2 {
		t.Errorf("%d prompts were sent", n)
	}
}

func TestQuittingStopsARunThatCannotGoOn(t *testing.T) {
	paths := newPaths(t)
	d := open(t, paths, echo)
	id := d.Chat("script")
	d.Say(id, "hold")
	d.Say(id, "queued")
	d.Shows(id, "re: hold")
	d.Quit()
	d = open(t, paths, echo)
	d.Open(id)
	d.Stored(id, "user: hold", "assistant (interrupted): re: hold")
	if v := d.View(id); len(v.Queued) != 1 || v.Live != nil {
		t.Errorf("queued %v, live %v", v.Queued, v.Live)
	}
}

func TestASecondFaceWatchesAndWaitsItsTurn(t *testing.T) {
	paths := newPaths(t)
	owner := open(t, paths, echo)
	other := owner.Another()
	id := owner.Chat("script")
	owner.Say(id, "hold")
	other.Watch(id)
	other.Shows(id, "re: hold")
	other.Tell(controller.Send{Conversation: id, Run: "next", Prompt: "mine", Insist: true})
	owner.Stop(id)
	other.Ended(id, "next")
	other.Stored(id, "user: hold", "assistant (stopped): re: hold", "user: mine", "assistant: re: mine")
	agenttest.Eventually(t, "the first controller to show the other's turn", func() bool { return len(owner.View(id).Messages) == 4 })
}

func TestHistoryAddsOnlyWhatWeLack(t *testing.T) {
	gate := make(chan struct{})
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		if r.Text("re: " + r.Prompt); r.Prompt == "slow" && r.Wait(gate) {
			r.Text("!")
		}
	}})
	laptop, desk := open(t, newPaths(t), nil), open(t, newPaths(t), nil)
	chat := laptop.Chat(server.Address())
	laptop.Ended(chat, laptop.Say(chat, "one"))

	joined := desk.Chat(server.Address())
	desk.Tell(controller.Join{Conversation: joined, Chat: chat})
	for _, want := range []int{2, 0} {
		if added := desk.Ask(controller.FetchHistory{Conversation: joined}); added != want {
			t.Fatalf("added %d, want %d", added, want)
		}
	}
	laptop.Say(chat, "slow")
	laptop.Shows(chat, "re: slow")
	desk.Ask(controller.FetchHistory{Conversation: joined})
	desk.Shows(joined, "re: slow")
	following := desk.View(joined).Live.ID
	close(gate)
	if m := desk.Ended(joined, following); m.State != agent.Done {
		t.Errorf("the followed run ended %s", m.State)
	}
	desk.Stored(joined, "user: one", "assistant: re: one", "user: slow", "assistant: re: slow!")
}

func TestARelaunchSendsWhatWasQueuedButNotWhatWasHeldBackOrPassed(t *testing.T) {
	gate := make(chan struct{})
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		r.Text("re: " + r.Prompt)
		r.Wait(gate)
	}})
	paths := newPaths(t)
	d := open(t, paths, nil)
	id := d.Chat(server.Address())
	stopped := d.Say(id, "stopped")
	d.Shows(id, "re: stopped")
	d.Say(id, "held")
	d.StopAndWait(id, stopped)
	d.Must(d.Store().Enqueue(id, "", agent.Queued{ID: "q", Prompt: "left by a process that has gone"}, false))
	d.Say(id, "live")
	d.Shows(id, "re: live")
	next := d.Say(id, "next")
	d.Quit()

	d = open(t, paths, nil)
	close(gate)
	d.Ended(id, next)
	d.Stored(id, "user: stopped", "assistant (stopped): re: stopped", "user: live", "assistant: re: live", "user: next", "assistant: re: next")
}

func TestATerminalsPromptResumesTheRunInItsWay(t *testing.T) {
	gate := make(chan struct{})
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		r.Text("re: " + r.Prompt)
		r.Wait(gate)
	}})
	d := open(t, newPaths(t), nil)
	id := d.Chat(server.Address())
	d.Say(id, "one")
	d.Shows(id, "re: one")
	d.Quit()
	close(gate)
	d = hosttest.Open(t, hosttest.Options{Paths: d.Paths, Protocols: d.Settings.Protocols, Terminal: true})
	d.Ended(id, d.Say(id, "two"))
	d.Stored(id, "user: one", "assistant: re: one", "user: two", "assistant: re: two")
}
