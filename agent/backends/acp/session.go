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

// openSession continues the earlier session or, saying so, starts a new one.
func (p *program) openSession(ctx context.Context, earlier handle, transcript func() ([]agent.Message, error)) error {
	servers, err := p.offerTools(ctx)
	if err != nil {
		return err
	}
	if earlier.session != "" {
		err := p.continueSession(ctx, earlier, transcript, servers)
		if !refused(err) {
			return err // whatever else went wrong, the session may still be there next time
		}
		p.note(fmt.Sprintf("%s could not continue its earlier session, so it does not remember the messages above (%v).", p.name, err))
	}
	err = p.call(ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: p.config.Folder, McpServers: servers}, func(result json.RawMessage) {
		var created struct{ SessionID string }
		decode(result, &created)
		p.session, p.replay = handle{session: created.SessionID}, replay{}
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
		if err := p.expectReplay(earlier, transcript); err != nil {
			return err
		}
	}
	params := sdk.LoadSessionRequest{SessionId: sdk.SessionId(earlier.session), Cwd: p.config.Folder, McpServers: servers}
	err := p.call(ctx, method, params, func(result json.RawMessage) {
		p.session = earlier
		p.settings.read(result)
	})
	if err == nil && method == sdk.AgentMethodSessionLoad && p.dialect.replaysLate {
		return p.awaitSilence(ctx)
	}
	return err
}

func (p *program) expectReplay(earlier handle, transcript func() ([]agent.Message, error)) error {
	messages, err := transcript()
	expected := newReplay(messages)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.session, p.replay = earlier, expected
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

// note adds a remark of our own to the start of the next answer.
func (p *program) note(remark string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notice += noticePrefix + remark + agent.Paragraph
}

func (p *program) handle() handle {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.session
}

// discard closes a program whose session was only a trial, and where the agent can, takes
// that session out of the user's history.
func (p *program) discard(ctx context.Context) {
	defer p.close()
	if p.alive() && p.hello.AgentCapabilities.SessionCapabilities.Delete != nil {
		ctx, cancel := context.WithTimeout(ctx, closeTimeout)
		defer cancel()
		_ = p.call(ctx, sdk.AgentMethodSessionDelete, sdk.DeleteSessionRequest{SessionId: sdk.SessionId(p.handle().session)}, func(json.RawMessage) {})
	}
}
