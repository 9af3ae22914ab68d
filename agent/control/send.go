package control

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/storage"
)

// MaxPrompt leaves room, within one frame, for a prompt's escapes and its envelope.
const MaxPrompt = agent.MaxFrame / 4

var errNoPrompt = errors.New("there is no prompt to ask again")

// A Job is a stored turn with all that a process needs to run it.
type Job struct {
	Conversation string
	Run          string
	Launch       Launch
	Replace      bool // stop the run before it
	Insist       bool // start even if the run before it does not complete
}

// Send stores a prompt and starts its run, or queues it behind the live one. It returns the
// run's id once the prompt is safe; what goes wrong later shows in the conversation.
func (c *Controller) Send(conversation, prompt string, files ...agent.File) (run string, err error) {
	run = agent.NewID()
	return run, c.send(conversation, storage.Queued{ID: run, Prompt: prompt, Files: files}, false)
}

// SendAs is Send for a caller that names the run and waits for it: if queued, it starts
// however the run before it ends.
func (c *Controller) SendAs(conversation, run, prompt string, files ...agent.File) error {
	return c.send(conversation, storage.Queued{ID: run, Prompt: prompt, Files: files}, true)
}

func (c *Controller) send(conversation string, q storage.Queued, insist bool) error {
	switch {
	case strings.TrimSpace(q.Prompt) == "" && len(q.Files) == 0:
		return errors.New("the prompt is empty")
	case len(q.Prompt) > MaxPrompt:
		return fmt.Errorf("the prompt is longer than the limit of %d MiB", MaxPrompt>>20)
	}
	title := agent.TitleOf(q.Prompt)
	for _, f := range q.Files {
		if err := Takes(c.abilitiesIn(conversation), f); err != nil {
			return err
		}
		title = cmp.Or(title, f.Name)
	}
	return c.enqueue(conversation, title, q, insist)
}

// abilitiesIn gives none for a conversation that cannot be read; the next step says why.
func (c *Controller) abilitiesIn(conversation string) agent.Abilities {
	conv, _ := c.store.Conversation(conversation)
	return c.abilitiesOf(conv.Agent)
}

// Retry asks the last prompt again. An earlier partial answer stays, where possible as a version.
func (c *Controller) Retry(conversation string) (run string, err error) {
	end, err := c.store.Page(conversation, storage.Newest, 1)
	if err != nil || len(end) == 0 {
		return "", errors.Join(errNoPrompt, err)
	}
	last, _ := c.store.LastRun(conversation) // a copied conversation has none
	q := storage.Queued{ID: agent.NewID(), Again: last.Prompt}
	switch {
	case last.State == agent.Running:
		return "", errors.New("the agent is still answering")
	case c.abilitiesIn(conversation).Mirror:
		return c.retryMirrored(conversation, end[0])
	case end[0].Role == agent.User:
		q.Again = end[0].ID
	case c.abilitiesIn(conversation).Branches:
		return c.Regenerate(conversation, end[0].ID)
	case last.ID == "":
		prompt, err := c.promptOf(end[0])
		if err != nil {
			return "", err
		}
		q.Again = prompt.ID
	case last.Prompt == "":
		return c.FollowRun(conversation, last.Remote)
	}
	if survives(last) && q.Again == last.Prompt && last.Failure != nil && last.Failure.Cause == agent.Transport {
		q.Remote = last.Remote // the run may be alive, and a server starts each id once only
	}
	return q.ID, c.enqueue(conversation, "", q, true)
}

// promptOf returns the nearest prompt at or before a message.
func (c *Controller) promptOf(m storage.Entry) (_ storage.Entry, err error) {
	for err == nil && m.Role != agent.User {
		if m.Parent == "" {
			return m, errNoPrompt
		}
		m, err = c.store.Entry(m.Parent)
	}
	return m, err
}

// FollowRun shows, from its start, a run that another client began on the agent's server.
func (c *Controller) FollowRun(conversation, remote string) (run string, err error) {
	conv, err := c.store.Conversation(conversation)
	switch remote = strings.TrimSpace(remote); {
	case err != nil:
		return "", err
	case remote == "":
		return "", errors.New("the run's id is empty")
	case !c.abilitiesOf(conv.Agent).Resume:
		return "", fmt.Errorf("%s cannot follow a run by its id", conv.Agent)
	}
	run = agent.NewID()
	return run, c.enqueue(conversation, agent.TitleOf("Run "+remote), storage.Queued{ID: run, Remote: remote}, true)
}

