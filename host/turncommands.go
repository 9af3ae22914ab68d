package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
)

var errNoPrompt = errors.New("there is no prompt to ask again")

// turnCommands are the commands that queue and stop turns.
type turnCommands struct{ *session }

func (s turnCommands) register(conn *link.Conn) {
	conn.Handle(s.send)
	conn.Handle(s.edit)
	conn.Handle(s.regenerate)
	conn.Handle(s.retry)
	conn.Handle(s.resend)
	conn.Handle(s.followRemote)
	conn.Handle(s.sendQueued)
	conn.Handle(func(_ context.Context, c controller.Unqueue) error {
		if s.host.conversation(c.Conversation).hasLeft(c.Run) {
			return errors.New("the agent has that prompt already; stop the run to keep it from acting on it")
		}
		return s.unqueue(c.Conversation, c.Run)
	})
	conn.Handle(s.stop)
}

// queuing says how a turn is queued.
type queuing struct {
	title                 string // for a conversation that has none
	insist, wasDraft, now bool
	patient               bool // as in a turn
}

// enqueue stores a turn and, unless it is held, lines it up.
func (s turnCommands) enqueue(conversation string, q agent.Queued, how queuing) error {
	c := s.host.conversation(conversation)
	var t *turn
	if !q.Held && !s.hasRun(q.ID) {
		t = c.schedule(s.session, q, how.insist)
	}
	if err := s.store.Enqueue(conversation, how.title, q, how.wasDraft); err != nil {
		c.unschedule(t.is)
		return err
	}
	if how.now {
		c.hurry(q.ID, how.patient)
	}
	s.prepare(c, t)
	return nil
}

// hasRun reports whether a turn has begun already, as it may have when a command is repeated.
func (s turnCommands) hasRun(id string) bool {
	_, err := s.store.Run(id)
	return err == nil
}

func (s turnCommands) send(ctx context.Context, send controller.Send) error {
	q := agent.Queued{ID: send.Run, Prompt: send.Prompt, Files: send.Files, Held: send.Hold, KeepsEvents: send.Served}
	if send.Mentions && !s.hasRun(send.Run) {
		var err error
		if q, err = s.withMentions(ctx, send.Conversation, send.Folder, q); err != nil {
			return err
		}
	}
	title, err := s.check(ctx, send.Conversation, q)
	if err != nil {
		return err
	}
	return s.enqueue(send.Conversation, q, queuing{title: title, insist: send.Insist, wasDraft: send.WasDraft, now: send.Now})
}

// check refuses a prompt that cannot be sent, and makes a title of one that can.
func (s turnCommands) check(ctx context.Context, conversation string, q agent.Queued) (title string, err error) {
	switch {
	case strings.TrimSpace(q.Prompt) == "" && len(q.Files) == 0:
		return "", errors.New("the prompt is empty")
	case len(q.Prompt) > controller.MaxPrompt:
		return "", fmt.Errorf("the prompt is longer than the limit of %d MiB", controller.MaxPrompt>>20)
	case len(q.Files) == 0:
		return agent.TitleOf(q.Prompt), nil
	}
	// If the sender has gone, it is better to keep the prompt unchecked than to lose it.
	if conv, description, gone := s.describe(ctx, conversation); gone == nil {
		for _, f := range q.Files {
			err = cmp.Or(err, description.Abilities.In(conv).Takes(f))
		}
	}
	return promptTitle(q.Prompt, q.Files), err
}

func (s turnCommands) edit(ctx context.Context, edit controller.Edit) error {
	if s.hasRun(edit.Run) {
		return nil
	}
	old, err := s.replaceable(ctx, edit.Conversation, edit.Message, agent.User)
	q := agent.Queued{ID: edit.Run, Prompt: edit.Prompt, Files: old.Files(), Replaces: edit.Message}
	if err == nil {
		q, err = s.withMentions(ctx, edit.Conversation, "", q)
	}
	if err == nil {
		_, err = s.check(ctx, edit.Conversation, q)
	}
	if err != nil {
		return err
	}
	return s.enqueue(edit.Conversation, q, queuing{insist: true})
}

func (s turnCommands) regenerate(ctx context.Context, regenerate controller.Regenerate) error {
	if s.hasRun(regenerate.Run) {
		return nil
	}
	answer := regenerate.Message
	old, err := s.replaceable(ctx, regenerate.Conversation, answer, agent.Assistant)
	// An agent may have answered one prompt in several messages, which are replaced together.
	for err == nil && old.Role != agent.User {
		answer = old.ID
		old, err = s.store.Entry(old.Parent)
	}
	if err != nil {
		return err
	}
	return s.enqueue(regenerate.Conversation, agent.Queued{ID: regenerate.Run, Again: old.ID, Replaces: answer}, queuing{insist: true})
}

// replaceable returns a message of which a new version can be made.
func (s turnCommands) replaceable(ctx context.Context, conversation, id string, role agent.Role) (agent.Entry, error) {
	conv, description, err := s.describe(ctx, conversation)
	if err != nil {
		return agent.Entry{}, err
	}
	entry, err := s.store.Entry(id)
	switch {
	case err != nil:
	case !description.Abilities.Branches:
		err = fmt.Errorf("%s keeps the history itself, so it cannot be changed here", conv.Agent)
	case conv.State == agent.Running:
		err = errors.New("wait for the answer to end, or stop it")
	case entry.Role != role || !entry.Shown:
		err = errors.New("that message cannot be replaced")
	}
	return entry, err
}

