package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// replayPause is the silence that ends the replay of an agent that is known to replay late.
const replayPause = 400 * time.Millisecond

// An opening says how a program's session is opened.
type opening struct {
	earlier    handle // the session to continue, if any
	transcript func() ([]agent.Message, error)
	prompted   bool // a prompt is waiting, so the user expects a login that it needs
	review     review
}

// openSession continues the earlier session or, saying so, starts a new one.
func (p *program) openSession(ctx context.Context, how opening) error {
	servers, err := p.offerTools(ctx)
	if err != nil {
		return err
	}
	err = p.continueOrCreate(ctx, how, servers)
	if !loggedOut(err) || !how.prompted {
		return err
	}
	if err := p.logInUnaided(ctx, err); err != nil {
		return err
	}
	return p.continueOrCreate(ctx, how, servers)
}

func (p *program) continueOrCreate(ctx context.Context, how opening, servers []sdk.McpServer) error {
	if how.earlier.session == "" {
		return p.createSession(ctx, servers)
	}
	refusal := p.continueSession(ctx, how.earlier, how.transcript, servers)
	if !refused(refusal) {
		return refusal // whatever else went wrong, the session may still be there next time
	}
	if err := p.createSession(ctx, servers); err != nil {
		return err
	}
	p.needsRecap = true
	p.note(fmt.Sprintf("%s could not continue its earlier session (%v), so it is given the conversation so far.", p.name, refusal))
	return nil
}

func (p *program) createSession(ctx context.Context, servers []sdk.McpServer) error {
	params := sdk.NewSessionRequest{Meta: p.sessionMeta(), Cwd: p.config.Folder, McpServers: servers}
	err := p.call(ctx, sdk.AgentMethodSessionNew, params, func(result json.RawMessage) {
		var created struct{ SessionID string }
		decode(result, &created)
		p.session, p.replay, p.created = handle{session: created.SessionID}, replay{}, true
		if p.dialect.loadsNextMin {
			p.session.created = time.Now().Unix()
		}
		p.settings.read(result)
	})
	if err == nil && p.handle().session == "" {
		return agent.Failf(agent.Transport, "%s started a session but gave it no id.", p.name)
	}
	return err
}

func (p *program) continueSession(ctx context.Context, earlier handle, transcript func() ([]agent.Message, error), servers []sdk.McpServer) error {
	abilities, method := p.hello.AgentCapabilities, sdk.AgentMethodSessionLoad
	if abilities.SessionCapabilities.Resume != nil {
		method = sdk.AgentMethodSessionResume // the same without the replay
	} else if !abilities.LoadSession {
		return agent.Failf(agent.Own, "it cannot load sessions")
	}
	if wait := time.Until(time.Unix(earlier.created, 0).Truncate(time.Minute).Add(time.Minute)); wait > 0 {
		p.client.Status("Waiting up to a minute, until the agent can load its session…")
		if err := wire.Pause(ctx, min(wait, time.Minute)); err != nil {
			return err
		}
	}
	if method == sdk.AgentMethodSessionLoad && transcript != nil {
		if err := p.expectReplay(transcript); err != nil {
			return err
		}
	}
	return p.load(ctx, method, earlier, servers)
}

// load loads or resumes a session.
func (p *program) load(ctx context.Context, method string, earlier handle, servers []sdk.McpServer) error {
	p.mu.Lock()
	p.session = earlier // its updates can come before the reply
	p.mu.Unlock()
	params := sdk.LoadSessionRequest{Meta: p.sessionMeta(), SessionId: sdk.SessionId(earlier.session), Cwd: p.config.Folder, McpServers: servers}
	err := p.call(ctx, method, params, p.settings.read)
	if err == nil && method == sdk.AgentMethodSessionLoad && p.dialect.replaysLate {
		return p.awaitSilence(ctx)
	}
	return err
}

func (p *program) expectReplay(transcript func() ([]agent.Message, error)) error {
	messages, err := transcript()
	expected := newReplay(messages)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replay = expected
	return err
}

func (p *program) awaitSilence(ctx context.Context) error {
	for {
		before := p.updates()
		if err := wire.Pause(ctx, replayPause); err != nil || p.updates() == before {
			return err
		}
	}
}

func (p *program) updates() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.updateCount
}

func (p *program) handle() handle {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.session
}

// leave closes the session and then the program. A session that it made and never prompted is
// deleted where the agent can, so that it does not clutter the user's history.
func (p *program) leave() {
	defer p.close()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if p.idle(ctx) != nil || !p.alive() { // an agent that was just stopped saves its session first
		return
	}
	can, method := p.hello.AgentCapabilities.SessionCapabilities, sdk.AgentMethodSessionClose
	if p.created && p.prompts == 0 && can.Delete != nil {
		method = sdk.AgentMethodSessionDelete
	} else if can.Close == nil {
		return
	}
	reply := p.request(method, map[string]string{"sessionId": p.handle().session}, func(message) {})
	_ = p.conn.await(ctx, reply) // the program is ended either way
}
