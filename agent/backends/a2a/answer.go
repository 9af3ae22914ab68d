package a2a

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const (
	cleanupTimeout = 5 * time.Second // for a stop, and for a look at a task after a failure
	pollEvery      = time.Second     // of a task that cannot be streamed
)

// An answer is one turn.
type answer struct {
	*backend
	*assembler
	turn agent.Turn

	status  a2a.TaskStatus
	sent    bool // a message of this turn may have reached the agent
	opening bool // nothing has come yet in answer to a message for a waiting task
	settled bool // the task has ended or waits for the user, or the agent answered with no task
}

func (a *answer) play(ctx context.Context) (err error) {
	switch {
	case !a.turn.Resume:
		err = a.send(ctx, a.prompt())
	case a.handle.Turn != a.turn.RunID:
		return agent.Failf(agent.Cut, "The run was lost before the agent had named its task.")
	default:
		err = a.rejoin(ctx)
	}
	for err == nil && a.status.State == a2a.TaskStateInputRequired && len(a.waiting) > 0 {
		err = a.confirm(ctx)
	}
	if errors.Is(err, errForgotten) {
		a.handle = handle{Context: a.handle.Context}
		a.remember()
	}
	if err != nil {
		return err
	}
	return a.outcome()
}

func (a *answer) prompt() *a2a.Message {
	m := &a2a.Message{ID: a.turn.RunID, Role: a2a.MessageRoleUser}
	text, files := a.turn.Message().Spoken() // many agents read only text parts
	if text != "" {
		m.Parts = append(m.Parts, a2a.NewTextPart(text))
	}
	for _, f := range files {
		m.Parts = append(m.Parts, &a2a.Part{Content: a2a.Raw(f.Data), Filename: f.Name, MediaType: f.BareType()})
	}
	return m
}

func (a *answer) send(ctx context.Context, m *a2a.Message) error {
	if err := a.connect(ctx); err != nil {
		return err
	}
	m.ContextID = a.handle.Context
	if a.handle.Waits || a.handle.Turn == a.turn.RunID {
		m.TaskID = a.handle.Task
	}
	a.sent, a.settled, a.opening = true, false, m.TaskID != "" && a.card.Capabilities.Streaming
	err := a.read(a.remote.SendStreamingMessage(ctx, &a2a.SendMessageRequest{Message: m,
		Config: &a2a.SendMessageConfig{ReturnImmediately: !a.card.Capabilities.Streaming && m.TaskID == ""}}), func() {})
	switch {
	case a.settled || ctx.Err() != nil:
		return cmp.Or(context.Cause(ctx), err)
	case a.handle.Turn == a.turn.RunID && (err == nil || wire.Passing(err)):
		return a.rejoin(ctx)
	case err == nil:
		err = agent.Failf(agent.Cut, "The stream ended before the agent had answered.")
	}
	if m.TaskID != "" && a.handle.Turn != a.turn.RunID && !errors.Is(err, errForgotten) {
		return a.recheck(ctx, err)
	}
	return err
}

// recheck looks at a waiting task whose prompt failed before any event. It may have ended unseen,
// and would then refuse every later prompt, in words that differ between servers.
func (a *answer) recheck(ctx context.Context, failure error) error {
	ctx, cancel := context.WithTimeout(ctx, cleanupTimeout)
	defer cancel()
	task, err := a.task(ctx)
	switch {
	case errors.Is(err, errForgotten):
		return err
	case err != nil || !task.Status.State.Terminal():
		return failure
	case promptIn(task, a.turn.RunID) >= 0: // only the reply was lost
		a.take(task)
		return nil
	}
	a.handle = handle{Context: a.handle.Context}
	a.remember()
	return agent.Failf(agent.Cut, "The task that waited for a reply has ended. Your next prompt starts a new one.")
}

func (a *answer) task(ctx context.Context) (*a2a.Task, error) {
	task, err := a.remote.GetTask(ctx, &a2a.GetTaskRequest{ID: a.handle.Task})
	if err != nil {
		return nil, a.explain(err)
	}
	return task, nil
}

func (a *answer) read(events iter.Seq2[a2a.Event, error], joined func()) error {
	for e, err := range events {
		if err != nil {
			return a.explain(err)
		}
		joined()
		if a.take(e) && len(a.waiting) == 0 { // an agent that asks may abort if we hang up first
			break
		}
	}
	return nil
}

// rejoin follows a task after a broken stream or a relaunch. One that has ended cannot be subscribed to.
func (a *answer) rejoin(ctx context.Context) error {
	return wire.Rejoin(ctx, a.client, func(joined func()) (bool, error) {
		err := a.connect(ctx)
		for err == nil && !a.settled {
			var task *a2a.Task
			if task, err = a.task(ctx); err != nil {
				break
			}
			joined()
			if !a.take(task) && a.card.Capabilities.Streaming {
				_ = a.read(a.remote.SubscribeToTask(ctx, &a2a.SubscribeToTaskRequest{ID: a.handle.Task}), joined) // the next look says what is wrong
			}
			if !a.settled {
				err = wire.Pause(ctx, pollEvery)
			}
		}
		return wire.Passing(err) && !errors.Is(err, errForgotten), err
	})
}

