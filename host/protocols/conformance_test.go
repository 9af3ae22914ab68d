package protocols_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
	"agentdesk/host/protocols"
	"agentdesk/storage/folders"
)

// A trial is one conversation with one peer, through a real controller.
type trial struct {
	*testing.T
	*hosttest.Desk
	peer
	stage
	options hosttest.Options
	can     agent.Abilities
	id      string
}

// overAll runs a check on every backend to which it applies.
func overAll(t *testing.T, applies func(*trial) bool, check func(*trial)) {
	for _, p := range peers() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			tr := &trial{T: t, peer: p, gate: make(chan struct{}), stopped: make(chan struct{}),
				options: hosttest.Options{Paths: folders.PathsIn(t.TempDir()), Protocols: protocols.All()}}
			address := p.start(t, &tr.stage)
			tr.Desk = hosttest.Open(t, tr.options)
			tr.id = tr.Chat(address)
			tr.can = tr.View(tr.id).Abilities
			if applies == nil || applies(tr) {
				check(tr)
			}
		})
	}
}

func (tr *trial) ask(prompt string) (run string) {
	return tr.Say(tr.id, cmp.Or(tr.prompts[prompt], prompt))
}

func (tr *trial) relaunch() {
	tr.Quit()
	tr.Desk = hosttest.Open(tr.T, tr.options)
}

// ends checks how a run ends, and that the store then has one prompt and this one answer.
func (tr *trial) ends(run, text string, state agent.State) agent.Message {
	tr.Helper()
	tr.Ended(tr.id, run)
	messages, err := tr.Store().Transcript(tr.id)
	tr.Must(err)
	if len(messages) != 2 || messages[1].Text() != text || messages[1].State != state {
		tr.Fatalf("want %q, %s; the store has %+v, of which the last failed with %v", text, state, messages, messages[len(messages)-1].Failure)
	}
	return messages[1]
}

func TestEveryProtocolHasAPeer(t *testing.T) {
	for _, p := range protocols.All() {
		typed := p.Example != "" && !p.Abilities(agent.Profile{}).Calls
		if typed && !slices.ContainsFunc(peers(), func(peer peer) bool { return strings.HasPrefix(peer.name, p.Kind) }) {
			t.Errorf("%s: has no peer in this suite", p.Kind)
		}
	}
}

func TestStream(t *testing.T) {
	overAll(t, nil, func(tr *trial) {
		run := tr.ask(wait)
		tr.Shows(tr.id, "one ")
		close(tr.gate)
		tr.ends(run, "one two", agent.Done)
	})
}

func TestStop(t *testing.T) {
	overAll(t, nil, func(tr *trial) {
		run := tr.ask(wait)
		tr.Shows(tr.id, "one ")
		tr.Stop(tr.id)
		if m := tr.ends(run, "one ", agent.Stopped); tr.can.Unstoppable != (m.Failure != nil) {
			tr.Errorf("the answer ends with the notice %v", m.Failure)
		}
		if tr.can.Unstoppable || tr.unaware {
			return
		}
		select {
		case <-tr.stopped:
		case <-time.After(agenttest.Patience):
			tr.Error("the agent was not stopped")
		}
	})
}

func TestError(t *testing.T) {
	overAll(t, nil, func(tr *trial) {
		state := agent.Failed
		if tr.prompts != nil {
			state = agent.Interrupted // that agent dies
		}
		if m := tr.ends(tr.ask(fail), "one ", state); !strings.Contains(m.Failure.Text, "out of cheese") {
			tr.Errorf("the failure is %+v", m.Failure)
		}
	})
}

func TestApproval(t *testing.T) {
	for name, approved := range map[string]bool{"approved": true, "denied": false} {
		t.Run(name, func(t *testing.T) {
			overAll(t, func(tr *trial) bool { return tr.asks }, func(tr *trial) {
				run := tr.ask(approve)
				tr.Must(tr.Answer(tr.Waiting(1)[0].Key, approvals.Decision{Approved: approved}))
				tr.ends(run, verdict(approved), agent.Done)
				if log, err := tr.Store().Decisions("", -1); err != nil || len(log) != 1 || log[0].Decision.Approved != approved {
					tr.Errorf("the record has %+v, %v", log, err)
				}
			})
		})
	}
}

func TestResumeAnAnswer(t *testing.T) {
	overAll(t, func(tr *trial) bool { return tr.can.Resume && !tr.can.Tethered }, func(tr *trial) {
		run := tr.ask(wait)
		tr.Shows(tr.id, "one ")
		tr.relaunch()
		close(tr.gate)
		tr.ends(run, "one two", agent.Done)
	})
}

func TestResumeARequest(t *testing.T) {
	overAll(t, func(tr *trial) bool { return tr.can.Resume && tr.asks }, func(tr *trial) {
		run := tr.ask(approve)
		tr.Waiting(1)
		tr.relaunch()
		tr.Must(tr.Answer(tr.Waiting(1)[0].Key, approvals.Decision{Approved: true}))
		tr.ends(run, verdict(true), agent.Done)
	})
}
