package live

import (
	"context"
	"sync"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// Run answers a typed prompt in writing, on a connection of its own.
func (b *backend) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	if b.expected != realtime {
		return agent.Failf(agent.Own, "A voice socket takes no typed messages. Press Talk and say it, or continue with another agent.")
	}
	conversation, err := turn.Conversation()
	if err != nil {
		return err
	}
	conn, err := b.dial(ctx, turn.Chosen)
	if err != nil {
		return err
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	defer conn.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	w := &typedAnswer{session: newSession(ctx, b, conn), emit: emit}
	frames := read(ctx, conn, &workers, cancel)
	w.begin("text", conversation)
	done := make(chan error, 1)
	workers.Go(func() { done <- w.loop(true) })
	for err == nil {
		select {
		case m := <-frames:
			err = w.take(m)
		case outcome := <-w.outcomes:
			emit(agent.Event{Kind: agent.Tool, Tool: &outcome})
		case err := <-done:
			return err
		}
	}
	return err
}

type typedAnswer struct {
	*session
	emit  func(agent.Event)
	item  string // whose text came last
	spent agent.Usage
}

func (w *typedAnswer) take(m wire.Message) error {
	f, _ := parse(m) // what is no JSON has no type
	if f.Type == "response.output_text.delta" || f.Type == "response.text.delta" {
		if w.item != "" && w.item != f.Item {
			f.Delta = agent.Paragraph + f.Delta
		}
		w.item = f.Item
		w.emit(agent.Event{Kind: agent.Text, Text: f.Delta})
	}
	if u := f.Response.Usage; u != nil {
		w.spent = w.spent.Plus(agent.Usage{InputTokens: u.Input, OutputTokens: u.Output})
		w.emit(agent.Event{Kind: agent.Spent, Usage: new(w.spent)})
	}
	if f.Type == "response.done" && f.Response.Status == "cancelled" { // in a call, that is only an interruption
		return agent.Failf(agent.Cut, "The server cancelled the answer.")
	}
	call, err := w.session.take(f)
	if call != nil {
		w.emit(agent.Event{Kind: agent.Tool, Tool: call})
	}
	return err
}
