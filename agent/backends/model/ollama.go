package model

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"agentdesk/agent"
	"agentdesk/agent/catalog"
	"agentdesk/agent/wire"
)

// This file is the dialect of Ollama's own API. Its others take no context size, and drop the start of
// a conversation that passes the default one.

// isOllama asks a server that may be one, since only the models of Ollama's own library give it away.
func (s *service) isOllama(ctx context.Context, l listing) bool {
	owns := func(owner string) bool {
		return slices.ContainsFunc(l.Data, func(m listedModel) bool { return m.Owner == owner })
	}
	if owns("library") {
		return true
	}
	if _, hosted := catalog.ServiceAt(s.url); hosted || owns("llamacpp") || s.dialect != chatDialect || !strings.HasSuffix(s.url, "/v1") {
		return false
	}
	var answer struct{ Version string }
	return s.get(ctx, ollamaRoutes+"version", &answer) == nil && answer.Version != ""
}

// An ollamaModel is the answer to POST /api/show.
type ollamaModel struct {
	Capabilities []string
	Parameters   string
	Details      struct{ Family string }
	Info         map[string]json.RawMessage `json:"model_info"`
}

// askOllamaAbout learns what the list does not say. A model for which the route is refused, as by a
// proxy that passes on only /v1, stays with chat completions.
func (s *service) askOllamaAbout(ctx context.Context, models ...*model) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var asking errgroup.Group
	asking.SetLimit(4)
	for _, m := range models {
		if m.dialect != chatDialect { // it is known already, or the user has asked for another dialect
			continue
		}
		asking.Go(func() error {
			var shown ollamaModel
			request, err := s.http.NewRequest(ctx, http.MethodPost, ollamaRoutes+"show", map[string]string{"model": m.id})
			if err == nil {
				err = s.http.JSON(request, &shown)
			}
			if wire.Status(err)/100 != 4 {
				shown.describe(m)
			}
			return nil
		})
	}
	_ = asking.Wait() // none fails
}

func (o ollamaModel) describe(m *model) {
	can := func(what string) bool { return slices.Contains(o.Capabilities, what) }
	m.dialect, m.noPictures = ollamaDialect, len(o.Capabilities) > 0 && !can("vision")
	m.facts.Tools, m.facts.Pictures, m.facts.Reasons = can("tools"), can("vision"), can("thinking")
	switch {
	case o.Details.Family == "gptoss":
		m.facts.Efforts, m.facts.DefaultEffort = []string{"low", "medium", "high"}, "medium"
	case m.facts.Reasons:
		m.facts.Efforts, m.facts.DefaultEffort = []string{effortOff, effortOn}, effortOn
	}
	for key, value := range o.Info {
		if _, field, _ := strings.Cut(key, "."); field == "context_length" {
			m.facts.Context, _ = strconv.ParseInt(string(value), 10, 64) // or else it is unknown
		}
	}
	for line := range strings.Lines(o.Parameters) {
		if size, found := strings.CutPrefix(line, "num_ctx"); found { // whoever made the model wants no less
			m.contextSize, _ = strconv.ParseInt(strings.TrimSpace(size), 10, 64)
		}
	}
}

const (
	usualContext   = 4096    // what Ollama makes room for on most machines, unless it is asked
	largestContext = 1 << 20 // stands for the limit of a model that names none
)

// fitContext sizes the context for a request and its reply. Memory goes with the size, and each change
// reloads the model, so it grows by doubling and never shrinks.
func (q *request) fitContext() int64 {
	const replyRoom = 4096
	m := q.model
	needed := q.tokens()*5/4 + replyRoom // a quarter more, as it is partly an estimate
	if m.facts.Reasons {
		needed += replyRoom
	}
	size := int64(usualContext)
	for size < needed {
		size *= 2
	}
	if m.contextSize < needed {
		m.contextSize = size
	}
	m.contextSize = min(m.contextSize, cmp.Or(m.facts.Context, largestContext))
	return m.contextSize
}

// growContext is for a request that was larger than its estimate.
func (q *request) growContext() bool {
	m := q.model
	if m.dialect != ollamaDialect || m.contextSize <= 0 || m.contextSize >= cmp.Or(m.facts.Context, largestContext) {
		return false
	}
	m.contextSize *= 2
	return true
}

// shrinkContext is for a machine that has too little memory. If the conversation then does not fit, it is summarised.
func (q *request) shrinkContext() bool {
	m := q.model
	if m.dialect != ollamaDialect || m.contextSize <= usualContext {
		return false
	}
	m.facts.Context = m.contextSize / 2
	return true
}

