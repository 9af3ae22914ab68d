package socket

import (
	"context"
	"time"

	"agentdesk/agent"
)

// A request is an operation that is answered under its id, on the connection that it left on.
type request struct {
	*task
	id ID
}

// newRequest is called with the lock held.
func (b *backend) newRequest(ctx context.Context) request {
	b.lastID++
	return request{b.newTask(ctx), NumberID(b.lastID)}
}

func (r request) lost(err error) { r.finish(err) }

// answeredBy reports whether f is for this request, and finishes the request if f is a failure.
func (r request) answeredBy(f *received) bool {
	mine := f.RunID == "" && f.ID.String() == r.id.String()
	if mine && f.failed() {
		r.finish(agent.Failf(agent.Own, "%s", f.reason(r.config.Access.Secrets)))
	}
	return mine
}

// A prompt is a one-off answer, which cannot be resumed and is never sent twice.
type prompt struct {
	request
	text string
	sent bool
	emit func(agent.Event)
}

func (p *prompt) opened() {
	p.sent = true
	p.send(Frame{Type: TypePrompt, ID: p.id, Text: p.text})
	p.timer.Reset(p.limits.token)
}

func (p *prompt) receive(f *received) bool {
	switch {
	case !p.answeredBy(f):
		return false
	case f.hasText():
		p.timer.Reset(p.limits.token)
		p.emit(agent.Event{Kind: agent.Text, Text: f.Text})
	case f.Type == TypeEnd:
		p.finish(nil)
	}
	return p.finished || f.hasText()
}

func (p *prompt) expired() {
	// The time that the agent spends waiting for us is not its own.
	if left := p.limits.token - time.Since(p.replied); len(p.calls) > 0 || left > 0 {
		p.timer.Reset(max(left, p.limits.token/10))
		return
	}
	p.abandoned()
	p.finish(agent.Failf(agent.Cut, "The agent sent nothing for %.0f seconds.", p.limits.token.Seconds()))
}

func (p *prompt) abandoned() {
	if p.sent {
		p.send(Frame{Type: TypeStop, ID: p.id})
		p.abortCalls("the prompt was stopped")
	}
}

// A history asks for the chat as the server has it.
type history struct {
	request
	past []agent.Past
}

// History implements agent.Historian.
func (b *backend) History(ctx context.Context) ([]agent.Past, error) {
	b.mu.Lock()
	h := &history{request: b.newRequest(ctx)}
	b.mu.Unlock()
	err := b.await(ctx, h)
	return h.past, err
}

func (h *history) opened() {
	h.send(Frame{Type: TypeHistory, ID: h.id, ChatID: h.handle.ChatID})
	h.timer.Reset(h.limits.history)
}

func (h *history) receive(f *received) bool {
	switch {
	case !h.answeredBy(f) || f.Type != TypeHistory:
	case f.badField != "":
		h.finish(agent.Failf(agent.Transport, "The server's history could not be read: %q has the wrong type.", f.badField))
	default:
		for _, item := range f.Messages {
			if item.Role == agent.User || item.Role == agent.Assistant {
				h.past = append(h.past, agent.Past{Role: item.Role, Text: item.Text, RunID: item.RunID})
			}
		}
		h.finish(nil)
	}
	return h.finished
}

func (h *history) expired() {
	h.finish(agent.Failf(agent.Transport, "The server sent no history within %.0f seconds. It may not keep one.", h.limits.history.Seconds()))
}

func (h *history) abandoned() {}
