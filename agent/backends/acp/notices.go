package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// This file has what an agent says about its session: notices, compaction and titles.

// emitOrHold adds an event to the open answer, or else keeps it for the next. It needs the lock.
func (p *program) emitOrHold(e agent.Event) {
	const maxHeld = 20
	switch {
	case p.turn != nil && !p.turn.between:
		p.turn.emit(e)
	case len(p.held) < maxHeld:
		p.held = append(p.held, e)
	}
}

// note adds a notice of our own to the start of the next answer.
func (p *program) note(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.emitOrHold(agent.Event{Kind: agent.Notice, Text: text})
}

// noticeOnce passes over a key that it has had before: Codex repeats its warnings in each turn.
func (p *program) noticeOnce(key, text string) {
	if text != "" && !p.noticed[key] {
		p.noticed[key] = true
		p.emitOrHold(agent.Event{Kind: agent.Notice, Text: wire.Excerpt(text, p.process.Secrets)})
	}
}

func (p *program) takeNotice(raw json.RawMessage) {
	var notice struct{ Title, Description string }
	decode(raw, &notice)
	text := notice.Title
	if notice.Description != "" {
		text = strings.TrimSuffix(text, ".") + ": " + notice.Description
	}
	p.noticeOnce(text, text)
}

func (p *program) takeCompaction(raw json.RawMessage) {
	var compaction struct{ CompactionID, Status, Error string }
	decode(raw, &compaction)
	status := ""
	switch compaction.Status {
	case "in_progress":
		status = "Compacting the conversation…"
	case "completed":
		p.noticeOnce(compaction.CompactionID, "The agent compacted the conversation, and now remembers a summary of it.")
	case "failed":
		p.noticeOnce(compaction.CompactionID, "The agent could not compact the conversation: "+cmp.Or(compaction.Error, "it gave no reason."))
	}
	p.client.Status(status)
}

// takeTitle passes on a title that the agent has made. Until they have one, agents give a placeholder
// or the latest prompt.
func (p *program) takeTitle(title string) {
	start := promptStart(strings.TrimRight(title, ".…"))
	echoes := func(prompt string) bool { return strings.HasPrefix(prompt, start) }
	if len(p.promptStarts) == 0 || slices.ContainsFunc(p.promptStarts, echoes) || isPlaceholder(title) {
		return
	}
	p.title = agent.TitleOf(p.process.Secrets.Redact(title))
	p.offerLocked()
}

// promptStart is enough of a prompt to know it by.
func promptStart(prompt string) string {
	const length = 100
	start := compact(prompt[:min(len(prompt), 10*length)])
	return start[:min(len(start), length)]
}

// fetchTitle looks for the session's title in the agent's list, without waiting. It needs the lock.
func (p *program) fetchTitle() {
	p.request(sdk.AgentMethodSessionList, listRequest{Cwd: p.config.Folder}, func(reply message) {
		var page sessionPage
		decode(reply.Result, &page)
		for _, s := range page.Sessions {
			if s.SessionID == p.session.session {
				p.takeTitle(s.Title)
			}
		}
	})
}
