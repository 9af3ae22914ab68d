package host

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/workspace"
)

var errNoWorktree = errors.New("the conversation has no worktree of its own")

// worktreeCommands are the commands that order and remove worktrees.
type worktreeCommands struct{ *session }

func (s worktreeCommands) register(conn *link.Conn) {
	conn.Handle(s.order)
	conn.HandleGet(s.inspect)
	conn.Handle(s.remove)
	conn.HandleGet(func(ctx context.Context, c controller.ListBranches) ([]string, error) {
		return workspace.Branches(ctx, c.Folder)
	})
}

func (s worktreeCommands) order(ctx context.Context, c controller.OrderWorktree) error {
	conv, description, err := s.describe(ctx, c.Conversation)
	if err != nil || c.Order == nil {
		return errors.Join(err, s.store.OrderWorktree(c.Conversation, nil))
	}
	if description.Folder == "" {
		return errors.New("only an agent that is a program on this machine can work in a worktree")
	}
	if conv.State != "" {
		return errors.New("a conversation keeps the folder that it began in; start a new one")
	}
	if _, err := workspace.StartOf(ctx, conv.Folder, c.Order.From); err != nil {
		return err
	}
	if err := workspace.CheckPatterns(c.Order.Copy); err != nil {
		return err
	}
	return s.store.OrderWorktree(conv.ID, c.Order)
}

func (h *Host) worktreeOf(conversation string) (*workspace.Worktree, error) {
	conv, err := h.store.Conversation(conversation)
	if err != nil {
		return nil, err
	}
	if w := h.worktrees.Find(conv.Folder); w != nil {
		return w, nil
	}
	return nil, errNoWorktree
}

// outsideWorktrees leads from one of AgentDesk's worktrees to the folder that it was made from.
func (h *Host) outsideWorktrees(folder string) string {
	if w := h.worktrees.Find(folder); w != nil {
		return w.InOrigin(folder)
	}
	return folder
}

// linkedInside has the files that a prompt mentions lead into its worktree, which may be newer than the prompt.
func (h *Host) linkedInside(folder string, files []agent.File) []agent.File {
	w := h.worktrees.Find(folder)
	if w == nil {
		return files
	}
	files = slices.Clone(files)
	for i, f := range files {
		if address, err := url.Parse(f.Link); err == nil && f.Link != "" && !strings.Contains(address.Path, filepath.ToSlash(w.Folder)) {
			address.Path = strings.Replace(address.Path, filepath.ToSlash(w.Chosen), filepath.ToSlash(w.Inside(w.Chosen)), 1)
			files[i].Link = address.String()
		}
	}
	return files
}

func (s worktreeCommands) inspect(ctx context.Context, c controller.InspectWorktree) (state agent.WorktreeState, err error) {
	w, err := s.host.worktreeOf(c.Conversation)
	if err != nil {
		return state, err
	}
	err = s.host.withRecorder(ctx, w.Origin, func(rec *workspace.Recorder) (err error) {
		state, err = rec.Inspect(w)
		return err
	})
	return state, err
}

func (s worktreeCommands) remove(ctx context.Context, c controller.RemoveWorktree) error {
	h := s.host
	w, err := h.worktreeOf(c.Conversation)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	// While this is held, no turn gets past its first checkpoint.
	return h.withRecorder(ctx, workspace.Resolved(w.Folder), func(*workspace.Recorder) error {
		inside, err := s.store.ConversationsIn(w.Folder)
		if err = errors.Join(err, h.refuseIfAtWork(w.Folder)); err != nil {
			return err
		}
		for _, conv := range inside {
			h.conversation(conv.ID).closeBackend()
		}
		err = h.withRecorder(ctx, w.Origin, func(rec *workspace.Recorder) error { return rec.Remove(w, c.Ignored) })
		for i := 0; i < len(inside) && err == nil; i++ {
			err = s.store.Relocate(inside[i].ID, w.InOrigin(inside[i].Folder))
		}
		return err
	})
}

