package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/controller"
)

var errReplayGone = errors.New("the events of this run are no longer kept; its answer is in the history")

// An attachment sends one run to one client. An event's offset is its place among the run's stored
// events, from 1, so it is the same for every client and after any restart.
type attachment struct {
	*session
	target
	name   string    // the run's id, as the client has it
	oneOff socket.ID // set in its place for a one-off prompt
	full   bool
	offset int64           // of the last event sent
	called map[string]bool // the requests put to the client, by key

	text *plainText
	skip int64 // how many of the next events the client has already
}

func (s *session) attachRun(f frame) {
	a := &attachment{session: s, name: f.RunID, full: f.Full, offset: max(f.After, 0)}
	var request *runRequest
	if f.Type == socket.TypeRun {
		request, a.offset = &runRequest{chat: cmp.Or(f.ChatID, s.chat), prompt: f.Prompt, recipe: f.ChatID != ""}, 0
	}
	a.begin(request, f.Policy)
}

func (s *session) attachPrompt(f frame) {
	a := &attachment{session: s, name: s.promptName(f.ID), oneOff: f.ID}
	a.begin(&runRequest{chat: s.chat, prompt: *cmp.Or(f.Text, new(""))}, agent.Cancel)
}

// promptName names the run of a one-off prompt, whose id counts within its connection only.
func (s *session) promptName(id socket.ID) string { return fmt.Sprint(s.id, "/", id) }

func (a *attachment) begin(request *runRequest, policy agent.Policy) {
	err := errors.New("the frame has no runId")
	if a.name != "" {
		a.target, err = a.findOrStart(a.name, request)
	}
	if err == nil && !a.numbered && a.offset > 0 && !a.full {
		err = errReplayGone
	}
	if err != nil {
		a.fail(err)
		return
	}
	if policy == agent.Cancel {
		a.tied[a.name] = true
	}
	a.start("run "+a.name, func(ctx context.Context) {
		if request != nil {
			a.forwardLateCalls(ctx)
		}
		if err := a.follow(ctx, a.target, func(p controller.Progress) bool { return a.forward(ctx, p) }); err != nil {
			a.fail(err)
		}
		a.forgetIfStored(a.name)
	})
}

func (a *attachment) fail(err error) { a.sendFrame(frame{Type: socket.TypeFailed, Error: err.Error()}) }

// forward sends the events that the client lacks, and then the calls that wait. It reports whether
// there is more to come.
func (a *attachment) forward(ctx context.Context, p controller.Progress) (more bool) {
	if p.Fresh {
		a.text, a.skip = newPlainText(), 0
		if a.numbered { // otherwise it starts with a restatement, which is right after any offset
			a.skip = a.offset
		}
	}
	for _, e := range p.Events {
		added := a.text.add(e)
		switch e.Kind {
		case agent.Request, agent.Status, agent.Skip: // requests travel as calls
			continue
		case agent.End:
			a.updateCalls(nil)
			if e.Failure != nil { // a killed host may have sent more than it had stored
				a.skip = 0
			}
		}
		if a.skip > 0 {
			a.skip--
		} else if a.writable(ctx) {
			a.sendFrame(a.frameOf(e, added))
		}
	}
	if a.text.state == agent.Running {
		a.updateCalls(a.text.waiting)
		return true
	}
	if a.skip > 0 {
		a.fail(errors.New("the run has no event at this offset"))
	}
	return false
}

// forwardLateCalls puts to the client what the agent has asked since its last turn. The client's run
// cannot start before that is answered.
func (a *attachment) forwardLateCalls(ctx context.Context) {
	late, err := a.controller.Get(ctx, controller.FindRun{Conversation: a.conversation})
	if err != nil || late.State != agent.Running || late.Prompt != "" || late.ID == a.run {
		return
	}
	text := newPlainText()
	_ = a.follow(ctx, target{conversation: a.conversation, run: late.ID}, func(p controller.Progress) bool { // following its own run meets the same failure
		for _, e := range p.Events {
			text.add(e)
		}
		a.updateCalls(text.waiting)
		return text.state == agent.Running
	})
}

func (a *attachment) sendFrame(f frame) {
	a.offset++
	if a.oneOff == "" {
		f.RunID, f.Offset = a.name, a.offset
	}
	f.ID = a.oneOff
	a.send(f)
}

// dialect picks between the two published names of a thing.
func dialect[T any](a *attachment, guide, recipe T) T {
	if a.recipe {
		return recipe
	}
	return guide
}

// frameOf gives each event a frame that a plain client knows, if only as empty text: one
// that it ignored would look like a gap.
func (a *attachment) frameOf(e agent.Event, text string) frame {
	f := frame{Type: dialect(a, socket.TypeToken, socket.TypeText), Text: &text}
	switch {
	case e.Failure != nil:
		f.Type, f.Error = socket.TypeFailed, e.Failure.Text
	case e.Kind == agent.End && a.oneOff != "":
		f.Type = socket.TypeEnd
	case e.Kind == agent.End:
		f.Type = socket.TypeDone
	case e.Tool != nil && a.recipe:
		if call := a.text.fold.Tool(e.Tool.ID); !call.Progress.Final() && call.Name != "" {
			f.Type, f.Label = socket.TypeTool, call.Name
		}
	}
	if a.full && e.Kind != agent.Text {
		e.Parts = slices.DeleteFunc(slices.Clone(e.Parts), func(p agent.Part) bool { return p.Kind == agent.Request })
		f.Event, f.Text = &e, nil
	}
	return f
}
