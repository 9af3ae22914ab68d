package model

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/tools"
)

// An answer is the output of one turn, or of a question that we ask the model ourselves.
type answer struct {
	service *service
	status  func(note string)
	out     func(agent.Event)
	// fold mirrors what was emitted, so that text can be taken back as thinking.
	fold   *agent.Fold
	spent  agent.Usage // by the replies that have ended
	spoken bool
	// summaryFailed keeps each later round from paying for another try that the server has not called for.
	summaryFailed bool
}

func newAnswer(s *service, status func(string), out func(agent.Event)) *answer {
	return &answer{service: s, status: status, out: out, fold: agent.NewFold(agent.Message{})}
}

func (a *answer) emit(e agent.Event) {
	e.At = time.Now()
	_ = a.fold.Apply(e) // the host's fold reports the limit
	a.out(e)
}

// play is one turn: rounds of asking the model and running the tools that it calls.
func (b *backend) play(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	q, err := b.newRequest(ctx, turn)
	if err != nil {
		return err
	}
	h := q.history
	isFirst := h.summary == "" && !slices.ContainsFunc(h.steps, func(s step) bool { return !s.isPrompt() })
	a := newAnswer(b.service, b.client.Status, emit)
	if note := q.noteOnFiles(); note != "" {
		a.emit(agent.Event{Kind: agent.Notice, Text: note})
	}
	err = tools.Loop(ctx, b.config.Tools, 0, func() ([]agent.ToolCall, bool, error) {
		b.warnOfOllama(a, q)
		r, err := a.askWithinContext(ctx, q)
		if err != nil {
			return nil, false, err
		}
		calls := a.record(q, r)
		b.offer(q.model, agent.Context{Used: q.tokens(), Size: q.model.facts.Context})
		return calls, len(calls) > 0, r.unfinished()
	}, func(i int, outcome agent.ToolCall) {
		call := &h.steps[len(h.steps)-1].calls[i]
		call.Progress, call.Output, call.Pictures = outcome.Progress, outcome.Output, outcome.Pictures
		a.emit(agent.Event{Kind: agent.Tool, Tool: &outcome})
	})
	if err == nil && isFirst {
		b.untitled.Store(newOpening(q))
	}
	return err
}

func (b *backend) newRequest(ctx context.Context, turn agent.Turn) (*request, error) {
	m, err := b.modelFor(ctx, turn)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(turn.Files, func(f agent.File) bool { return f.Data != nil && !f.IsText() }); i >= 0 && m.noPictures {
		if turn.Files[i].IsImage() {
			return nil, agent.Failf(agent.Own, "The prompt was not sent: %s is a picture, and the model %s sees none.", turn.Files[i].Name, m.id)
		}
		return nil, agent.Failf(agent.Own, "The prompt was not sent: %s has pages that are pictures, and the model %s sees none.", turn.Files[i].Name, m.id)
	}
	conversation, err := turn.Conversation()
	if err != nil {
		return nil, err
	}
	q := &request{model: m, cacheKey: b.config.Conversation}
	if !m.quirks.noTools {
		q.tools = tools.Offered(ctx, b.config, b.client)
	}
	q.system = tools.System(paragraphs(b.config.Profile.System, turn.Chosen[agent.InstructionsChoice]), q.tools)
	q.setHistory(conversation, b.service.url)
	if m.dialect == chatDialect && q.history.usedResponses() {
		m.dialect = responsesDialect
	}
	if effort := turn.Chosen[agent.EffortChoice]; slices.Contains(m.facts.Efforts, effort) {
		q.effort = effort
	}
	if written := turn.Chosen[agent.TemperatureChoice]; written != "" {
		temperature, err := strconv.ParseFloat(written, 64)
		if err != nil || math.IsNaN(temperature) || math.IsInf(temperature, 0) {
			return nil, agent.Failf(agent.Setup, "The conversation's temperature, %q, is not a number.", written)
		}
		q.temperature = &temperature
	}
	return q, nil
}

// record adds a reply to the history, shows its calls, and stores its receipt with it.
func (a *answer) record(q *request, r *reply) []agent.ToolCall {
	h := q.history
	s := step{role: agent.Assistant, text: r.text.String(), thinking: r.thinking.String(), receipt: receipt{
		Service: a.service.url, Model: q.model.id, Dialect: q.model.dialect,
		Tokens: r.counts.input + r.counts.output, Restarted: h.restarted, Whole: h.whole, reasoning: r.reasoning,
	}}
	s.receipt.Details, s.receipt.Extras = r.details.whole(), map[string]json.RawMessage{}
	for _, c := range r.calls.all {
		// Some servers give no id, and some count from zero in each reply.
		id := c.id
		if id == "" || h.hasCall(id) || slices.ContainsFunc(s.calls, func(other agent.ToolCall) bool { return other.ID == id }) {
			id = portableID(rand.Text())
		}
		call := tools.Written(id, c.name, string(c.arguments))
		if c.extra != nil {
			s.receipt.Extras[id] = c.extra
		}
		s.calls = append(s.calls, call)
		a.emit(agent.Event{Kind: agent.Tool, Tool: &call})
	}
	if strings.TrimSpace(s.text) != "" || len(s.calls) > 0 { // or else there is no part to keep it with
		opaque, _ := json.Marshal(s.receipt) // it came from JSON
		a.emit(agent.Event{Kind: agent.Skip, Opaque: opaque})
	}
	h.addReply(s)
	h.restarted = false
	return s.calls
}
