// Package openai is the backend for servers of the chat completions API, such as Ollama,
// llama.cpp, LM Studio, vLLM and OpenRouter. They hold no conversation and run no tools, so
// each request carries the whole conversation, and the loop over tool calls is ours.
package openai

import (
	"context"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// Protocol describes the openai: backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind: "openai", Label: "Model server (OpenAI-compatible)", Example: "http://127.0.0.1:11434/v1",
		Policy:   agent.Keep,
		Settings: []agent.Setting{agent.SetModel, agent.SetSystem},
		Abilities: func(p agent.Profile) agent.Abilities {
			return agent.Abilities{Offers: true, Branches: true, Images: true, PDFs: takesPDFs(p.Address), Tools: true}
		},
		Open: open, Find: find,
	}
}

type backend struct {
	config agent.Config
	client agent.Client
	http   *wire.HTTP

	models   []model // as last listed
	kept     string  // the model that this conversation got by default
	toolless map[string]bool
	// noPictures has the models of which the server has said whether they see none.
	noPictures map[string]bool
}

const completions = "chat/completions"

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	server, err := wire.NewHTTP(baseURL(config.Target), config.Access)
	if err != nil {
		return nil, err
	}
	return &backend{config: config, client: client, http: server, kept: config.Handle, toolless: map[string]bool{}, noPictures: map[string]bool{}}, nil
}

// baseURL also takes the forms that people paste: the server alone, and the whole route.
func baseURL(target string) string {
	base, query, _ := strings.Cut(target, "?")
	base = strings.TrimRight(base, "/")
	if parent, whole := strings.CutSuffix(base, "/"+completions); whole {
		base = parent
	} else if strings.Count(base, "/") == len("//") {
		base += "/v1"
	}
	return base + "?" + query
}

func (b *backend) Close() error {
	b.http.Close()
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
	return err
}
