package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

// requests are what the agent is waiting on the user for. The program's lock guards them.
type requests struct {
	ctx     context.Context // ends with a Stop, or with the program
	end     context.CancelCauseFunc
	open    map[string]context.CancelCauseFunc // by JSON-RPC id
	widened bool                               // the user chose one of the agent's own "always" options
}

// renew lets requests in, at the start and after a Stop.
func (r *requests) renew() {
	r.ctx, r.end = context.WithCancelCause(context.Background())
	r.open = map[string]context.CancelCauseFunc{}
}

func (r *requests) withdraw(params json.RawMessage) {
	var w struct{ RequestID json.RawMessage }
	decode(params, &w)
	if r.open[string(w.RequestID)] != nil {
		r.open[string(w.RequestID)](approvals.ErrWithdrawn)
	}
}

// serve gives a request exactly one reply. ask runs now, with the lock held, so that
// requests reach the user in order; the function that it returns may wait for the answer.
func (p *program) serve(m message, ask func(context.Context) (result func() json.RawMessage)) {
	ctx, cancel := context.WithCancelCause(p.requests.ctx)
	open := p.requests.open
	open[string(m.ID)] = cancel
	result := ask(ctx)
	p.workers.Go(func() {
		defer cancel(nil)
		reply := message{ID: m.ID, Result: result()}
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(open, string(m.ID))
		p.conn.send(reply)
	})
}

// ask puts a request to the user, and returns a function that waits for the decision. It needs the
// lock. A request ends with the answer that holds it. If the agent still waits for it then, as a
// background job does, it is asked again between turns. c is the call that it is about, or nil.
func (p *program) ask(ctx context.Context, r approvals.Request, c *call) func() approvals.Decision {
	if c != nil {
		p.show(c, callUpdate{Title: c.Title, Status: "pending"})
	}
	r.ID = rand.Text()
	t := p.turn
	if t == nil || t.between {
		decided := p.client.Ask(ctx, r)
		return func() approvals.Decision { return <-decided }
	}
	inTurn, withdraw := context.WithCancelCause(ctx)
	stop := context.AfterFunc(t.ctx, func() { withdraw(approvals.ErrWithdrawn) })
	decided := p.client.Ask(inTurn, r)
	return func() approvals.Decision {
		d := <-decided
		stop()
		withdraw(nil)
		wait := func() approvals.Decision { return d }
		p.mu.Lock()
		if t.completed && !d.Answered() && ctx.Err() == nil && (c == nil || !c.over()) {
			wait = p.ask(ctx, r, c)
		}
		p.mu.Unlock()
		return wait()
	}
}

func (p *program) askQuestion(m message) {
	var q struct {
		Mode, Message   string
		RequestedSchema json.RawMessage
	}
	decode(m.Params, &q)
	if q.Mode == "url" {
		p.showAddress(m)
		return
	}
	if _, err := approvals.Fields(q.RequestedSchema); err != nil {
		p.conn.send(message{ID: m.ID, Error: sdk.NewInvalidParams("the form cannot be shown: " + err.Error())})
		return
	}
	p.serve(m, func(ctx context.Context) func() json.RawMessage {
		wait := p.ask(ctx, approvals.Request{Kind: approvals.Form, Title: q.Message, Schema: q.RequestedSchema}, nil)
		return func() json.RawMessage {
			d := wait()
			reply := struct {
				Action  string          `json:"action"`
				Content json.RawMessage `json:"content,omitempty"`
			}{Action: tools.FormAction(d)}
			if d.Approved {
				reply.Content = d.Args
			}
			return encode(reply)
		}
	})
}

// argumentsTime is how long a request may wait for the arguments of its call.
const argumentsTime = 2 * time.Second

func (p *program) askPermission(m message) {
	var asked struct {
		ToolCall callUpdate
		Options  options
	}
	decode(m.Params, &asked)
	u := asked.ToolCall
	u.ID = cmp.Or(u.ID, rand.Text())
	c, known := p.requestedCall(u)
	if c.muted { // the last words of a stopped turn
		p.conn.send(message{ID: m.ID, Result: selected("")})
		return
	}
	if p.isBridged(c) && asked.Options.first(sdk.PermissionOptionKindAllowOnce) != "" && p.requests.ctx.Err() == nil {
		p.show(c, callUpdate{Title: c.Title})
		p.conn.send(message{ID: m.ID, Result: selected(asked.Options.first(sdk.PermissionOptionKindAllowOnce))}) // the toolbox asks
		return
	}
	post := func(ctx context.Context) func() json.RawMessage {
		r := p.describe(c, u)
		r.Options = asked.Options.others(func(o option) string { return p.dialect.covers(o, cmp.Or(u.Kind, c.Kind)) })
		wait := p.ask(ctx, r, c)
		return func() json.RawMessage { return p.settle(ctx, c, r, asked.Options, wait()) }
	}
	if !known || !p.dialect.asksEarly || c.hasStarted() {
		p.serve(m, post)
		return
	}
	p.serve(m, func(ctx context.Context) func() json.RawMessage {
		return func() json.RawMessage {
			select {
			case <-c.started:
			case <-ctx.Done():
			case <-time.After(argumentsTime):
			}
			p.mu.Lock()
			result := post(ctx)
			p.mu.Unlock()
			return result()
		}
	})
}

