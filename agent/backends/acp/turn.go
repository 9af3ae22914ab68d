package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// A turn is the answer to a prompt, or what the agent says from then until the next prompt. The
// program's lock guards it.
type turn struct {
	emit    func(agent.Event)
	between bool // no prompt is open
	// ctx ends with the answer, and takes its requests with it.
	ctx context.Context
	end context.CancelCauseFunc

	last      agent.Kind // of the last part that was begun
	messageID string
	endings   map[agent.Kind]string // the last two bytes of the text, and of the thinking

	costBefore float64
	counted    tokens // from chunks, which is where Qwen Code reports them
	usedTools  bool
	denied     bool
	completed  bool     // the agent ended it in the usual way
	steers     []func() // one for each steering prompt whose answer has not begun
}

func newTurn(emit func(agent.Event), cost float64) *turn {
	t := &turn{emit: emit, endings: map[agent.Kind]string{}, costBefore: cost}
	t.ctx, t.end = context.WithCancelCause(context.Background())
	return t
}

// An outcome is the reply to a prompt.
type outcome struct {
	StopReason sdk.StopReason
	Usage      *tokens
	Meta       struct {
		Quota struct { // Gemini CLI's
			Count *struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
			} `json:"token_count"`
		}
	} `json:"_meta"`
}

// prompt plays one turn. Once ctx ends it returns at once, and idle waits for the rest.
func (p *program) prompt(ctx context.Context, asked agent.Turn, emit func(agent.Event)) error {
	if p.needsRecap && asked.Earlier != nil {
		earlier, err := asked.Earlier()
		if err != nil {
			return err
		}
		asked.Prompt = agent.Recap(earlier, asked.Prompt)
	}
	blocks, err := blocksOf(asked, p.hello.AgentCapabilities.PromptCapabilities)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	if p.dialect.commandsLast && strings.HasPrefix(asked.Prompt, "/") {
		blocks = append(blocks[1:], blocks[0])
	}
	t, session := p.begin(asked.Prompt, emit)
	var result outcome
	reply := p.request(sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: session, Prompt: blocks}, func(m message) {
		decode(m.Result, &result)
		p.finish(t, result)
	})
	err = p.conn.await(ctx, reply)

	p.mu.Lock()
	if p.turn == t { // no reply has come
		p.turn = nil
		if ctx.Err() != nil {
			p.stop(session, reply)
		}
	}
	denied := t.denied
	wasRefused := err != nil && ctx.Err() == nil && t.last == ""
	p.needsRecap = p.needsRecap && (wasRefused || agent.IsCommand(asked.Prompt))
	p.mu.Unlock()
	switch {
	case err == nil:
		return result.failure(denied)
	case ctx.Err() != nil:
		return err
	}
	err = p.explain(err)
	if loggedOut(err) {
		p.process.Stop() // it reads a new login only as it starts
	}
	return err
}

func (p *program) begin(prompt string, emit func(agent.Event)) (*turn, sdk.SessionId) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turn = newTurn(emit, p.session.cost)
	for _, e := range p.held {
		emit(e)
	}
	p.held = nil
	p.promptStarts = append(p.promptStarts, promptStart(prompt))
	p.prompts++
	p.replay.prompted(prompt)
	p.forgetOldCalls()
	return p.turn, sdk.SessionId(p.session.session)
}

// finish handles the reply to a prompt. What the agent says from here on goes to the client.
func (p *program) finish(t *turn, result outcome) {
	released := p.replay.turnEnded(t.last == "")
	t.end(approvals.ErrWithdrawn)
	if p.turn == t {
		p.emitAll(released)
		t.reportTokens(result, p.dialect)
		t.completed = result.StopReason == sdk.StopReasonEndTurn
		t.emit(agent.Event{Kind: agent.End})
		if p.dialect.listsTitles && p.title == "" {
			p.fetchTitle()
		}
	} else { // it was stopped
		p.requests.renew()
		for _, c := range p.calls {
			c.muted = c.muted || c.turn == t || c.turn == nil
		}
	}
	p.turn = newTurn(p.client.Emit, p.session.cost)
	p.turn.between = true
}

// stop cancels the turn, and ends a program that does not comply. It needs the lock.
// Requests are refused from here until the prompt's reply.
func (p *program) stop(session sdk.SessionId, reply <-chan error) {
	p.conn.send(message{Method: sdk.AgentMethodSessionCancel, Params: encode(sdk.CancelNotification{SessionId: session})})
	p.requests.end(approvals.ErrWithdrawn)
	settled := make(chan struct{})
	p.settled = settled
	p.workers.Go(func() {
		defer close(settled)
		ctx, cancel := context.WithTimeout(context.Background(), stopTime)
		defer cancel()
		if err := p.conn.await(ctx, reply); errors.Is(err, context.DeadlineExceeded) {
			p.process.Stop()
		}
	})
}

