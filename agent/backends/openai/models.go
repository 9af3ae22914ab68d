package openai

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const listTimeout = 15 * time.Second

type model struct {
	ID    string `json:"id"`
	Owner string `json:"owned_by"`
	// Architecture is OpenRouter's.
	Architecture struct {
		Inputs []string `json:"input_modalities"`
	} `json:"architecture"`
}

func (b *backend) Check(ctx context.Context) (string, error) {
	if err := b.list(ctx); err != nil {
		return "", err
	}
	name, err := b.pickModel(ctx, "")
	if err != nil {
		return "", err
	}
	found, shown := english.Plural(len(b.models), "model", ""), wire.Excerpt(name, b.config.Access.Secrets)
	if !b.lists(name) && !b.lists(name+":latest") {
		return fmt.Sprintf("Found %s, but %s is not in the list.", found, shown), nil
	}
	return fmt.Sprintf("Found %s. Using %s.", found, shown), nil
}

func (b *backend) list(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var listing struct {
		Data   []model
		Models []capabilities // llama.cpp's
	}
	if err := b.http.Get(ctx, "models", &listing); err != nil {
		return err
	}
	b.models = slices.DeleteFunc(listing.Data, func(m model) bool { return m.ID == "" })
	for _, m := range b.models {
		if inputs := m.Architecture.Inputs; len(inputs) > 0 {
			b.noPictures[m.ID] = !slices.Contains(inputs, "image")
		}
	}
	for _, c := range listing.Models {
		b.noPictures[c.Model] = c.lackVision()
	}
	return nil
}

func (b *backend) lists(name string) bool {
	return slices.ContainsFunc(b.models, func(m model) bool { return m.ID == name })
}

// modelFor finds a turn's model. One that the user named needs no list, which some gateways lack.
func (b *backend) modelFor(ctx context.Context, turn agent.Turn) (string, error) {
	chosen := turn.Chosen[agent.ModelChoice]
	named := cmp.Or(chosen, b.config.Profile.Model) != ""
	if len(b.models) == 0 && named {
		_ = b.list(ctx) // whatever is wrong with the server, the request itself will say
	} else if len(b.models) == 0 {
		if err := b.retryWhileBusy(ctx, func() error { return b.list(ctx) }); err != nil {
			return "", unlisted(err)
		}
	}
	name, err := b.pickModel(ctx, chosen)
	if err == nil && !named {
		b.kept = name
		b.client.Remember(name)
	}
	return name, err
}

func unlisted(err error) error {
	if wire.Status(err) == http.StatusNotFound {
		return agent.Failf(agent.Setup, "%v If the server has no list of models, name the model in the agent's settings or with --model.", err)
	}
	return err
}

// pickModel picks the model, and offers the others.
func (b *backend) pickModel(ctx context.Context, chosen string) (string, error) {
	name := cmp.Or(chosen, b.config.Profile.Model, b.byDefault())
	if name == "" {
		return "", agent.Failf(agent.Setup, "The server has no model. Load or download one there, and try again.")
	}
	b.learnVision(ctx, name)
	choice := agent.Choice{ID: agent.ModelChoice, Label: "Model", Current: name}
	if !b.lists(name) {
		choice.Values = append(choice.Values, agent.ChoiceValue{ID: name, Label: name, NoPictures: b.noPictures[name]})
	}
	for _, m := range b.models {
		choice.Values = append(choice.Values, agent.ChoiceValue{ID: m.ID, Label: m.ID, NoPictures: b.noPictures[m.ID]})
	}
	b.client.Offer(agent.Offer{Choices: []agent.Choice{choice}})
	return name, nil
}

// byDefault keeps a conversation on its first model, since servers list the newest first. It
// passes over embedding models, which are listed with the others and cannot chat.
func (b *backend) byDefault() string {
	switch {
	case b.lists(b.kept):
		return b.kept
	case len(b.models) == 0:
		return ""
	}
	chats := func(m model) bool { return !strings.Contains(strings.ToLower(m.ID), "embed") }
	return b.models[max(slices.IndexFunc(b.models, chats), 0)].ID
}
