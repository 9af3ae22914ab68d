package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/approvals"
)

// This file handles the questions by which a server sends the user to a web page, as for a payment or a key.

const (
	maxAddress = 8 << 10
	maxVisits  = 8 // before one call
)

var (
	errNotVisited = errors.New("it wants the user to do something on a web page first")
	errFinished   = fmt.Errorf("the server says that it is done: %w", approvals.ErrWithdrawn)
)

// askToOpen shows the address. The face opens it, and only on the user's yes.
func (s *session) askToOpen(ctx context.Context, question *mcp.ElicitParams) (approvals.Decision, error) {
	address, err := url.Parse(question.URL)
	if err != nil || len(question.URL) > maxAddress || address.Host == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return approvals.Decision{}, errors.New("the address is not a plain http or https one of at most 8 KiB")
	}
	return s.ask(ctx, approvals.Request{Kind: approvals.Address, Title: question.Message, URL: address.String()}), nil
}

// visitAll has the user go through the pages without which the server refuses a call.
func (s *session) visitAll(ctx context.Context, visits []*mcp.ElicitParams) error {
	if len(visits) == 0 || len(visits) > maxVisits || slices.Contains(visits, nil) {
		return fmt.Errorf("%w, but does not name between 1 and %d pages", errNotVisited, maxVisits)
	}
	for _, question := range visits {
		if err := s.visit(ctx, question); err != nil {
			return fmt.Errorf("%w, but %w", errNotVisited, err)
		}
	}
	return nil
}

// visit returns once the server or the user says that the page is done with. Not every server does.
func (s *session) visit(ctx context.Context, question *mcp.ElicitParams) error {
	waiting, finish := context.WithCancelCause(ctx)
	defer finish(nil)
	s.mu.Lock()
	s.visits[question.ElicitationID] = finish
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.visits, question.ElicitationID)
	}()

	d, err := s.askToOpen(waiting, question)
	if err != nil {
		return err
	}
	if d.Approved && waiting.Err() == nil {
		d = s.ask(waiting, approvals.Request{Kind: approvals.Form, Title: "Answer this when you have finished on that page. The call is then made again.",
			Schema: json.RawMessage(`{"type":"object","properties":{}}`)})
	}
	declined := d.Answered() && !d.Approved
	if d.Approved || !declined && errors.Is(context.Cause(waiting), errFinished) {
		return nil
	}
	return errors.New("the user did not")
}

func (s *session) visited(_ context.Context, r *mcp.ElicitationCompleteNotificationRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Params != nil && s.visits[r.Params.ElicitationID] != nil {
		s.visits[r.Params.ElicitationID](errFinished)
	}
}
