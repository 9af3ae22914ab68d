package chat

import (
	"cmp"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"github.com/adrg/xdg"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/controller"
	"agentdesk/gui/composer"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

// tools are what can be chosen for the next prompt.
func (p *Pane) tools() (tools []composer.Tool) {
	if can := p.view.Abilities; can.Images || can.Files {
		tools = append(tools, composer.Tool{Label: "Attach", Do: func(fyne.CanvasObject) { p.chooseAttachment() }})
	}
	tools = append(tools, composer.Tool{Label: "Talk", Do: func(fyne.CanvasObject) { p.voice.toggle(); p.Focus() }})
	return append(tools, p.choices()...)
}

// choices are the tools that set the agent.
func (p *Pane) choices() (tools []composer.Tool) {
	conv := p.view.Conversation
	if !p.Begun() {
		tools = append(tools, composer.Tool{Label: "Agent: " + conv.Agent, Menu: true, Do: p.chooseAgent})
	}
	if conv.Folder != "" && conv.State == "" && !p.sent { // also where messages were copied in
		tools = append(tools, composer.Tool{Label: "Folder: " + filepath.Base(shortFolder(conv.Folder)), Do: p.chooseFolder})
	}
	for _, choice := range conv.Offer.Choices {
		current := cmp.Or(conv.Chosen[choice.ID], choice.Current)
		label := current
		if i := slices.IndexFunc(choice.Values, func(v agent.ChoiceValue) bool { return v.ID == current }); i >= 0 {
			label = choice.Values[i].Label
		}
		tools = append(tools, composer.Tool{Label: turns.Gist(choice.Label + ": " + label), Menu: true,
			Do: func(button fyne.CanvasObject) { p.choose(button, choice, current) }})
	}
	// Asking starts the agent's program, so it waits for the user.
	switch {
	case p.fetching[p.id]:
		tools = append(tools, composer.Tool{Label: "Asking the agent…", Do: func(fyne.CanvasObject) {}})
	case p.view.Abilities.Offers && len(conv.Offer.Choices) == 0 && !p.Begun():
		tools = append(tools, composer.Tool{Label: "Modes and models…", Do: func(fyne.CanvasObject) { p.fetchOffer() }})
	}
	return tools
}

// agentNames lists the saved agents, and those that are at hand without being saved.
func (p *Pane) agentNames() (names []string) {
	current := p.view.Conversation.Agent
	if p.view.Orphaned {
		current = ""
	}
	for _, profile := range p.options.Settings().Agents {
		names = append(names, profile.Name)
	}
	for _, name := range []string{p.options.Named, current, demo.Name} {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (p *Pane) chooseAgent(button fyne.CanvasObject) {
	current := p.view.Conversation.Agent
	var items []kit.MenuItem
	for _, name := range p.agentNames() {
		items = append(items, kit.MenuItem{Label: name, Chosen: name == current, Do: func() {
			if name != current {
				p.SwitchAgent(name)
			}
		}})
	}
	p.showMenu(button, append(items, kit.MenuItem{Label: "Add agent…", Do: p.options.AddAgent}))
}

// SwitchAgent opens a new conversation with an agent. What was typed comes along, if it was to
// be a conversation's first prompt.
func (p *Pane) SwitchAgent(name string) {
	if p.Begun() {
		p.options.StartWith(name)
		return
	}
	p.TakeAlong(func() { p.options.StartWith(name) })
}

// TakeAlong moves the unsent prompt to the conversation that move opens.
func (p *Pane) TakeAlong(move func()) {
	typed, attached := p.Drafts.Take(), p.attached[p.id]
	delete(p.attached, p.id)
	move()
	p.attached[p.id] = attached
	p.showAttachments()
	p.Drafts.Put(typed)
}

func (p *Pane) chooseFolder(fyne.CanvasObject) {
	id := p.id
	p.options.Files.Folder("The folder that the agent works in", func(folder string, err error) {
		p.options.Report(err)
		if folder != "" {
			p.do(controller.SetFolder{Conversation: id, Folder: folder})
		}
		p.Focus()
	})
}

// shortFolder writes the home folder as a tilde.
func shortFolder(folder string) string {
	if rest, err := filepath.Rel(xdg.Home, folder); err == nil && filepath.IsLocal(rest) {
		return filepath.Join("~", rest)
	}
	return folder
}

func (p *Pane) choose(button fyne.CanvasObject, choice agent.Choice, current string) {
	id := p.id
	items := []kit.MenuItem{{Label: "From the next prompt on"}}
	for _, value := range choice.Values {
		items = append(items, kit.MenuItem{Label: turns.Gist(value.Label), Chosen: value.ID == current, Do: func() {
			p.do(controller.Choose{Conversation: id, Choice: choice.ID, Value: value.ID})
		}})
	}
	p.showMenu(button, items)
}

func (p *Pane) fetchOffer() {
	c, id := p.options.Controller, p.id
	p.fetching[id] = true
	p.Update(c.Overview())
	p.options.Pump.Send(c, controller.FetchOffer{Conversation: id}, func(err error) {
		delete(p.fetching, id)
		if !p.failed(err) && len(c.View(id).Conversation.Offer.Choices) == 0 {
			p.options.Notify("This agent offers no modes or models.")
		}
		p.Update(c.Overview())
	})
}

func (p *Pane) showMenu(under fyne.CanvasObject, items []kit.MenuItem) {
	kit.ShowMenu(under, items...).OnClosed = p.Focus
}
