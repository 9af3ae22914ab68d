package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
)

// maxModels is how many of one agent's models are kept.
const maxModels = 5000

// modelCommands are the commands that list models and pick one.
type modelCommands struct{ *session }

func (m modelCommands) register(conn *link.Conn) {
	conn.HandleGet(m.list)
	conn.Handle(m.fetch)
	conn.Handle(m.set)
}

func (m modelCommands) list(_ context.Context, list controller.ListModels) ([]agent.Model, error) {
	var models []agent.Model
	for _, name := range list.Agents {
		offered, err := m.store.Models(name)
		if err != nil {
			return nil, err
		}
		for _, value := range offered {
			models = append(models, agent.Model{Agent: name, ChoiceValue: value})
		}
	}
	recent, err := m.store.RecentModels()
	for _, used := range slices.Backward(recent) {
		i := slices.IndexFunc(models, func(m agent.Model) bool { return m.Agent == used.Agent && m.ID == used.ID })
		if i >= 0 {
			model := models[i]
			model.Recent = true
			models = slices.Insert(slices.Delete(models, i, i+1), 0, model)
		}
	}
	return models, err
}

func (m modelCommands) fetch(ctx context.Context, fetch controller.FetchModels) error {
	return programCommands(m).consultAgent(ctx, fetch.Agent, nil, func(b agent.Backend) error {
		_, err := b.Check(ctx)
		return err
	})
}

func (m modelCommands) set(ctx context.Context, set controller.SetModel) error {
	conv, description, err := m.describe(ctx, set.Conversation)
	if err != nil {
		return err
	}
	name := cmp.Or(set.Agent, conv.Agent)
	if name != conv.Agent {
		if err := m.move(ctx, conv, description, name); err != nil {
			return err
		}
	}
	if set.Model == "" {
		return nil
	}
	if err := m.store.Choose(conv.ID, agent.ModelChoice, set.Model); err != nil {
		return err
	}
	if description.Abilities.Models {
		err = m.offerModel(conv, name, set.Model)
	}
	return cmp.Or(err, m.store.UseModel(name, set.Model))
}

// move works between model services only, since any other agent keeps its own history.
func (m modelCommands) move(ctx context.Context, conv agent.Conversation, from controller.Description, name string) error {
	to, err := m.conn.Get(ctx, controller.Describe{Agent: name})
	if err != nil {
		return err
	}
	if !from.Abilities.Models || !to.Abilities.Models {
		return fmt.Errorf("that conversation is with %s, not %s, and can move only between model services", conv.Agent, name)
	}
	c := m.host.conversation(conv.ID)
	c.changing.Lock()
	defer c.changing.Unlock()
	if c.liveRun() != nil || len(c.scheduled()) > 0 {
		return errors.New("wait for the answer to end, or stop it, before you move the conversation to " + name)
	}
	return m.store.SetAgent(conv.ID, name)
}

// offerModel gives a conversation the facts of its new model ahead of the next prompt, so that its
// attachments are checked against them.
func (m modelCommands) offerModel(conv agent.Conversation, agentName, id string) error {
	offered, err := m.store.Models(agentName)
	if err != nil {
		return err
	}
	model := agent.ChoiceValue{ID: id, Label: id}
	if i := slices.IndexFunc(offered, func(v agent.ChoiceValue) bool { return v.ID == id }); i >= 0 {
		model = offered[i]
	}
	offer := conv.Offer
	offer.Choices = []agent.Choice{{ID: agent.ModelChoice, Label: "Model", Current: id, Values: []agent.ChoiceValue{model}}}
	if offer.Context.Used > 0 {
		offer.Context.Size = model.Facts.Context
	}
	return m.store.SetOffer(conv.ID, offer)
}

// cacheModels keeps the models of an offer for ListModels. used says that the current one is answering.
func (b *openBackend) cacheModels(offer agent.Offer, used bool) error {
	store := b.conv.host.store
	choice, _ := offer.Choice(agent.ModelChoice)
	if len(choice.Values) == 0 {
		return nil
	}
	if err := store.SetModels(b.agent, choice.Values[:min(len(choice.Values), maxModels)]); err != nil || !used {
		return err
	}
	return store.UseModel(b.agent, choice.Current)
}

// withOwnModel leaves in a service's offer only the conversation's own model. The offer crosses the link
// at each change of the conversation, and a service may list hundreds.
func withOwnModel(offer agent.Offer, chosen string) agent.Offer {
	offer.Choices = slices.Clone(offer.Choices)
	for i, choice := range offer.Choices {
		if choice.ID == agent.ModelChoice {
			offer.Choices[i].Values = slices.DeleteFunc(slices.Clone(choice.Values), func(v agent.ChoiceValue) bool {
				return v.ID != choice.Current && v.ID != chosen
			})
		}
	}
	return offer
}
