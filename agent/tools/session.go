package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/agent/pattern"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

// A session is one connection to an MCP server.
type session struct {
	server  agent.ServerAccess
	options Options
	record  *record
	process *child.Process // one of these two is set
	http    *wire.HTTP
	mcp     *mcp.ClientSession
	listed  atomic.Bool // the link's list of tools is current

	// unanswered counts the calls that are running or were cut short.
	unanswered atomic.Int64

	life    context.Context
	end     context.CancelCauseFunc
	watcher sync.WaitGroup

	mu      sync.Mutex
	running map[string]string // the ID of each call in progress, by its progress token
	// visits has, by the server's id, the function that ends each wait for the user to finish at an address.
	visits map[string]context.CancelCauseFunc
	// busy ends when the last call does. MCP does not say which call a question belongs to.
	busy    context.Context
	endBusy context.CancelCauseFunc
}

// A tool is one of a server's tools.
type tool struct {
	name   string          // the server's own
	schema json.RawMessage // and so is this, which may be stricter than the spec's
	spec   agent.ToolSpec
}

// cancelTime lets the SDK tell a remote server that a call was stopped. It does that in the
// background, with nothing to wait on, and not at all once it is closing.
const cancelTime = 100 * time.Millisecond

var errHungUp = errors.New("it closed the connection")

func newSession(l *link) *session {
	s := &session{server: l.server, options: l.options, record: l.record, running: map[string]string{}, visits: map[string]context.CancelCauseFunc{}}
	s.life, s.end = context.WithCancelCause(l.life)
	return s
}

func (s *session) connect(ctx context.Context, transport mcp.Transport) (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "AgentDesk", Version: "1"}, &mcp.ClientOptions{
		// No roots: they would replace the folders on a file server's command line.
		Capabilities:                &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}}},
		ElicitationCompleteHandler:  s.visited,
		LoggingMessageHandler:       s.log, //nolint:staticcheck // it is all the log that a remote server has
		ElicitationHandler:          s.elicit,
		ProgressNotificationHandler: s.progress,
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { s.listed.Store(false) },
	})
	if s.process != nil { // a failed Connect waits for the server's output to end
		defer context.AfterFunc(ctx, s.process.Stop)()
	}
	if s.mcp, err = client.Connect(ctx, transport, nil); err != nil {
		return err
	}
	s.record.update(func(state *agent.ServerState) { state.Connections++ })
	s.watcher.Go(s.awaitEnd)
	return nil
}

func (s *session) awaitEnd() {
	err := cmp.Or(s.mcp.Wait(), errHungUp)
	if s.life.Err() == nil {
		s.options.Log.Warn("an MCP server's connection broke", "server", s.server.Name, "error", s.record.redact(err.Error()))
		s.record.failed(err)
	}
	s.record.update(func(state *agent.ServerState) { state.Connections-- })
	s.end(errHungUp)
}

func (s *session) close() {
	s.end(errHungUp)
	if s.process != nil {
		s.process.Stop()
	}
	if s.http != nil && s.unanswered.Load() > 0 {
		time.Sleep(cancelTime)
	}
	if s.mcp != nil {
		_ = s.mcp.Close() // the server is gone either way
	}
	if s.http != nil {
		s.http.Close()
	}
	s.watcher.Wait()
}

// closedPipe matches the errors that only say that a program has gone. The SDK keeps just their text.
var closedPipe = pattern.Lazy(`(EOF|broken pipe|file already closed)$`)

// explain adds what a program said as it died. Any failure but its own refusal ends a program.
func (s *session) explain(ctx context.Context, err error) error {
	err = withoutWrapping(err)
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	if timedOut {
		err = fmt.Errorf("it did not answer within %v", startTime)
	}
	if s.http != nil && s.http.Proxy() != "" {
		return fmt.Errorf("through the proxy %s: %w", s.http.Proxy(), err)
	}
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); errors.Is(err, errNotVisited) || timedOut || s.process == nil || ok && !strings.Contains(refusal.Message, "closing") {
		return err
	}
	s.end(errHungUp)
	if closedPipe().MatchString(err.Error()) {
		return fmt.Errorf("the program ended with %s", s.process.Ending())
	}
	return fmt.Errorf("%w; the program ended with %s", err, s.process.Ending())
}

func (s *session) list(ctx context.Context, prefix string) ([]tool, error) {
	if can := s.capabilities(); can.Tools == nil && (can.Resources != nil || can.Prompts != nil) {
		return nil, nil // such a server refuses the question
	}
	var tools []tool
	instructions := s.instructions()
	if instructions != "" {
		instructions = fmt.Sprintf("The MCP server %q says this about its tools:\n%s", s.server.Name, instructions)
	}
	for t, err := range s.mcp.Tools(ctx, nil) {
		if err != nil {
			return nil, s.explain(ctx, err)
		}
		schema, _ := json.Marshal(t.InputSchema) // it came from JSON
		name := prefix + safeName(t.Name, maxName-len(prefix))
		tools = append(tools, tool{t.Name, schema, agent.ToolSpec{Name: name, Description: s.record.redact(t.Description), Schema: offeredSchema(schema), Instructions: instructions}})
	}
	// A model service's cache needs the same order in each request.
	slices.SortFunc(tools, func(a, b tool) int { return strings.Compare(a.name, b.name) })
	return tools, nil
}

