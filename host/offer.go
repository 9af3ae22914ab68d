package host

import (
	"cmp"
	"errors"
	"reflect"
	"strings"

	"agentdesk/agent"
)

// Offer implements agent.Client.
func (b *openBackend) Offer(offer agent.Offer) {
	c := b.conv
	r := c.liveRun()
	answering := r != nil && !b.consulting
	if answering {
		r.setModel(modelLabel(offer, ""))
	}
	c.host.report(b.cacheModels(offer, answering))
	if err := b.storeOffer(offer); !errors.Is(err, agent.ErrNotFound) { // an agent can be consulted with no conversation
		c.host.report(err)
	}
}

// Choose implements agent.Client.
func (b *openBackend) Choose(choice, value string) {
	b.conv.host.report(b.conv.host.store.Choose(b.conv.id, choice, value))
}

// storeOffer keeps the title and the context that a program which has just started does not know.
func (b *openBackend) storeOffer(offer agent.Offer) error {
	c := b.conv
	store := c.host.store
	conv, err := store.Conversation(c.id)
	if err != nil {
		return err
	}
	if b.launch.Abilities.Models {
		if b.consulting && b.agent != conv.Agent { // it has moved since the question was put
			return nil
		}
		offer = withOwnModel(offer, conv.Chosen[agent.ModelChoice])
	}
	offer.Title, offer.Context = cmp.Or(offer.Title, conv.Offer.Title), cmp.Or(offer.Context, conv.Offer.Context)
	if reflect.DeepEqual(offer, conv.Offer) {
		return nil
	}
	if offer.Title != conv.Offer.Title {
		if err := c.retitle(conv, offer.Title); err != nil {
			return err
		}
	}
	return store.SetOffer(c.id, offer)
}

// retitle gives the conversation its agent's title, unless it has one from the user: any but the
// agent's last, and the one that was made of the first prompt.
func (c *conversation) retitle(conv agent.Conversation, title string) error {
	usual, err := c.firstPromptTitle()
	if err != nil || usual == "" || conv.Title != usual && conv.Title != conv.Offer.Title {
		return err
	}
	return c.host.store.ReplaceTitle(c.id, conv.Title, title)
}

// firstPromptTitle is empty for a conversation that has no prompt yet.
func (c *conversation) firstPromptTitle() (string, error) {
	const secondPosition = 2
	first, err := c.host.store.Page(c.id, secondPosition, 1)
	if err != nil || len(first) == 0 {
		return "", err
	}
	return promptTitle(first[0].Text(), first[0].Files()), nil
}

// promptTitle is the title that a conversation takes from its first prompt.
func promptTitle(prompt string, files []agent.File) string {
	if title := agent.TitleOf(prompt); title != "" || len(files) == 0 {
		return title
	}
	return files[0].Name
}

// modelLabel names a model as an offer does: the one with this id or, for "", the current one.
func modelLabel(offer agent.Offer, id string) string {
	for _, choice := range offer.Choices {
		if choice.ID != agent.ModelChoice {
			continue
		}
		id = cmp.Or(id, choice.Current)
		for _, v := range choice.Values {
			switch {
			case v.ID != id:
			case id == "default" && v.Description != "": // which says what the default is
				name, _, _ := strings.Cut(v.Description, " · ")
				return agent.TitleOf(name)
			default:
				return v.Label
			}
		}
	}
	return id
}

func (r *run) setModel(label string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.model = cmp.Or(label, r.model)
}