func (s turnCommands) retry(ctx context.Context, retry controller.Retry) error {
	id := retry.Conversation
	if s.hasRun(retry.Run) {
		return nil
	}
	_, description, unknown := s.describe(ctx, id)
	end, err := s.store.Page(id, agent.Newest, 1)
	if err = cmp.Or(unknown, err); err != nil || len(end) == 0 {
		return errors.Join(errNoPrompt, err)
	}
	last, _ := s.store.LastRun(id) // a copied conversation has none
	q := agent.Queued{ID: retry.Run, Again: last.Prompt}
	switch {
	case last.State == agent.Running || len(s.host.conversation(id).scheduled()) > 0:
		return errors.New("the agent is still answering")
	case description.Abilities.Mirror:
		return s.retryMirrored(ctx, retry, end[0])
	case end[0].Role == agent.User:
		q.Again = end[0].ID
	case description.Abilities.Branches:
		return s.regenerate(ctx, controller.Regenerate{Conversation: id, Run: q.ID, Message: end[0].ID})
	case last.Prompt == "" && last.Remote != "":
		return s.followRemote(ctx, controller.FollowRemote{Conversation: id, Run: q.ID, Remote: last.Remote})
	case last.Prompt == "":
		prompt, err := s.promptOf(end[0])
		if err != nil {
			return err
		}
		q.Again = prompt.ID
	}
	q.Remote = stillGoing(last, q.Again)
	return s.enqueue(id, q, queuing{insist: true})
}

// stillGoing gives the id on the wire of a prompt's last run, if that may be alive: a server starts
// each id once only.
func stillGoing(last agent.Run, prompt string) string {
	if last.Survives() && last.Prompt == prompt && last.Failure != nil && last.Failure.Cause == agent.Transport {
		return last.Remote
	}
	return ""
}

// retryMirrored is retry for a server that answers each prompt once.
func (s turnCommands) retryMirrored(ctx context.Context, retry controller.Retry, last agent.Entry) error {
	id, run := retry.Conversation, retry.Run
	switch {
	case last.Role == agent.User && last.Delivery != agent.Sent:
		return s.resend(ctx, controller.Resend{Conversation: id, Run: run, Message: last.ID})
	case last.Failure != nil && last.Failure.Cause != agent.Own: // the fault was here, and the turn may be going on there
		return s.followRemote(ctx, controller.FollowRemote{Conversation: id, Run: run, Remote: run})
	}
	prompt, err := s.promptOf(last)
	if err != nil {
		return err
	}
	return s.send(ctx, controller.Send{Conversation: id, Run: run, Prompt: prompt.Text(), Insist: true})
}

// promptOf returns the nearest prompt at or before a message.
func (s turnCommands) promptOf(m agent.Entry) (_ agent.Entry, err error) {
	for err == nil && m.Role != agent.User {
		if m.Parent == "" {
			return m, errNoPrompt
		}
		m, err = s.store.Entry(m.Parent)
	}
	return m, err
}

func (s turnCommands) resend(_ context.Context, resend controller.Resend) error {
	if s.hasRun(resend.Run) {
		return nil
	}
	d, unread := s.store.Since(resend.Conversation, agent.Newest)
	entry, err := s.store.Entry(resend.Message)
	// A second click must queue nothing.
	underWay := d.Unfinished != nil && d.Unfinished.Prompt == resend.Message ||
		slices.ContainsFunc(d.Queued, func(q agent.Queued) bool { return q.Again == resend.Message && q.ID != resend.Run })
	if err = cmp.Or(unread, err); err != nil || entry.Delivery == agent.Sent || underWay {
		return errors.Join(errors.New("that message is sent already"), err)
	}
	return s.enqueue(resend.Conversation, agent.Queued{ID: resend.Run, Again: resend.Message}, queuing{insist: true})
}

func (s turnCommands) followRemote(ctx context.Context, follow controller.FollowRemote) error {
	conv, description, err := s.describe(ctx, follow.Conversation)
	remote := strings.TrimSpace(follow.Remote)
	switch {
	case err != nil:
		return err
	case remote == "":
		return errors.New("the run's id is empty")
	case !description.Abilities.Resume:
		return fmt.Errorf("%s cannot follow a run by its id", conv.Agent)
	}
	return s.enqueue(conv.ID, agent.Queued{ID: follow.Run, Remote: remote}, queuing{title: agent.TitleOf("Run " + remote), insist: true})
}

func (s turnCommands) sendQueued(_ context.Context, send controller.SendQueued) error {
	if c := s.host.conversation(send.Conversation); !s.hasRun(send.Run) {
		t := c.schedule(s.session, agent.Queued{ID: send.Run}, true)
		if send.Now {
			c.hurry(send.Run, false)
		}
		s.prepare(c, t)
	}
	return nil
}

func (s turnCommands) unqueue(conversation, id string) error {
	err := s.store.Unqueue(conversation, id)
	s.host.conversation(conversation).unschedule(func(t *turn) bool { return t.id == id })
	return err
}

// stop acts in memory first, so that a full or slow disk cannot keep a run from stopping.
func (s turnCommands) stop(_ context.Context, stop controller.Stop) error {
	c := s.host.conversation(stop.Conversation)
	if c.hasLeft(stop.Run) { // only to stop the turn that it steers stops it
		stop.Run = ""
	}
	if c.stop(stop.Run) == nil && stop.Run != "" {
		s.host.report(s.unqueue(stop.Conversation, stop.Run))
	}
	return nil
}

// stop ends the run with an id, or for "" whichever is live or about to start. It returns the run,
// if one was live.
func (c *conversation) stop(id string) *run {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.live
	// With no run in their way, the turns that are scheduled are the ones that the user sees starting.
	starting := r == nil || r.ctx.Err() != nil || r.unprompted
	c.turns = slices.DeleteFunc(c.turns, func(t *turn) bool { return t.id == id || id == "" && starting })
	c.announce()
	if r == nil || id != "" && r.ID != id {
		return nil
	}
	r.stop()
	return r
}
