package host_test

import (
	"fmt"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/controller"
	"agentdesk/host/hosttest"
	"agentdesk/storage/settings"
)

// modelDesk has the services "near" and "far", of which the second has a model that the catalogue prices.
func modelDesk(t *testing.T, near modeltest.Options) (d *hosttest.Desk, far *modeltest.Server) {
	script := agenttest.Scripted(func(agenttest.Play) error { return nil })
	d = hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{model.OpenAI(), model.Anthropic(), script}})
	d.Must(d.Settings.File.Update(func(s *settings.Settings) error {
		s.NoTitles = true
		return nil
	}))
	far = modeltest.Start(t, modeltest.Options{Dialect: modeltest.Messages, Models: []string{"claude-sonnet-4-6", "other"}})
	d.SaveAgent(agent.Profile{Name: "near", Address: modeltest.Start(t, near).Address()})
	d.SaveAgent(agent.Profile{Name: "far", Address: far.Address()})
	return d, far
}

func listed(d *hosttest.Desk) string {
	var names []string
	for _, m := range d.Ask(controller.ListModels{Agents: []string{"near", "far"}}) {
		names = append(names, m.Agent+"/"+m.ID)
	}
	return strings.Join(names, " ")
}

func TestAConversationMovesToAnotherService(t *testing.T) {
	d, far := modelDesk(t, modeltest.Options{})
	id := d.Chat("near")
	d.Tell(controller.Choose{Conversation: id, Choice: agent.InstructionsChoice, Value: "Be brief."})
	d.Ended(id, d.Say(id, "one"))
	d.Tell(controller.FetchModels{Agent: "far"})
	if got := listed(d); got != "near/small near/large far/claude-sonnet-4-6 far/other" {
		t.Errorf("the models are %s", got)
	}

	d.Tell(controller.SetModel{Conversation: id, Agent: "far", Model: "claude-sonnet-4-6"})
	d.Ended(id, d.Say(id, "two"))
	if sent := far.Requests()[0].Body; !strings.Contains(sent, "You said: one") || !strings.Contains(sent, "Be brief.") {
		t.Errorf("the second service was sent %s", sent)
	}
	view := d.View(id)
	if first, second := view.Messages[1], view.Messages[3]; first.Model != "small" || second.Model != "claude-sonnet-4-6" {
		t.Errorf("the answers are by %q and %q", first.Model, second.Model)
	}
	if choice, _ := view.Conversation.Offer.Choice(agent.ModelChoice); len(choice.Values) != 1 {
		t.Errorf("the conversation holds the list: %+v", choice)
	}
	if got := listed(d); got != "far/claude-sonnet-4-6 near/small near/large far/other" {
		t.Errorf("the models are then %s", got)
	}
}

func TestWhereAConversationCannotMove(t *testing.T) {
	d, _ := modelDesk(t, modeltest.Options{Model: func(r *modeltest.Reply) {
		r.Text("so far")
		r.Wait(nil)
	}})
	id := d.Chat("near")
	d.Say(id, "one")
	d.Shows(id, "so far")
	for name, want := range map[string]string{"far": "wait for the answer", "script:": "only between model services"} {
		if err := d.Try(controller.SetModel{Conversation: id, Agent: name}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("moving to %s gave %v", name, err)
		}
	}
	if got := d.View(id).Conversation.Agent; got != "near" {
		t.Errorf("it is with %s", got)
	}
}

func TestCostsAndBudgetsWorkWithNoPriceTypedIn(t *testing.T) {
	d, far := modelDesk(t, modeltest.Options{})
	id := d.Chat("far")
	listPrice := d.Ended(id, d.Say(id, "one")).Usage
	for name, spent := range map[string]agent.Usage{"answer": listPrice, "conversation": d.View(id).Spent, "day": d.Overview().Today, "run": d.Overview().Runs[0].Usage} {
		if !strings.HasPrefix(spent.Cost(), "about $0.000") {
			t.Errorf("the %s cost %s", name, spent.Cost())
		}
	}

	d.Must(d.Settings.SaveAgent(t.Context(), "far", agent.Profile{Name: "far", Address: far.Address(), OutputPrice: 100_000}))
	d.Must(d.Settings.File.Update(func(s *settings.Settings) error {
		s.Budget.Day = 0.5
		return nil
	}))
	if got := d.Ended(id, d.Say(id, "two")).Usage.Cost(); got != "about $1.00" {
		t.Errorf("at the user's price it cost %s", got)
	}
	if failure := d.Ended(id, d.Say(id, "three")).Failure; failure == nil || !strings.Contains(failure.Text, "about $1.00 spent") {
		t.Errorf("over the budget it ended with %v", failure)
	}
}