// take reports whether the event settles the turn.
func (a *answer) take(e a2a.Event) bool {
	if info := e.TaskInfo(); a.handle.Turn != a.turn.RunID || info.TaskID != "" && info.TaskID != a.handle.Task {
		a.adopt(info)
	}
	a.recognise(e)
	switch e := e.(type) {
	case *a2a.Message:
		a.message(e, e.ID != "" && a.byKey[e.ID] != nil) // one that we know is the whole message again
		a.settled = a.status.State == ""
	case *a2a.Task:
		a.snapshot(e, a.handle)
		a.setStatus(e.Status, !a.opening, a.statusMessage)
	case *a2a.TaskStatusUpdateEvent:
		a.setStatus(e.Status, true, a.message)
	case *a2a.TaskArtifactUpdateEvent:
		if e.Artifact != nil && a.artifact(e.Artifact, e.Append) && a.handle.Earlier[e.Artifact.ID] > 0 {
			delete(a.handle.Earlier, e.Artifact.ID)
			a.remember()
		}
	}
	a.opening = false
	return a.settled
}

func (a *answer) adopt(info a2a.TaskInfo) {
	next := handle{Context: cmp.Or(info.ContextID, a.handle.Context), Task: info.TaskID, Turn: a.turn.RunID, Gemini: a.handle.Gemini}
	if info.TaskID == a.handle.Task {
		next.Earlier, next.Question = a.handle.Parts, a.handle.Question
	}
	a.handle = next
	a.remember()
}

// setStatus takes a status. One that is not fresh still answers the turn before: the first thing
// that some servers stream is the task as it stood.
func (a *answer) setStatus(s a2a.TaskStatus, fresh bool, add func(m *a2a.Message, closing bool)) {
	if waits(s) && !fresh {
		return
	}
	a.status, a.settled = s, isSettled(s)
	if s.Message != nil && a.failure() == nil {
		add(s.Message, a.settled)
	}
}

func waits(s a2a.TaskStatus) bool {
	return s.State == a2a.TaskStateInputRequired || s.State == a2a.TaskStateAuthRequired
}

func isSettled(s a2a.TaskStatus) bool { return waits(s) || s.State.Terminal() }

// outcome notes what the next turn needs. A task that waits for input takes the next prompt.
func (a *answer) outcome() error {
	a.handle.Waits, a.handle.Parts = a.status.State != "" && !a.status.State.Terminal(), a.countParts(a.handle.Earlier)
	if a.status.Message != nil {
		a.handle.Question = a.status.Message.ID
	}
	a.remember()
	return a.failure()
}

func (a *answer) failure() error {
	said := func(usual string) string { return cmp.Or(textOf(a.status.Message), usual) }
	switch a.status.State {
	case a2a.TaskStateFailed:
		return agent.Failf(agent.Own, "%s", said("The task failed, and the agent gave no reason."))
	case a2a.TaskStateRejected:
		return agent.Failf(agent.Own, "%s", said("The agent declined the task."))
	case a2a.TaskStateCanceled:
		return agent.Failf(agent.Cut, "The task was cancelled on the agent's side.")
	case a2a.TaskStateAuthRequired:
		return agent.Failf(agent.Setup, "The agent needs you to sign in before it goes on. %s", said(""))
	}
	return nil
}

// stop cancels the task, and fails unless the agent is known to be at rest.
func (a *answer) stop(ctx context.Context) error {
	switch named := a.handle.Turn == a.turn.RunID; {
	case errors.Is(context.Cause(ctx), agent.ErrLeaving), !named && !a.sent, a.settled && a.handle.Task == "":
		return nil
	case a.handle.Task == "" || !named && !a.handle.Waits:
		return agent.Failf(agent.Unstopped, "The agent had not named its task yet, so the task could not be cancelled.")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	err := a.connect(ctx)
	if err == nil {
		err = a.cancel(ctx)
	}
	if err != nil {
		return agent.Failf(agent.Unstopped, "The task could not be cancelled. %v", err)
	}
	return nil
}

func (a *answer) cancel(ctx context.Context) error {
	task, err := a.remote.CancelTask(ctx, &a2a.CancelTaskRequest{ID: a.handle.Task})
	if err == nil && isSettled(task.Status) {
		return nil
	}
	// Servers also refuse to cancel a task that has just ended.
	if task, err := a.task(ctx); errors.Is(err, errForgotten) || err == nil && isSettled(task.Status) {
		return nil
	}
	if err != nil {
		return a.explain(err)
	}
	return errors.New("The agent says that it is still working.")
}
