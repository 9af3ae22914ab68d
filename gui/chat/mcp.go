package chat

import (
	"errors"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/composer"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

// serversOn lists the MCP servers that the conversation has.
func (p *Pane) serversOn() []agent.Server {
	saved, conv := p.options.Settings(), p.view.Conversation
	profile, _ := saved.Agent(conv.Agent)
	return saved.ServersOf(profile, conv.SwitchedServers())
}

func (p *Pane) offersServers() bool {
	return p.view.Abilities.Tools && slices.ContainsFunc(p.options.Settings().Servers, func(s agent.Server) bool { return !s.Off })
}

// withServersTool adds the button that switches MCP servers on and off, where there are any.
func (p *Pane) withServersTool(tools []composer.Tool) []composer.Tool {
	if !p.offersServers() {
		return tools
	}
	label := "MCP"
	if on := len(p.serversOn()); on > 0 {
		label = fmt.Sprintf("MCP: %d on", on)
	}
	return append(tools, composer.Tool{Name: "MCP servers", Label: label, Tip: "MCP servers for this conversation…", Do: p.chooseServers})
}

func (p *Pane) chooseServers(under fyne.CanvasObject) {
	var picks []kit.Pick
	id, on := p.id, p.serversOn()
	for _, server := range p.options.Settings().Servers {
		if server.Off {
			continue
		}
		isOn := slices.ContainsFunc(on, func(s agent.Server) bool { return s.Name == server.Name })
		pick := kit.Pick{Label: turns.Gist(server.Name), Hint: "Switch on", Chosen: isOn, Do: func() {
			choice, value := agent.SwitchServer(server.Name, !isOn)
			p.do(controller.Choose{Conversation: id, Choice: choice, Value: value})
		}}
		if isOn {
			pick.Hint = "Switch off"
		}
		picks = append(picks, pick)
	}
	p.showPicker(under, "Search the servers", picks)
}

// serversCommand is /mcp.
func (p *Pane) serversCommand(string) error {
	switch {
	case !p.view.Abilities.Tools:
		return errors.New("this agent cannot call tools on your side")
	case !p.offersServers():
		return errors.New("there are no MCP servers yet; add one in the settings")
	}
	p.chooseServers(p.composer)
	return nil
}

// goOn answers the offer to continue at the step limit.
func (p *Pane) goOn(id string) {
	p.Transcript.ScrollToEnd()
	p.do(controller.Send{Conversation: id, Run: agent.NewID(), Prompt: agent.GoOn})
}
