package cli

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

// follow shows a run until it ends, and puts its requests to the user. It goes on to the runs of what
// the user tells the agent to do instead.
func (a *app) follow(ctx context.Context, f *face, conversation, run string, events bool) error {
	defer fmt.Fprintln(a.errOut, "Conversation:", conversation)
	q := &questioner{app: a, controller: f.Controller, conversation: conversation, runs: []string{run}}
	for {
		q.run, q.runs = q.runs[0], q.runs[1:]
		err := a.followRun(ctx, f, q, events)
		if failure, _ := errors.AsType[*agent.Failure](err); failure.AtStepLimit() && len(q.runs) == 0 {
			next, unsent := a.offerToGoOn(ctx, f, conversation)
			if next == "" || unsent != nil {
				return cmp.Or(unsent, err)
			}
			q.runs, err = []string{next}, nil
		}
		if len(q.runs) == 0 || ctx.Err() != nil {
			return err
		}
		if err != nil {
			fmt.Fprintln(a.errOut, err)
		}
	}
}

// offerToGoOn is for a run that has ended at the step limit. It returns the next run, if the user wants one.
// Piped input is meant for requests, so it never answers this.
func (a *app) offerToGoOn(ctx context.Context, f *face, conversation string) (run string, err error) {
	if !a.in.terminal {
		fmt.Fprintf(a.errOut, "To continue: agentdesk ask --conversation %s %s\n", conversation, agent.GoOn)
		return "", nil
	}
	if !a.confirm(ctx, fmt.Sprintf("The agent has taken %d steps, the limit for one turn. Continue?", agent.MaxRounds)) {
		return "", nil
	}
	run = agent.NewID()
	return run, f.Do(context.WithoutCancel(ctx), controller.Send{Conversation: conversation, Run: run, Prompt: agent.GoOn, Insist: true})
}

func (a *app) followRun(ctx context.Context, f *face, q *questioner, events bool) error {
	conversation, run := q.conversation, q.run
	follower := f.Follow(controller.Follow{Conversation: conversation, Run: run, Abridged: a.toTerminal && !events})
	defer follower.Close()
	p := &printer{app: a, events: events, fold: agent.NewFold(agent.Message{State: agent.Running}),
		calls: map[string]callStage{}, requests: map[string]bool{}}
	q.before, q.reached = p.endLine, p.requests
	defer p.close()

	const stopPatience = 15 * time.Second
	var tooLate <-chan time.Time
	for cancelled := ctx.Done(); ; {
		var left error
		select {
		case <-follower.Ready():
		case <-f.Changed():
		case line, ok := <-q.answers():
			q.takeLine(line, ok)
		case <-tooLate:
			left = fmt.Errorf("the run did not stop within %v", stopPatience)
		case <-cancelled:
			cancelled, tooLate = nil, time.After(stopPatience)
			if errors.Is(context.Cause(ctx), errInterrupt) {
				f.Start(controller.Stop{Conversation: conversation, Run: run}, func(link.Nothing, error) {}) // the run's end says how it went
			} else {
				left = errors.New("left before the run ended")
			}
		}
		progress, lost := follower.Take()
		if err := p.print(progress); err != nil {
			return err
		}
		overview := f.Overview()
		if p.end != nil && (p.end.State == agent.Done || overview.Trouble == nil) {
			p.endLine()
			a.printChanges(ctx, f, conversation, run)
			return outcome(*p.end)
		}
		if err := cmp.Or(left, lost, overview.Trouble); err != nil {
			return err
		}
		q.update(overview.Waiting)
	}
}

func outcome(end agent.Event) error {
	switch {
	case end.State == agent.Done:
		return nil
	case end.Failure != nil:
		return fmt.Errorf("%s: %w", strings.ToLower(end.Failure.Heading()), end.Failure)
	}
	return fmt.Errorf("the run was %s", end.State)
}
