package chat

import (
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/composer"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

// modeChoice is the ID that agents give the choice of what they may do unasked.
const modeChoice = "mode"

// Our own two modes. In both the agent asks, and in the second a rule answers for its edits.
const asksFirst, editsUnasked = "Asks first", "Edits without asking"

// A modeMenu has the agent's modes and, where they can be enforced, ours.
type modeMenu struct {
	view    controller.View
	theirs  agent.Choice // empty if the agent has none
	current string
}

func (p *Pane) modeMenu() modeMenu {
	m := modeMenu{view: p.view}
	choices := p.view.Conversation.Offer.Choices
	if i := slices.IndexFunc(choices, func(c agent.Choice) bool { return c.ID == modeChoice }); i >= 0 {
		m.theirs, m.current = choices[i], p.current(choices[i])
	}
	return m
}

func (m modeMenu) offersOurs() bool {
	offer := m.view.Conversation.Offer
	return offer.Asks || offer.AskingMode != ""
}

// ours is the one of our modes that is in force, if any.
func (m modeMenu) ours() string {
	switch asking := m.view.Conversation.Offer.AskingMode; {
	case !m.offersOurs() || asking != "" && asking != m.current:
		return ""
	case m.view.EditRules.Reach != "":
		return editsUnasked
	}
	return asksFirst
}

func (m modeMenu) label() string {
	ours, theirs := m.ours(), labelOf(m.theirs, m.current)
	switch {
	case ours == "":
		return theirs
	case m.view.Conversation.Offer.AskingMode == "" && len(m.theirs.Values) > 0 && m.current != m.theirs.Values[0].ID:
		return theirs + " · " + ours // the agent asks in each of its modes
	}
	return ours
}

// modeTool has no label if there is no mode to choose.
func (p *Pane) modeTool() composer.Tool {
	label := turns.Gist(p.modeMenu().label())
	return composer.Tool{Name: "Mode", Icon: icons.Shield, Label: label, Tip: "Mode: " + label, Do: p.chooseMode}
}

func (p *Pane) chooseMode(under fyne.CanvasObject) {
	m, id := p.modeMenu(), p.id
	asking, rules := m.view.Conversation.Offer.AskingMode, m.view.EditRules
	ours := func(label, detail string, allowed bool) kit.Pick {
		return kit.Pick{Label: label, Detail: detail, Chosen: m.ours() == label, Do: func() {
			p.do(controller.AllowEdits{Conversation: id, Allowed: allowed})
			if asking != "" {
				p.do(controller.Choose{Conversation: id, Choice: modeChoice, Value: asking})
			}
		}}
	}
	asks, edits := "Your rules answer what they cover", "In this project, but never its .git or agent settings"
	if rules.Reach == approvals.InProject {
		asks = "Removes the rule that allows edits in " + kit.FolderName(m.view.Checkout.Project)
	}
	var picks []kit.Pick
	if m.offersOurs() {
		picks = append(picks, ours(asksFirst, asks, false))
	}
	if m.offersOurs() && rules.Possible {
		picks = append(picks, ours(editsUnasked, edits, true))
	}
	m.theirs.Values = slices.DeleteFunc(slices.Clone(m.theirs.Values), func(v agent.ChoiceValue) bool { return v.ID == asking })
	p.showPicker(under, "Search", append(picks, p.picks(m.theirs)...))
}

// mannerOf is empty while the agent has yet to take up a chosen mode, which may change what it does unasked.
func mannerOf(view controller.View) string {
	conv := view.Conversation
	chosen := conv.Chosen[modeChoice]
	pending := slices.ContainsFunc(conv.Offer.Choices, func(c agent.Choice) bool { return c.ID == modeChoice && c.Current != chosen })
	switch {
	case chosen != "" && pending && conv.State != agent.Running:
		return ""
	case view.EditRules.Reach == "" || !conv.Offer.Asks:
		return conv.Offer.Manner
	case conv.Offer.Manner == agent.AsksBeforeActing:
		return "edits without asking"
	}
	return conv.Offer.Manner + "; edits without asking"
}
