package chat

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/controller"
	"agentdesk/gui/composer"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

// tools set the agent for the next prompt. The tip of each names its choice too.
func (p *Pane) tools() (tools []composer.Tool) {
	conv := p.view.Conversation
	if mode := p.modeTool(); mode.Label != "" {
		tools = append(tools, mode)
	}
	if p.view.Abilities.Models {
		return append(tools, p.modelTool(), p.instructionsTool())
	}
	for _, choice := range conv.Offer.Choices {
		switch choice.ID {
		case modeChoice:
		case agent.ModelChoice:
			tools = append(tools, p.modelTool())
		default:
			label := turns.Gist(choice.Label + ": " + labelOf(choice, p.current(choice)))
			tools = append(tools, composer.Tool{Name: turns.Gist(choice.Label), Label: label, Tip: label, Do: func(button fyne.CanvasObject) { p.choose(button, choice) }})
		}
	}
	if len(tools) > 0 || !p.view.Abilities.Offers || p.Begun() {
		return tools
	}
	label := turns.Gist(cmp.Or(conv.Chosen[agent.ModelChoice], "Model"))
	if p.inquiry.afterOffer != nil && p.inquiry.offer.cancel != nil {
		label = "Asking the agent…"
	}
	return []composer.Tool{{Name: "Modes and models", Label: label, Tip: "Modes and models…", Do: func(fyne.CanvasObject) {
		p.fetchOffer(p.chooseModel)
		p.redraw()
	}}}
}

func labelOf(choice agent.Choice, value string) string {
	if i := slices.IndexFunc(choice.Values, func(v agent.ChoiceValue) bool { return v.ID == value }); i >= 0 {
		return choice.Values[i].Label
	}
	return value
}

func (p *Pane) current(choice agent.Choice) string {
	return cmp.Or(p.view.Conversation.Chosen[choice.ID], choice.Current)
}

// chooseModel is for choices that have just arrived.
func (p *Pane) chooseModel() {
	offer := p.view.Conversation.Offer
	_, hasModels := offer.Choice(agent.ModelChoice)
	switch {
	case len(offer.Choices) == 0:
		p.options.Notify("This agent offers no modes or models.")
	case hasModels && p.Visible() && !kit.Covered(p.options.Canvas):
		p.pickModel(p.composer, "")
	}
}

func (p *Pane) choose(under fyne.CanvasObject, choice agent.Choice) {
	p.showPicker(under, "Search", p.picks(choice))
}

func (p *Pane) picks(choice agent.Choice) (picks []kit.Pick) {
	id, current := p.id, p.current(choice)
	for _, value := range choice.Values {
		picks = append(picks, kit.Pick{Label: turns.Gist(value.Label), Detail: turns.Gist(value.Description), Chosen: value.ID == current,
			Do: func() { p.do(controller.Choose{Conversation: id, Choice: choice.ID, Value: value.ID}) }})
	}
	return picks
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

func (p *Pane) chooseAgent(under fyne.CanvasObject) {
	current := p.view.Conversation.Agent
	var picks []kit.Pick
	for _, name := range p.agentNames() {
		picks = append(picks, kit.Pick{Label: name, Chosen: name == current, Do: func() {
			if name == current {
				p.Consult()
			} else {
				p.SwitchAgent(name)
			}
		}})
	}
	p.showPicker(under, "Search the agents", append(picks, kit.Pick{Label: "Add agent…", Do: p.options.AddAgent}))
}

// changeFolder is for a conversation whose messages were copied in, until its first prompt.
func (p *Pane) changeFolder() {
	id := p.id
	p.askForFolder("The folder that the agent works in", func(folder string) { p.do(controller.SetFolder{Conversation: id, Folder: folder}) })
}

func (p *Pane) showPicker(under fyne.CanvasObject, placeholder string, picks []kit.Pick) {
	kit.ShowPicker(under, placeholder, picks).OnClosed = p.Focus
}

func (p *Pane) showMenu(under fyne.CanvasObject, items []kit.MenuItem) {
	kit.ShowMenu(under, items...).OnClosed = p.Focus
}
