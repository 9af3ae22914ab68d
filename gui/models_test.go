package gui

import (
	"fmt"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit/kittest"
	"agentdesk/host/hosttest"
)

func TestTheModelChangesToAnotherServicesWithinAConversation(t *testing.T) {
	near := modeltest.Start(t, modeltest.Options{Models: []string{"whisper-1", "small"}})
	far := modeltest.Start(t, modeltest.Options{Dialect: modeltest.Messages, Models: []string{"claude-sonnet-4-6"}})
	paths := home(t, fmt.Sprintf("no_titles = true\nagents = [{name = 'near', address = %q}, {name = 'far', address = %q}]", near.Address(), far.Address()))
	s := sitAt(t, hosttest.Open(t, hosttest.Options{Paths: paths, Protocols: agent.Protocols{model.OpenAI(), model.Anthropic(), demo.Protocol()}}), "")
	s.ui.Until("the start screen", s.chat.Starting)
	s.settle()
	s.send("one")
	id := s.chat.ID()

	s.desk.Tell(controller.FetchModels{Agent: "far"}, controller.Choose{Conversation: id, Choice: agent.EffortChoice, Value: "low"})
	s.write("/model sonnet")
	s.enter()
	s.ui.Until("the picker's match", func() bool { return strings.Contains(s.overlayText(), "1 of 2") })
	s.enter()
	s.see("claude-sonnet-4-6 · Low")
	s.write("two")
	s.enter()
	s.see("about $")
	if conv := s.chat.Conversation(); conv.ID != id || conv.Agent != "far" || !strings.Contains(far.Requests()[0].Body, "You said: one") {
		t.Errorf("it is with %s, which was sent %s", conv.Agent, far.Requests()[0].Body)
	}
}

func (s sitting) overlayText() string {
	return strings.Join(kittest.Texts(s.native.Canvas().Overlays().Top()), " ")
}
