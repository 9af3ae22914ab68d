package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/storage/export"
)

// storeCommands are the commands that read the store, and import.
type storeCommands struct{ *session }

func (s storeCommands) register(conn *link.Conn) {
	store := s.store
	conn.HandleGet(s.find)
	conn.HandleGet(s.findRun)
	conn.HandleStream(s.readTranscript)
	conn.HandleStream(s.index)
	conn.HandleStream(s.export)
	conn.HandleStream(s.backup)
	conn.HandleGet(func(context.Context, controller.List) ([]agent.Summary, error) { return store.Conversations(-1) })
	conn.HandleGet(func(_ context.Context, c controller.LastVisited) (agent.Summary, error) {
		return store.LastVisited(c.Agent)
	})
	conn.HandleGet(func(_ context.Context, c controller.ReadFile) (agent.File, error) {
		return store.WithData(c.Conversation, c.File)
	})
	conn.HandleGet(func(ctx context.Context, c controller.Search) ([]agent.Hit, error) {
		return store.Search(ctx, c.Text, c.Limit)
	})
	conn.HandleGet(func(_ context.Context, c controller.Merge) ([]agent.Outcome, error) {
		return store.Merge(c.Conversations)
	})
	conn.HandleGet(func(_ context.Context, c controller.MergeRules) (int, error) { return store.MergeRules(c.Rules) })
	conn.HandleGet(func(_ context.Context, c controller.UsesAgent) (bool, error) { return store.UsesAgent(c.Agent) })
}

func (s storeCommands) find(_ context.Context, find controller.Find) (agent.Summary, error) {
	found, err := s.store.Matching(find.Prefix)
	switch {
	case err != nil:
		return agent.Summary{}, err
	case len(found) == 0 || find.Prefix == "":
		return agent.Summary{}, fmt.Errorf("there is no conversation %q; `agentdesk list` shows them", find.Prefix)
	case len(found) > 1:
		return agent.Summary{}, fmt.Errorf("more than one conversation starts with %q; give more of its id", find.Prefix)
	}
	return found[0], nil
}

func (s storeCommands) findRun(_ context.Context, find controller.FindRun) (controller.Run, error) {
	if find.Run != "" {
		run, err := s.store.Run(find.Run)
		return s.runAsSeen(run), err
	}
	if find.Conversation != "" {
		run, err := s.store.LastRun(find.Conversation)
		return s.runAsSeen(run), err
	}
	run, err := s.store.RunToResume()
	if errors.Is(err, agent.ErrNotFound) {
		return controller.Run{}, errors.New("there is no run to resume")
	}
	return s.runAsSeen(run), err
}

func (s storeCommands) readTranscript(_ context.Context, read controller.ReadTranscript, yield func(agent.Message) error) error {
	_ = s.host.journal.flush() // it reports for itself
	messages, err := s.store.Transcript(read.Conversation)
	for i := 0; i < len(messages) && err == nil; i++ {
		err = yield(messages[i])
	}
	return err
}

func (s storeCommands) index(ctx context.Context, _ controller.Index, yield func(int) error) error {
	due, err := s.store.Unindexed()
	if err = errors.Join(err, yield(due)); err != nil {
		return err
	}
	return s.store.Index(ctx, nil)
}

func (s storeCommands) export(_ context.Context, c controller.Export, yield func(controller.Page) error) error {
	_ = s.host.journal.flush() // it reports for itself
	return export.Write(pageWriter(yield), s.store, c.Conversation, export.Format(c.Format))
}

func (s storeCommands) backup(ctx context.Context, c controller.Backup, yield func(controller.Page) error) error {
	_ = s.host.journal.flush() // it reports for itself
	w := bufio.NewWriterSize(pageWriter(yield), pageSize)
	count, err := export.Backup(ctx, w, s.store, c.Settings)
	if err = errors.Join(err, w.Flush()); err != nil {
		return err
	}
	return yield(controller.Page{Conversations: count})
}

// A pageWriter sends what is written to it in pages.
type pageWriter func(controller.Page) error

func (yield pageWriter) Write(data []byte) (int, error) {
	for page := range slices.Chunk(data, pageSize) {
		if err := yield(controller.Page{Data: page}); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
