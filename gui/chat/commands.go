package chat

import (
	"fyne.io/fyne/v2"

	"agentdesk/gui/commands"
)

// MessageCommands write, send and revise.
func (p *Pane) MessageCommands() []commands.Command {
	return []commands.Command{
		{Label: "Send", Keys: commands.Plain(fyne.KeyReturn)},
		{Label: "New line", Keys: []commands.Keys{{Name: fyne.KeyReturn, Modifier: fyne.KeyModifierShift}}},
		{Label: "Stop", Keys: commands.Ctrl(fyne.KeyPeriod), Do: p.Stop},
	}
}

// AgentCommands concern the conversation's agent. They repeat the tools, which a narrow composer has no room for.
func (p *Pane) AgentCommands() (list []commands.Command) {
	conv, can := p.view.Conversation, p.view.Abilities
	for _, tool := range p.tools() {
		list = append(list, commands.Command{Label: tool.Label, Do: func() { tool.Do(p.more) }})
	}
	_, saved := p.options.Settings().Agent(conv.Agent)
	return append(list, []commands.Command{
		{Label: "Follow a run…", Do: p.followRun, Off: !can.Resume},
		{Label: "Join a chat…", Do: p.joinChat, Off: !can.History || p.Begun()},
		{Label: "Load history", Do: func() { p.loadHistory(conv.ID) }, Off: !can.History || conv.Handle == ""},
		{Label: "Edit agent…", Do: func() { p.options.EditAgent(conv.Agent) }, Off: !saved},
		{Label: "Add agent…", Do: p.options.AddAgent},
	}...)
}
