package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
)

// conversationCommands are the commands that create, organise and delete conversations.
type conversationCommands struct{ *session }

func (s conversationCommands) register(conn *link.Conn) {
	store := s.store
	conn.Handle(s.create)
	conn.Handle(s.continueWith)
	conn.Handle(s.reset)
	conn.Handle(s.rename)
	conn.Handle(s.setFolder)
	conn.Handle(s.moveFolder)
	conn.Handle(s.trash)
	conn.HandleGet(s.showVersion)
	conn.Handle(func(_ context.Context, c controller.Choose) error {
		if err := agent.CheckChosen(c.Choice, c.Value); err != nil {
			return err
		}
		return store.Choose(c.Conversation, c.Choice, c.Value)
	})
	conn.Handle(func(_ context.Context, c controller.SetPinned) error {
		return store.SetPinned(c.Conversation, c.Pinned)
	})
	conn.Handle(func(_ context.Context, c controller.SetArchived) error {
		return store.SetArchived(c.Conversation, c.Archived)
	})
	conn.Handle(func(_ context.Context, c controller.Restore) error { return store.SetTrashed(c.Conversation, false) })
	conn.Handle(func(_ context.Context, c controller.Visit) error { return store.Visit(c.Conversation) })
	conn.Handle(func(_ context.Context, c controller.SetDraft) error { return store.SetDraft(c.Conversation, c.Text) })
	conn.HandleGet(func(_ context.Context, c controller.GetDraft) (string, error) { return store.Draft(c.Conversation) })
	conn.Handle(func(_ context.Context, c controller.RenameAgent) error { return store.RenameAgent(c.From, c.To) })
}

// create fixes a program's folder now, because an agent's memory of the conversation belongs to it.
func (s conversationCommands) create(ctx context.Context, create controller.Create) error {
	create.Folder = s.host.outsideWorktrees(create.Folder)
	if create.LastAgent {
		create.Agent = cmp.Or(s.lastAgent(ctx, create), create.Agent)
	}
	// A face that has gone cannot say, but what was typed in the conversation must still be kept.
	description, _ := s.conn.Get(ctx, controller.Describe{Agent: create.Agent})
	create.Folder = cmp.Or(create.Folder, description.Folder)
	if create.LastModel && create.Model == "" {
		create.Model = s.lastInProject(create, create.Agent).Chosen[agent.ModelChoice]
	}
	if err := s.store.Create(create.Conversation, create.Agent, create.Folder); err != nil || create.Model == "" {
		return err
	}
	return s.store.Choose(create.Conversation, agent.ModelChoice, create.Model)
}

func (s conversationCommands) continueWith(ctx context.Context, c controller.ContinueWith) error {
	if err := s.create(ctx, controller.Create{Conversation: c.Conversation, Agent: c.Agent}); err != nil {
		return err
	}
	if conv, err := s.store.Conversation(c.Conversation); err != nil || conv.Carried {
		return err
	}
	return s.store.Carry(c.From, c.Conversation)
}

func (s conversationCommands) reset(ctx context.Context, reset controller.Reset) error {
	conv, err := s.store.Conversation(reset.Conversation)
	if err != nil {
		return err
	}
	if err := s.store.Create(reset.Fresh, conv.Agent, conv.Folder); err != nil {
		return err
	}
	return s.host.conversation(conv.ID).delete(ctx)
}

func (s conversationCommands) rename(_ context.Context, rename controller.Rename) error {
	title := strings.Join(strings.Fields(rename.Title), " ")
	if title == "" {
		return errors.New("the title is empty")
	}
	return s.store.SetTitle(rename.Conversation, title)
}

func (s conversationCommands) setFolder(_ context.Context, set controller.SetFolder) error {
	if err := checkFolder(set.Folder); err != nil {
		return err
	}
	c := s.host.conversation(set.Conversation)
	c.changing.Lock()
	defer c.changing.Unlock()
	if _, err := s.store.LastRun(c.id); !errors.Is(err, agent.ErrNotFound) || len(c.scheduled()) > 0 {
		return errors.New("a conversation keeps the folder that it began in; start a new one")
	}
	return s.store.SetFolder(c.id, set.Folder)
}

func (s conversationCommands) showVersion(_ context.Context, show controller.ShowVersion) (position int64, err error) {
	entry, err := s.store.Entry(show.Message)
	if err == nil && !entry.Shown {
		err = s.store.Show(show.Conversation, show.Message)
	}
	return entry.Position, err
}

func (s conversationCommands) trash(_ context.Context, trash controller.Trash) error {
	if err := s.host.conversation(trash.Conversation).stopAndWait(); err != nil {
		return err
	}
	return s.store.SetTrashed(trash.Conversation, true)
}

// stopAndWait ends all work in the conversation, and returns once that is stored.
func (c *conversation) stopAndWait() error {
	const timeout = 15 * time.Second
	c.unschedule(func(*turn) bool { return true })
	c.changing.Lock() // a turn that is being begun is live after this
	r := c.stop("")
	c.changing.Unlock()
	if r != nil {
		select {
		case <-r.over:
		case <-time.After(timeout):
			return fmt.Errorf("the run did not stop within %v", timeout)
		}
	}
	c.closeBackend()
	return nil
}

// delete removes all of a conversation.
func (c *conversation) delete(ctx context.Context) error {
	if err := c.stopAndWait(); err != nil {
		return err
	}
	return c.host.deleteWithFiles(ctx, c.id)
}
