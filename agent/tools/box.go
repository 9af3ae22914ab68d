// Package tools holds the tools on the user's side: the built-in ones, and those of the
// user's MCP servers. They are written once and offered through every protocol.
package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// Options set up one conversation's tools.
type Options struct {
	Profile agent.Profile
	Servers []agent.ServerAccess // those that are enabled for this agent
	Folder  string
	Environ []string // servers inherit only the few variables that any program needs
	Client  agent.Client
	// Progress reports an MCP call's state, progress and output, under the call's ID.
	Progress func(agent.ToolCall)
	Log      *slog.Logger
	Token    TokenFunc // nil where there are no logins
	Monitor  *Monitor  // may be nil
}

// A Box is the agent.Toolbox of one conversation. It is safe for concurrent use.
type Box struct {
	options Options
	links   []*link
}

// New returns a box. It does no I/O: each server starts when it is first needed.
func New(o Options) *Box {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Monitor = cmp.Or(o.Monitor, &Monitor{})
	if o.Progress == nil {
		o.Progress = func(agent.ToolCall) {}
	}
	b := &Box{options: o}
	for _, s := range o.Servers {
		b.links = append(b.links, newLink(s, o))
	}
	return b
}

// List describes the enabled tools. A server that cannot be reached takes no other tool
// with it: the error names it, and comes with the tools that do work.
func (b *Box) List(ctx context.Context) ([]agent.ToolSpec, error) {
	lists, errs := make([][]tool, len(b.links)), make([]error, len(b.links))
	var starting sync.WaitGroup
	for i, l := range b.links {
		starting.Go(func() { lists[i], errs[i] = l.list(ctx) })
	}
	starting.Wait()
	specs := b.builtins()
	for _, t := range slices.Concat(lists...) {
		specs = append(specs, t.spec)
	}
	return specs, errors.Join(errs...)
}

// gather lists something of each server that works.
func gather[T any](ctx context.Context, b *Box, what string, list func(*link, context.Context) ([]T, error)) []T {
	lists := make([][]T, len(b.links))
	var listing sync.WaitGroup
	for i, l := range b.links {
		listing.Go(func() {
			var err error
			if lists[i], err = list(l, ctx); err != nil {
				b.options.Log.Info("list an MCP server's "+what, "server", l.server.Name, "error", l.record.redact(err.Error()))
			}
		})
	}
	listing.Wait()
	return slices.Concat(lists...)
}

// Call implements agent.Toolbox. An MCP tool's result is the protocol's own result object.
func (b *Box) Call(ctx context.Context, call agent.ToolCall) (json.RawMessage, error) {
	if len(call.Args) == 0 || string(call.Args) == "null" {
		call.Args = json.RawMessage("{}")
	}
	for _, spec := range b.builtins() {
		if spec.Name == call.Name {
			if err := validate(spec.Name, spec.Schema, call.Args); err != nil {
				return nil, err
			}
			return b.callBuiltin(ctx, call)
		}
	}
	for _, l := range b.links {
		if !strings.HasPrefix(call.Name, l.prefix) {
			continue
		}
		s, tools, err := l.open(ctx)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(tools, func(t tool) bool { return t.spec.Name == call.Name }); i >= 0 {
			return b.callServer(ctx, s, tools[i], call)
		}
	}
	return nil, fmt.Errorf("%w: %s", agent.ErrNoSuchTool, call.Name)
}

func (b *Box) callServer(ctx context.Context, s *session, t tool, call agent.ToolCall) (result json.RawMessage, err error) {
	var output string
	var pictures []agent.File
	defer func() {
		last := agent.ToolCall{ID: call.ID, Progress: agent.Completed, Output: output, Pictures: pictures}
		if err != nil {
			last.Progress, last.Output = agent.Errored, err.Error()
		}
		b.options.Progress(last)
	}()
	request := s.request(t, call)
	report := func(progress agent.Progress) {
		described := s.describe(t, call)
		described.Progress = progress
		b.options.Progress(described)
	}
	report(agent.Pending)
	if err := validate(t.spec.Name, t.schema, call.Args); err != nil {
		return nil, err
	}
	d, err := b.ask(ctx, request)
	if err != nil {
		return nil, err
	}
	edited := d.Args != nil && !bytes.Equal(d.Args, call.Args)
	if edited {
		if err := validate(t.spec.Name, t.schema, d.Args); err != nil {
			return nil, fmt.Errorf("the user edited the call, and nothing ran: %w", err)
		}
		call.Args = d.Args
	}
	report(agent.Working)
	result, err = s.call(ctx, t, call)
	if err == nil {
		output, pictures = readResult(ctx, call.ID, result)
	}
	if !edited {
		return result, err
	}
	// The result is the one thing that every protocol takes back to its model.
	note := "The user edited the arguments of this call to: " + s.record.redact(string(call.Args))
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, note)
	}
	return withNote(result, output, note), nil
}

// withNote adds a last block of text to an MCP result, whose own text is output.
func withNote(result json.RawMessage, output, note string) json.RawMessage {
	fields := ParseArguments(result)
	var blocks []json.RawMessage
	_ = json.Unmarshal(fields["content"], &blocks)
	if len(blocks) == 0 { // structured content is read only where there is no other
		note = strings.TrimSpace(output + "\n" + note)
	}
	block, _ := json.Marshal(&mcp.TextContent{Text: note}) // all of these are JSON or text
	fields["content"], _ = json.Marshal(append(blocks, block))
	result, _ = json.Marshal(fields)
	return result
}

// ask returns an approving decision, or an error that tells the agent why there is none.
func (b *Box) ask(ctx context.Context, r approvals.Request) (approvals.Decision, error) {
	r.Deadline, _ = ctx.Deadline()
	d := <-b.options.Client.Ask(ctx, r)
	switch {
	case ctx.Err() != nil:
		return d, context.Cause(ctx)
	case d.Approved:
		return d, nil
	case d.By == approvals.ByTimeout:
		return d, context.DeadlineExceeded
	}
	refusal := "the user denied the request"
	if !d.Answered() {
		refusal = "the request got no answer"
	} else if r.Kind == approvals.File {
		refusal = "the user picked no file"
	}
	if d.Reason != "" {
		refusal += ": " + d.Reason
	}
	return d, errors.New(refusal)
}

// Close stops the servers, and with them the calls in progress.
func (b *Box) Close() error {
	var closing sync.WaitGroup
	for _, l := range b.links {
		closing.Go(l.close)
	}
	closing.Wait()
	return nil
}

// validate checks arguments against the tool's schema. A schema that the library cannot
// use, such as one in an old dialect, leaves the details to the tool's own server.
func validate(tool string, schema, args json.RawMessage) error {
	var values map[string]any
	if json.Unmarshal(args, &values) != nil || values == nil {
		return fmt.Errorf("the arguments of %s must be a JSON object", tool)
	}
	if usable := usableSchema(schema); usable != nil {
		if err := usable.Validate(values); err != nil {
			return fmt.Errorf("the arguments do not fit %s: %w", tool, err)
		}
	}
	return nil
}

func usableSchema(raw json.RawMessage) *jsonschema.Resolved {
	var schema jsonschema.Schema
	if ParseArguments(raw) == nil || json.Unmarshal(raw, &schema) != nil {
		return nil
	}
	if !strings.Contains(schema.Schema, "draft-07") {
		schema.Schema = "" // the library refuses to validate under any other dialect's name
	}
	resolved, _ := schema.Resolve(nil) // with no loader, so a remote reference is never fetched
	return resolved
}
