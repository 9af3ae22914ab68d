package serve

import (
	"encoding/json"
	"errors"
	"time"

	"agentdesk/agent/backends/socket"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
)

// updateCalls puts new requests to the client, and withdraws those that are settled.
func (a *attachment) updateCalls(waiting []approvals.Record) {
	still := make(map[string]bool, len(waiting))
	for _, w := range waiting {
		still[w.Key] = true
		if !a.called[w.Key] {
			a.noteAsked(w)
			a.send(a.callOf(w))
		}
	}
	for key := range a.called {
		if !still[key] {
			a.takeAsked(key)
			a.send(frame{Type: dialect(a, socket.TypeCancel, socket.TypeWithdraw), ID: socket.TextID(key)})
		}
	}
	a.called = still
}

func (s *session) noteAsked(w approvals.Record) {
	s.asking.Lock()
	defer s.asking.Unlock()
	s.asked[w.Key] = w.Request.Kind
}

func (s *session) takeAsked(key string) (kind approvals.Kind, asked bool) {
	s.asking.Lock()
	defer s.asking.Unlock()
	kind, asked = s.asked[key]
	delete(s.asked, key)
	return kind, asked
}

// params are what a plain client shows of a request.
type params struct {
	Summary string           `json:"summary,omitempty"`
	Reason  string           `json:"reason,omitempty"`
	Tool    string           `json:"tool,omitempty"`
	Command string           `json:"command,omitempty"`
	Args    json.RawMessage  `json:"args,omitempty"`
	Edits   []approvals.Edit `json:"edits,omitempty"`
	Schema  json.RawMessage  `json:"schema,omitempty"`
}

func (a *attachment) callOf(w approvals.Record) frame {
	r := w.Request
	f := frame{Type: socket.TypeCall, ID: socket.TextID(w.Key), RunID: a.name}
	p := params{Reason: r.Title}
	switch r.Kind {
	case approvals.File:
		f.Method = "pick_file"
	case approvals.Clipboard:
		f.Method = "read_clipboard"
	case approvals.Selection:
		f.Method, p = "get_selection", params{}
	case approvals.Form:
		f.Method, p = "fill_form", params{Summary: r.Title, Schema: r.Schema}
	default:
		f.Method = dialect(a, "approve_tool", "approve")
		// A plain client may show nothing but the summary, so the command itself is the summary.
		p = params{Summary: approvals.Visible(r.Subject()), Tool: r.Tool, Command: r.Command, Args: r.Args, Edits: r.Edits}
	}
	if a.full && (r.Kind == approvals.Approval || r.Kind == approvals.Form) {
		f.Request, p = &r, params{Summary: p.Summary}
	}
	f.Params, _ = json.Marshal(p) // its raw fields came through the store as JSON
	if !r.Deadline.IsZero() {
		f.Timeout = new(float64(max(time.Until(r.Deadline).Milliseconds(), 1)))
	}
	return f
}

// result takes a client's answer, but only to what it was asked on this connection.
func (s *session) result(f frame) {
	key := f.ID.String()
	kind, asked := s.takeAsked(key)
	if !asked {
		return
	}
	err := s.controller.Do(s.ctx, controller.Answer{Key: key, Decision: decisionOf(kind, f)})
	if err != nil && !errors.Is(err, approvals.ErrLate) {
		s.logError("deny a request", s.controller.Do(s.ctx, controller.Answer{Key: key, Decision: approvals.Decision{Reason: err.Error()}}))
	}
}

// decisionOf reads a result. An error, or a result of the wrong shape, denies.
func decisionOf(kind approvals.Kind, f frame) approvals.Decision {
	var (
		verdict socket.Verdict
		file    struct{ Name, Text *string }
		text    *string
	)
	switch {
	case f.Error != "":
		return approvals.Decision{Reason: f.Error}
	case kind == approvals.Approval || kind == approvals.Form || kind == approvals.Address:
		if json.Unmarshal(f.Result, &verdict) == nil {
			return approvals.Decision{Approved: verdict.Approved, Reason: verdict.Reason, Option: verdict.Option, Args: verdict.Args}
		}
	case kind == approvals.File:
		if json.Unmarshal(f.Result, &file) == nil && file.Name != nil && file.Text != nil {
			return approvals.Decision{Approved: true, Name: *file.Name, Text: *file.Text}
		}
	case json.Unmarshal(f.Result, &text) == nil && text != nil:
		return approvals.Decision{Approved: true, Text: *text}
	}
	return approvals.Decision{}
}
