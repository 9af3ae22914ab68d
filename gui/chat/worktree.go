package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
	"agentdesk/gui/turns"
	"agentdesk/storage/settings"
	"agentdesk/workspace"
)

// offersWorktree reports whether a conversation that has not begun could have one.
func offersWorktree(view controller.View) bool {
	return view.Program && view.Checkout.Branch != "" && view.Changes.Origin == ""
}

// placeOf says where the conversation is to work.
func placeOf(view controller.View) string {
	if order := view.Changes.Worktree; order != nil {
		return "New worktree from " + turns.Gist(cmp.Or(order.From, view.Checkout.Branch))
	}
	return branchOf(view)
}

// withWorktreeSetup reads the project's set-up from the settings file as it is now.
func (p *Pane) withWorktreeSetup(then func(agent.WorktreeSetup, []string)) {
	var (
		setup    agent.WorktreeSetup
		branches []string
	)
	id, view := p.id, p.view
	p.options.Pump.Go(func(ctx context.Context) error {
		saved, unread := p.options.Launcher.File.Load()
		listed, err := p.options.Controller.Get(ctx, controller.ListBranches{Folder: view.Conversation.Folder})
		setup, branches = saved.WorktreeSetup(view.Checkout.Project), listed
		return errors.Join(unread, err)
	}, func(err error) {
		if !p.failed(err) && id == p.id && p.starting && !kit.Covered(p.options.Canvas) {
			then(setup, branches)
		}
	})
}

// choosePlace offers the folder itself, or a worktree from any branch.
func (p *Pane) choosePlace(under fyne.CanvasObject) {
	p.withWorktreeSetup(func(setup agent.WorktreeSetup, branches []string) {
		id, ordered, current := p.id, p.view.Changes.Worktree, p.view.Checkout.Branch
		picks := []kit.Pick{
			{Label: "This folder", Detail: "on " + turns.Gist(current), Chosen: ordered == nil, Do: func() { p.do(controller.OrderWorktree{Conversation: id}) }},
		}
		for _, branch := range branches {
			pick := kit.Pick{Label: "New worktree from " + turns.Gist(branch), Chosen: ordered != nil && ordered.From == branch, Do: func() {
				p.do(controller.OrderWorktree{Conversation: id, Order: &agent.WorktreeOrder{From: branch, WorktreeSetup: setup}})
			}}
			if branch == current {
				picks = slices.Insert(picks, 1, pick)
			} else {
				picks = append(picks, pick)
			}
		}
		picks = append(picks, kit.Pick{Label: "Set up worktrees…", Detail: turns.Gist(setup.Command), Do: func() { p.editWorktreeSetup(setup) }})
		p.showPicker(under, "Search the branches", picks)
	})
}

func (p *Pane) editWorktreeSetup(setup agent.WorktreeSetup) {
	var modal *kit.Modal
	id, project := p.id, p.view.Checkout.Project
	patterns, command := kit.NewCodeArea(".env", 2), kit.NewCodeArea("npm ci", 2)
	patterns.MaxRows, command.MaxRows = 4, 4
	patterns.SetText(strings.Join(setup.Copy, "\n"))
	command.SetText(setup.Command)
	problem := kit.NewText("", kit.Style{Tone: kit.Bad})
	save := func() {
		setup := agent.WorktreeSetup{Copy: filledLines(patterns.Text()), Command: strings.TrimSpace(command.Text())}
		p.options.Pump.Do(func() error {
			return p.options.Launcher.File.Update(func(s *settings.Settings) error {
				s.SetWorktreeSetup(project, setup)
				return workspace.CheckPatterns(setup.Copy)
			})
		}, func(err error) {
			if err != nil {
				problem.SetText(err.Error())
				modal.Fit()
				return
			}
			modal.Close()
			if order := p.options.Controller.View(id).Changes.Worktree; order != nil {
				p.do(controller.OrderWorktree{Conversation: id, Order: &agent.WorktreeOrder{From: order.From, WorktreeSetup: setup}})
			}
		})
	}
	modal = kit.NewModal(p.options.Canvas, 560, kit.Column(14, kit.NewText("Worktrees of "+kit.FolderName(project), kit.Heading()),
		kit.NewField("Ignored files to copy", patterns, "A path or a pattern on each line. A new worktree has only what is committed.").Container,
		kit.NewField("Set-up command", command, "It runs in each new worktree, before the first prompt.").Container, problem,
		kit.Buttons(nil, kit.NewButton("Cancel", kit.Outlined, func() { modal.Close() }), kit.NewButton("Save", kit.Primary, save))))
	modal.OnClosed = p.Focus
	modal.Open()
	p.options.Canvas.Focus(patterns)
}

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
