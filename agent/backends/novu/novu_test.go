package novu_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/novu"
	"agentdesk/agent/backends/novu/novutest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
)

type fields = novutest.Fields

// A desk is a conversation with a scripted server.
type desk struct {
	*hosttest.Desk
	t       *testing.T
	server  *novutest.Server
	options hosttest.Options
	id      string
}

func newDesk(t *testing.T, o novutest.Options) *desk {
	d := &desk{t: t, server: novutest.Start(t, o),
		options: hosttest.Options{Paths: folders.PathsIn(t.TempDir()), Protocols: agent.Protocols{novu.Protocol()}}}
	d.Desk = hosttest.Open(t, d.options)
	d.id = d.Chat(d.server.Address())
	return d
}

func (d *desk) relaunch() {
	d.Quit()
	d.Desk = hosttest.Open(d.t, d.options)
	d.Open(d.id)
}

// join opens a conversation that the server lists.
func (d *desk) join() {
	chats := d.Ask(controller.ListChats{Conversation: d.id}).Chats
	if len(chats) != 1 {
		d.t.Fatalf("the agent's chats are %+v", chats)
	}
	d.id = d.Ask(controller.OpenChat{Agent: d.server.Address(), Chat: chats[0]})
	d.Open(d.id)
}

// reads waits until the loaded messages are these, with no run going.
func (d *desk) reads(want ...string) {
	d.t.Helper()
	var got []string
	defer func() {
		if d.t.Failed() {
			d.t.Logf("the conversation reads %q", got)
		}
	}()
	agenttest.Eventually(d.t, fmt.Sprintf("%q", want), func() bool {
		view := d.View(d.id)
		got = nil
		for _, m := range view.Messages {
			var text string
			for _, p := range m.Parts {
				text += p.Text + p.Plain()
				if p.Request != nil {
					text += "[" + p.Request.Decision.Summary() + "]"
				}
			}
			got = append(got, text)
		}
		return view.Live == nil && strings.Join(got, "|") == strings.Join(want, "|")
	})
}

func TestARefusedMessageIsKeptAndRetriedUnderItsID(t *testing.T) {
	for want, refusal := range map[string]struct {
		status int
		body   string
	}{
		"limit on agents":        {http.StatusPaymentRequired, `{"reason":"agents","message":"Upgrade."}`},
		"limit on channels":      {http.StatusPaymentRequired, `{"reason":"channels"}`},
		"limit on conversations": {http.StatusPaymentRequired, `{"reason":"conversations"}`},
		"wants payment":          {http.StatusPaymentRequired, `{"reason":"other"}`},
		"linked to chat":         {http.StatusBadRequest, `{"message":["text must be a string"]}`},
		"not enabled":            {http.StatusNotFound, `{}`},
		"still working":          {http.StatusConflict, `{}`},
		"just now":               {http.StatusServiceUnavailable, `{}`},
	} {
		t.Run(want, func(t *testing.T) {
			d := newDesk(t, novutest.Options{})
			d.server.RefuseNext(refusal.status, refusal.body)
			d.Ended(d.id, d.Say(d.id, "hi"))
			d.relaunch()
			if m := d.View(d.id).Messages[0]; m.Delivery != agent.Unsent || m.Text() != "hi" || !strings.Contains(m.Failure.Text, want) {
				t.Fatalf("the prompt is %+v, %v", m, m.Failure)
			}
			run := d.Retry(d.id)
			d.Ended(d.id, run)
			d.reads("hi", "You said: hi")
			if posts := d.server.Posts(); len(posts) != 2 || posts[0].MessageID != posts[1].MessageID || d.View(d.id).Messages[0].Delivery != agent.Sent {
				t.Errorf("the server had %+v", posts)
			}
		})
	}
}

