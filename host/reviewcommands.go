package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/storage"
	"agentdesk/workspace"
)

// reviewCommands are the commands that read a conversation's changes, comment on them and commit them.
type reviewCommands struct{ *session }

func (s reviewCommands) register(conn *link.Conn) {
	conn.Handle(s.recordAhead)
	conn.HandleGet(s.readChanges)
	conn.HandleGet(s.readReview)
	conn.HandleGet(s.readDiff)
	conn.HandleStream(s.readPatch)
	conn.Handle(s.sendComments)
	conn.Handle(func(_ context.Context, c controller.SetComments) error {
		return s.store.SetComments(c.Conversation, c.Comments)
	})
	conn.HandleGet(func(ctx context.Context, c controller.ListUncommitted) ([]string, error) {
		return workspace.Uncommitted(ctx, c.Root)
	})
	conn.HandleGet(func(ctx context.Context, c controller.Commit) (string, error) {
		return workspace.Commit(ctx, c.Root, c.Paths, c.Message, c.Environ)
	})
}

// recordAhead replies at once. If the folder cannot be recorded, the prompt will try again and say why.
func (s reviewCommands) recordAhead(_ context.Context, ahead controller.RecordAhead) error {
	h := s.host
	conv, err := s.store.Conversation(ahead.Conversation)
	if err == nil && conv.Folder != "" && !h.conversation(conv.ID).awaitsWorktree() {
		h.spawn(func() {
			_ = h.snapshot(h.ctx, conv.Folder, (*workspace.Recorder).Prepare, func(string, string) error { return nil })
		})
	}
	return err
}

func (s reviewCommands) readChanges(_ context.Context, read controller.ReadChanges) (agent.Changes, error) {
	conv, err := s.store.Conversation(read.Conversation)
	if err != nil {
		return agent.Changes{}, err
	}
	return s.host.changesOf(conv.Summary)
}

// reviewed returns the checkpoint of a turn, or of all for 0, with its Detail.
func (s reviewCommands) reviewed(ctx context.Context, conversation string, turn int) (storage.Checkpoint, error) {
	none := storage.Checkpoint{Detail: &storage.CheckpointDetail{}}
	list, err := s.host.checkpointsOf(conversation)
	if err != nil {
		return none, err
	}
	if turn != 0 {
		list, err = s.host.recordedTurn(list, conversation, turn)
	} else {
		list = slices.DeleteFunc(list, func(c storage.Checkpoint) bool { return c.Kind != storage.OfAll })
	}
	if err != nil || len(list) == 0 {
		return none, err
	}
	c := list[0]
	detail, err := s.store.CheckpointDetail(c.ID)
	c.Detail = &detail
	if err != nil || len(list) == 1 {
		return c, err
	}
	// The agent has gone on working after its answer.
	err = s.host.withRecorder(ctx, c.Root, func(rec *workspace.Recorder) (err error) {
		var delta workspace.Delta
		for i := 0; i < len(list) && err == nil; i++ {
			delta, err = rec.Combine(delta, deltaOf(list[i]))
		}
		return errors.Join(err, describe(rec, &c, delta))
	})
	return c, err
}

// recordedTurn gives the checkpoints of one turn's runs. It has none if the turn changed nothing.
func (h *Host) recordedTurn(list checkpointList, conversation string, turn int) (checkpointList, error) {
	runs := list.turns(turn, turn)
	if len(runs) > 0 && runs[0].Unrecorded {
		return nil, errors.New(runs[0].Note)
	}
	count, err := h.store.CountTurns(conversation)
	if err == nil && len(runs) == 0 && (turn < 1 || turn > count) {
		err = fmt.Errorf("there is no turn %d; the conversation has %s", turn, agent.Count(count, "turn"))
	}
	return runs, err
}

func (s reviewCommands) readReview(ctx context.Context, read controller.ReadReview) (agent.Review, error) {
	c, err := s.reviewed(ctx, read.Conversation, read.Turn)
	return agent.Review{Root: c.Root, Tally: c.Tally, Changed: c.Detail.Changed, LeftOut: c.Detail.LeftOut}, err
}

func (s reviewCommands) readDiff(ctx context.Context, read controller.ReadDiff) (diff agent.FileDiff, err error) {
	err = s.host.withRecorder(ctx, read.Root, func(rec *workspace.Recorder) (err error) {
		diff, err = rec.Diff(read.File)
		return err
	})
	return diff, err
}

func (s reviewCommands) readPatch(ctx context.Context, read controller.ReadPatch, yield func(controller.Page) error) error {
	c, err := s.reviewed(ctx, read.Conversation, read.Turn)
	if err != nil || c.Files == 0 {
		return err
	}
	w := bufio.NewWriterSize(pageWriter(yield), pageSize)
	return errors.Join(s.host.checkpoints.WritePatch(ctx, w, c.Root, deltaOf(c)), w.Flush())
}

func (s reviewCommands) sendComments(ctx context.Context, send controller.SendComments) error {
	conv, unread := s.store.Conversation(send.Conversation)
	pending, err := s.store.Pending(conv.ID)
	if err = errors.Join(unread, err); err != nil || len(pending.Comments) == 0 {
		return err
	}
	list, _ := s.host.checkpointsOf(conv.ID) // without it, paths are as the review shows them
	root, folder := list.withID(conv.ID).Root, workspace.Resolved(conv.Folder)
	prompt := agent.CommentsPrompt(pending.Comments, func(name string) string {
		if path, err := filepath.Rel(folder, workspace.Join(root, name)); err == nil && workspace.Contains(root, folder) {
			return path
		}
		return name
	})
	if err := turnCommands(s).send(ctx, controller.Send{Conversation: conv.ID, Run: send.Run, Prompt: prompt}); err != nil {
		return err
	}
	return s.store.SetComments(conv.ID, nil)
}
