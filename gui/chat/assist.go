package chat

import (
	"slices"
	"strings"

	"agentdesk/agent"
)

// mostRecalled is how many prompts Up keeps from other conversations.
const mostRecalled = 50

// assist is what the composer is offered while a prompt is written: files to mention, commands, and
// earlier prompts.
type assist struct {
	files    *projectFiles
	commands *listedCommands
	mentions mentionList
	sent     []string // from this window, oldest first
}

// resetAssist is for another conversation.
func (p *Pane) resetAssist() {
	p.forgetFiles()
	p.assist.commands.agent.abandon()
	p.assist.commands.servers.abandon()
	p.assist.commands = &listedCommands{}
	p.composer.UpdateChips()
}

// showsItsOwn is false from Open until the conversation has loaded. The host may not have it before then.
func (p *Pane) showsItsOwn() bool { return p.loaded && p.view.Conversation.ID == p.id }

// listWhatIsDue is for an @ or a slash that was typed before the conversation had loaded.
func (p *Pane) listWhatIsDue() {
	p.assist.mentions.follow()
	if p.assist.files.due {
		p.listFiles()
		p.composer.UpdateList()
	}
	if p.assist.commands.due {
		p.listCommands()
	}
}

func (p *Pane) completing(commands bool) {
	if commands {
		p.listCommands()
	} else {
		p.listFiles()
	}
}

func (a *assist) remember(prompt string) {
	const longest = 64 << 10 // a longer one is recalled only in its own conversation
	if len(prompt) <= longest {
		a.sent = append(a.sent, prompt)
		a.sent = slices.Delete(a.sent, 0, max(0, len(a.sent)-mostRecalled))
	}
}

// earlierPrompts lists the conversation's own, and then the others that this window has sent.
func (p *Pane) earlierPrompts() (prompts []string) {
	add := func(prompt string) {
		if strings.TrimSpace(prompt) != "" && !slices.Contains(prompts, prompt) {
			prompts = append(prompts, prompt)
		}
	}
	view := p.options.Controller.View(p.id)
	for _, q := range slices.Backward(slices.Concat(view.Queued, view.Sending)) {
		add(q.Prompt)
	}
	for _, entry := range slices.Backward(view.Messages) {
		if entry.Role == agent.User {
			add(entry.Text())
		}
	}
	for _, prompt := range slices.Backward(p.assist.sent) {
		add(prompt)
	}
	return prompts
}
