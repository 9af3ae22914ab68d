package model

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentdesk/agent"
	"agentdesk/agent/catalog"
	"agentdesk/agent/wire"
)

const listTimeout = 15 * time.Second

// A model is what is known of one of a service's models, from its list and from its refusals.
type model struct {
	id         string
	facts      agent.ModelFacts
	dialect    dialect
	quirks     quirks
	noPictures bool
	// contextSize is how much of facts.Context Ollama is asked to make room for.
	contextSize int64
}

// newModel completes what the server has said of a model.
func (s *service) newModel(id string, said agent.ModelFacts) *model {
	m := &model{id: id, facts: catalog.Complete(s.url, id, said), dialect: s.dialect}
	switch {
	case s.host == openAIHost && m.facts.Reasons:
		m.dialect = responsesDialect
	case s.host == deepSeekHost:
		m.quirks.wantsThinkingBack = true
	case s.host == mistralHost:
		m.quirks.noStreamOptions, m.quirks.noPromptAfterResult = true, true
	}
	return m
}

func (b *backend) Check(ctx context.Context) (string, error) {
	err := b.list(ctx)
	if err == nil && b.service.host == openRouterHost { // whose list needs no key
		err = b.service.get(ctx, "key", &struct{}{})
	}
	if err != nil {
		return "", b.explain(err)
	}
	m, err := b.pickModel(ctx, "")
	if err != nil {
		return "", err
	}
	found, shown := english.Plural(len(b.listed), "model", ""), wire.Excerpt(m.id, b.service.secrets)
	if !slices.Contains(b.listed, m.id) && !slices.Contains(b.listed, m.id+":latest") {
		return fmt.Sprintf("Found %s, but %s is not in the list.", found, shown), nil
	}
	return fmt.Sprintf("Found %s. Using %s.", found, shown), nil
}

// list reads the server's models. One that is known already keeps what has been learnt of it.
func (b *backend) list(ctx context.Context) error {
	l, err := b.service.listing(ctx)
	if err != nil {
		return err
	}
	b.isOllama = b.service.isOllama(ctx, l)
	var added []*model
	b.listed = nil
	for _, entry := range l.Data {
		if !entry.chats() {
			continue
		}
		b.listed = append(b.listed, entry.ID)
		if b.models[entry.ID] == nil {
			b.models[entry.ID] = b.service.describe(entry, l)
			added = append(added, b.models[entry.ID])
		}
	}
	if b.isOllama {
		b.service.askOllamaAbout(ctx, added...)
	}
	return nil
}

// modelFor finds a turn's model. One that the user named needs no list, which some gateways lack.
func (b *backend) modelFor(ctx context.Context, turn agent.Turn) (*model, error) {
	chosen := turn.Chosen[agent.ModelChoice]
	named := cmp.Or(chosen, b.config.Profile.Model) != ""
	if len(b.listed) == 0 && named {
		_ = b.list(ctx) // whatever is wrong with the server, the request itself will say
	} else if len(b.listed) == 0 {
		err := retryWhileBusy(ctx, b.client.Status, func() error { return b.list(ctx) })
		if wire.Status(err) == http.StatusNotFound {
			return nil, agent.Failf(agent.Setup, "%v If the server has no list of models, name the model in the agent's settings or with --model.", err)
		}
		if err != nil {
			return nil, err
		}
	}
	m, err := b.pickModel(ctx, chosen)
	if err == nil && !named {
		b.kept = m.id
		b.client.Remember(m.id)
	}
	return m, err
}

// pickModel picks the model, and offers the others.
func (b *backend) pickModel(ctx context.Context, chosen string) (*model, error) {
	id := cmp.Or(chosen, b.config.Profile.Model)
	if id == "" && slices.Contains(b.listed, b.kept) { // since servers list the newest first
		id = b.kept
	}
	if id == "" {
		id = catalog.Default(b.service.url, b.listed)
	}
	if id == "" {
		return nil, agent.Failf(agent.Setup, "The server has no model that can chat. Load or download one there, and try again.")
	}
	if b.models[id] == nil {
		b.models[id] = b.service.newModel(id, agent.ModelFacts{})
	}
	m := b.models[id]
	if b.isOllama { // it may not be listed under this name, or may be new
		b.service.askOllamaAbout(ctx, m)
	}
	b.offer(m, agent.Context{})
	return m, nil
}

func (b *backend) offer(current *model, used agent.Context) {
	ids := b.listed
	if !slices.Contains(ids, current.id) {
		ids = append([]string{current.id}, ids...)
	}
	choice := agent.Choice{ID: agent.ModelChoice, Label: "Model", Current: current.id}
	for _, id := range ids {
		m := b.models[id]
		choice.Values = append(choice.Values, agent.ChoiceValue{ID: id, Label: id, NoPictures: m.noPictures, Facts: m.facts})
	}
	b.client.Offer(agent.Offer{Choices: []agent.Choice{choice}, Context: used})
}