func TestHashesAreSecretsAndATokenIsRenewedOnce(t *testing.T) {
	d := newDesk(t, novutest.Options{SubscriberHash: "hash-of-subscriber", AgentHash: "hash-of-agent"})
	t.Setenv("SUBSCRIBER", "hash-of-subscriber")
	t.Setenv("AGENT", "hash-of-agent")
	profile := agent.Profile{Name: "Support", Address: d.server.Address(),
		Query: []agent.Value{{Name: "subscriberHash", Variable: "SUBSCRIBER"}, {Name: "agentHash", Variable: "AGENT"}}}
	d.SaveAgent(profile)
	d.id = d.Chat("Support")
	d.Ended(d.id, d.Say(d.id, "one"))
	d.server.ExpireToken()
	d.Ended(d.id, d.Say(d.id, "two"))
	d.reads("one", "You said: one", "two", "You said: two")
	if d.server.SignIns() != 2 {
		t.Errorf("it signed in %d times", d.server.SignIns())
	}

	t.Setenv("SUBSCRIBER", "a-wrong-hash")
	if _, err := d.Settings.CheckAgent(t.Context(), profile); err == nil || !strings.Contains(err.Error(), "subscriberHash") || strings.Contains(err.Error(), "a-wrong-hash") {
		t.Errorf("a wrong hash gives %v", err)
	}
	if _, err := d.Settings.CheckAgent(t.Context(), agent.Profile{Address: d.server.Address() + "&secretKey=sk"}); err == nil || !strings.Contains(err.Error(), "never") {
		t.Errorf("the environment's secret gives %v", err)
	}
}

func TestAMessageTypedDuringARunWaits(t *testing.T) {
	gate := make(chan struct{})
	d := newDesk(t, novutest.Options{Agent: func(r *novutest.Run) {
		r.Send(fields{"type": "channel.typing", "state": "on", "status": " Looking "})
		r.Wait(gate)
		r.Text(r.Prompt, "!")
	}})
	d.Say(d.id, "one")
	agenttest.Eventually(t, "the typing", func() bool { return d.View(d.id).Typing == "Looking" })
	d.Say(d.id, "two")
	if len(d.View(d.id).Queued) != 1 || len(d.server.Posts()) != 1 {
		t.Fatalf("the server had %+v", d.server.Posts())
	}
	close(gate)
	d.reads("one", "one!", "two", "two!")
	if d.View(d.id).Typing != "" {
		t.Error("the agent still types")
	}
}

func TestTheServerChangesMessagesAtAnyTime(t *testing.T) {
	d := newDesk(t, novutest.Options{PageSize: 2})
	chat := d.server.NewChat("Refund")
	chat.Say("user", "u1", "hi")
	chat.Say("assistant", "a1", "draft")
	d.join()
	d.reads("hi", "draft")

	chat.Send(fields{"type": "channel.edit", "messageId": "a1", "content": fields{"markdown": "edited"}})
	chat.Send(fields{"type": "mcp-connection-request", "actionId": "c", "displayName": "CRM", "authorizeUrl": "https://example.com/a"})
	d.reads("hi", "edited", "The agent asks you to connect CRM: https://example.com/a")

	d.server.SetOffline(true)
	chat.Send(fields{"type": "mcp-connection-result", "actionId": "c", "status": "connected"})
	chat.Send(fields{"type": "channel.delete", "messageId": "u1"})
	for i := range 5 {
		chat.Say("assistant", fmt.Sprint("m", i), fmt.Sprint(i))
	}
	d.server.SetOffline(false)
	d.reads("edited", "Connected to CRM", "0", "1", "2", "3", "4")

	chat.Play("", func(r *novutest.Run) { r.Text("un", "asked") })
	chat.Send(fields{"type": "resolve"})
	d.reads("edited", "Connected to CRM", "0", "1", "2", "3", "4", "unasked")
	agenttest.Eventually(t, "the resolution", func() bool { return d.View(d.id).Conversation.Place.Resolved })
}

func TestOlderPagesTakeLaterChangesAndRaiseNothing(t *testing.T) {
	d := newDesk(t, novutest.Options{PageSize: 4})
	chat := d.server.NewChat("Refund")
	chat.Say("user", "u1", "to be deleted")
	chat.Say("assistant", "a1", "draft")
	chat.Request("answered", "refund", nil)
	chat.Request("ignored", "refund", nil)
	chat.Send(fields{"type": "tool-approval-response", "approvalId": "answered", "decision": "approved"})
	chat.Send(fields{"type": "channel.delete", "messageId": "u1"})
	chat.Send(fields{"type": "channel.edit", "messageId": "a0", "content": fields{"markdown": "of no message"}})
	chat.Say("assistant", "a2", "newest")
	d.join()
	d.reads("newest")
	d.relaunch()
	d.Tell(controller.Refresh{Conversation: d.id, Older: true})
	d.Must(d.LoadAll(t.Context(), d.id))
	d.reads("draft[Approved elsewhere][Expired]", "newest")
	if view := d.View(d.id); view.Conversation.Place.Before != "" || len(d.Overview().Waiting) > 0 {
		t.Errorf("the place is %+v, and %d requests wait", view.Conversation.Place, len(d.Overview().Waiting))
	}
}