// warnOfOllama tells the user, once, when Ollama is asked in a dialect in which it may drop messages.
func (b *backend) warnOfOllama(a *answer, q *request) {
	if b.isOllama && q.model.dialect != ollamaDialect && q.tokens() > usualContext*fullShare/100 && turnOn(&b.warnedOfOllama) {
		a.emit(agent.Event{Kind: agent.Notice, Text: "At this address, Ollama may drop the start of a conversation this long. " +
			"Use openai: with the server's own address, or raise OLLAMA_CONTEXT_LENGTH."})
	}
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []ollamaMessage `json:"messages"`
	Tools    []chatTool      `json:"tools,omitempty"`
	Think    json.RawMessage `json:"think,omitempty"` // a switch or a level
	Options  struct {
		ContextSize int64    `json:"num_ctx"`
		Temperature *float64 `json:"temperature,omitempty"`
	} `json:"options"`
	Stream bool `json:"stream"`
	// These two are sent as false, so that Ollama says when the context is full and drops nothing.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

type ollamaMessage struct {
	Role       string       `json:"role"`
	Content    string       `json:"content"`
	Thinking   string       `json:"thinking,omitempty"`
	Images     [][]byte     `json:"images,omitempty"`
	ToolCalls  []ollamaCall `json:"tool_calls,omitempty"`
	ToolName   string       `json:"tool_name,omitempty"`
	ToolCallID string       `json:"tool_call_id,omitempty"`
}

type ollamaCall struct {
	ID       string `json:"id,omitempty"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

func newOllamaRequest(q *request) ollamaRequest {
	r := ollamaRequest{Model: q.model.id, Tools: chatTools(q.tools), Stream: true}
	r.Options.ContextSize, r.Options.Temperature = q.fitContext(), q.temperature
	switch q.effort {
	case "":
	case effortOff, effortOn:
		r.Think = strconv.AppendBool(nil, q.effort == effortOn)
	default:
		r.Think = strconv.AppendQuote(nil, q.effort)
	}
	if q.system != "" {
		r.Messages = append(r.Messages, ollamaMessage{Role: "system", Content: q.system})
	}
	for _, s := range q.alternating() {
		m := ollamaMessage{Role: string(s.role), Content: s.text}
		if s.receipt.Model != "" && len(s.calls) > 0 {
			m.Thinking = s.thinking
		}
		for _, f := range s.files {
			m.Images = append(m.Images, f.Data)
		}
		var results []ollamaMessage
		for _, call := range s.calls {
			c := ollamaCall{ID: call.ID}
			c.Function.Name, c.Function.Arguments = toolName(call), json.RawMessage(call.Arguments())
			m.ToolCalls = append(m.ToolCalls, c)
			results = append(results, ollamaMessage{Role: "tool", Content: call.Result(), ToolName: c.Function.Name, ToolCallID: call.ID})
		}
		r.Messages = append(append(r.Messages, m), results...)
	}
	return r
}

// streamOllama reads a stream that has one JSON object a line.
func (s *service) streamOllama(ctx context.Context, q *request, r *reply) error {
	request, err := s.http.NewRequest(ctx, http.MethodPost, ollamaRoutes+"chat", newOllamaRequest(q))
	if err != nil {
		return err
	}
	resp, err := s.http.Do(request)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return s.http.Refusal(request, resp, "a stream")
	}
	defer resp.Body.Close()
	lines := bufio.NewScanner(resp.Body)
	lines.Buffer(nil, agent.MaxFrame)
	return s.read(ctx, ollamaReader{r}, r, func() ([]byte, error) {
		// After a read error, the scanner goes on with what it holds, which may end in half a line.
		if lines.Scan() && (lines.Err() == nil || json.Valid(lines.Bytes())) {
			return lines.Bytes(), nil
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return nil, agent.Failf(agent.Limit, "The agent sent an event larger than the limit of %d MiB.", agent.MaxFrame>>20)
		}
		return nil, cmp.Or(lines.Err(), io.EOF)
	})
}

type ollamaEvent struct {
	Message    ollamaMessage   `json:"message"`
	Done       bool            `json:"done"`
	DoneReason string          `json:"done_reason"`
	Input      int64           `json:"prompt_eval_count"`
	Output     int64           `json:"eval_count"`
	Error      json.RawMessage `json:"error"`
}

type ollamaReader struct{ *reply }

func (r ollamaReader) take(data []byte) (last bool, err error) {
	var e ollamaEvent
	if err := decode(data, &e); err != nil {
		return true, err
	}
	if isSet(e.Error) {
		return true, streamError(e.Error)
	}
	r.think(e.Message.Thinking)
	r.splitThinking(e.Message.Content)
	for _, c := range e.Message.ToolCalls {
		r.addCall(c.ID, c.Function.Name, string(c.Function.Arguments))
	}
	if e.Done {
		r.finish = e.DoneReason
		r.count(counts{input: e.Input, output: e.Output}, nil)
	}
	return e.Done, nil
}