// idle waits until a stopped turn has ended, so that its last words reach no other.
func (p *program) idle(ctx context.Context) error {
	p.mu.Lock()
	settled := p.settled
	p.mu.Unlock()
	if settled == nil {
		return nil
	}
	select {
	case <-settled:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (o outcome) failure(denied bool) error {
	switch o.StopReason {
	case sdk.StopReasonMaxTokens:
		return agent.Failf(agent.Limit, "The model reached its limit of tokens.")
	case sdk.StopReasonMaxTurnRequests:
		return agent.Failf(agent.Limit, "The agent reached its limit of steps for one answer.")
	case sdk.StopReasonRefusal:
		return agent.Failf(agent.Own, "The model refused to go on.")
	case sdk.StopReasonCancelled:
		if !denied { // Codex ends a turn in this way after a denial
			return agent.Failf(agent.Cut, "The agent cancelled its answer.")
		}
	}
	return nil
}

// The kinds of update that carry text.
const (
	userChunk    = "user_message_chunk"
	messageChunk = "agent_message_chunk"
	thoughtChunk = "agent_thought_chunk"
)

// An update is a session/update of any kind. The fields that come with each token have tags, since an exact
// name is found sooner.
type update struct {
	SessionUpdate        string `json:"sessionUpdate"`
	MessageID            string `json:"messageId"`
	Content              block  `json:"content"`
	ToolCallID, Status   string
	Entries              []entry
	CurrentModeID, Title string
	Used, Size           int64
	Cost                 *sdk.Cost
	Meta                 struct {
		origin
		Usage *tokens
	} `json:"_meta"`
}

// update takes in a notification.
func (p *program) update(params json.RawMessage) {
	var n struct {
		SessionID string `json:"sessionId"`
		Update    update `json:"update"`
	}
	decode(params, &n)
	u := n.Update
	whole := func() json.RawMessage { // for the rarer kinds, which have shapes of their own
		var n struct{ Update json.RawMessage }
		decode(params, &n)
		return n.Update
	}
	p.updateCount++
	parent := u.Meta.parent()
	switch {
	case p.isSubagent(n.SessionID):
		parent = n.SessionID
	case n.SessionID != p.session.session:
		return
	case p.history != nil && u.SessionUpdate == userChunk && parent == "":
		p.replayPrompt(u)
		return
	case p.isReplayed(u):
		return
	}
	if parent == "" {
		p.takeUpSteers(u)
	}
	switch {
	case u.SessionUpdate == "tool_call" || u.SessionUpdate == "tool_call_update":
		var c callUpdate
		decode(whole(), &c)
		c.Meta.ParentToolCallID = parent
		p.track(c, u.SessionUpdate == "tool_call")
	case u.SessionUpdate == "subagent_update":
		p.trackSubagent(whole(), parent)
	case parent != "":
		p.subagentSaid(parent, u)
	default:
		p.updateSession(u, whole)
	}
}

func (p *program) isReplayed(u update) bool {
	replayed, released := p.replay.take(u)
	p.emitAll(released)
	if replayed && u.ToolCallID != "" {
		p.merge(callUpdate{ID: u.ToolCallID}).muted = true
	}
	return replayed
}

// updateSession takes in an update that is about no call.
func (p *program) updateSession(u update, whole func() json.RawMessage) {
	switch u.SessionUpdate {
	case "config_option_update":
		p.follow(func() { p.settings.read(whole()) })
	case "current_mode_update":
		if m := p.settings.of(mode); m != nil {
			p.follow(func() { m.Current = u.CurrentModeID })
		}
	case "usage_update":
		p.reportCost(u.Cost)
		p.reportContext(agent.Context{Used: u.Used, Size: u.Size})
	case "session_info_update":
		p.takeTitle(u.Title)
	case "available_commands_update":
		p.commands.read(whole())
	case "notice":
		p.takeNotice(whole())
	case "compaction_update":
		p.takeCompaction(whole())
	default:
		p.emitAll([]update{u})
	}
}

func (p *program) emitAll(updates []update) {
	for _, u := range updates {
		if p.turn != nil && !p.turn.update(u) {
			p.config.Log.Debug("skipped an update", "kind", u.SessionUpdate)
		}
	}
}

func (t *turn) update(u update) (known bool) {
	switch u.SessionUpdate {
	case messageChunk:
		if picture, ok := u.Content.picture(); ok {
			t.last = agent.Attached
			t.emit(agent.Event{Kind: agent.Attached, File: &picture})
		} else {
			t.write(agent.Text, u.MessageID, u.Content.text())
		}
		if n := u.Meta.Usage; n != nil {
			t.counted.InputTokens += n.input()
			t.counted.OutputTokens += n.output()
			t.report(t.counted)
			if t.between {
				t.counted = tokens{}
			}
		}
	case thoughtChunk:
		t.write(agent.Thinking, u.MessageID, u.Content.text())
	case "plan":
		t.plan(u.Entries)
	default:
		return false
	}
	return true
}

func (t *turn) plan(entries []entry) {
	t.last = agent.Plan
	t.emit(agent.Event{Kind: agent.Plan, Plan: planOf(entries)})
}

// write emits a chunk. A new block of text starts after a blank line, since an answer's
// text parts are joined as they are.
func (t *turn) write(kind agent.Kind, messageID, text string) {
	if text == "" {
		return
	}
	renamed := messageID != "" && t.messageID != "" && messageID != t.messageID
	fresh := t.last == kind && renamed || t.last != kind && kind == agent.Text
	if before := t.endings[kind]; fresh && before != "" {
		have := len(before) - len(strings.TrimRight(before, "\n")) + len(text) - len(strings.TrimLeft(text, "\n"))
		text = strings.Repeat("\n", max(2-have, 0)) + text
	}
	ending := t.endings[kind] + text[max(len(text)-2, 0):]
	t.last, t.messageID, t.endings[kind] = kind, messageID, ending[max(len(ending)-2, 0):]
	t.emit(agent.Event{Kind: kind, Text: text})
}
