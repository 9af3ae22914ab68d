package chat

import (
	"cmp"

	"agentdesk/agent/controller"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
)

func (p *Pane) showHeader() {
	conv, status := p.view.Conversation, turns.Gist(p.view.Status)
	if kit.SetVisible(p.panel, !p.starting) {
		p.Header.Refresh()
	}
	if p.starting { // which says the rest itself
		p.Header.Set(conv.Title, status)
		return
	}
	facts := []kit.Fact{{Text: conv.Agent, Minor: true}}
	if conv.Folder != "" {
		facts = append(facts,
			kit.Fact{Icon: icons.Folder, Text: kit.FolderName(cmp.Or(p.view.Changes.Origin, conv.Folder)), Minor: true},
			kit.Fact{Icon: icons.Branch, Text: branchOf(p.view), Minor: true})
	}
	if p.view.Changes.Origin != "" {
		facts = append(facts, kit.Fact{Text: "worktree"})
	}
	facts = append(facts, kit.Fact{Icon: icons.Shield, Text: mannerOf(p.view)})
	if conv.Place.Resolved {
		facts = append(facts, kit.Fact{Icon: icons.Tick, Text: "resolved"})
	}
	p.Header.Set(cmp.Or(conv.Title, "New chat"), status, facts...)
}

func branchOf(view controller.View) string { return turns.Gist(view.Checkout.Branch) }
