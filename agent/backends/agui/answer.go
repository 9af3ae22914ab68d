package agui

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

const stopTimeout = 5 * time.Second

// A checkpoint is the conversation's handle: a turn as it stood before its latest run, or after
// it. It is stored before anything is sent or asked, so a relaunch goes on from there.
type checkpoint struct {
	Turn   string      `json:"turn,omitempty"`
	Run    string      `json:"run,omitempty"` // set while one may be going
	Runs   int         `json:"runs,omitempty"`
	Record record      `json:"record,omitzero"`
	Spent  agent.Usage `json:"spent,omitzero"`
	// Open are the interrupts that the next run must address, and Responses those settled so far.
	Open      []interrupt `json:"open,omitempty"`
	Responses []response  `json:"responses,omitempty"`
}

// An answer is one turn: runs of the agent, and between them what the agent asked for.
type answer struct {
	*backend
	recorder
	turn    agent.Turn
	emit    func(agent.Event)
	earlier []message // up to the prompt
	tools   []tool
	notes   []note
	saved   checkpoint
}

func (b *backend) newAnswer(ctx context.Context, turn agent.Turn, emit func(agent.Event)) (*answer, error) {
	a := &answer{backend: b, turn: turn, emit: emit, tools: []tool{}}
	_ = json.Unmarshal([]byte(b.handle), &a.saved) // a new conversation has none
	if turn.Resume && a.saved.Turn != turn.RunID {
		return nil, agent.Failf(agent.Cut, "The run was lost before its place had been noted.")
	}
	conversation, err := turn.Conversation()
	if err != nil {
		return nil, err
	}
	var state json.RawMessage
	a.earlier, state = toMessages(conversation)
	if !turn.Resume {
		open, responses := a.leftOpen()
		a.saved = checkpoint{Turn: turn.RunID, Record: record{State: state}, Open: open, Responses: responses}
	}
	specs := tools.Offered(ctx, b.config, b.client)
	a.notes = []note{} // servers refuse null
	if instructions := tools.System("", specs); instructions != "" {
		a.notes = append(a.notes, note{"Instructions on the client's tools", instructions})
	}
	for _, spec := range specs {
		a.tools = append(a.tools, tool{spec.Name, spec.Description, spec.Schema})
	}
	a.dedup = agent.NewDeduplicator(turn.Held, emit)
	a.ours = func(name string) bool {
		return slices.ContainsFunc(a.tools, func(t tool) bool { return t.Name == name })
	}
	a.restart(a.saved.Record)
	return a, nil
}

// leftOpen cancels the interrupts of a turn that was stopped or failed, without which a server refuses
// the next. Those on another branch of the conversation are passed over.
func (a *answer) leftOpen() (open []interrupt, responses []response) {
	for _, i := range a.saved.Open {
		sent := func(m message) bool { return m.ToolCallID == i.ToolCallID }
		if !i.expired() && slices.ContainsFunc(a.earlier, sent) {
			open, responses = append(open, i), append(responses, response{InterruptID: i.ID, Status: cancelled})
		}
	}
	return open, responses
}

func (a *answer) save() {
	a.saved.Record = a.record
	a.remember(a.saved)
}

func (a *answer) remember(c checkpoint) {
	handle, _ := json.Marshal(c) // all of it came from JSON
	a.handle = string(handle)
	a.client.Remember(a.handle)
}

func (a *answer) play(ctx context.Context) error {
	var unanswered []*call
	step := a.firstRun
	return tools.Loop(ctx, a.config.Tools, max(a.saved.Runs-1, 0), func() (calls []agent.ToolCall, more bool, err error) {
		err = step(ctx)
		step, unanswered = a.resolveAndRun, a.unanswered()
		for _, c := range unanswered {
			calls = append(calls, a.asHeld(tools.Written(c.shown, c.Name, string(c.Args))))
		}
		return calls, len(calls)+len(a.saved.Open) > 0, err
	}, func(i int, outcome agent.ToolCall) {
		unanswered[i].Result = &result{Text: outcome.Result(), Failed: outcome.Progress != agent.Completed}
		a.save()
		a.dedup.Call(outcome)
	})
}

// firstRun starts the turn or, after a relaunch, takes up its latest run.
func (a *answer) firstRun(ctx context.Context) error {
	switch {
	case !a.turn.Resume:
		return a.run(ctx)
	case a.saved.Run != "":
		a.saved.Open = nil // that run addressed them
		return a.rejoin(ctx)
	case a.saved.Spent != agent.Usage{}:
		a.emit(agent.Event{Kind: agent.Spent, Usage: new(a.saved.Spent)})
	}
	return nil
}

func (a *answer) input() input {
	return input{ThreadID: a.config.Conversation, RunID: a.saved.Run, Messages: withUniqueCallIDs(slices.Concat(a.earlier, a.messages(a.saved.Open))),
		Tools: a.tools, Context: a.notes, State: a.State, Resume: a.saved.Responses}
}

// rejectionStatuses are the statuses with which a server refuses what a request says.
var rejectionStatuses = []int{http.StatusBadRequest, http.StatusNotFound, http.StatusConflict, http.StatusGone, http.StatusUnprocessableEntity}

