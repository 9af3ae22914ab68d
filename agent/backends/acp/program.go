package acp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/agent/pattern"
	"agentdesk/agent/wire"
)

const (
	setupTime    = 2 * time.Minute // for any request but a prompt; starting can include a download by npx
	stopTime     = 5 * time.Second // for a stopped turn to end, before its program is ended instead
	closeTimeout = time.Second     // for a last courtesy before closing
)

// A program is a running agent and its one session.
type program struct {
	config    agent.Config
	client    agent.Client
	process   *child.Process
	conn      *conn
	plugin    plugin
	review    review // under which it was started
	temporary string // a folder that is removed when it ends, if there is one
	started   time.Time
	workers   sync.WaitGroup

	// These are set while it starts.
	name  string
	hello sdk.InitializeResponse
	// extras is what the SDK's type leaves out of hello.
	extras struct {
		AuthMethods []loginMethod
		Meta        struct{ Steering struct{ Supported bool } } `json:"_meta"`
	}
	created bool // its session is a new one

	needsRecap bool // its session lacks the conversation so far; guarded by backend.turns

	settled chan struct{} // closed once the last prompt has had its reply; guarded by mu

	mu          sync.Mutex // held while emitting, so that events keep their order
	dialect     dialect
	bridge      *bridge
	session     handle
	held        []agent.Event // what the next answer starts with
	updateCount int           // counts updates, to tell when a replay has paused
	replay      replay
	prompts     int // how many were sent
	settings    settings
	// turn takes what the agent says: the answer to a prompt, or what follows it. It is nil before
	// the first prompt, and while a stopped turn winds down.
	turn     *turn
	calls    map[string]*call
	requests requests

	context      agent.Context
	title        string
	commands     commandList
	promptStarts []string
	noticed      map[string]bool
	connections  map[string]agent.Connection // the addresses that the user was asked to open
	showLogin    func(agent.LoginStep)       // set during a login
	history      *history                    // set in a program that only reads a session
}

