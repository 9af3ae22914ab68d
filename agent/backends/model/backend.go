// Package model is the backend for services that run a model and nothing more. They hold no conversation
// and run no tools, so each request carries the whole conversation, and the loop over tool calls is ours.
//
// It speaks four dialects: chat completions (chat.go), OpenAI's Responses (responses.go), Anthropic's
// Messages (messages.go) and Ollama's own (ollama.go). A dialect only writes a request and reads a reply.
// History, tools, retries, errors, summaries and titles are shared.
//
// The dialects have small types of their own, and not those of the makers' SDKs. We use one route of
// each, the SDKs' generated code would add to every build and start, and servers that imitate an API
// send things that its maker's types do not have.
package model

import (
	"context"
	"sync/atomic"

	"agentdesk/agent"
)

// OpenAI describes the openai: backend, which also finds its own way to Responses and to Ollama's API.
func OpenAI() agent.Protocol {
	p := protocol("openai", chatDialect)
	p.Label, p.Example, p.Find = "Model server (OpenAI-compatible)", "http://127.0.0.1:11434/v1", find
	return p
}

// Anthropic describes the anthropic: backend.
func Anthropic() agent.Protocol {
	p := protocol("anthropic", messagesDialect)
	p.Label, p.Example = "Model server (Anthropic-compatible)", "https://api.anthropic.com"
	return p
}

func protocol(kind string, usual dialect) agent.Protocol {
	return agent.Protocol{
		Kind:     kind,
		Policy:   agent.Keep,
		Settings: []agent.Setting{agent.SetModel, agent.SetSystem},
		Abilities: func(p agent.Profile) agent.Abilities {
			pdfs := usual == messagesDialect || takesPDFs(p.Address)
			return agent.Abilities{Offers: true, Models: true, Branches: true, Images: true, PDFs: pdfs, Tools: true}
		},
		Open: func(config agent.Config, client agent.Client) (agent.Backend, error) {
			s, err := newService(config, usual)
			if err != nil {
				return nil, err
			}
			return &backend{service: s, config: config, client: client, kept: config.Handle, models: map[string]*model{}}, nil
		},
	}
}

type backend struct {
	service *service
	config  agent.Config
	client  agent.Client

	listed []string          // the IDs of the models that can chat, in the server's order
	models map[string]*model // those, and any other that the user has named
	kept   string            // the model that this conversation got by default

	isOllama       bool
	warnedOfOllama bool

	untitled atomic.Pointer[opening] // all that Title reads, since it runs beside later turns
}

func (b *backend) Close() error {
	b.service.http.Close()
	return nil
}

func (b *backend) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	if turn.Resume {
		return agent.Failf(agent.Cut, "The answer stopped when its connection closed, and a model server cannot resume.")
	}
	err := b.play(ctx, turn, emit)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if e := apiErrorIn(err); e != nil && e.unknownModel() {
		b.listed = nil // the next turn looks again
	}
	return b.explain(err)
}
