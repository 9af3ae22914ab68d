package openai

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/tools"
)

// An answer is one turn: rounds of asking the model and running the tools that it calls.
type answer struct {
	*backend
	request *request
	out     func(agent.Event)
	// fold mirrors what was emitted, so that text can be taken back as thinking.
	fold    *agent.Fold
	spent   agent.Usage // by the rounds that have ended
	spoken  bool
	callIDs map[string]bool
}

func (b *backend) play(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	name, err := b.modelFor(ctx, turn)
	if err != nil {
		return err
	}
	conversation, err := turn.Conversation()
	if err == nil && b.noPictures[name] {
		err = withoutPictures(conversation, name)
	}
	if err != nil {
		return err
	}
	var specs []agent.ToolSpec
	if !b.toolless[name] {
		specs = tools.Offered(ctx, b.config, b.client)
	}
	a := &answer{backend: b, request: newRequest(name, b.config.Profile.System, conversation, specs),
		out: emit, fold: agent.NewFold(agent.Message{}), callIDs: map[string]bool{}}
	for _, m := range a.request.Messages {
		a.callIDs[m.ToolCallID] = true
	}
	var round agent.Round
	return tools.Loop(ctx, b.config.Tools, 0, func() ([]agent.ToolCall, bool, error) {
		a.request.addRound(round)
		r, err := a.ask(ctx)
		if err != nil {
			return nil, false, err
		}
		a.spent, round = a.spent.Plus(r.usage), a.announce(r)
		return round.Calls, len(round.Calls) > 0, r.unfinished()
	}, func(i int, outcome agent.ToolCall) {
		round.Calls[i].Progress, round.Calls[i].Output = outcome.Progress, outcome.Output
		a.emit(agent.Event{Kind: agent.Tool, Tool: &outcome})
	})
}

func (a *answer) emit(e agent.Event) {
	e.At = time.Now()
	_ = a.fold.Apply(e) // the controller's fold reports the limit
	a.out(e)
}

// ask plays one round. It does without tools if the model has none, as many local ones do.
func (a *answer) ask(ctx context.Context) (r *reply, err error) {
	once := func() error {
		r = &reply{answer: a}
		return r.fetch(ctx)
	}
	err = a.retryWhileBusy(ctx, once)
	if len(a.request.Tools) > 0 && refusesTools(err) {
		a.toolless[a.request.Model], a.request.Tools = true, nil
		a.client.Status("This model takes no tools, so it answers without them.")
		err = a.retryWhileBusy(ctx, once)
	}
	return r, a.explain(err)
}

func (r *reply) fetch(ctx context.Context) error {
	events, err := r.http.Post(ctx, completions, r.request)
	if err != nil {
		return err
	}
	defer events.Close()
	return r.read(ctx, events)
}

// announce shows a reply's calls, and leaves with it what the model will want back.
func (a *answer) announce(r *reply) agent.Round {
	round := agent.Round{Thinking: r.thinking.String(), Text: r.text.String()}
	kept := receipt{Model: a.request.Model, Details: r.details.whole(), Extras: map[string]json.RawMessage{}}
	for _, c := range r.calls.all {
		call := tools.Written(a.uniqueID(c.id), c.name, string(c.arguments))
		kept.Field = r.field
		if c.extra != nil {
			kept.Extras[call.ID] = c.extra
		}
		round.Calls = append(round.Calls, call)
		a.emit(agent.Event{Kind: agent.Tool, Tool: &call})
	}
	if len(round.Calls)+len(kept.Details) > 0 {
		round.Opaque, _ = json.Marshal(kept) // it came from JSON
		a.emit(agent.Event{Kind: agent.Skip, Opaque: round.Opaque})
	}
	return round
}

// uniqueID replaces an id that is missing or was used before, as by servers that count from
// zero in each reply. Nine letters and digits is the one form that every template takes.
func (a *answer) uniqueID(id string) string {
	if id == "" || a.callIDs[id] {
		id = strings.ToLower(rand.Text()[:9])
	}
	a.callIDs[id] = true
	return id
}