func TestAPendingApprovalIsRaisedOnceWithTheServersChoices(t *testing.T) {
	d := newDesk(t, novutest.Options{})
	chat := d.server.NewChat("Refund")
	chat.Request("p", "refund", fields{"amount": 20})
	d.join()
	ticket := d.Waiting(1)[0]
	d.Tell(controller.Refresh{Conversation: d.id})
	d.Must(d.Answer(d.Waiting(1)[0].Key, approvals.Decision{Approved: true, Option: ticket.Request.Options[0].ID}))
	if action := chat.Action(); action.ActionID != "trust:p" {
		t.Errorf("the server had %+v", action)
	}
	chat.Send(fields{"type": "tool-approval-response", "approvalId": "p", "decision": "approved"})
	chat.Say("assistant", "a", "Refunded.")
	d.reads("[Approved]Refunded.")

	chat.Request("q", "refund", nil)
	d.Waiting(1)
	chat.Send(fields{"type": "tool-approval-response", "approvalId": "q", "decision": "denied"})
	d.Waiting(0)
	if len(d.server.Posts()) != 1 {
		t.Errorf("the server had %+v", d.server.Posts())
	}
}

func TestAStoppedAnswerIsCompletedLater(t *testing.T) {
	gate := make(chan struct{})
	d := newDesk(t, novutest.Options{Agent: func(r *novutest.Run) {
		r.Text("one ")
		r.Wait(gate)
		r.Text("two")
	}})
	run := d.Say(d.id, "hi")
	d.Shows(d.id, "one ")
	d.StopAndWait(d.id, run)
	close(gate)
	d.reads("hi", "one two")
}

func TestACardsButtonIsPostedWithItsMessage(t *testing.T) {
	d := newDesk(t, novutest.Options{})
	chat := d.server.NewChat("Refund")
	chat.Send(fields{"type": "message", "role": "assistant", "messageId": "a", "content": fields{"card": fields{"type": "card", "title": "Receipt?", "children": []fields{
		{"type": "section", "children": []fields{{"type": "fields", "children": []fields{{"type": "field", "label": "Sum", "value": "20"}}}}},
		{"type": "actions", "children": []fields{{"type": "button", "id": "send", "label": "Yes", "value": "7"}}},
	}}}})
	d.join()
	d.reads("Receipt?\nSum: 20\n[Yes]")
	part := d.View(d.id).Messages[0].Parts[0]
	button := part.Card.Elements[1].Controls[0]
	d.Tell(controller.Act{Conversation: d.id, Action: agent.Action{Origin: part.Origin, Control: button.ID, Value: button.Value}})
	if a := chat.Action(); a.ActionID != "send" || a.SourceMessageID != "a" || a.Value != "7" {
		t.Errorf("the server had %+v", a)
	}
}

// listening joins a chat that has one message, and waits for the socket.
func (d *desk) listening() *novutest.Chat {
	chat := d.server.NewChat("Refund")
	chat.Say("user", "u", "hi")
	d.join()
	d.reads("hi")
	agenttest.Eventually(d.t, "the socket", func() bool { return d.server.Sockets() == 1 })
	return chat
}

func TestWhatTheSocketLosesComesFromTheHistory(t *testing.T) {
	d := newDesk(t, novutest.Options{})
	chat := d.listening()
	d.server.Lose(2)
	chat.Say("assistant", "a", "lost")
	chat.Request("p", "refund", nil)
	chat.Say("assistant", "b", "later")
	d.Must(d.Answer(d.Waiting(1)[0].Key, approvals.Decision{Approved: true}))
	chat.Action()
	chat.Say("assistant", "c", "Refunded.")
	d.reads("hi", "lost", "later", "[Approved]Refunded.")
}

func TestAGapOutlastsAFailedCatchUp(t *testing.T) {
	for name, heal := range map[string]func(*desk){
		"refresh":  func(d *desk) { d.Tell(controller.Refresh{Conversation: d.id}) },
		"relaunch": (*desk).relaunch,
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, novutest.Options{})
			chat := d.listening()
			d.server.SetHistoryClosed(true)
			d.server.Lose(1)
			chat.Say("assistant", "a", "lost")
			chat.Say("assistant", "b", "later")
			agenttest.Eventually(t, "the warning", func() bool { return strings.Contains(d.View(d.id).Status, "may be missing") })
			d.server.SetHistoryClosed(false)
			heal(d)
			d.reads("hi", "lost", "later")
			agenttest.Eventually(t, "the warning to go", func() bool { return d.View(d.id).Status == "" })
		})
	}
}

