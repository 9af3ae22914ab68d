package settings

import (
	"path/filepath"
	"slices"

	"agentdesk/agent"
)

// Worktrees says how new worktrees of one project are set up. It is here and not in the repository,
// so that only the user can name a command.
type Worktrees struct {
	Project string `toml:"project"`
	agent.WorktreeSetup
}

func (w Worktrees) isFor(project string) bool {
	folder, _ := Absolute(w.Project) // without a home folder it matches nothing
	target, _ := filepath.EvalSymlinks(folder)
	return w.Project != "" && (folder == project || target == project)
}

// WorktreeSetup is that of a project. It reads the disk.
func (s Settings) WorktreeSetup(project string) agent.WorktreeSetup {
	for _, w := range s.Worktrees {
		if w.isFor(project) {
			return w.WorktreeSetup
		}
	}
	return agent.WorktreeSetup{}
}

// SetWorktreeSetup replaces it.
func (s *Settings) SetWorktreeSetup(project string, setup agent.WorktreeSetup) {
	s.Worktrees = slices.DeleteFunc(s.Worktrees, func(w Worktrees) bool { return w.isFor(project) })
	if len(setup.Copy) > 0 || setup.Command != "" {
		s.Worktrees = append(s.Worktrees, Worktrees{project, setup})
	}
}