// start launches the program and opens its session.
func (b *backend) start(ctx context.Context, config agent.Config, how opening) (*program, error) {
	p, err := launch(ctx, config, b.client, b.argv, how.review)
	if err != nil {
		return nil, err
	}
	if err := p.openSession(ctx, how); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// launch is the only way to start a program, so that none starts without a review of its project.
func launch(ctx context.Context, config agent.Config, client agent.Client, argv []string, r review) (*program, error) {
	if err := r.refusal(); err != nil {
		return nil, err
	}
	p, err := launchOnce(ctx, config, client, argv, r)
	if _, endedEarly := errors.AsType[earlyExit](err); endedEarly && recognise(argv...).racesAtFirstStart {
		return launchOnce(ctx, config, client, argv, r)
	}
	return p, err
}

// An earlyExit is the failure of a program that ended before its first reply.
type earlyExit struct{ error }

func (e earlyExit) Unwrap() error { return e.error }

func launchOnce(ctx context.Context, config agent.Config, client agent.Client, argv []string, r review) (*program, error) {
	p := &program{config: config, client: client, review: r, conn: newConn(), started: time.Now(), name: argv[0], dialect: recognise(argv...),
		calls: map[string]*call{}, noticed: map[string]bool{}, connections: map[string]agent.Connection{}}
	environ, err := p.prepare()
	if err == nil {
		p.process, err = child.Start(child.Command{Argv: argv, Folder: config.Folder, Environ: environ, Secrets: config.Access.Secrets})
	}
	if err != nil {
		p.removeFiles()
		return nil, cannotStart(argv[0], err)
	}
	if r.withheld() {
		p.note(r.dialect.name + " runs without this project's own settings, since you have not said yes to them.")
	}
	p.requests.renew()
	p.workers.Go(func() { p.conn.write(p.process.Stdin) })
	p.workers.Go(func() {
		p.conn.read(p.process.Stdout, config.Log, p.receive)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.requests.end(errHungUp)
	})
	if err := p.initialize(ctx); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// prepare writes the files that the program is to find, and returns its environment.
func (p *program) prepare() (environ []string, err error) {
	environ = slices.Concat(p.config.Environ, p.config.Access.Env)
	environ = append(environ, agent.ProxyIn(environ).Environ()...) // which keeps the bridge's token off the proxy
	var forTrust, forPlugin []string
	if forTrust, p.temporary, err = p.review.variables(environ); err != nil {
		return nil, err
	}
	if (p.dialect.needsPlugin || p.dialect.key == "") && !p.config.Profile.Unasked { // any unknown command may wrap opencode
		p.plugin, forPlugin, err = installPlugin(environ)
	}
	return slices.Concat(environ, forTrust, forPlugin), err
}

func (p *program) removeFiles() {
	p.plugin.remove()
	_ = os.RemoveAll(p.temporary) // or else the system's clean-up has it
}

func cannotStart(name string, err error) error {
	if !errors.Is(err, child.ErrMissing) {
		return agent.Failf(agent.Setup, "%s could not be started: %v.", name, err)
	}
	how := "Install it"
	if d := recognise(name); d.key != "" {
		how += " with `" + d.install() + "`"
	}
	return agent.Failf(agent.Setup, "The program %s was not found. %s, or give its full path in the agent's address.", name, how)
}

type object = map[string]any

// capabilities leaves out files and terminals: they matter only to editors, and Gemini CLI cannot
// create a file through them.
func (p *program) capabilities() object {
	yes := object{}
	all := object{
		"auth":        object{"terminal": true},
		"elicitation": object{"form": yes, "url": yes},
		"session":     object{"notices": yes, "compaction": yes, "configOptions": object{"boolean": yes}},
		"_meta":       object{"terminal_output_delta": true, "terminal-auth": true},
	}
	if !p.dialect.nestsCalls {
		all["subagents"] = yes
	}
	return all
}

func (p *program) initialize(ctx context.Context) error {
	err := p.call(ctx, sdk.AgentMethodInitialize, object{
		"protocolVersion":    sdk.ProtocolVersionNumber,
		"clientInfo":         sdk.Implementation{Name: "AgentDesk", Version: "1"},
		"clientCapabilities": p.capabilities(),
	}, func(result json.RawMessage) {
		decode(result, &p.hello)
		decode(result, &p.extras)
		if info := p.hello.AgentInfo; info != nil && info.Name != "" {
			p.dialect = recognise(info.Name)
		}
	})
	if err != nil {
		return err
	}
	if info := p.hello.AgentInfo; info != nil && info.Name != "" {
		p.name = wire.Excerpt(*cmp.Or(info.Title, &info.Name)+" "+info.Version, p.process.Secrets)
	}
	if v := p.hello.ProtocolVersion; v != sdk.ProtocolVersionNumber {
		return agent.Failf(agent.Transport, "%s does not speak version %d of ACP; it answered with version %d.", p.name, sdk.ProtocolVersionNumber, v)
	}
	return nil
}

// call makes a request that should not take long. onResult runs with the lock held.
func (p *program) call(ctx context.Context, method string, params any, onResult func(json.RawMessage)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, setupTime,
		agent.Failf(agent.Transport, "%s did not answer within %v. Check that its command starts it in ACP mode, as `opencode acp` or `gemini --acp` does.", p.name, setupTime))
	defer cancel()
	return p.explain(p.conn.await(ctx, p.request(method, params, func(reply message) {
		if reply.Error == nil {
			onResult(reply.Result)
		}
	})))
}

// request sends a request. onReply runs with the lock held, before any later message is read.
func (p *program) request(method string, params any, onReply func(message)) <-chan error {
	return p.conn.request(method, params, func(reply message) {
		p.mu.Lock()
		defer p.mu.Unlock()
		onReply(reply)
	})
}

// explain words an error of the connection for a person.
func (p *program) explain(err error) error {
	if refusal, ok := errors.AsType[*sdk.RequestError](err); ok {
		return p.explainRefusal(refusal)
	}
	switch {
	case !errors.Is(err, errHungUp):
		return err
	case errors.Is(p.conn.err, bufio.ErrTooLong):
		p.process.Stop()
		return agent.Failf(agent.Limit, "%s sent a message larger than the limit of %d MiB.", p.name, agent.MaxFrame>>20)
	case p.hello.ProtocolVersion == 0:
		return earlyExit{agent.Failf(agent.Setup, "%s ended before it spoke ACP. Run its command in a terminal to see what it needs. It ended with %s", p.name, p.process.Ending())}
	}
	return agent.Failf(agent.Cut, "%s ended unexpectedly. Sending a message starts it again. It ended with %s", p.name, p.process.Ending())
}

func (p *program) explainRefusal(e *sdk.RequestError) error {
	var data struct{ Details, Message string }
	decode(e.Data, &data)
	decode(e.Data, &data.Details)
	said := e.Message
	if more := cmp.Or(data.Details, data.Message); !strings.Contains(said, more) {
		said += ": " + more
	}
	said = wire.Excerpt(said, p.process.Secrets)
	if e.Code != sdk.NewAuthRequired(nil).Code {
		return agent.Failf(agent.Own, "%s", said)
	}
	how := p.dialect.login
	for _, m := range p.extras.AuthMethods {
		how = cmp.Or(how, strings.TrimSuffix(wire.Excerpt(m.Description, p.process.Secrets), "."))
	}
	how = codeSpan().ReplaceAllString(cmp.Or(how, "Run it in a terminal and log in"), "“$1”")
	return agent.Failf(agent.LoggedOut, "%s needs a login. %s. Then try again. “agentdesk login” lists its ways to log in. It said: %s", p.name, how, said)
}

// codeSpan matches the Markdown that agents put around a command. Errors are shown as plain text.
var codeSpan = pattern.Lazy("`([^`]+)`")

// refused reports whether the agent itself said no, as opposed to failing in another way.
func refused(err error) bool {
	f, ok := errors.AsType[*agent.Failure](err)
	return ok && f.Cause == agent.Own
}

// receive handles a request or a notification, on the reader's goroutine.
func (p *program) receive(m message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case m.Method == sdk.ClientMethodSessionUpdate:
		p.update(m.Params)
	case m.Method == sdk.ProtocolMethodCancelRequest:
		p.requests.withdraw(m.Params)
	case m.Method == sdk.ClientMethodElicitationComplete:
		p.completeAddress(m.Params)
	case m.ID == nil: // a notification of the agent's own invention
	case m.Method == sdk.ClientMethodSessionRequestPermission:
		p.askPermission(m)
	case m.Method == sdk.ClientMethodElicitationCreate:
		p.askQuestion(m)
	default:
		p.conn.send(message{ID: m.ID, Error: sdk.NewMethodNotFound(m.Method)})
	}
}

func (p *program) alive() bool {
	select {
	case <-p.conn.ended:
	case <-p.process.Done():
	default:
		return true
	}
	return false
}

func (p *program) close() {
	p.process.Stop()
	<-p.conn.ended
	if p.bridge != nil {
		p.bridge.close()
	}
	p.workers.Wait()
	p.removeFiles()
	if p.dialect.needsPlugin {
		releaseLocks(slices.Concat(p.config.Environ, p.config.Access.Env), p.started)
	}
}
