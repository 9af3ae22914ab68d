package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
)

var errReplayGone = errors.New("the events of this run are no longer kept; its answer is in the history")

// An attachment sends one run to one client.
type attachment struct {
	*session
	log    *runLog
	name   string    // the run's id, as the client has it
	oneOff socket.ID // set in its place for a one-off prompt
	full   bool
	offset int64           // of the last event sent
	called map[string]bool // the requests put to the client, by key
}

func (s *session) attachRun(f frame) {
	a := &attachment{session: s, name: f.RunID, full: f.Full, offset: max(f.After, 0)}
	var wish *start
	if f.Type == socket.TypeRun {
		wish, a.offset = &start{chat: cmp.Or(f.ChatID, s.chat), prompt: f.Prompt, recipe: f.ChatID != ""}, 0
	}
	a.begin(wish, f.Policy)
}

func (s *session) attachPrompt(f frame) {
	a := &attachment{session: s, name: s.promptName(f.ID), oneOff: f.ID}
	a.begin(&start{chat: s.chat, prompt: *cmp.Or(f.Text, new(""))}, agent.Cancel)
}

// promptName names the run of a one-off prompt, whose id counts within its connection only.
func (s *session) promptName(id socket.ID) string { return fmt.Sprint(s.id, "/", id) }

func (a *attachment) begin(wish *start, policy agent.Policy) {
	err := errors.New("the frame has no runId")
	if a.name != "" {
		a.log, err = a.logFor(a.name, wish)
	}
	if err == nil && a.log.rebuilt && a.offset > 0 && !a.full {
		err = errReplayGone
	}
	if err != nil {
		a.sendFrame(frame{Frame: socket.Frame{Type: socket.TypeFailed, Error: err.Error()}})
		return
	}
	if policy == agent.Cancel {
		a.mortal[a.name] = true
	}
	a.start("run "+a.name, a.follow)
}

// follow replays what the client lacks, repeats the waiting calls, and goes on live.
func (a *attachment) follow(ctx context.Context) {
	a.called = map[string]bool{}
	// A rebuilt log starts with a restatement, which is right after any offset.
	next := a.offset
	if a.log.rebuilt {
		next = 0
	}
	for {
		entries, waiting, grown := a.log.read()
		ended := len(entries) > 0 && entries[len(entries)-1].event.Kind == agent.End
		if next > int64(len(entries)) {
			a.sendFrame(frame{Frame: socket.Frame{Type: socket.TypeFailed, Error: "the run has no event at this offset"}})
			return
		}
		if ended {
			a.updateCalls(nil)
		}
		for ; next < int64(len(entries)); next++ {
			if !a.writable(ctx) {
				return
			}
			a.sendFrame(a.frameOf(entries[next]))
		}
		if ended {
			return
		}
		a.updateCalls(waiting)
		select {
		case <-ctx.Done():
			return
		case <-grown:
		}
	}
}

func (a *attachment) sendFrame(f frame) {
	if a.offset++; a.oneOff == "" {
		f.RunID, f.Offset = a.name, a.offset
	}
	f.ID = a.oneOff
	a.send(f)
}

// dialect picks between the two published names of a thing.
func dialect[T any](a *attachment, guide, recipe T) T {
	if a.log.recipe {
		return recipe
	}
	return guide
}

// frameOf gives each event a frame that a plain client knows, if only as empty text: one
// that it ignored would look like a gap.
func (a *attachment) frameOf(e entry) frame {
	f := frame{Frame: socket.Frame{Type: dialect(a, socket.TypeToken, socket.TypeText)}, Text: &e.text}
	switch end := e.event; {
	case end.Failure != nil:
		f.Type, f.Error = socket.TypeFailed, end.Failure.Text
	case end.Kind == agent.End && a.oneOff != "":
		f.Type = socket.TypeEnd
	case end.Kind == agent.End:
		f.Type = socket.TypeDone
	case e.label != "" && a.log.recipe:
		f.Type, f.Label = socket.TypeTool, e.label
	}
	if a.full && e.event.Kind != agent.Text {
		f.Event, f.Text = &e.event, nil
	}
	return f
}
