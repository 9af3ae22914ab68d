package serve

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket"
)

// A cuttable listener is one client's network, which a test can break.
type cuttable struct {
	net.Listener
	conns sync.Map
}

func (c *cuttable) Accept() (net.Conn, error) {
	conn, err := c.Listener.Accept()
	if err == nil {
		c.conns.Store(conn, true)
	}
	return conn, err
}

func (c *cuttable) cut() {
	for conn := range c.conns.Range {
		_ = conn.(net.Conn).Close() // it may be closed already
	}
}

// Each run has its connection dropped five times, and its client killed five times. A
// killed client loses its memory, and goes on from an earlier moment that it had stored.
func TestRandomDropsAndKillsLoseAndDoubleNothing(t *testing.T) {
	agenttest.Long(t)
	const rounds = 5
	runs := agenttest.Rounds(100)
	var scripts sync.Map
	var starts atomic.Int32
	o := offer(t, func(p agenttest.Play) error {
		starts.Add(1)
		script, _ := scripts.Load(p.Prompt)
		for word := range script.(chan string) {
			p.Say(word)
		}
		return nil
	})
	var all sync.WaitGroup
	for i := range runs {
		script := make(chan string, 1000)
		scripts.Store(fmt.Sprint(i), script)
		all.Go(func() {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				endure(t, o.server, fmt.Sprint(i), script, rounds, rand.New(rand.NewPCG(5, uint64(i))))
			})
		})
	}
	if all.Wait(); int(starts.Load()) != runs {
		t.Errorf("%d runs were started", starts.Load())
	}
}

func endure(t *testing.T, server *Server, name string, script chan string, rounds int, random *rand.Rand) {
	web := httptest.NewUnstartedServer(server)
	network := &cuttable{Listener: web.Listener}
	web.Listener = network
	web.Start()
	defer web.Close()
	finish := sync.OnceFunc(func() { close(script) })
	defer finish()
	var said, stored string
	say := func() {
		for range 1 + random.IntN(8) {
			word := []string{"la ", "la ", "di "}[random.IntN(3)]
			said += word
			script <- word
		}
	}
	config := agenttest.Config(t, "ws"+strings.TrimPrefix(web.URL, "http"))
	config.Conversation, config.Access.Query = name, url.Values{"token": {token}}
	turn := agent.Turn{RunID: name, Prompt: name, Policy: agent.Keep}

	for round := 0; ; round++ {
		backend, err := socket.Protocol().Open(config, agenttest.NewClient())
		if err != nil {
			t.Fatal(err)
		}
		run, before := agenttest.Start(t, backend, turn), stored
		if round == rounds {
			finish()
			if m, err := run.Wait(t); err != nil || before+m.Text() != said {
				t.Errorf("got %q, want %q: %v", before+m.Text(), said, err)
			}
			_ = backend.Close() // it reports nothing
			return
		}
		catchUp := func() {
			say()
			agenttest.Eventually(t, "the text so far", func() bool { return before+run.Message().Text() == said })
			if random.IntN(2) == 0 {
				stored, turn.After = said, run.Offset()
			}
		}
		catchUp()
		say()
		network.cut()
		catchUp()
		say()
		run.Cancel(agent.ErrLeaving)
		network.cut()
		_, _ = run.Wait(t) // what a killed client had not stored is gone
		_ = backend.Close()
		turn.Resume = true
	}
}
