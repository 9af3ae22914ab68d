package host

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/workspace"
)

// lastAgent is the one that was last used in the project of a new conversation, unless it has been removed.
func (s *session) lastAgent(ctx context.Context, create controller.Create) string {
	last := s.lastInProject(create, "")
	if last.Agent == "" {
		return ""
	}
	if description, err := s.conn.Get(ctx, controller.Describe{Agent: last.Agent}); err != nil || description.Orphaned {
		return ""
	}
	return last.Agent
}

// lastInProject gives the conversation before a new one, with an agent or with any, or else the zero value.
func (s *session) lastInProject(create controller.Create, agentName string) (last agent.Conversation) {
	folders, err := s.foldersBeside(create.Folder)
	if err == nil {
		last, err = s.store.LastIn(folders, agentName, create.Conversation)
	}
	s.host.report(err)
	return last
}

// foldersBeside lists the folders of conversations that are in the same project as this one.
func (s *session) foldersBeside(folder string) ([]string, error) {
	if folder == "" {
		return []string{""}, nil
	}
	folders, err := s.store.Folders()
	project := workspace.Locate(folder).Project
	return slices.DeleteFunc(folders, func(other string) bool { return workspace.Locate(other).Project != project }), err
}

func checkFolder(folder string) error {
	if !filepath.IsAbs(folder) || workspace.Locate(folder).Gone {
		return errors.New(folder + " is not a folder")
	}
	return nil
}

func (s conversationCommands) moveFolder(_ context.Context, move controller.MoveFolder) error {
	if err := checkFolder(move.To); err != nil {
		return err
	}
	if !workspace.Locate(move.From).Gone {
		return errors.New(move.From + " is still there, so its conversations stay in it")
	}
	return s.store.MoveFolder(move.From, filepath.Clean(move.To))
}

// checkouts remembers where folders are, since a listing is read after every change.
type checkouts map[string]agent.Checkout

// lookAgain reads the disk.
func (l checkouts) lookAgain(folder string) agent.Checkout {
	l[folder] = workspace.Locate(folder)
	return l[folder]
}

// projects gives the project of each folder that these conversations have.
func (l checkouts) projects(conversations []agent.Summary) map[string]string {
	projects := map[string]string{}
	for _, conv := range conversations {
		if conv.Folder == "" {
			continue
		}
		checkout, known := l[conv.Folder]
		if !known {
			checkout = l.lookAgain(conv.Folder)
		}
		projects[conv.Folder] = checkout.Project
	}
	return projects
}

// worktrees gives those of their folders that are in a worktree. It follows a call of projects.
func (l checkouts) worktrees(conversations []agent.Summary) map[string]bool {
	worktrees := map[string]bool{}
	for _, conv := range conversations {
		if l[conv.Folder].IsWorktree() {
			worktrees[conv.Folder] = true
		}
	}
	return worktrees
}

// markIfUnwatched is for a run that ends.
func (c *conversation) markIfUnwatched() {
	c.mu.Lock()
	unwatched := c.readers == 0
	c.mu.Unlock()
	if unwatched {
		c.host.report(c.host.store.MarkUnread(c.id))
	}
}
