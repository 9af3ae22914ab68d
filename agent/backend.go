package agent

import (
	"context"
	"encoding/json"
	"errors"

	"agentdesk/approvals"
)

// ErrLeaving is the cause of a run's context when this process goes away and the run is
// to go on without it. After any other cause, the backend stops the run on the agent's side.
var ErrLeaving = errors.New("AgentDesk is closing")

// A Backend is one conversation's connection to an agent. It translates, and decides nothing.
// Opening one does no I/O; it connects, or starts its program, when first used.
type Backend interface {
	// Run plays one turn, and is never called again before it returns. It emits events in
	// order, one at a time, and none after it returns. It returns nil only after the
	// protocol's final event, promptly once ctx ends, and otherwise a *Failure.
	//
	// If the agent may go on speaking after its turn, Run emits an End with no other field at the
	// point where the turn ends. What reaches the Client after that is no part of the turn.
	Run(ctx context.Context, turn Turn, emit func(Event)) error
	// Check reaches the agent without prompting it, and says in a line what it found.
	Check(ctx context.Context) (string, error)
	// Close ends the connection or the program, after a short try at what is still owed.
	Close() error
}

// A Turn is one run of an agent.
type Turn struct {
	RunID  string
	Prompt string
	// PromptID stays the same when a prompt is asked again.
	PromptID string
	// Origin is the id under which a Mirror has tried to deliver the prompt before, if it has, and
	// Delivery is how far that got.
	Origin   string
	Delivery Delivery
	Files    []File // attached to the prompt, with their Data
	// Earlier reads the messages before the prompt, with their files' Data, for a backend that
	// has Abilities.Branches.
	Earlier func() ([]Message, error)
	Policy  Policy
	// Resume says that the run may exist already, so the prompt must never be sent.
	// After is then the last offset that was stored, or 0.
	Resume bool
	After  int64
	// Held is what was stored of the answer that is resumed.
	Held Message
	// Chosen holds the values that the user picked, by the ID of each Choice.
	Chosen map[string]string
}

// A Historian is a Backend whose server keeps the conversation.
type Historian interface {
	History(ctx context.Context) ([]Past, error)
}

// A Watcher is a Backend that can do with less traffic while nobody reads its run.
type Watcher interface {
	// SetWatched does not block, and may be called at any time. A backend starts as watched. Either
	// way, Run emits the whole answer before it returns nil.
	SetWatched(watched bool)
}

// A Warmer is a Backend that is slow to start.
type Warmer interface {
	// Warm does ahead of a prompt what Run would have to do first. earlier is as in a Turn.
	Warm(ctx context.Context, earlier func() ([]Message, error)) error
}

// A Steerer is a Backend whose agent may take a prompt during a turn.
type Steerer interface {
	// Steer adds a prompt to the turn that Run is playing. It returns false only if the agent does not
	// have the prompt. It calls takenUp, in order with Run's events and with no call or request open,
	// where the answer to the prompt begins. That may be never.
	Steer(ctx context.Context, turn Turn, takenUp func()) (left bool)
}

// A Titler is a Backend whose model can name a conversation.
type Titler interface {
	// Title asks for a title, if Run has played the conversation's first answer since the last call.
	// Otherwise it returns none. It may be called while Run plays a later turn.
	Title(ctx context.Context) (title string, spent Usage, err error)
}

// A Past message comes from a server's history.
type Past struct {
	Role  Role
	Text  string
	RunID string // set while the answer is still being written
}

// A Client is the user's side of one conversation, as a backend sees it. Its methods may
// be called from any goroutine, also between runs.
type Client interface {
	// Ask puts a request to the user without blocking, so requests keep their order. The
	// channel yields exactly one decision, which is on record by then. End ctx to take the
	// request back: with the cause approvals.ErrWithdrawn if the agent withdrew it.
	Ask(ctx context.Context, r approvals.Request) <-chan approvals.Decision
	// Ruled gives the decision that the user's rules make on a request, if any. It asks and records nothing.
	Ruled(r approvals.Request) (d approvals.Decision, ok bool)
	// Emit adds to the conversation what the agent says or does between turns. It never waits for
	// the user or for Run. Here the figures of a Spent event are what has been added since the last.
	Emit(Event)
	// Remember stores what the backend needs to continue this conversation, such as the
	// server's id for it. It comes back as Config.Handle.
	Remember(handle string)
	// Status shows a passing state, such as "Reconnecting…". The empty string clears it.
	Status(note string)
	// Offer says how the agent is set, and what else the user may choose.
	Offer(Offer)
	// Choose keeps a value that the agent has moved to with the user's leave, as if the user had picked it.
	Choose(choice, value string)
}

// AsksBeforeActing is the Manner of an agent that does nothing unasked but read its project.
const AsksBeforeActing = "asks before acting"

// An Offer is an agent's own settings for a conversation.
type Offer struct {
	// Manner says what the agent does unasked, such as "asks before acting" or "acts without asking".
	Manner  string   `json:"manner,omitempty"`
	Choices []Choice `json:"choices,omitempty"`
	Context Context  `json:"context,omitzero"`
	// Title is the agent's own for the conversation.
	Title string `json:"title,omitempty"`
	// Asks says that the agent, as it is set now, is known to ask before each edit.
	Asks bool `json:"asks,omitempty"`
	// AskingMode is the ID of the mode that makes it ask, if it has one.
	AskingMode string `json:"askingMode,omitempty"`
	// NoPictures says that the agent sees none, whatever its protocol can carry.
	NoPictures bool `json:"noPictures,omitempty"`
}

// A Context says how many tokens of the model's context window are in use. Size is 0 where it is unknown.
type Context struct {
	Used int64 `json:"used"`
	Size int64 `json:"size"`
}

// ModelChoice is the ID of the Choice that picks the model.
const ModelChoice = "model"

// A Choice is one setting, such as the mode or the model.
type Choice struct {
	ID      string        `json:"id"`
	Label   string        `json:"label"`
	Current string        `json:"current"`
	Values  []ChoiceValue `json:"values"`
	// Description says what the setting is for.
	Description string `json:"description,omitempty"`
}

// A ChoiceValue is one value of a Choice.
type ChoiceValue struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	// NoPictures marks a model that sees none.
	NoPictures bool `json:"noPictures,omitempty"`
	// Facts are those of a model.
	Facts ModelFacts `json:"facts,omitzero"`
}

// ErrNoSuchTool is wrapped by a Toolbox for a tool that is unknown or not enabled.
var ErrNoSuchTool = errors.New("no such tool")

// A Toolbox holds the tools on the user's side that one conversation's agent may call.
type Toolbox interface {
	List(ctx context.Context) ([]ToolSpec, error)
	// Call validates the arguments, asks the user where that is due, and blocks until there
	// is a JSON result. call.ID becomes the ID of its request, and a deadline of ctx its
	// deadline. It ends with ctx.
	Call(ctx context.Context, call ToolCall) (json.RawMessage, error)
	// Close stops the servers that the tools started.
	Close() error
}

// A ToolSpec describes a tool to an agent.
type ToolSpec struct {
	Name        string
	Description string
	Schema      json.RawMessage
	// Instructions are those of the tool's MCP server on all its tools, under the server's name.
	Instructions string
}
