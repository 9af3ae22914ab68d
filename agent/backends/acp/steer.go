package acp

import (
	"context"
	"errors"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
)

// steerMethod is an extension that the adapters of Claude Code and Codex share.
const steerMethod = "_session/steering"

type steerRequest struct {
	SessionID string             `json:"sessionId"`
	Prompt    []sdk.ContentBlock `json:"prompt"`
	Meta      struct {
		Steering struct {
			IdleBehavior string `json:"idleBehavior"`
		} `json:"steering"`
	} `json:"_meta"`
}

// Steer implements agent.Steerer.
func (b *backend) Steer(ctx context.Context, asked agent.Turn, takenUp func()) (left bool) {
	p := b.current()
	if p == nil || !p.extras.Meta.Steering.Supported || !b.maySteer(p, asked.Prompt) {
		return false
	}
	blocks, err := blocksOf(asked, p.hello.AgentCapabilities.PromptCapabilities)
	if err != nil {
		return false
	}
	p.mu.Lock()
	t := p.turn
	if t == nil || t.between {
		p.mu.Unlock()
		return false
	}
	request := steerRequest{SessionID: p.session.session, Prompt: blocks}
	request.Meta.Steering.IdleBehavior = "promptRequired" // or else an agent that has just finished starts a turn of its own
	p.promptStarts = append(p.promptStarts, promptStart(asked.Prompt))
	var result struct{ Outcome string }
	reply := p.request(steerMethod, request, func(m message) {
		decode(m.Result, &result)
		if result.Outcome == "injected" {
			t.steers = append(t.steers, takenUp)
		}
	})
	p.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, setupTime)
	defer cancel()
	if err := p.conn.await(ctx, reply); err != nil {
		_, refusal := errors.AsType[*sdk.RequestError](err)
		return !refusal // with no reply, it may have arrived
	}
	return result.Outcome != "promptRequired" && result.Outcome != "failed"
}

// takeUpSteers tells the client that the answer to its steering prompts begins, if u starts a new
// reply of the model. The protocol does not say, but that is when agents hand such prompts over.
func (p *program) takeUpSteers(u update) {
	t := p.turn
	if t == nil || len(t.steers) == 0 || !t.startsReply(u) || len(p.requests.open) > 0 {
		return
	}
	for _, c := range p.calls {
		if c.turn == t && !c.over() {
			return
		}
	}
	for _, takenUp := range t.steers {
		takenUp()
	}
	t.steers, t.last, t.costBefore, t.counted = nil, "", p.session.cost, tokens{}
	clear(t.endings)
	for _, c := range p.calls {
		c.turn = nil // the new answer lacks it
	}
}

func (t *turn) startsReply(u update) bool {
	switch u.SessionUpdate {
	case messageChunk, thoughtChunk:
		return t.last == agent.Tool || t.last == agent.Plan || t.last != "" && u.MessageID != t.messageID
	case "tool_call":
		return t.last == agent.Tool
	}
	return false
}
