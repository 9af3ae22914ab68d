package turns_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/transcript"
	"agentdesk/gui/turns"
)

// outline gives a line for each item in sight: its texts and marks, and its buttons in brackets.
func outline(s transcript.Source) (lines []string) {
	for i := range s.Len() {
		lines = append(lines, linesOf(s.Items(i), "", false)...)
	}
	return lines
}

func linesOf(items []transcript.Item, indent string, unfold bool) (lines []string) {
	for _, item := range transcript.Ungrouped(items) {
		words := []string{item.Title, item.Text, item.Subject, item.Note}
		for _, mark := range item.Marks {
			words = append(words, "("+mark.Text+mark.Tip+")")
		}
		for _, action := range item.Actions {
			words = append(words, "["+action.Label+"]")
		}
		lines = append(lines, indent+strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		if unfold || item.Open {
			lines = append(lines, linesOf(item.Children, indent+"  ", unfold)...)
		}
	}
	return lines
}

func message(role agent.Role, state agent.State, failure *agent.Failure, parts ...agent.Part) *agent.Entry {
	return &agent.Entry{Role: role, State: state, Failure: failure, Parts: parts}
}

func TestWhatAConversationShows(t *testing.T) {
	began := time.Unix(1000, 0)
	text, thought := agent.Part{Kind: agent.Text, Text: "la"}, agent.Part{Kind: agent.Thinking, Text: "hm", Started: began}
	thoughtOver := thought
	thoughtOver.Ended = began.Add(12 * time.Second)
	shell := approvals.Request{Kind: approvals.Approval, Command: "rm \u202ex"}
	asked := func(d *approvals.Decision) agent.Part {
		return agent.Part{Kind: agent.Request, Request: &approvals.Record{Request: shell, Decision: d}}
	}
	live := func(parts ...agent.Part) *agent.Message {
		return &message(agent.Assistant, agent.Running, nil, parts...).Message
	}
	refused := &agent.Failure{Cause: agent.Transport, Text: "Refused."}
	queued := []agent.Queued{{ID: "q", Prompt: "next"}}

	for name, c := range map[string]struct {
		view    controller.View
		waiting []approvals.Ticket
		want    []string
	}{
		"nothing yet":   {view: controller.View{Live: live()}, want: []string{"Working…"}},
		"live thinking": {view: controller.View{Live: live(thought)}, want: []string{"Thinking…", "  hm"}},
		"a thought, a tool and a plan": {view: controller.View{Live: live(thoughtOver,
			agent.Part{Kind: agent.Tool, Tool: &agent.ToolCall{Name: "bash", Subject: "ls", Progress: agent.Completed}, Started: began, Ended: began.Add(time.Second)},
			agent.Part{Kind: agent.Plan, Plan: []agent.Step{{Progress: agent.Completed}, {}}})},
			want: []string{"Thought for 12 s", "Ran ls (Succeeded) (1.0 s)", "Plan 1 of 2 done"}},
		"its own waiting request comes last, and once": {view: controller.View{Live: live(asked(nil), text), Queued: queued},
			waiting: []approvals.Ticket{{Key: "k", Request: shell}, {Key: "l", Conversation: "another", Request: shell}},
			want:    []string{"la", "next Queued: it goes when this answer ends [Remove] [Send now]", "Waiting for you Run this command? rm ⟦U+202E⟧x [Review…]"}},
		"decisions have no buttons": {view: controller.View{Live: live(asked(&approvals.Decision{By: approvals.ByExpiry}),
			asked(&approvals.Decision{By: approvals.ByUser, Approved: true, Args: []byte(`{"command":"ls"}`)}))},
			want: []string{"Expired rm ⟦U+202E⟧x", `Approved with edits {"command":"ls"}`}},
		"only the last turn can be retried": {view: controller.View{Queued: queued, Messages: []*agent.Entry{
			message(agent.Assistant, agent.Stopped, nil, text), message(agent.User, agent.Failed, refused, text)}},
			want: []string{"la", "[Copy]", "Stopped", "la", "Connection problem Refused. [Retry]", "next Queued, and not sent yet [Remove] [Send now]"}},
		"and not once another is on its way": {view: controller.View{Sending: queued, Messages: []*agent.Entry{message(agent.User, agent.Interrupted, nil, text)}},
			want: []string{"la", "Interrupted", "next", "Sending…"}},
		"the tour leads on": {view: controller.View{Conversation: agent.Conversation{Agent: "demo"}, Messages: []*agent.Entry{message(agent.Assistant, agent.Done, nil, text)}},
			want: []string{"la", "[Copy]", "Ready for a real agent? Connect a program on this machine, or a server. [Add agent…]"}},
	} {
		if got := outline(new(turns.Mapper).Source(c.view, c.waiting)); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestATurnEndsWithItsFacts(t *testing.T) {
	answer := message(agent.Assistant, agent.Done, nil)
	answer.Created = time.Date(2020, 3, 4, 14, 2, 0, 0, time.Local)
	answer.Ended, answer.Model, answer.Usage.CostUSD = answer.Created.Add(48*time.Second), "Sonnet", new(0.12)
	got := outline(new(turns.Mapper).Source(controller.View{Messages: []*agent.Entry{answer}}, nil))
	if want := []string{"[Copy] [4 Mar 2020, 14:02 · Sonnet · 48 s · $0.12]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALoginIsOfferedOnlyWhereItCanBeDone(t *testing.T) {
	view := controller.View{Conversation: agent.Conversation{Agent: "Codex"},
		Messages: []*agent.Entry{message(agent.User, agent.Failed, &agent.Failure{Cause: agent.LoggedOut})}}
	var m turns.Mapper
	if got := outline(m.Source(view, nil))[1]; got != "The agent needs a login [Retry]" {
		t.Errorf("with no way to log in: %q", got)
	}
	var asked string
	m.LogIn = func(name string) { asked = name }
	button := m.Source(view, nil).Items(0)[1].Actions[1]
	button.Do()
	if button.Label != "Log in…" || asked != "Codex" {
		t.Errorf("%q logs in %q", button.Label, asked)
	}
}
