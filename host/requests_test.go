package host_test

import (
	"errors"
	"fmt"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
)

var yes = approvals.Decision{Approved: true}

func runPrompt(p agenttest.Play) error {
	p.Say(p.Shell(p.Prompt).Summary())
	return nil
}

func logged(d *hosttest.Desk, text string) string {
	list, err := d.Store().Decisions(text, -1)
	d.Must(err)
	var summaries []string
	for _, l := range list {
		summaries = append(summaries, l.Decision.Summary())
	}
	return fmt.Sprintf("%q", summaries)
}

func TestARuleDecidesUntilItIsRevoked(t *testing.T) {
	d := open(t, newPaths(t), runPrompt)
	first, second := d.Chat("script"), d.Chat("script")
	run := d.Say(first, "git status")
	ticket := d.Waiting(1)[0]
	waitingRun := d.Say(second, "git status")
	d.Waiting(2)
	d.Must(d.AnswerAlways(ticket, yes, approvals.Everywhere))
	d.Ended(first, run)
	d.Ended(second, waitingRun)
	d.Ended(second, d.Say(second, "git status"))
	d.Stored(second, "user: git status", "assistant: Approved by a rule", "user: git status", "assistant: Approved by a rule")

	asks := func(conversation, prompt string) {
		run := d.Say(conversation, prompt)
		d.Must(d.Answer(d.Waiting(1)[0].Key, approvals.Decision{}))
		d.Ended(conversation, run)
	}
	asks(first, "git status; rm -r x")
	asks(d.Chat("script:another"), "git status")
	rules, err := d.Store().Rules()
	d.Must(err)
	d.Must(d.Store().RemoveRule(rules[0].ID))
	asks(first, "git status")
	if got := logged(d, "RM -R"); got != `["Denied"]` {
		t.Errorf("searching the log gave %s", got)
	}
}

func TestALateAnswerMakesNoRule(t *testing.T) {
	d := open(t, newPaths(t), runPrompt)
	id := d.Chat("script")
	run := d.Say(id, "ls")
	ticket := d.Waiting(1)[0]
	d.Stop(id)
	if err := d.AnswerAlways(ticket, yes, approvals.InConversation); !errors.Is(err, approvals.ErrLate) {
		t.Errorf("got %v", err)
	}
	if m := d.Ended(id, run); len(m.Parts) != 1 || m.Parts[0].Request.Decision.Approved {
		t.Errorf("parts: %+v", m.Parts)
	}
	if rules, _ := d.Store().Rules(); len(rules) > 0 || logged(d, "") != `["Withdrawn"]` {
		t.Errorf("rules %v, log %s", rules, logged(d, ""))
	}
}

func TestAPickedFileIsSentButNotRecorded(t *testing.T) {
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		result, err := p.Config.Tools.Call(p.Ctx, agent.ToolCall{ID: "1", Name: "pick_file", Args: []byte(`{"reason":"why"}`)})
		p.Say(fmt.Sprint(len(result)))
		return err
	})
	id := d.Chat("script")
	run := d.Say(id, "hi")
	d.Must(d.Answer(d.Waiting(1)[0].Key, approvals.Decision{Approved: true, Name: "a", Text: "private"}))
	m := d.Ended(id, run)
	if kept := m.Parts[0].Request.Decision; m.Text() != fmt.Sprint(len(`{"name":"a","text":"private"}`)) || kept.Name != "a" || kept.Text != "" {
		t.Errorf("answer %q, decision %+v", m.Text(), kept)
	}
}

func TestQuittingWithARequestWaiting(t *testing.T) {
	for _, forgotten := range []bool{false, true} {
		t.Run(fmt.Sprint("forgotten=", forgotten), func(t *testing.T) {
			server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
				r.Text("wait. ")
				r.Text(fmt.Sprint(r.Approve("Lunch?")))
			}})
			paths := newPaths(t)
			d := open(t, paths, nil)
			id := d.Chat(server.Address())
			run := d.Say(id, "hi")
			d.Waiting(1)
			d.Quit()
			if forgotten {
				server.Restart()
			}

			d = open(t, paths, nil)
			want, answer, results := "Expired", "assistant (interrupted): wait. ", 0
			if !forgotten {
				d.Must(d.Answer(d.Waiting(1)[0].Key, yes))
				want, answer, results = "Approved", "assistant: wait. true", 1
			}
			m := d.Ended(id, run)
			d.Stored(id, "user: hi", answer)
			d.Waiting(0)
			if got := m.Parts[1].Request.Decision.Summary(); got != want || len(server.Received("result")) != results || len(server.Received("run")) != 1 {
				t.Errorf("the request reads %q; the server got %v", got, server.Received())
			}
		})
	}
}

func TestRulesFollowARenamedAgentAndLeaveWithIt(t *testing.T) {
	d := open(t, newPaths(t), runPrompt)
	d.SaveAgent(agent.Profile{Name: "Café", Address: "script"})
	id := d.Chat("Café")
	run := d.Say(id, "ls")
	d.Must(d.AnswerAlways(d.Waiting(1)[0], yes, approvals.Everywhere))
	d.Ended(id, run)
	d.Must(d.Settings.SaveAgent(t.Context(), "Café", agent.Profile{Name: "Bar", Address: "script"}))
	if got := d.Ended(id, d.Say(id, "ls")).Text(); got != "Approved by a rule" {
		t.Errorf("after the renaming: %s", got)
	}
	d.Must(d.Settings.RemoveAgent(t.Context(), "Bar"))
	if rules, err := d.Store().Rules(); len(rules) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", rules, err)
	}
}
