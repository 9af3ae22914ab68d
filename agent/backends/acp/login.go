package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// loginTime leaves a person time to sign in with a browser.
const loginTime = 15 * time.Minute

// A loginMethod is one of the agent's authMethods.
type loginMethod struct {
	ID, Name, Description, Type string
	Args                        []string
	Env                         map[string]string
	Meta                        struct {
		// Terminal is the older form of the type "terminal", which opencode still uses.
		Terminal struct {
			Command string
			Args    []string
			Env     map[string]string
		} `json:"terminal-auth"`
	} `json:"_meta"`
}

func (m loginMethod) needsTerminal() bool {
	return m.Type == "terminal" || m.Meta.Terminal.Command != ""
}

// Logins implements agent.Account.
func (b *backend) Logins(ctx context.Context) (logins agent.Logins, err error) {
	err = b.consult(ctx, func(_ context.Context, p *program) error {
		logins.CanLogOut = p.hello.AgentCapabilities.Auth.Logout != nil
		for _, m := range p.extras.AuthMethods {
			logins.Methods = append(logins.Methods, p.describeLogin(m, b.argv[1:]))
		}
		return nil
	})
	return logins, err
}

// describeLogin works out the command of a terminal method. args are those that start the agent.
func (p *program) describeLogin(m loginMethod, args []string) agent.LoginMethod {
	method := agent.LoginMethod{ID: m.ID, Name: cmp.Or(m.Name, m.ID), Description: m.Description}
	program, env := p.process.Path, m.Env
	switch older := m.Meta.Terminal; {
	case m.Type == "terminal":
		args = slices.Concat(args, m.Args)
	case older.Command == "":
		return method
	default:
		args, env = older.Args, older.Env
		if older.Command != filepath.Base(program) {
			program = older.Command
		}
	}
	method.Command = append([]string{program}, args...)
	// The agent's own variables may say where it keeps its login. A secret must reach no command line.
	for _, entry := range slices.Concat(p.process.AddedEnv, p.config.Access.Env) {
		if p.process.Secrets.Redact(entry) == entry {
			method.Env = append(method.Env, entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		method.Env = append(method.Env, name+"="+env[name])
	}
	return method
}

// LogIn implements agent.Account.
func (b *backend) LogIn(ctx context.Context, method string, show func(agent.LoginStep)) error {
	return b.consult(ctx, func(ctx context.Context, p *program) error {
		i := slices.IndexFunc(p.extras.AuthMethods, func(m loginMethod) bool { return m.ID == method })
		switch {
		case i < 0:
			return agent.Failf(agent.Setup, "%s offers no login method %q.", p.name, method)
		case p.extras.AuthMethods[i].needsTerminal():
			return agent.Failf(agent.Setup, "The login method %q needs a terminal.", method)
		}
		return p.authenticate(ctx, method, show)
	})
}

// LogOut implements agent.Account.
func (b *backend) LogOut(ctx context.Context) error {
	return b.consult(ctx, func(ctx context.Context, p *program) error {
		if p.hello.AgentCapabilities.Auth.Logout == nil {
			return agent.Failf(agent.Own, "%s offers no way to log out from here. Use its own program.", p.name)
		}
		return p.call(ctx, sdk.AgentMethodLogout, struct{}{}, func(json.RawMessage) {})
	})
}

func (p *program) authenticate(ctx context.Context, method string, show func(agent.LoginStep)) error {
	p.setShowLogin(show)
	defer p.setShowLogin(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, loginTime, agent.Failf(agent.LoggedOut, "The login was not finished within %v.", loginTime))
	defer cancel()
	reply := p.request(sdk.AgentMethodAuthenticate, map[string]string{"methodId": method}, func(message) {})
	return p.explain(p.conn.await(ctx, reply))
}

func (p *program) setShowLogin(show func(agent.LoginStep)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.showLogin = show
}

// logInUnaided carries out the agent's only way to log in, if that needs no terminal. Some agents
// want it in each new process. refusal is why it is needed, and is returned if it cannot be done.
func (p *program) logInUnaided(ctx context.Context, refusal error) error {
	methods := p.extras.AuthMethods
	if len(methods) != 1 || methods[0].needsTerminal() {
		return refusal
	}
	p.client.Status("Logging in…")
	var shown []agent.Connection // guarded by p.mu
	err := p.authenticate(ctx, methods[0].ID, func(step agent.LoginStep) {
		shown = append(shown, agent.Connection{ID: agent.NewID(), Name: p.name, URL: step.URL, Note: step.Note, Progress: agent.Pending})
		p.client.Emit(agent.Event{Kind: agent.Connect, Connection: new(shown[len(shown)-1])})
	})
	if refused(err) {
		return agent.Failf(agent.LoggedOut, "%v (%v)", refusal, err)
	}
	if err != nil {
		return err
	}
	for _, c := range shown {
		c.Progress, c.Note = agent.Completed, ""
		p.client.Emit(agent.Event{Kind: agent.Connect, Connection: &c})
	}
	return nil
}

func loggedOut(err error) bool {
	f, ok := errors.AsType[*agent.Failure](err)
	return ok && f.Cause == agent.LoggedOut
}

// showAddress answers a request to open an address. It is only shown: the user opens it, or does not.
func (p *program) showAddress(m message) {
	var q struct{ ElicitationID, Message, URL string }
	decode(m.Params, &q)
	address, err := url.Parse(q.URL)
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		p.conn.send(message{ID: m.ID, Error: sdk.NewInvalidParams("only http and https addresses are opened")})
		return
	}
	note := wire.Excerpt(q.Message, p.process.Secrets)
	if p.showLogin != nil {
		p.showLogin(agent.LoginStep{Note: note, URL: q.URL})
	} else {
		connection := agent.Connection{ID: cmp.Or(q.ElicitationID, agent.NewID()), Name: address.Host, URL: q.URL, Note: note, Progress: agent.Pending}
		p.connections[connection.ID] = connection
		p.showConnection(connection)
	}
	p.conn.send(message{ID: m.ID, Result: encode(map[string]string{"action": "accept"})})
}

// completeAddress notes that the user has done what an address was for.
func (p *program) completeAddress(params json.RawMessage) {
	var done struct{ ElicitationID string }
	decode(params, &done)
	if connection, ok := p.connections[done.ElicitationID]; ok {
		delete(p.connections, connection.ID)
		connection.Progress, connection.Note = agent.Completed, ""
		p.showConnection(connection)
	}
}

func (p *program) showConnection(c agent.Connection) {
	e := agent.Event{Kind: agent.Connect, Connection: &c}
	if p.turn != nil {
		p.turn.emit(e)
	} else {
		p.emitOrHold(e)
	}
}
