package wire

import (
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent"
)

const (
	pingEvery    = 25 * time.Second
	pongPatience = 10 * time.Second
	wakePatience = 3 * time.Second // after a sleep, when the connection is most likely dead
	clockEvery   = 2 * time.Second
	clockJump    = 5 * time.Second

	closeHeartbeat = 4000
)

// wallClock drops the monotonic reading, which stands still while the machine sleeps.
func wallClock() time.Time { return time.Now().Round(0) }

// watch pings on a timer, and at once when the clock shows that the machine has slept.
// It ends a connection on which nothing follows a ping.
func (c *Conn) watch(heartbeat string, now func() time.Time) {
	pings, clock := time.NewTicker(pingEvery), time.NewTicker(clockEvery)
	defer pings.Stop()
	defer clock.Stop()
	var verdict <-chan time.Time
	ping := func(patience time.Duration) {
		c.heard.Store(false)
		verdict = time.After(patience)
		if heartbeat == "" {
			c.enqueue(websocket.PingMessage, nil)
		} else {
			c.enqueue(websocket.TextMessage, []byte(heartbeat))
		}
	}
	for last := now(); ; {
		select {
		case <-c.ctx.Done():
			return
		case <-pings.C:
			ping(pongPatience)
		case <-clock.C:
			before := last
			last = now()
			if last.Sub(before).Abs() > clockEvery+clockJump {
				ping(wakePatience)
			}
		case <-verdict:
			if !c.heard.Load() {
				c.hangUp(closeHeartbeat, "heartbeat timeout", agent.Failf(agent.Cut, "The server stopped answering."))
				return
			}
		}
	}
}