func (a *answer) run(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	a.saved.Run = agent.NewID()
	a.saved.Runs++
	a.save()
	events, err := a.http.Post(ctx, "", a.input())
	if err != nil {
		if a.saved.Runs == 1 && slices.Contains(rejectionStatuses, wire.Status(err)) {
			a.saved.Open = nil // a server that has forgotten them would refuse their cancellation for ever
		}
		return err
	}
	r := &runReader{answer: a}
	err = r.read(ctx, events)
	_ = events.Close()
	switch {
	case err == nil:
		return r.finish()
	case ctx.Err() == nil && a.hosted != "" && broke(err):
		return a.rejoin(ctx)
	case errors.Is(err, io.EOF):
		return agent.Failf(agent.Cut, "The stream ended before the agent had finished its answer.")
	}
	return err
}

// connect opens a replay of the whole thread, which then follows its live run.
func (a *answer) connect(ctx context.Context) (*wire.Events, error) {
	return a.http.Post(ctx, "../connect", input{ThreadID: a.config.Conversation, RunID: agent.NewID(),
		Messages: []message{}, Tools: []tool{}, State: json.RawMessage("{}")})
}

func (a *answer) rejoin(ctx context.Context) error {
	if a.hosted == "" {
		return agent.Failf(agent.Cut, "The answer stopped when its connection closed, and this server offers no way to rejoin a run.")
	}
	return wire.Rejoin(ctx, a.client, func(joined func()) (bool, error) {
		events, err := a.connect(ctx)
		if err != nil {
			return wire.Passing(err), err
		}
		defer events.Close()
		r := &runReader{answer: a, replay: func() {
			var before checkpoint
			_ = json.Unmarshal([]byte(a.handle), &before) // we wrote it
			a.restart(before.Record)
			joined()
		}}
		switch err := r.read(ctx, events); {
		case err == nil:
			return false, r.finish()
		case !errors.Is(err, io.EOF):
			return broke(err), err
		case r.started:
			return false, agent.Failf(agent.Cut, "The run ended before the agent had finished its answer.")
		}
		return false, agent.Failf(agent.Cut, "The server has no such run. It may have restarted, or be busy with an earlier prompt.")
	})
}

func (r *runReader) finish() error {
	r.settle()
	r.patchState()
	open := r.end.Outcome.Interrupts
	for _, c := range r.record.calls() {
		if c.Result == nil && c.Decided != nil && !c.in(open) {
			c.Result = c.Decided
			r.show(c)
		}
	}
	for _, u := range r.end.Usage {
		r.saved.Spent = r.saved.Spent.Plus(agent.Usage{InputTokens: u.InputTokens, OutputTokens: u.OutputTokens})
	}
	if len(r.end.Usage) > 0 {
		r.emit(agent.Event{Kind: agent.Spent, Usage: new(r.saved.Spent)})
	}
	r.saved.Run, r.saved.Open, r.saved.Responses = "", open, nil
	if r.end.Outcome.Type == cancelled {
		return agent.Failf(agent.Cut, "The run was cancelled on the agent's side.")
	}
	if len(open)+len(r.unanswered()) > 0 {
		r.save()
	}
	return nil
}

// unanswered lists the calls of our tools that have no result. Not every server lists them itself.
func (a *answer) unanswered() []*call {
	return slices.DeleteFunc(a.record.calls(), func(c *call) bool { return c.Result != nil || !a.ours(c.Name) || c.in(a.saved.Open) })
}

// asHeld ends a call that was approved before a relaunch, so that it never runs twice.
func (a *answer) asHeld(call agent.ToolCall) agent.ToolCall {
	for _, p := range a.turn.Held.Parts {
		if p.Tool != nil && p.Tool.ID == call.ID && p.Tool.Progress.Final() {
			return *p.Tool
		}
		if r := p.Request; r != nil && r.Request.ID == call.ID && r.Request.Kind == approvals.Approval && r.Decision != nil && r.Decision.Approved {
			call.Progress, call.Output = agent.Errored, "AgentDesk was closed while this call ran. It may have taken effect."
		}
	}
	return call
}

// conclude leaves with the answer what the next turn will need.
func (a *answer) conclude() {
	a.settle()
	kept, _ := json.Marshal(receipt{&a.record}) // all of it came from JSON
	a.emit(agent.Event{Kind: agent.Skip, Opaque: kept})
	a.remember(checkpoint{Open: a.saved.Open})
}

// stop also waits for the run to end, since until then the runtime drops the next prompt.
func (a *answer) stop(ctx context.Context) error {
	if a.saved.Run == "" || a.hosted == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	request, err := a.http.NewRequest(ctx, http.MethodPost, "../stop/"+url.PathEscape(a.config.Conversation), struct{}{})
	if err == nil {
		err = a.http.JSON(request, new(json.RawMessage))
	}
	if err != nil {
		return agent.Failf(agent.Unstopped, "The run could not be stopped on the server. %v", err)
	}
	if events, err := a.connect(ctx); err == nil {
		defer events.Close()
		for err == nil {
			_, err = events.Next()
		}
	}
	if ctx.Err() != nil {
		return agent.Failf(agent.Unstopped, "The server was told to stop the run, which had not ended %s later.", agent.Elapsed(stopTimeout))
	}
	return nil
}
