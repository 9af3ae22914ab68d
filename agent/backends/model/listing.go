package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/catalog"
)

// A listing is the answer to GET /models. Only the IDs are common to all servers.
type listing struct {
	Data   []listedModel
	Models []struct { // llama.cpp
		Model        string
		Capabilities []string
	}
}

type listedModel struct {
	ID    string
	Owner string `json:"owned_by"`

	ContextLength    int64 `json:"context_length"`     // OpenRouter
	ContextWindow    int64 `json:"context_window"`     // Groq
	MaxContextLength int64 `json:"max_context_length"` // Mistral
	MaxModelLen      int64 `json:"max_model_len"`      // vLLM
	MaxInputTokens   int64 `json:"max_input_tokens"`   // Anthropic
	MaxTokens        int64 `json:"max_tokens"`         // Anthropic, of the output
	Meta             struct {
		Context int64 `json:"n_ctx"` // llama.cpp
	}

	// These are OpenRouter's.
	Architecture struct {
		Inputs  []string `json:"input_modalities"`
		Outputs []string `json:"output_modalities"`
	}
	Parameters []string `json:"supported_parameters"`
	Pricing    pricing

	Capabilities struct {
		// These are Mistral's.
		Chat   *bool `json:"completion_chat"`
		Tools  bool  `json:"function_calling"`
		Vision *bool
		// These are Anthropic's.
		Pictures support `json:"image_input"`
		Effort   struct{ Low, Medium, High, Xhigh, Max support }
		Thinking struct {
			Supported bool
			Types     struct{ Adaptive support }
		}
	}
}

type support struct{ Supported bool }

// UnmarshalJSON passes over a field to which some other server has given another type.
func (m *listedModel) UnmarshalJSON(data []byte) error {
	type fields listedModel
	err := json.Unmarshal(data, (*fields)(m))
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}

// A pricing is in US dollars for one token, written as strings.
type pricing struct {
	Prompt, Completion string
	CacheRead          string `json:"input_cache_read"`
	CacheWrite         string `json:"input_cache_write"`
}

// price is nil where there is none, or a negative one, as for a router that has yet to pick a model.
func (p pricing) price() *agent.Price {
	perMillion := func(text string) float64 {
		dollars, _ := json.Number(text).Float64() // a missing price is 0
		return dollars * 1e6
	}
	if !json.Valid([]byte(p.Prompt)) || perMillion(p.Prompt) < 0 {
		return nil
	}
	return &agent.Price{Input: perMillion(p.Prompt), Output: perMillion(p.Completion), CacheRead: perMillion(p.CacheRead), CacheWrite: perMillion(p.CacheWrite)}
}

func (s *service) get(ctx context.Context, path string, result any) error {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	return s.http.Get(ctx, path, result)
}

func (s *service) listing(ctx context.Context) (l listing, err error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	request, err := s.http.NewRequest(ctx, http.MethodGet, "models", nil)
	if err != nil {
		return l, err
	}
	if s.dialect == messagesDialect {
		request.URL.RawQuery = "limit=1000" // or else a page has 20
	}
	err = s.http.JSON(request, &l)
	return l, err
}

func (m listedModel) chats() bool {
	if chat := m.Capabilities.Chat; chat != nil && !*chat {
		return false
	}
	outputs := m.Architecture.Outputs
	return m.ID != "" && catalog.Chats(m.ID) && (len(outputs) == 0 || slices.Contains(outputs, "text"))
}

func (s *service) describe(entry listedModel, l listing) *model {
	can := entry.Capabilities
	sees, told := entry.seesPictures(l)
	m := s.newModel(entry.ID, agent.ModelFacts{
		Context:   cmp.Or(entry.Meta.Context, entry.MaxModelLen, entry.ContextLength, entry.ContextWindow, entry.MaxContextLength, entry.MaxInputTokens),
		MaxOutput: entry.MaxTokens,
		Tools:     can.Tools || slices.Contains(entry.Parameters, "tools"),
		Pictures:  sees,
		Reasons:   can.Thinking.Supported || slices.Contains(entry.Parameters, "reasoning"),
		Efforts:   entry.efforts(),
		Price:     entry.Pricing.price(),
	})
	m.noPictures = told && !sees
	switch {
	case can.Thinking.Supported && !can.Thinking.Types.Adaptive.Supported:
		m.quirks.wantsThinkingBudget = true
		m.facts.Efforts, m.facts.DefaultEffort = []string{effortOff, "low", "medium", "high"}, "medium"
	case len(m.facts.Efforts) == 0 && slices.Contains(entry.Parameters, "reasoning"):
		m.facts.Efforts = []string{"low", "medium", "high"}
	}
	return m
}

func (m listedModel) seesPictures(l listing) (sees, told bool) {
	for _, other := range l.Models {
		if other.Model == m.ID && len(other.Capabilities) > 0 {
			return slices.Contains(other.Capabilities, "multimodal"), true
		}
	}
	if vision := m.Capabilities.Vision; vision != nil {
		return *vision, true
	}
	inputs := m.Architecture.Inputs
	return m.Capabilities.Pictures.Supported || slices.Contains(inputs, "image"), len(inputs) > 0
}

func (m listedModel) efforts() (levels []string) {
	e := m.Capabilities.Effort
	names := []string{"low", "medium", "high", "xhigh", "max"}
	for i, level := range []support{e.Low, e.Medium, e.High, e.Xhigh, e.Max} {
		if level.Supported {
			levels = append(levels, names[i])
		}
	}
	return levels
}
