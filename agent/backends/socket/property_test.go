package socket

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket/sockettest"
)

// An ordeal puts one run through random mishaps, storing events as the controller does.
type ordeal struct {
	*rig
	random *rand.Rand
	served *sockettest.Run
	events int      // that the server has numbered
	labels []string // that it has sent

	stored  []agent.Event // the run's own until wait returns
	emitted atomic.Int64
	cancel  context.CancelCauseFunc
	outcome chan error
}

func (o *ordeal) follow(resume bool) {
	turn := agent.Turn{RunID: "r-1", Prompt: "hi", Resume: resume}
	for _, e := range o.stored {
		turn.After = max(turn.After, e.Offset)
	}
	ctx, cancel := context.WithTimeout(o.t.Context(), agenttest.Patience)
	o.t.Cleanup(cancel)
	ctx, o.cancel = context.WithCancelCause(ctx)
	go func() {
		o.outcome <- o.backend.Run(ctx, turn, func(e agent.Event) {
			o.stored = append(o.stored, e)
			o.emitted.Add(1)
		})
	}()
}

// kill loses the last few events, as if they had not been stored yet, and resumes.
func (o *ordeal) kill() {
	o.cancel(agent.ErrLeaving)
	if err := <-o.outcome; err != nil && !errors.Is(err, agent.ErrLeaving) {
		o.t.Errorf("left with %v", err)
	}
	o.stored = o.stored[:max(0, len(o.stored)-o.random.IntN(4))]
	o.relaunch()
	o.follow(true)
}

func (o *ordeal) write() {
	o.events++
	o.served.Text([]string{"la ", "di ", "🙂", "\n", ""}[o.random.IntN(5)])
}

func (o *ordeal) mishap() {
	switch o.random.IntN(10) {
	case 0:
		o.server.Drop()
	case 1:
		o.kill()
	case 2:
		o.served.Lose(1 + o.random.IntN(3))
	case 3:
		o.served.Repeat(1+o.random.IntN(o.events), 1+o.random.IntN(o.events))
	case 4:
		o.events++
		o.labels = append(o.labels, fmt.Sprint("step ", o.events))
		o.served.Tool(o.labels[len(o.labels)-1])
	case 5:
		o.events++
		o.served.Event(map[string]any{"type": "novel"})
	case 6:
		o.catchUp()
	default:
		o.write()
	}
}

// catchUp waits for the client to be following, so that the next mishaps find it so.
func (o *ordeal) catchUp() {
	before := o.emitted.Load()
	o.served.Lose(0)
	o.write()
	agenttest.Eventually(o.t, "the client to catch up", func() bool { return o.emitted.Load() > before })
}

func (o *ordeal) folded() (text string, completed []string) {
	fold := agent.NewFold(agent.Message{})
	for _, e := range o.stored {
		_ = fold.Apply(e)
	}
	for _, p := range fold.Message().Parts {
		if p.Tool != nil && p.Tool.Progress == agent.Completed {
			completed = append(completed, p.Tool.Name)
		}
	}
	return fold.Message().Text(), completed
}

func TestTheAnswerEqualsTheServersWhateverHappens(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			o := &ordeal{rig: newRig(t, sockettest.Dialect(seed%2), quiet), random: rand.New(rand.NewPCG(seed, 1)), outcome: make(chan error, 1)}
			o.follow(false)
			o.server.Await(t, "run", 1)
			o.served = o.server.Runs()[0]
			o.write()
			for range 40 {
				o.mishap()
			}
			if seed%5 == 0 {
				o.endByRestart()
			} else {
				o.endWhole()
			}
			if runs := len(o.server.Runs()); runs != 1 || o.served.Cancelled() {
				t.Errorf("the prompt ran %d times, or was cancelled", runs)
			}
		})
	}
}

func (o *ordeal) endWhole() {
	o.served.Done("da")
	if o.random.IntN(2) == 0 {
		o.outcome <- <-o.outcome // killed after the final event
		o.kill()
	}
	err := <-o.outcome
	if text, labels := o.folded(); err != nil || text != o.served.Answer() || !slices.Equal(labels, o.labels) {
		o.t.Errorf("got %q %q, %v\nwant %q %q", text, labels, err, o.served.Answer(), o.labels)
	}
}

func (o *ordeal) endByRestart() {
	o.catchUp()
	o.server.Restart()
	wantCause(o.t, <-o.outcome, agent.Cut)
	if text, _ := o.folded(); !strings.HasPrefix(o.served.Answer(), text) {
		o.t.Errorf("%q does not begin %q", text, o.served.Answer())
	}
}