func (c *Controller) enqueue(conversation, title string, q storage.Queued, insist bool) error {
	defer c.markSending(conversation, q.ID)()
	err := c.with(conversation, func(th *thread) error {
		c.mu.Lock()
		if q.Replaces == "" { // otherwise the reader is at an old message
			th.trim()
		}
		c.mu.Unlock()
		return c.store.Enqueue(conversation, title, q)
	})
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.overview.Trouble = nil
	c.mu.Unlock()
	// The prompt is safe now, so the sender must not take a failure as its loss.
	c.report(c.dispatch(conversation, q.ID, insist))
	return nil
}

func (c *Controller) markSending(conversation, run string) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	th := c.thread(conversation)
	th.sending = append(th.sending, run)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		th.sending = slices.DeleteFunc(th.sending, func(id string) bool { return id == run })
		c.wake()
	}
}

// SendQueued starts a queued turn as soon as the conversation is free, however the run before it ends.
func (c *Controller) SendQueued(conversation, run string) error {
	defer c.markSending(conversation, run)()
	return c.dispatch(conversation, run, true)
}

// Unqueue removes a turn that has not started.
func (c *Controller) Unqueue(conversation, run string) error {
	return c.with(conversation, func(*thread) error { return c.store.Unqueue(conversation, run) })
}

// dispatch gives a queued turn to the process that should run it.
func (c *Controller) dispatch(conversation, run string, insist bool) error {
	conv, err := c.store.Conversation(conversation)
	if err != nil {
		return err
	}
	job := Job{Conversation: conversation, Run: run, Launch: c.launchFor(conv)}
	job.Replace = job.Launch.Abilities.Replace
	c.mu.Lock()
	r := c.thread(conversation).live
	job.Insist = insist || job.Replace || r == nil || r.ended || r.stopping
	c.mu.Unlock()
	return c.hand(job)
}

func (c *Controller) hand(job Job) error {
	if job.Launch.needsHost() && c.opts.Peers != nil {
		taken, err := c.opts.Peers.Hand(job)
		if taken {
			return c.with(job.Conversation, func(*thread) error { return nil })
		}
		if err != nil {
			// Begin starts a turn once only, whoever has the job.
			c.log.Warn("the background host cannot be reached, so the run stays in this process", "error", err)
		}
	}
	return c.Take(job)
}

// Take runs a job in this process, as soon as its conversation is free.
func (c *Controller) Take(job Job) error {
	return c.with(job.Conversation, func(th *thread) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.closing.Err() != nil {
			return errClosed
		}
		th.pending = append(slices.DeleteFunc(th.pending, func(j Job) bool { return j.Run == job.Run }), job)
		return nil
	})
}

// Stop ends a conversation's live run, wherever it is. What has arrived stays.
func (c *Controller) Stop(conversation string) error { return c.stopIf(conversation, "") }

// StopRun stops one run, or removes it from the queue if it has not started.
func (c *Controller) StopRun(conversation, run string) error {
	if err := c.Unqueue(conversation, run); err != nil {
		c.report(err) // a full disk must not keep a run from stopping
	}
	return c.stopIf(conversation, run)
}

func (c *Controller) stopIf(conversation, id string) error {
	c.mu.Lock()
	r := c.thread(conversation).live
	if r == nil || id != "" && r.ID != id {
		c.mu.Unlock()
		return nil
	}
	r.stopping = true
	c.mu.Unlock()
	return c.stop(r)
}

func (c *Controller) stop(r *run) error {
	if r.own() {
		c.mu.Lock()
		defer c.mu.Unlock()
		var failure *agent.Failure
		if r.launch.Abilities.Unstoppable {
			failure = &agent.Failure{Cause: agent.Unstopped, Text: "This agent cannot be stopped. Whatever else it says will be added to the conversation."}
		}
		c.end(r, agent.Stopped, failure)
		return nil
	}
	if c.opts.Peers == nil || r.Owner == "" {
		return errors.New("another AgentDesk process runs this, and cannot be reached; stop it there")
	}
	return c.opts.Peers.Stop(r.Owner, r.ID)
}
