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

// This file handles what a server sends while a call runs: progress and questions.

func (s *session) begin(callID string) (token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.running) == 0 {
		s.busy, s.rest = context.WithCancelCause(s.life)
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
		s.rest(approvals.ErrWithdrawn)
	}
}

func (s *session) progress(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
	p := r.Params
	text := fmt.Sprint(p.Progress)
	if p.Total > 0 {
		text += fmt.Sprint(" of ", p.Total)
	}
	text = strings.TrimSpace(text + " " + s.server.Access.Secrets.Redact(p.Message))
	s.mu.Lock() // held while reporting, so that late progress cannot replace a call's output
	defer s.mu.Unlock()
	if id, ok := s.running[fmt.Sprint(p.ProgressToken)]; ok {
		s.options.Progress(agent.ToolCall{ID: id, Output: text})
	}
}

func (s *session) elicit(ctx context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	s.mu.Lock()
	busy := s.busy
	s.mu.Unlock()
	if busy == nil || r.Params.URL != "" {
		return &mcp.ElicitResult{Action: "cancel"}, nil
	}
	schema, _ := json.Marshal(r.Params.RequestedSchema) // it came from JSON
	if written, ok := r.Params.Meta[schemaAsWritten].(string); ok {
		schema = []byte(written)
	}
	if _, err := approvals.Fields(schema); err != nil {
		return nil, err
	}
	ctx, release := until(ctx, busy)
	defer release()
	d := <-s.options.Client.Ask(ctx, approvals.Request{ID: rand.Text(), Kind: approvals.Form, Tool: "mcp:" + s.server.Name, Title: r.Params.Message, Schema: schema})
	result := &mcp.ElicitResult{Action: FormAction(d)}
	if d.Approved {
		result.Content = map[string]any{}
		if d.Args != nil {
			return result, json.Unmarshal(d.Args, &result.Content)
		}
	}
	return result, nil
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
