package sockettest

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A Run is one answer, as the script writes it. Its methods may be called from any
// goroutine. After its end, nothing more is sent.
type Run struct {
	ID, ChatID, Prompt, Policy string

	server *Server
	oneOff json.RawMessage // the id of a one-off prompt
	ctx    context.Context
	stop   context.CancelFunc

	// The server's lock guards the rest.
	followers map[*peer]bool
	events    [][]byte
	usages    []object
	text      strings.Builder
	pieces    int
	topicOnly bool
	lose      int
	ended     bool
	cancelled bool
	forgotten bool
}

func (r *Run) lock() (unlock func()) {
	r.server.mu.Lock()
	return r.server.mu.Unlock
}

// Wait holds the run until gate yields or closes, and reports false if the run ended first.
// A nil gate holds it until it ends, so that the test can write the answer itself.
func (r *Run) Wait(gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-r.ctx.Done():
		return false
	}
}

// Text sends answer text, one event for each piece.
func (r *Run) Text(pieces ...string) {
	defer r.lock()()
	for _, piece := range pieces {
		r.write(r.inDialect("text", "token"), piece)
	}
}

// Tool sends an activity label.
func (r *Run) Tool(label string) { r.Event(object{"type": "tool", "label": label}) }

// Event sends any event, with the run's id and the next offset.
func (r *Run) Event(fields map[string]any) {
	defer r.lock()()
	r.publish(maps.Clone(fields))
}

// Done completes the run, after a last piece of text, which only Guide's final event carries.
func (r *Run) Done(text string) {
	defer r.lock()()
	r.complete(text)
}

// Fail ends the run with the agent's own error.
func (r *Run) Fail(message string) {
	defer r.lock()()
	r.publish(object{"type": "failed", "error": message})
	r.end()
}

// Lose keeps the next n events without sending them, which leaves a gap.
func (r *Run) Lose(n int) {
	defer r.lock()()
	r.lose = n
}

// Repeat sends the events at these offsets again.
func (r *Run) Repeat(offsets ...int) {
	defer r.lock()()
	for _, offset := range offsets {
		r.broadcast(r.events[offset-1])
	}
}

// Usage puts the run's total cost on its status topic.
func (r *Run) Usage(costUSD float64) {
	defer r.lock()()
	r.usages = append(r.usages, object{"type": "usage", "runId": r.ID, "costUsd": costUSD})
	for p := range r.server.peers {
		if p.topics[r.topic()] {
			p.send(r.topicEvent(len(r.usages)))
		}
	}
}

// SetTopicOnly keeps text out of the run's events, so that only its tokens topic has it.
func (r *Run) SetTopicOnly(only bool) {
	defer r.lock()()
	r.topicOnly = only
}

// Answer is the text so far, as the server has it.
func (r *Run) Answer() string {
	defer r.lock()()
	return r.text.String()
}

// Cancelled reports whether the client, or its policy, stopped the run.
func (r *Run) Cancelled() bool {
	defer r.lock()()
	return r.cancelled
}

func (r *Run) inDialect(recipe, guide string) string {
	if r.server.options.Dialect == Recipe {
		return recipe
	}
	return guide
}

func (r *Run) write(eventType, text string) {
	if r.ended {
		return
	}
	r.text.WriteString(text)
	r.pieces++
	for p := range r.server.peers {
		if p.topics[r.tokensTopic()] {
			p.send(encode(object{"type": "event", "topic": r.tokensTopic(), "seq": r.pieces, "text": text}))
		}
	}
	if !r.topicOnly || eventType == "done" {
		r.publish(object{"type": eventType, "text": text})
	}
}

func (r *Run) publish(event object) {
	if r.ended {
		return
	}
	if r.oneOff != nil {
		event["id"] = r.oneOff
	} else {
		event["runId"], event["offset"] = r.ID, len(r.events)+1
	}
	r.events = append(r.events, encode(event))
	if r.lose > 0 {
		r.lose--
		return
	}
	r.broadcast(r.events[len(r.events)-1])
}

func (r *Run) broadcast(frame []byte) {
	for p := range r.followers {
		p.send(frame)
	}
}

func (r *Run) complete(text string) {
	r.lose = 0 // nothing would follow to show the gap
	final := "done"
	if r.oneOff != nil {
		final = "end"
	}
	if final == "done" && r.server.options.Dialect == Guide {
		r.write(final, text)
	} else {
		if text != "" {
			r.write(r.inDialect("text", "token"), text)
		}
		r.publish(object{"type": final})
	}
	r.end()
}

func (r *Run) cancel() {
	r.cancelled = r.cancelled || !r.ended
	for _, c := range slices.Clone(r.server.calls) {
		if c.run == r {
			c.settle(Reply{Withdrawn: true}, true)
		}
	}
	r.complete("")
}

func (r *Run) end() {
	r.ended = true
	r.stop()
}

func (r *Run) topic() string { return "run:" + r.ID + ":status" }

func (r *Run) tokensTopic() string { return "run:" + r.ID + ":tokens" }

func (r *Run) topicEvent(seq int) []byte {
	return encode(object{"type": "event", "topic": r.topic(), "seq": seq, "message": r.usages[seq-1]})
}

func (r *Run) replayTopic(p *peer, after int64) {
	if after == 0 || int(after) > len(r.usages) {
		p.send(encode(object{"type": "snapshot", "topic": r.topic(), "seq": len(r.usages), "messages": append([]object{}, r.usages...)}))
		return
	}
	for seq := int(after) + 1; seq <= len(r.usages); seq++ {
		p.send(r.topicEvent(seq))
	}
}
