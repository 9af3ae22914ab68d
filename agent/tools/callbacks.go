package tools

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// This file handles what a server sends while a call runs: progress, log messages and questions.

func (s *session) begin(callID string) (token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.running) == 0 {
		s.busy, s.endBusy = context.WithCancelCause(s.life)
	}
	token = rand.Text()
	s.running[token] = callID
	return token
}

func (s *session) finish(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, token)
	if len(s.running) == 0 {
		s.endBusy(approvals.ErrWithdrawn)
	}
}

func (s *session) progress(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
	p := r.Params
	text := fmt.Sprint(p.Progress)
	if p.Total > 0 {
		text += fmt.Sprint(" of ", p.Total)
	}
	text = strings.TrimSpace(text + " " + s.record.redact(p.Message))
	s.mu.Lock() // held while reporting, so that late progress cannot replace a call's output
	defer s.mu.Unlock()
	if id, ok := s.running[fmt.Sprint(p.ProgressToken)]; ok {
		s.options.Progress(agent.ToolCall{ID: id, Output: text})
	}
}

func (s *session) log(_ context.Context, r *mcp.LoggingMessageRequest) {
	text, isText := r.Params.Data.(string)
	if !isText {
		data, _ := json.Marshal(r.Params.Data) // it came from JSON
		text = string(data)
	}
	s.record.note(fmt.Sprintf("%s: %s", r.Params.Level, text))
}

func (s *session) elicit(ctx context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	s.mu.Lock()
	busy := s.busy
	s.mu.Unlock()
	if busy == nil {
		return &mcp.ElicitResult{Action: "cancel"}, nil
	}
	ctx, release := until(ctx, busy)
	defer release()
	if r.Params.URL != "" {
		d, err := s.askToOpen(ctx, r.Params)
		return &mcp.ElicitResult{Action: FormAction(d)}, err
	}
	schema, _ := json.Marshal(r.Params.RequestedSchema) // it came from JSON
	if written, ok := r.Params.Meta[schemaAsWritten].(string); ok {
		schema = []byte(written)
	}
	if _, err := approvals.Fields(schema); err != nil {
		return nil, err
	}
	d := s.ask(ctx, approvals.Request{Kind: approvals.Form, Title: r.Params.Message, Schema: schema})
	result := &mcp.ElicitResult{Action: FormAction(d)}
	if d.Approved {
		result.Content = map[string]any{}
		if d.Args != nil {
			return result, json.Unmarshal(d.Args, &result.Content)
		}
	}
	return result, nil
}

// ask puts a question of the server's to the user.
func (s *session) ask(ctx context.Context, r approvals.Request) approvals.Decision {
	r.ID, r.Tool = rand.Text(), approvals.OfServer(s.server.Name)
	r.Title, r.URL = s.record.redact(r.Title), s.record.redact(r.URL)
	return <-s.options.Client.Ask(ctx, r)
}

// FormAction words the decision on a form as both MCP and ACP do.
func FormAction(d approvals.Decision) string {
	switch {
	case d.Approved:
		return "accept"
	case d.Answered():
		return "decline"
	}
	return "cancel"
}
