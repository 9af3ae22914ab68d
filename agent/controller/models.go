package controller

import (
	"agentdesk/agent"
	"agentdesk/agent/link"
)

// Commands on models.
type (
	// ListModels gives the models that these agents last offered: the recent ones first, and then each
	// agent's in its own order. It reads the host's cache, and contacts no agent.
	ListModels struct {
		link.Returns[[]agent.Model]
		Agents []string
	}
	// FetchModels asks an agent for its models, which ListModels then has.
	FetchModels struct {
		link.Returns[link.Nothing]
		Agent string
	}
	// SetModel picks the model of a conversation's next prompts. With another Agent it moves the
	// conversation there, if both have agent.Abilities.Models. Model may then be empty, for that agent's usual one.
	SetModel struct {
		change
		Agent, Model string
	}
)
