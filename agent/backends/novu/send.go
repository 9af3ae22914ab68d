package novu

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"agentdesk/agent"
)

// socketTimeout is how long a prompt waits for the socket, without which its answer would not stream.
const socketTimeout = 3 * time.Second

// originOf is the prompt's id on the server. It is the same for each try, so the server takes it once.
func originOf(turn agent.Turn) string { return cmp.Or(turn.Origin, idOf("msg_", turn.PromptID)) }

// send delivers a prompt, and returns the last sequence that came before it.
func (b *backend) send(ctx context.Context, turn agent.Turn) (before int64, err error) {
	mark := func(origin string, state agent.Delivery) error {
		return b.config.Copy.Deliver(turn.PromptID, origin, state)
	}
	origin := originOf(turn)
	if err := mark(origin, agent.Sending); err != nil {
		return 0, err
	}
	switch arrived, err := b.awaitTurn(ctx, origin); {
	case err != nil:
		return 0, errors.Join(err, mark(origin, agent.Unsent))
	case arrived != nil: // at an earlier try, so its answer is among the news
		return arrived.Sequence - 1, mark(origin, agent.Sent)
	}
	b.inbox.expect()
	conversation, before := b.inbox.state()
	receipt, err := b.api.submit(ctx, submission{Conversation: conversation, Text: turn.Prompt, Message: origin})
	b.inbox.name(receipt.Identifier)
	if err != nil {
		return 0, errors.Join(err, mark(origin, agent.Unsent))
	}
	b.client.Remember(receipt.Identifier)
	if err := mark(cmp.Or(receipt.MessageID, origin), agent.Sent); err != nil {
		return 0, err
	}
	b.catchUpWithRetries(ctx)
	return before, nil
}

// awaitTurn stores what came before a prompt, and waits for a run that is under way. It returns the
// prompt's own envelope if the server has that already.
func (b *backend) awaitTurn(ctx context.Context, origin string) (arrived *envelope, err error) {
	if _, err := b.api.signIn(ctx, nil); err != nil {
		return nil, err
	}
	b.listen()
	select {
	case <-b.tried:
	case <-time.After(socketTimeout):
	case <-ctx.Done():
	}
	if err := b.catchUp(ctx); err != nil {
		return nil, err
	}
	for heard := time.Now(); ; {
		d, err := b.newDraft()
		if err != nil {
			return nil, err
		}
		news := b.inbox.after(d.after)
		if own := indexOf(news, origin); own >= 0 {
			return news[own], d.absorb(news[:own])
		}
		turn := startOfTurn(news)
		err = d.absorb(news[:turn])
		// A run that was stopped here goes on there. It may never end, so silence ends that wait.
		if stopped := d.Running && time.Since(heard) < answerTimeout; err != nil || turn == len(news) && !stopped {
			return nil, err
		}
		b.client.Status("Waiting for the agent to finish its turn…")
		select {
		case <-b.inbox.arrived:
			heard = time.Now()
		case <-time.After(pollEvery):
			b.catchUpWithRetries(ctx)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		b.client.Status("")
	}
}

// indexOf finds a message's first envelope, or gives -1.
func indexOf(news []*envelope, message string) int {
	return slices.IndexFunc(news, func(e *envelope) bool { return e.Event.Message == message })
}

// confirm finds out whether a prompt arrived, after a relaunch in the middle of sending it.
func (b *backend) confirm(turn agent.Turn) error {
	origin := originOf(turn)
	if indexOf(b.inbox.after(0), origin) >= 0 {
		return b.config.Copy.Deliver(turn.PromptID, origin, agent.Sent)
	}
	return errors.Join(agent.Failf(agent.Cut, "AgentDesk was closed before the server had confirmed this message. It is safe to retry: the server takes it once."),
		b.config.Copy.Deliver(turn.PromptID, origin, agent.Unsent))
}
