package chat

import (
	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/commands"
)

// MessageCommands write, send and revise.
func (p *Pane) MessageCommands() []commands.Command {
	can, prompt, answer := p.view.Abilities, p.last(agent.User), p.last(agent.Assistant)
	send := commands.Command{Label: "Send", Keys: commands.SendKeys(), Do: p.composer.Submit}
	newLine := commands.Command{Label: "New line", Keys: commands.Plain(fyne.KeyReturn)}
	if !p.options.Settings().CtrlEnterSends {
		send.Hint, newLine.Hint = "Enter", "Shift+Enter"
	}
	return []commands.Command{
		send, newLine,
		{Label: "Send now, during a run", Keys: sendNowKeys(), Do: p.composer.SubmitNow},
		{Label: "Stop", Keys: commands.Ctrl(fyne.KeyPeriod), Do: p.Stop},
		{Label: "Attach a file…", Keys: commands.Ctrl(fyne.KeyO), Do: p.chooseAttachment},
		{Label: "Saved prompts…", Do: p.managePrompts},
		{Label: "Edit the last prompt…", Keys: commands.Ctrl(fyne.KeyE), Do: func() { p.edit(prompt) }, Off: !can.Branches || prompt == nil},
		{Label: "Regenerate the last answer", Keys: commands.CtrlShift(fyne.KeyR), Do: func() { p.regenerate(answer) }, Off: !can.Branches || answer == nil},
		{Label: "Talk, or stop talking", Hint: string(TalkKey), Do: p.voice.toggle},
		{Label: "Talk while held", Keys: commands.Plain(TalkKey)},
		{Label: "Read the last answer aloud", Do: func() { p.voice.read(answer) }, Off: answer == nil || can.Calls},
		{Label: "End the call", Do: p.EndVoice, Off: !p.voice.state.InCall},
	}
}

func sendNowKeys() []commands.Keys {
	return append(commands.CtrlShift(fyne.KeyReturn), commands.CtrlShift(fyne.KeyEnter)...)
}

// AgentCommands concern the conversation's agent. They repeat the choices, which a narrow composer has no room for.
func (p *Pane) AgentCommands() (list []commands.Command) {
	conv, can := p.view.Conversation, p.view.Abilities
	list = []commands.Command{
		{Label: "Choose the project…", Do: func() { p.chooseProject(p.heading.project) }, Off: !p.starting},
		{Label: "Choose the agent…", Do: func() { p.chooseAgent(p.heading.agent) }, Off: !p.starting},
		{Label: "Choose a worktree…", Do: func() { p.choosePlace(p.heading.place) }, Off: !p.starting || !offersWorktree(p.view)},
		{Label: "Change the folder…", Do: p.changeFolder, Off: p.starting || !p.view.Program || conv.State != "" || p.sent},
	}
	for _, tool := range p.withServersTool(p.tools()) {
		list = append(list, commands.Command{Label: tool.Tip, Do: func() { tool.Do(p.more) }})
	}
	_, saved := p.options.Settings().Agent(conv.Agent)
	return append(list, []commands.Command{
		{Label: "Continue with another agent…", Do: p.continueWith, Off: len(p.view.Messages) == 0},
		{Label: "Follow a run…", Do: p.followRun, Off: !can.Follows},
		{Label: "Join a chat…", Do: p.joinChat, Off: !can.History || p.Begun()},
		{Label: "Load history", Do: func() { p.loadHistory(conv.ID) }, Off: !can.History || conv.Handle == ""},
		{Label: "Conversations on the server…", Do: func() { p.listChats("") }, Off: !can.Mirror},
		{Label: "Refresh", Keys: commands.Plain(fyne.KeyF5), Do: p.refresh, Off: !can.Mirror || conv.Handle == ""},
		{Label: "Log in or out…", Do: func() { p.logIn(conv.Agent) }, Off: !can.Logins},
		{Label: "Edit agent…", Do: func() { p.options.EditAgent(conv.Agent) }, Off: !saved},
		{Label: "Add agent…", Do: p.options.AddAgent},
	}...)
}
