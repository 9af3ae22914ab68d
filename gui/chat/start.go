package chat

import (
	"fyne.io/fyne/v2"

	"agentdesk/agent/backends/demo"
	"agentdesk/agent/controller"
	"agentdesk/gui/access"
	"agentdesk/gui/files"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
)

const (
	startWidth         = 640
	startHeadingHeight = 92
)

// A startHeading stands above the composer of a conversation that has not begun. It picks the
// project and the agent.
type startHeading struct {
	kit.Panel
	title, branch, manner  *kit.Label
	project, agent, place  *kit.Button
	branchSign, mannerSign *kit.Icon
}

func newStartHeading(chooseProject, chooseAgent, choosePlace func(under fyne.CanvasObject)) *startHeading {
	h := &startHeading{title: kit.NewLabel("", kit.Style{Size: 22, Bold: true}),
		branch: kit.NewLabel("", kit.Small()), branchSign: kit.NewIcon(icons.Branch, kit.Muted),
		manner: kit.NewLabel("", kit.Small()), mannerSign: kit.NewIcon(icons.Shield, kit.Muted)}
	h.project = kit.NewButton("", kit.Outlined, func() { chooseProject(h.project) })
	h.agent = kit.NewButton("", kit.Outlined, func() { chooseAgent(h.agent) })
	h.place = kit.NewButton("", kit.Outlined, func() { choosePlace(h.place) })
	h.place.Icon, h.place.Arrow, h.place.Tip = icons.Branch, true, "Work in this folder, or in a worktree"
	h.project.Icon, h.project.Arrow, h.agent.Arrow = icons.Folder, true, true
	h.project.Annotate, h.agent.Annotate, h.place.Annotate = access.Named("Project"), access.Named("Agent"), access.Named("Place")
	h.Init(h, func(size fyne.Size) {
		const gap, middle = 8, startHeadingHeight - 26
		kit.PlaceLeft(h.title, 0, 20, size.Width)
		left := kit.PlaceLeft(h.project, 0, middle, size.Width*0.4) + gap
		left = kit.PlaceLeft(h.agent, left, middle, size.Width*0.4) + gap
		if h.place.Visible() {
			left = kit.PlaceLeft(h.place, left, middle, size.Width-left)
		}
		left += 4
		if h.branchSign.Visible() {
			left = kit.PlaceLeft(h.branchSign, left, middle, size.Width) + 3
		}
		left = kit.PlaceLeft(h.branch, left, middle, (size.Width-left)/2)
		left = kit.PlaceLeft(h.mannerSign, left+gap, middle, size.Width) + 3
		kit.PlaceLeft(h.manner, left, middle, size.Width-left)
	}, h.title, h.project, h.agent, h.place, h.branchSign, h.branch, h.mannerSign, h.manner)
	return h
}

func (h *startHeading) set(view controller.View) {
	conv := view.Conversation
	title, project, tip := "What shall we work on?", "No project", ""
	if conv.Agent == demo.Name {
		title = "Welcome to AgentDesk"
	}
	if conv.Folder != "" {
		project, tip = kit.FolderName(conv.Folder), kit.FolderPath(conv.Folder)
	}
	h.project.Tip = tip
	place, branch := "", branchOf(view)
	if offersWorktree(view) {
		place, branch = placeOf(view), ""
	}
	moved := kit.SetVisible(h.place, place != "") || place != h.place.Text
	if !moved && title == h.title.Text && project == h.project.Text && conv.Agent == h.agent.Text && branch == h.branch.Text && mannerOf(view) == h.manner.Text {
		return
	}
	h.title.SetText(title)
	h.project.SetText(project)
	h.agent.SetText(conv.Agent)
	h.place.SetText(place)
	h.branch.SetText(branch)
	kit.SetVisible(h.branchSign, h.branch.Text != "")
	h.manner.SetText(mannerOf(view))
	kit.SetVisible(h.mannerSign, h.manner.Text != "")
	h.Refresh()
}

// chooseProject offers the projects that have conversations, the latest first.
func (p *Pane) chooseProject(under fyne.CanvasObject) {
	o, current := p.options.Controller.Overview(), p.view.Checkout.Project
	picks := []kit.Pick{{Label: "Open a folder…", Do: p.chooseFolder}}
	if !p.view.Program {
		picks = append(picks, kit.Pick{Label: "No project", Chosen: current == "", Do: func() {
			p.restart(controller.Create{Agent: p.view.Conversation.Agent})
		}})
	}
	offered := map[string]bool{"": true}
	offer := func(project string) {
		if !offered[project] {
			offered[project] = true
			picks = append(picks, kit.Pick{Label: kit.FolderName(project), Detail: kit.FolderPath(project), Chosen: project == current,
				Do: func() { p.SwitchProject(project) }})
		}
	}
	offer(current)
	for _, conv := range o.Conversations {
		offer(o.Projects[conv.Folder])
	}
	p.showPicker(under, "Search the projects", picks)
}

func (p *Pane) chooseFolder() {
	p.askForFolder("The folder that the agent works in", p.SwitchProject)
}

func (p *Pane) askForFolder(title string, chosen func(folder string)) {
	p.options.Files.Folder(title, p.withPath(chosen))
}

// withPath returns what follows a file dialog. It calls use unless the user has cancelled.
func (p *Pane) withPath(use func(path string)) files.Chosen {
	return func(path string, err error) {
		p.options.Report(err)
		if path != "" {
			use(path)
		}
		p.Focus()
	}
}

// SwitchProject starts a chat in a folder, with the agent and the model that its project last had.
func (p *Pane) SwitchProject(folder string) {
	p.restart(controller.Create{Folder: folder, LastAgent: true})
}

// SwitchAgent starts a chat with an agent, in the same folder.
func (p *Pane) SwitchAgent(name string) {
	p.restart(controller.Create{Agent: name, Folder: p.view.Conversation.Folder})
}

// restart opens a new conversation. What was typed comes along, if it was to be a first prompt.
func (p *Pane) restart(create controller.Create) {
	if p.Begun() {
		p.options.Start(create)
		return
	}
	order, folder := p.view.Changes.Worktree, p.view.Conversation.Folder
	p.TakeAlong(func() { p.options.Start(create) })
	if order != nil && create.Folder == folder {
		p.do(controller.OrderWorktree{Conversation: p.id, Order: order})
	}
}

// TakeAlong moves the unsent prompt to the conversation that move opens.
func (p *Pane) TakeAlong(move func()) {
	typed, attached := p.Drafts.Take(), p.attached[p.id]
	delete(p.attached, p.id)
	move()
	p.attached[p.id] = append(attached, p.attached[p.id]...)
	p.showAttachments()
	p.Drafts.Put(typed)
}
