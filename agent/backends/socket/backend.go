// Package socket is the backend for agents behind a WebSocket, whose runs go on across
// connections. It reads both published dialects of the protocol at once.
//
// A conversation has one connection, because calls from the server name no run.
package socket

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const (
	heartbeat      = "ping"
	heartbeatReply = "pong"
	closeTimeout   = 1500 * time.Millisecond // how long Close tries to deliver what is owed
)

// Protocol describes the socket backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind:     "socket",
		Label:    "WebSocket",
		Example:  "wss://example.com/chat",
		Policy:   agent.Keep,
		Settings: []agent.Setting{agent.SetHello, agent.SetOneOff, agent.SetHeartbeat, agent.SetTopics, agent.SetCallTimeout},
		Abilities: func(p agent.Profile) agent.Abilities {
			return agent.Abilities{Resume: !p.OneOff, Follows: !p.OneOff, Replace: p.OneOff, History: !p.OneOff, Tools: true}
		},
		Open: open,
	}
}

type backend struct {
	config agent.Config
	client agent.Client
	dialer *wire.Dialer
	limits limits

	ctx     context.Context // ends at Close
	stop    context.CancelFunc
	workers sync.WaitGroup
	hurry   chan struct{}
	settled chan struct{} // wakes Close when nothing is owed, or an attempt has failed

	unwatched    atomic.Bool
	watchChanged chan struct{}

	// mu guards the rest, and every operation. Nothing waits while holding it.
	mu         sync.Mutex
	handle     handle
	linked     bool       // a link is connected or trying to be
	conn       *wire.Conn // nil while there is none
	state      wire.State
	note       string // the status that is showing
	operations []operation
	lastID     int64
	calls      map[string]*call
	echoes     echoes
	replied    time.Time       // when a call last got its reply
	turn       context.Context // of the latest run
}

// limits are the waits after which a server's silence is a failure.
type limits struct {
	token   time.Duration // each token of a one-off prompt
	history time.Duration
	gap     time.Duration // missing events, once asked for
	probe   time.Duration // whether a failed run is known at all
	repeat  time.Duration // a run that was sent; well within the 10 minutes that servers keep one
}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	dialer, err := wire.NewDialer(config.Target, config.Access)
	if err != nil {
		return nil, err
	}
	if config.Profile.Heartbeat {
		dialer.Heartbeat = heartbeat
	}
	b := &backend{
		config: config, client: client, dialer: dialer,
		limits: limits{token: time.Minute, history: 10 * time.Second, gap: 30 * time.Second, probe: 3 * time.Second, repeat: 5 * time.Minute},
		hurry:  make(chan struct{}, 1), settled: make(chan struct{}, 1), watchChanged: make(chan struct{}, 1),
		handle: readHandle(config.Handle, config.Conversation),
		calls:  map[string]*call{}, turn: context.Background(),
	}
	b.ctx, b.stop = context.WithCancel(context.Background())
	return b, nil
}

func (b *backend) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	op, err := b.begin(ctx, turn, emit)
	if op == nil {
		return err
	}
	return b.await(ctx, op)
}

// begin returns the operation for a turn, or the outcome of a turn that needs none.
func (b *backend) begin(ctx context.Context, turn agent.Turn, emit func(agent.Event)) (operation, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.turn, b.echoes = ctx, echoes{}
	switch {
	case b.config.Profile.OneOff && turn.Resume:
		return nil, agent.Failf(agent.Cut, "The answer stopped when its connection closed, and a one-off prompt cannot be resumed.")
	case b.config.Profile.OneOff:
		return &prompt{request: b.newRequest(ctx), text: turn.Prompt, emit: emit}, nil
	case turn.Resume && turn.After > 0 && b.handle.Ended == ending{turn.RunID, turn.After}:
		return nil, nil
	case turn.Resume && turn.Policy == agent.Cancel:
		b.queueCancel(turn.RunID)
		return nil, agent.Failf(agent.Cut, "AgentDesk closed during the answer, and this agent's runs are set to stop when that happens.")
	}
	return newRun(b.newTask(ctx), turn, emit), nil
}

// leaving reports whether the run is to go on without us, and its calls with it.
func (b *backend) leaving() bool { return errors.Is(context.Cause(b.turn), agent.ErrLeaving) }

func (b *backend) Close() error {
	b.mu.Lock()
	b.abortCalls("AgentDesk closed the conversation")
	owing := len(b.handle.Owed) > 0 && b.ctx.Err() == nil
	if owing {
		drain(b.settled)
		b.connect()
	}
	b.mu.Unlock()
	if owing {
		select {
		case <-b.settled:
		case <-time.After(closeTimeout):
		}
	}
	b.mu.Lock()
	b.stop()
	b.dropCalls()
	b.mu.Unlock()
	b.workers.Wait()
	return nil
}

func drain(c <-chan struct{}) {
	select {
	case <-c:
	default:
	}
}
