package acp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
)

// maxSessions is how many of an agent's sessions are listed.
const maxSessions = 500

type listRequest struct {
	Cwd    string `json:"cwd"`
	Cursor string `json:"cursor,omitempty"`
}

type sessionPage struct {
	Sessions   []listedSession
	NextCursor string
}

type listedSession struct{ SessionID, Cwd, Title, UpdatedAt string }

// placeholder, followed by the time of its creation, is opencode's title for a session that has none.
const placeholder = "New session - "

func isPlaceholder(title string) bool { return strings.HasPrefix(title, placeholder) }

// unused reports whether opencode made the session for a prompt that never came. It cannot delete one.
func (s listedSession) unused(updated time.Time) bool {
	created, err := time.Parse(time.RFC3339, strings.TrimPrefix(s.Title, placeholder))
	return err == nil && updated.Sub(created) < 100*time.Millisecond
}

// Sessions implements agent.SessionKeeper.
func (b *backend) Sessions(ctx context.Context, folder string) (sessions []agent.Session, err error) {
	// Wherever it was started, opencode sets a project up to list its sessions, and would run its plugins.
	config := b.config
	config.Environ = slices.Concat(config.Environ, []string{"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_PURE=1"})
	err = b.consultWith(ctx, config, func(ctx context.Context, p *program) error {
		sessions, err = p.listSessions(ctx, folder)
		return err
	})
	slices.SortStableFunc(sessions, func(a, b agent.Session) int { return b.Updated.Compare(a.Updated) })
	return sessions, err
}

func (p *program) listSessions(ctx context.Context, folder string) (sessions []agent.Session, _ error) {
	if p.hello.AgentCapabilities.SessionCapabilities.List == nil {
		return nil, agent.ErrNoSessionList
	}
	const maxPages = 50
	request := listRequest{Cwd: folder}
	for range maxPages {
		var page sessionPage
		if err := p.call(ctx, sdk.AgentMethodSessionList, request, func(result json.RawMessage) { decode(result, &page) }); err != nil {
			return nil, err
		}
		for _, s := range page.Sessions {
			updated, _ := time.Parse(time.RFC3339, s.UpdatedAt) // it is optional
			if s.SessionID != "" && isWithin(s.Cwd, folder) && !s.unused(updated) {
				sessions = append(sessions, agent.Session{ID: s.SessionID, Title: agent.TitleOf(s.Title), Folder: s.Cwd, Updated: updated})
			}
		}
		if page.NextCursor == "" || page.NextCursor == request.Cursor || len(sessions) >= maxSessions {
			break
		}
		request.Cursor = page.NextCursor
	}
	return sessions[:min(len(sessions), maxSessions)], nil
}

// isWithin reports whether path is folder, by whatever link, or lies below it.
func isWithin(path, folder string) bool {
	if below, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(below) {
		return true
	}
	a, _ := os.Stat(path)
	b, _ := os.Stat(folder)
	return os.SameFile(a, b) // false where either is missing
}

// Load implements agent.SessionKeeper.
func (b *backend) Load(ctx context.Context, session string) (continues string, messages []agent.Message, err error) {
	err = b.consult(ctx, func(ctx context.Context, p *program) error {
		if !p.hello.AgentCapabilities.LoadSession {
			return agent.Failf(agent.Own, "%s cannot load its sessions.", p.name)
		}
		p.mu.Lock()
		p.history = &history{}
		p.turn = newTurn(p.history.addToAnswer, 0)
		p.mu.Unlock()
		if err := p.load(ctx, sdk.AgentMethodSessionLoad, handle{session: session, cost: unknownCost}, []sdk.McpServer{}); err != nil {
			return err
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.turn = nil
		continues, messages = p.session.String(), p.history.finish()
		p.offerLocked()
		return nil
	})
	return continues, messages, err
}

// A history makes messages of a session's replay. The program's lock guards it.
type history struct {
	messages  []agent.Message
	open      *agent.Fold
	role      agent.Role // of open
	messageID string     // of the last chunk of a prompt
}

// replayPrompt takes a chunk of a prompt, which ends the answer before it.
func (p *program) replayPrompt(u update) {
	h := p.history
	if h.role == agent.User && u.MessageID != h.messageID {
		h.finish()
	}
	h.messageID = u.MessageID
	if picture, ok := u.Content.picture(); ok {
		h.add(agent.User, agent.Event{Kind: agent.Attached, File: &picture})
	} else {
		h.add(agent.User, agent.Event{Kind: agent.Text, Text: u.Content.text()})
	}
	p.prompts++
	p.turn = newTurn(h.addToAnswer, 0)
}

// addToAnswer leaves out the cost, which was not spent now.
func (h *history) addToAnswer(e agent.Event) {
	if e.Kind != agent.Spent {
		h.add(agent.Assistant, e)
	}
}

func (h *history) add(role agent.Role, e agent.Event) {
	if h.role != role {
		h.finish()
		h.open, h.role = agent.NewFold(agent.Message{ID: agent.NewID(), Role: role, Created: time.Now()}), role
	}
	_ = h.open.Apply(e) // a message that passes the limit is kept up to there
}

// finish closes the open message, and returns all so far.
func (h *history) finish() []agent.Message {
	if h.open != nil {
		_ = h.open.Apply(agent.Event{Kind: agent.End, State: agent.Done}) // Apply fails only on oversized text
		if m := h.open.Message(); len(m.Parts) > 0 {
			h.messages = append(h.messages, m)
		}
	}
	h.open, h.role = nil, ""
	return h.messages
}