// removeUnusedWorktree says why, if the worktree stays.
func (h *Host) removeUnusedWorktree(ctx context.Context, w *workspace.Worktree) error {
	if inside, err := h.store.ConversationsIn(w.Folder); err != nil || len(inside) > 0 {
		return errors.Join(errors.New("another conversation works in it"), err)
	}
	return h.withRecorder(ctx, w.Origin, func(rec *workspace.Recorder) error { return rec.Remove(w, nil) })
}

// awaitsWorktree reports whether the conversation's folder is about to change.
func (c *conversation) awaitsWorktree() bool {
	pending, _ := c.host.store.Pending(c.id) // a store that fails says so at the prompt
	return pending.Worktree != nil
}

// enterFolder readies the folder for a prompt: it makes any worktree that was ordered, and takes a checkpoint.
func (r *run) enterFolder() error {
	store := r.host.store
	pending, err := store.Pending(r.Conversation)
	if err == nil && pending.Worktree != nil && r.launch.Failure == nil {
		err = r.makeWorktree(*pending.Worktree)
	}
	if err != nil {
		return err
	}
	conv, err := store.Conversation(r.Conversation)
	if r.host.worktrees.Find(conv.Folder) != nil { // it may be newer than the launch
		r.mu.Lock()
		r.launch.Folder = conv.Folder
		r.mu.Unlock()
	}
	r.recordBefore((*workspace.Recorder).Snapshot)
	return err
}

// makeWorktree goes on where an earlier run has left off.
func (r *run) makeWorktree(order agent.WorktreeOrder) error {
	h := r.host
	conv, err := h.store.Conversation(r.Conversation)
	if err != nil {
		return err
	}
	r.setStatus("Making a worktree…")
	defer r.setStatus("")
	w := h.worktrees.Find(conv.Folder)
	if w == nil {
		if w, err = h.worktrees.Add(r.ctx, conv.Folder, conv.Summary, order); err != nil {
			return agent.Failf(agent.Own, "The worktree could not be made: %v", err)
		}
		r.conv.closeBackend()
		if err := h.store.Relocate(conv.ID, w.Inside(conv.Folder)); err != nil {
			return err
		}
	}
	if order.Command != "" {
		r.setStatus("Setting up the worktree…")
		r.setUp(w.Folder, order.Command)
	}
	if err := w.NotePrepared(r.ctx); err != nil {
		return err
	}
	return h.store.OrderWorktree(conv.ID, nil)
}

// setUp runs a project's set-up command, and shows it as a call. If it fails, the agent still gets its turn.
func (r *run) setUp(folder, command string) {
	const id, longest = "worktree-setup", 1 << 20
	show := func(call agent.ToolCall, more string) {
		call.ID = id
		r.emit(agent.Event{Kind: agent.Tool, Tool: &call, Text: more})
	}
	show(agent.ToolCall{Name: "Set up the worktree", Kind: agent.CommandCall, Subject: command, Progress: agent.Working}, "")
	p, err := child.StartShell(command, folder, r.launch.Environ)
	if err != nil {
		show(agent.ToolCall{Progress: agent.Errored}, err.Error())
		return
	}
	defer p.Stop()
	defer context.AfterFunc(r.ctx, p.Stop)()
	_ = p.Stdin.Close() // nobody could answer a question
	lines := bufio.NewScanner(io.LimitReader(p.Stdout, longest))
	lines.Buffer(nil, longest+1) // a progress bar is one long line
	for lines.Scan() {
		show(agent.ToolCall{}, p.Secrets.Redact(lines.Text())+"\n")
	}
	_, _ = io.Copy(io.Discard, p.Stdout)
	end := agent.ToolCall{Progress: agent.Completed, Exit: new(p.ExitCode())}
	if *end.Exit != 0 {
		end.Progress = agent.Errored
	}
	show(end, "")
}