func TestADecisionThatCameTooLateIsFollowedByTheOneThatCounted(t *testing.T) {
	d := newDesk(t, novutest.Options{})
	chat := d.listening()
	chat.Request("p", "refund", nil)
	ticket := d.Waiting(1)[0]
	d.server.Lose(2)
	chat.Send(fields{"type": "tool-approval-response", "approvalId": "p", "decision": "approved"})
	chat.Say("assistant", "a", "Refunded.")
	d.Must(d.Answer(ticket.Key, approvals.Decision{}))
	d.reads("hi", "[Denied][Approved elsewhere]Refunded.")
	if logged, err := d.Store().Decisions("approved elsewhere", -1); len(logged) != 1 {
		t.Errorf("the log has %+v, %v", logged, err)
	}
}

func TestAResumeKeepsLaterTurnsApart(t *testing.T) {
	d := newDesk(t, novutest.Options{PageSize: 2, Agent: func(r *novutest.Run) { r.Text("A"); r.Wait(nil) }})
	d.Say(d.id, "Q1")
	d.Shows(d.id, "A")
	d.Quit()
	chat := d.server.Chats()[0]
	chat.Say("assistant", "a1", "1")
	chat.Send(fields{"type": "run-finish", "outcome": "completed"})
	chat.Play("", func(r *novutest.Run) { r.Text("unasked") })
	chat.Say("user", "u2", "Q2")
	chat.Play("", func(r *novutest.Run) { r.Text("A2") })
	d.Desk = hosttest.Open(t, d.options)
	d.Open(d.id)
	d.reads("Q1", "A\n\n1", "unasked", "Q2", "A2")
}

func TestRetryingAMessageThatArrivedShowsItsAnswer(t *testing.T) {
	d := newDesk(t, novutest.Options{})
	d.listening()
	d.server.Lose(1000)
	d.server.LoseReceipt()
	d.Ended(d.id, d.Say(d.id, "two"))
	d.reads("hi", "two")
	run := d.Retry(d.id)
	d.server.Lose(0)
	if m := d.Ended(d.id, run); m.State != agent.Done || m.Text() != "You said: two" {
		t.Errorf("the retry is %s with %q", m.State, m.Text())
	}
	d.reads("hi", "two", "You said: two")
}

func TestAMessageAfterAStopWaitsForTheOldRun(t *testing.T) {
	gate := make(chan struct{})
	d := newDesk(t, novutest.Options{Agent: func(r *novutest.Run) {
		r.Text(r.Prompt)
		r.Wait(gate)
		r.Text("!")
	}})
	run := d.Say(d.id, "one")
	d.Shows(d.id, "one")
	d.StopAndWait(d.id, run)
	run = d.Say(d.id, "two")
	agenttest.Eventually(t, "the wait", func() bool { return strings.HasPrefix(d.View(d.id).Status, "Waiting") })
	close(gate)
	if m := d.Ended(d.id, run); m.Text() != "two!" {
		t.Errorf("the second answer is %q", m.Text())
	}
	d.reads("one", "one!", "two", "two!")
}

func TestUnknownEventsChangeNothing(t *testing.T) {
	d := newDesk(t, novutest.Options{Agent: func(r *novutest.Run) {
		r.Send(fields{"type": "run-progress"})
		r.Send(fields{"type": "tool-use-progress", "toolUseId": "t"})
		r.Send(fields{"type": "message-preview", "messageId": "p", "content": fields{"markdown": "draft"}})
		r.Say("assistant", "a", "Looking.")
		r.Action()
		r.Text("Found.")
	}})
	run := d.Say(d.id, "hi")
	d.Shows(d.id, "Looking.")
	d.Tell(controller.Act{Conversation: d.id, Action: agent.Action{Origin: "a", Control: "go-on"}})
	if m := d.Ended(d.id, run); len(m.Parts) != 2 || m.Text() != "Looking.\n\nFound." {
		t.Errorf("the answer is %+v", m.Parts)
	}
}