// maxInstructions is how many characters of a server's instructions a model is given.
const maxInstructions = 8000

func (s *session) instructions() string {
	return fmt.Sprintf("%.*s", maxInstructions, strings.TrimSpace(s.record.redact(s.mcp.InitializeResult().Instructions)))
}

// maxName leaves room for the prefix that agents add, within the 64 characters that models take.
const maxName = 48

var unsafeInName = pattern.Lazy(`[^A-Za-z0-9_-]+|__+`)

// safeName fits a name to what models accept. A name that had to change ends in a hash of
// the original, so that two names stay two.
func safeName(name string, limit int) string {
	safe := unsafeInName().ReplaceAllString(name, "-")
	if safe == name && len(safe) <= limit {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s-%x", limit-7, safe, sum[:3])
}

// request is what the user is asked before a call. Hints such as readOnlyHint are only
// the server's claim, and count for nothing.
func (s *session) request(t tool, call agent.ToolCall) approvals.Request {
	call.Name = t.name
	r := Approval(call)
	if len(r.Edits) > 0 && r.Edits[0].Old != "" { // a rule on a whole write also covers what that replaces
		r.Fragments = r.Edits
	}
	described := s.describe(t, call)
	r.Edits, r.Effect = described.Edits, s.effect(described, t.name, r.Broad)
	r.Tool, r.TakesReason, r.TakesArgs = approvals.OfServer(s.server.Name)+"/"+t.name, true, true
	return r
}

// effect is what a call of this tool will do, as far as its name and its arguments make that plain.
func (s *session) effect(call agent.ToolCall, tool string, broad bool) (e approvals.Effect) {
	e = guessEffect(call, tool, broad)
	if s.process == nil || !RunsHere(append(argvOf(s.server), s.server.Name, tool)) {
		e.Server = s.server.Identity()
		return e
	}
	if s.server.Folder != "" {
		e.Folder = folderOf(s.server.Server, s.options)
	}
	e.Local = call.Kind != agent.CommandCall || slices.ContainsFunc(nameWord().FindAllString(tool, -1), shellWord().MatchString)
	return e
}

// describe says what a call is about to do. Only a server on this machine edits the files here.
func (s *session) describe(t tool, call agent.ToolCall) agent.ToolCall {
	described := Describe(agent.ToolCall{ID: call.ID, Name: t.name, Args: call.Args})
	described.Name = call.Name
	if s.process != nil {
		described.Edits, _ = Placement{Stage: Proposed}.Place(described.Edits)
	}
	return described
}

// call returns the protocol's result.
func (s *session) call(ctx context.Context, t tool, call agent.ToolCall) (json.RawMessage, error) {
	token := s.begin(call.ID)
	defer s.finish(token)
	params := &mcp.CallToolParams{Name: t.name, Arguments: call.Args}
	params.SetProgressToken(token)
	calling, release := until(ctx, s.life)
	defer release()
	s.unanswered.Add(1)
	reply, err := s.mcp.CallTool(calling, params)
	if visits, required, _ := mcp.ParseURLElicitationRequiredError(err); required {
		if err = s.visitAll(calling, visits); err == nil {
			reply, err = s.mcp.CallTool(calling, params) // the server did nothing the first time
		}
	}
	if calling.Err() == nil {
		s.unanswered.Add(-1)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, s.failCall(ctx, err)
	}
	secrets := s.record.secrets()
	if reply.IsError {
		return nil, errors.New(cmp.Or(secrets.Redact(resultText(reply)), "the tool failed and gave no reason"))
	}
	result, err := json.Marshal(reply)
	return redactJSON(secrets, result), err
}

// failCall words the failure of a call, and puts it on record if the server can take no more.
func (s *session) failCall(ctx context.Context, err error) error {
	err = s.explain(ctx, err)
	if _, needed := errors.AsType[loginNeeded](err); needed {
		s.end(errHungUp) // the next call starts anew, and so updates the state
	}
	if errors.Is(context.Cause(s.life), errHungUp) {
		s.record.failed(err)
	}
	return fmt.Errorf("the MCP server %q failed: %s", s.server.Name, s.record.redact(err.Error()))
}

// redactJSON blanks secrets inside the strings of a result, which the agent would
// otherwise send on to its model and into the transcript.
func redactJSON(secrets agent.Secrets, result json.RawMessage) json.RawMessage {
	if len(secrets) == 0 {
		return result
	}
	return jsonString().ReplaceAllFunc(result, func(quoted []byte) []byte {
		var text string
		_ = json.Unmarshal(quoted, &text)
		quoted, _ = json.Marshal(secrets.Redact(text))
		return quoted
	})
}

var jsonString = pattern.Lazy(`"(?:[^"\\]|\\.)*"`)
