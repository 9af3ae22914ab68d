package live

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/agent/wire"
	"agentdesk/voice/pcm"
)

// An event goes to a Realtime server.
type event struct {
	Type         string          `json:"type"`
	Audio        []byte          `json:"audio,omitempty"`
	ItemID       string          `json:"item_id,omitempty"`
	ContentIndex *int            `json:"content_index,omitempty"`
	AudioEnd     *int64          `json:"audio_end_ms,omitempty"`
	Session      *sessionOptions `json:"session,omitempty"`
	Item         *entry          `json:"item,omitempty"`
}

type sessionOptions struct {
	Type         string   `json:"type"`
	Instructions string   `json:"instructions,omitempty"`
	Modalities   []string `json:"output_modalities"`
	Audio        struct {
		Input struct {
			Format        format `json:"format"`
			Transcription struct {
				Model string `json:"model"`
			} `json:"transcription"`
			Turns struct {
				Type string `json:"type"`
			} `json:"turn_detection"`
		} `json:"input"`
		Output struct {
			Format format `json:"format"`
			Voice  string `json:"voice,omitempty"`
		} `json:"output"`
	} `json:"audio"`
	Tools []function `json:"tools,omitempty"`
}

type format struct {
	Type string `json:"type"`
	Rate int    `json:"rate"`
}

type function struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

// An entry is an item of the server's conversation.
type entry struct {
	Type    string     `json:"type"`
	Role    agent.Role `json:"role,omitempty"`
	Content []content  `json:"content,omitempty"`
	CallID  string     `json:"call_id,omitempty"`
	Output  *string    `json:"output,omitempty"`
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// A session is the part of a Realtime connection that is not sound. One goroutine gives it the
// frames and another runs its tool loop, so that a slow tool never holds up the connection.
type session struct {
	*backend
	ctx      context.Context
	conn     *wire.Conn
	outcomes chan agent.ToolCall // for the goroutine that takes the frames
	changed  chan struct{}       // a call has come, or a response has ended

	mu         sync.Mutex
	responding bool
	calls      []agent.ToolCall // that have no result yet
}

func newSession(ctx context.Context, b *backend, conn *wire.Conn) *session {
	return &session{backend: b, ctx: ctx, conn: conn, outcomes: make(chan agent.ToolCall), changed: make(chan struct{}, 1)}
}

func (s *session) send(e event) { _ = s.conn.SendJSON(e) } // a tool's schema was read as JSON

// begin sets the session up, and tells it what was said before, since a connection starts with nothing.
func (s *session) begin(modality string, earlier []agent.Message) {
	profile := s.config.Profile
	specs := tools.Offered(s.ctx, s.config, s.client)
	o := &sessionOptions{Type: "realtime", Instructions: tools.System(profile.System, specs), Modalities: []string{modality}}
	in, out := &o.Audio.Input, &o.Audio.Output
	in.Format, in.Transcription.Model, in.Turns.Type = format{"audio/pcm", pcm.Rate}, cmp.Or(profile.Transcriber, "gpt-transcribe"), "server_vad"
	out.Format, out.Voice = in.Format, profile.Voice
	for _, spec := range specs {
		o.Tools = append(o.Tools, function{"function", spec.Name, spec.Description, spec.Schema})
	}
	s.send(event{Type: "session.update", Session: o})
	for _, m := range earlier {
		kind := "output_text"
		if m.Role == agent.User {
			kind = "input_text"
		}
		if text := m.Text(); text != "" {
			s.send(event{Type: "conversation.item.create", Item: &entry{Type: "message", Role: m.Role, Content: []content{{kind, text}}}})
		}
	}
}

// take returns the tool call that a frame starts, or the error that it reports.
func (s *session) take(f frame) (*agent.ToolCall, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch f.Type {
	case "response.created":
		s.responding = true
	case "response.function_call_arguments.done":
		call := tools.Written(f.CallID, f.Name, f.Arguments)
		s.calls = append(s.calls, call)
		wire.Signal(s.changed)
		return &call, nil
	case "response.done":
		s.responding = false
		wire.Signal(s.changed)
		return nil, s.incomplete(f)
	case "error":
		return nil, s.serverError(f.Error)
	}
	return nil, nil
}

// incomplete is why a response has ended before its answer did, or nil.
func (s *session) incomplete(f frame) error {
	switch r := f.Response; {
	case r.Status == "incomplete" && r.Details.Reason == "max_output_tokens":
		return agent.Failf(agent.Limit, "The answer was cut off at the model's output limit.")
	case r.Status == "incomplete" && r.Details.Reason == "content_filter":
		return agent.Failf(agent.Own, "The answer was cut off by the provider's content filter.")
	case r.Status == "incomplete" || r.Status == "failed":
		return cmp.Or(s.serverError(r.Details.Error), agent.Failf(agent.Own, "The server did not finish the answer."))
	}
	return s.serverError(f.Response.Details.Error)
}

func (s *session) serverError(raw json.RawMessage) error {
	var said struct{ Code, Message string }
	if json.Unmarshal(raw, &said) != nil {
		said.Message = string(raw)
	}
	if said == (struct{ Code, Message string }{}) || said.Code == "response_cancel_not_active" { // it had ended already
		return nil
	}
	return agent.Failf(agent.Own, "The server reports: %s", wire.Excerpt(cmp.Or(said.Message, said.Code), s.config.Access.Secrets))
}

// loop runs the model's calls until it makes no more. ask says that no response has been asked for yet.
func (s *session) loop(ask bool) error {
	return tools.Loop(s.ctx, s.config.Tools, 0, func() ([]agent.ToolCall, bool, error) {
		calls, err := s.awaitCalls(ask)
		ask = true
		return calls, len(calls) > 0, err
	}, s.record)
}

// awaitCalls waits until no response is active, and returns the calls that have no result. If
// there are none and ask is set, it has the model respond first.
func (s *session) awaitCalls(ask bool) ([]agent.ToolCall, error) {
	for {
		s.mu.Lock()
		if ask && !s.responding && len(s.calls) == 0 {
			ask, s.responding = false, true
			s.send(event{Type: "response.create"})
		}
		calls, responding := s.calls, s.responding
		s.mu.Unlock()
		if !responding {
			return calls, nil
		}
		select {
		case <-s.changed:
		case <-s.ctx.Done():
			return nil, context.Cause(s.ctx)
		}
	}
}

func (s *session) record(_ int, outcome agent.ToolCall) {
	s.mu.Lock()
	s.calls = s.calls[1:]
	s.mu.Unlock()
	s.send(event{Type: "conversation.item.create", Item: &entry{Type: "function_call_output", CallID: outcome.ID, Output: new(outcome.Result())}})
	select {
	case s.outcomes <- outcome:
	case <-s.ctx.Done():
	}
}

func (s *session) isResponding() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.responding
}