// requestedCall finds or creates the call that a permission request names. Some agents use an id
// again in a later turn, and the request must not be judged by the earlier call.
func (p *program) requestedCall(u callUpdate) (c *call, known bool) {
	c, known = p.calls[u.ID]
	if known && c.prompt != p.prompts && (c.over() || c.asked) {
		delete(p.calls, u.ID)
		known = false
	}
	if !known || !p.dialect.asksEarly {
		c = p.merge(u)
	}
	c.asked = true
	return c, known
}

// describe says what the agent asks to do, from the call so far and the request's own words.
func (p *program) describe(c *call, u callUpdate) approvals.Request {
	now := c.with(u)
	r := approvals.Request{Kind: approvals.Approval, Title: now.Title, Call: c.ID, Args: now.RawInput}
	if p.dialect.asksEarly {
		r.Args = allArguments(c.RawInput, u.RawInput, now.diffs() != nil)
	}
	args := tools.ParseArguments(r.Args)
	r.Command = args.Command()
	if p.dialect.commandInTitle && now.Kind == "execute" {
		r.Command = cmp.Or(r.Command, now.Title)
	}
	now.RawInput = r.Args
	r.Edits, c.found = p.place(now, tools.Proposed)
	r.Fragments = now.givenEdits()
	c.edits, c.placed = r.Edits, c.found
	switch details := now.text(); {
	case empty(r.Args) && tools.ParseArguments([]byte(details)) != nil:
		r.Args = []byte(details) // Gemini CLI sends arguments as text
	case details != "":
		r.Title = strings.TrimSpace(r.Title + "\n" + details)
	}
	if empty(r.Args) && r.Edits == nil && now.Locations != nil {
		r.Args = encode(now.paths())
	}
	r.Tool, r.Broad = p.identify(c, now.Kind, tools.ParseArguments(r.Args))
	r.Effect, r.Reason = p.effect(c, now, r), cmp.Or(args.Reason(), tools.ParseArguments(c.RawInput).Reason())
	if p.dialect.commandInTitle && now.Kind == "execute" {
		_, r.Reason = geminiDetails(now.text())
	}
	if now.Kind == "switch_mode" {
		r.Plan = cmp.Or(args.Text("plan"), now.text())
	}
	return r
}

func (c callUpdate) paths() map[string][]string {
	var paths []string
	for _, l := range c.Locations {
		paths = append(paths, l.Path)
	}
	return map[string][]string{"paths": paths}
}

// identify returns the name that rules know a tool by, and whether it can stand for anything.
func (p *program) identify(c *call, kind string, args tools.Arguments) (tool string, broad bool) {
	narrow := slices.Contains([]string{"read", "search", "edit"}, kind)
	switch name := p.toolName(c); {
	case p.dialect.asksEarly && !c.hasStarted():
		return "", true // its arguments never came, so no rule can vouch for it
	case name == "":
		return cmp.Or(kind, "other"), !narrow
	case c.firstKind != "" && kind != c.firstKind: // leave for something else, such as leaving the folder
		return name + " (" + kind + ")", true
	default:
		return name, kind == "execute" || kind == "switch_mode" || !narrow && args.Broad(name)
	}
}

// allArguments joins a call's arguments to those in opencode's request, which leaves out
// some that matter, such as a command's folder. The model's description of a command does
// nothing, and would keep a rule from ever matching twice.
func allArguments(called, asked json.RawMessage, hasDiff bool) json.RawMessage {
	all := tools.ParseArguments(called)
	if len(all) == 0 {
		return asked
	}
	if !hasDiff {
		maps.Copy(all, tools.ParseArguments(asked))
	}
	if all.Command() != "" {
		delete(all, "description")
	}
	var b strings.Builder
	plain := json.NewEncoder(&b)
	plain.SetEscapeHTML(false) // a command's && must stay readable
	_ = plain.Encode(all)      // it came from JSON
	return []byte(strings.TrimSpace(b.String()))
}

// settle turns a decision into the reply.
func (p *program) settle(ctx context.Context, c *call, r approvals.Request, offered options, d approvals.Decision) json.RawMessage {
	choice := offered.pick(d)
	if choice == "" && d.Approved {
		// Each way to say yes reaches further than this call, so a person must name one.
		r.ID, r.Tool = rand.Text(), ""
		r.Title = strings.TrimSpace(r.Title + "\nThis agent offers no one-time approval. To allow this, choose one of its own options.")
		d = <-p.client.Ask(ctx, r)
		choice = offered.pick(d)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() != nil {
		return selected("")
	}
	allowed := d.Approved && choice != ""
	p.requests.widened = p.requests.widened || allowed && choice != offered.first(sdk.PermissionOptionKindAllowOnce)
	if p.turn != nil && p.calls[c.ID] == c && !c.over() {
		c.Status = "in_progress"
		if !allowed {
			c.Status, p.turn.denied = "failed", true
		}
		p.show(c, callUpdate{Status: c.Status})
	}
	return selected(choice)
}
