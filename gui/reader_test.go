package gui

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/host/hosttest"
)

// An ear is a bridge that keeps what would be announced.
type ear struct {
	last *access.Tree
	said []string
}

func (e *ear) Publish(t *access.Tree) {
	for n := range t.Root.All() {
		if n.Role == access.Announcement && (e.last == nil || e.last.Node(n.ID) == nil) {
			e.said = append(e.said, n.Name)
		}
	}
	e.last = t
}

func TestEachEndingIsAnnouncedOnce(t *testing.T) {
	release := make(chan struct{})
	script := agenttest.Scripted(func(p agenttest.Play) error {
		if p.Prompt == "fail" {
			return errors.New("out of apples")
		}
		p.Say("You said **" + p.Prompt)
		if p.Prompt == "later" {
			<-release
		}
		p.Say("**\n\n```go\nx := 1\n```")
		return nil
	})
	s := sitAt(t, hosttest.Open(t, hosttest.Options{Paths: home(t, twoAgents), Protocols: agent.Protocols{script}}), "")
	s.ui.Until("the conversation", func() bool { return s.chat.Conversation().ID != "" })
	s.send("unheard")
	if s.reader.Publish() != nil {
		t.Error("with no reader on, a tree was built")
	}

	heard := &ear{}
	s.reader.SetBridge(heard)
	s.settle()
	await := func(count int) { s.ui.Until("an announcement", func() bool { return len(heard.said) >= count }) }
	for i, prompt := range []string{"one", "fail"} {
		s.write(prompt)
		s.enter()
		await(i + 1)
	}
	s.write("later")
	s.enter()
	s.ui.Until("the run", func() bool { return len(s.controller.Overview().Unfinished()) == 1 })
	s.showRuns()
	close(release)
	await(3)
	s.settle()
	s.reader.Publish()
	want := []string{"Answer: You said one\ngo code block.", "Error: Connection problem. out of apples", "Answer finished, in unheard"}
	if !slices.Equal(heard.said, want) {
		t.Errorf("announced %q", heard.said)
	}
}

func TestARequestIsAnnouncedUnlessItIsBeingRead(t *testing.T) {
	script := agenttest.Scripted(func(p agenttest.Play) error {
		<-p.Client.Ask(p.Ctx, approvals.Request{Kind: approvals.Approval, Tool: "shell", Command: p.Prompt})
		return nil
	})
	s := sitAt(t, hosttest.Open(t, hosttest.Options{Paths: home(t, twoAgents), Protocols: agent.Protocols{script}}), "")
	s.ui.Until("the conversation", func() bool { return s.chat.Conversation().ID != "" })
	heard := &ear{}
	s.reader.SetBridge(heard)
	s.write("make here")
	s.enter()
	s.ui.Until("the dialog", s.requests.IsOpen)
	if focus := s.reader.Publish().Focus; focus.Role != access.Dialog || !strings.Contains(focus.Description, "make here") {
		t.Errorf("the focus is on %+v", focus)
	}
	s.desk.Say(s.desk.Chat("script:2"), "make elsewhere")
	s.ui.Until("an announcement", func() bool { return heard.said != nil })
	s.settle()
	if s.reader.Publish(); len(heard.said) != 1 || !strings.HasPrefix(heard.said[0], "Request waiting in ") {
		t.Errorf("announced %q", heard.said)
	}
}
