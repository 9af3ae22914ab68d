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

// outline gives a line for each item: its texts, and its buttons in brackets.
func outline(s transcript.Source) (lines []string) {
	for i := range s.Len() {
		for _, item := range s.Items(i) {
			words := []string{item.Mark, item.Title, item.Text, item.Subject, item.Note}
			for _, action := range item.Actions {
				words = append(words, "["+action.Label+"]")
			}
			lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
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
		"live thinking": {view: controller.View{Live: live(thought)}, want: []string{"Thinking…"}},
		"a thought, a tool and a plan": {view: controller.View{Live: live(thoughtOver,
			agent.Part{Kind: agent.Tool, Tool: &agent.ToolCall{Name: "bash", Subject: "ls", Progress: agent.Completed}, Started: began, Ended: began.Add(time.Second)},
			agent.Part{Kind: agent.Plan, Plan: []agent.Step{{Progress: agent.Completed}, {}}})},
			want: []string{"Thought for 12 s", "✓ bash ls 1.0 s", "Plan 1 of 2 done"}},
		"its own waiting request comes last, and once": {view: controller.View{Live: live(asked(nil), text), Queued: queued},
			waiting: []approvals.Ticket{{Key: "k", Request: shell}, {Key: "l", Conversation: "another", Request: shell}},
			want:    []string{"la", "next Queued: it goes when this answer ends [Remove]", "Waiting for you Run this command? rm ⟦U+202E⟧x [Review…]"}},
		"decisions have no buttons": {view: controller.View{Live: live(asked(&approvals.Decision{By: approvals.ByExpiry}),
			asked(&approvals.Decision{By: approvals.ByUser, Approved: true, Args: []byte(`{"command":"ls"}`)}))},
			want: []string{"– Expired rm ⟦U+202E⟧x", `✓ Approved with edits {"command":"ls"}`}},
		"only the last turn can be retried": {view: controller.View{Queued: queued, Messages: []*agent.Entry{
			message(agent.Assistant, agent.Stopped, nil, text), message(agent.User, agent.Failed, refused, text)}},
			want: []string{"la", "Stopped", "la", "Connection problem Refused. [Retry]", "next Queued, and not sent yet [Remove] [Send now]"}},
		"and not once another is on its way": {view: controller.View{Sending: queued, Messages: []*agent.Entry{message(agent.User, agent.Interrupted, nil, text)}},
			want: []string{"la", "Interrupted", "next", "Sending…"}},
		"the tour leads on": {view: controller.View{Conversation: agent.Conversation{Agent: "demo"}, Messages: []*agent.Entry{message(agent.Assistant, agent.Done, nil, text)}},
			want: []string{"la", "Ready for a real agent? Connect a program on this machine, or a server. [Add agent…]"}},
	} {
		if got := outline(new(turns.Mapper).Source(c.view, c.waiting)); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestAToolsOutputIsWordedOnceWhileTheAnswerGrows(t *testing.T) {
	view := controller.View{Live: &agent.Message{Parts: []agent.Part{{Kind: agent.Tool, Tool: &agent.ToolCall{Output: `{"a":1}`}}}}}
	var m turns.Mapper
	first := m.Source(view, nil).Items(0)[0].Children
	if got := first[0].Text; got != "{\n  \"a\": 1\n}" {
		t.Errorf("the output reads %q", got)
	}
	for frame := range 5 {
		if again := m.Source(view, nil).Items(0)[0].Children; &again[0] != &first[0] {
			t.Fatal("it was worded again in frame", frame)
		}
	}
}
