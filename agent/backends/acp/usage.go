package acp

import (
	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
)

type tokens struct{ InputTokens, OutputTokens, CachedReadTokens, CachedWriteTokens, TotalTokens int64 }

// reportCost turns the session's running cost into the turn's. Between turns each event holds only
// the growth since the last, as nothing tells us where the client starts a new message.
func (p *program) reportCost(total *sdk.Cost) {
	if total == nil || total.Currency != "USD" {
		return
	}
	p.session.cost = total.Amount
	t := p.turn
	if t != nil && t.costBefore == unknownCost { // how much of it this turn has spent is unknown too
		t.costBefore = total.Amount
		return
	}
	if t == nil || p.history != nil || t.between && total.Amount == t.costBefore {
		return
	}
	if total.Amount < t.costBefore { // the agent has begun to count again
		t.costBefore = 0
	}
	t.emit(agent.Event{Kind: agent.Spent, Usage: &agent.Usage{CostUSD: new(total.Amount - t.costBefore)}})
	if t.between {
		t.costBefore = total.Amount
		p.client.Remember(p.session.String())
	}
}

func (t *turn) reportTokens(o outcome, d dialect) {
	switch quota := o.Meta.Quota.Count; {
	case d.lastStepTokens && t.usedTools: // unknown is better than wrong
	case o.Usage != nil:
		t.report(tokens{InputTokens: o.Usage.input(), OutputTokens: o.Usage.output()})
	case quota != nil:
		t.report(tokens{InputTokens: quota.Input, OutputTokens: quota.Output})
	}
}

func (t *turn) report(n tokens) {
	t.emit(agent.Event{Kind: agent.Spent, Usage: &agent.Usage{InputTokens: &n.InputTokens, OutputTokens: &n.OutputTokens}})
}

// input includes cached tokens. Some agents count those apart, and their total shows it.
func (n tokens) input() int64 {
	if all := n.InputTokens + n.CachedReadTokens + n.CachedWriteTokens; all+n.OutputTokens <= n.TotalTokens {
		return all
	}
	return n.InputTokens
}

// output includes thinking, which some agents count only in their total.
func (n tokens) output() int64 { return max(n.OutputTokens, n.TotalTokens-n.input()) }

func (p *program) reportContext(now agent.Context) {
	if now.Size > 0 && now != p.context {
		p.context = now
		p.offerLocked()
	}
}
