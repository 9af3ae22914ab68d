package chat

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/composer"
	"agentdesk/gui/icons"
	"agentdesk/gui/models"
	"agentdesk/gui/turns"
)

// model is the one that the next prompt goes to, as far as that is known.
func (p *Pane) model() agent.ChoiceValue {
	conv := p.view.Conversation
	choice, _ := conv.Offer.Choice(agent.ModelChoice)
	id := cmp.Or(conv.Chosen[agent.ModelChoice], choice.Current)
	if i := slices.IndexFunc(choice.Values, func(v agent.ChoiceValue) bool { return v.ID == id }); i >= 0 {
		return choice.Values[i]
	}
	if id == "" {
		profile, _ := p.options.Settings().Agent(conv.Agent)
		id = profile.Model
	}
	return agent.ChoiceValue{ID: id, Label: id}
}

func (p *Pane) modelTool() composer.Tool {
	model := p.model()
	label, tip := "Model", "Choose the model…"
	if model.ID != "" {
		label = turns.Gist(model.Label)
		if effort := p.view.Conversation.Chosen[agent.EffortChoice]; slices.Contains(model.Facts.Efforts, effort) {
			label += " · " + models.EffortLabel(effort)
		}
		tip = "Model: " + label
	}
	return composer.Tool{Name: "Model", Label: label, Tip: tip, Do: func(button fyne.CanvasObject) { p.pickModel(button, "") }}
}

func (p *Pane) instructionsTool() composer.Tool {
	chosen, label := p.view.Conversation.Chosen, "Instructions"
	if chosen[agent.InstructionsChoice] != "" {
		label = "Own instructions"
	}
	if temperature := chosen[agent.TemperatureChoice]; temperature != "" {
		label += " · " + turns.Gist(temperature)
	}
	return composer.Tool{Name: "Instructions", Icon: icons.Sliders, Label: label, Tip: "Instructions and temperature…", Do: func(fyne.CanvasObject) {
		id := p.id
		models.EditInstructions(p.options.Canvas, chosen, func(choice, value string) {
			p.do(controller.Choose{Conversation: id, Choice: choice, Value: value})
		}).OnClosed = p.Focus
	}}
}

// modelSources lists the conversation's agent, and then those that can take its place: any before the
// first prompt, and afterwards one model service for another.
func (p *Pane) modelSources() []models.Source {
	own := models.Source{Name: p.view.Conversation.Agent, Service: p.view.Abilities.Models}
	sources := []models.Source{own}
	for _, name := range p.agentNames() {
		profile, saved := p.options.Settings().Agent(name)
		if !saved {
			profile.Address = name
		}
		protocol, _, err := p.options.Launcher.Protocols.For(profile.Address)
		if err != nil || profile.Off || name == own.Name {
			continue
		}
		if service := protocol.Abilities(profile).Models; service && own.Service || !p.Begun() {
			sources = append(sources, models.Source{Name: name, Service: service})
		}
	}
	return sources
}

// pickModel opens the picker, with search typed in.
func (p *Pane) pickModel(under fyne.CanvasObject, search string) {
	id, conv, sources := p.id, p.view.Conversation, p.modelSources()
	choice, _ := conv.Offer.Choice(agent.ModelChoice)
	p.models.Open(models.Request{Under: under, Sources: sources, Model: p.model().ID, Offered: choice.Values,
		Effort: conv.Chosen[agent.EffortChoice], Search: search, Closed: p.Focus,
		SetEffort: func(effort string) {
			p.do(controller.Choose{Conversation: id, Choice: agent.EffortChoice, Value: effort})
		},
		Pick: func(m agent.Model) {
			betweenServices := sources[0].Service && slices.Contains(sources, models.Source{Name: m.Agent, Service: true})
			if m.Agent == conv.Agent || betweenServices {
				p.useModel(id, m)
			} else {
				p.restart(controller.Create{Agent: m.Agent, Model: m.ID, Folder: conv.Folder})
			}
		}})
}

func (p *Pane) useModel(id string, m agent.Model) {
	moves := m.Agent != p.view.Conversation.Agent
	p.options.Pump.Send(p.options.Controller, controller.SetModel{Conversation: id, Agent: m.Agent, Model: m.ID}, func(err error) {
		if !p.failed(err) && moves && id == p.id {
			p.Reload(p.options.Report) // for what the new agent can do
		}
	})
}

// findModel uses the one model that a name picks out, and otherwise opens the picker on that name.
func (p *Pane) findModel(name string) {
	if name == "" {
		p.pickModel(p.composer, "")
		return
	}
	id, own := p.id, p.view.Conversation.Agent
	p.options.Pump.Ask(p.options.Controller, controller.ListModels{Agents: []string{own}}, func(listed []agent.Model, err error) {
		if p.failed(err) || id != p.id {
			return
		}
		var values []agent.ChoiceValue
		for _, m := range listed {
			values = append(values, m.ChoiceValue)
		}
		if matching := matchingModels(values, name); len(matching) == 1 {
			p.useModel(id, agent.Model{Agent: own, ChoiceValue: matching[0]})
		} else {
			p.pickModel(p.composer, name)
		}
	})
}
