package wire

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent"
)

type hijackable struct {
	http.ResponseWriter
	conn net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReader(h.conn), bufio.NewWriter(h.conn)), nil
}

// inMemory returns a dialer whose connections go to peer through a pipe, so that the
// clock of synctest runs.
func inMemory(t *testing.T, peer func(*websocket.Conn)) *Dialer {
	d, err := NewDialer("ws://localhost/", agent.Access{})
	if err != nil {
		t.Fatal(err)
	}
	var peers sync.WaitGroup
	t.Cleanup(peers.Wait)
	d.Connect = func(context.Context) (net.Conn, error) {
		near, far := net.Pipe()
		peers.Go(func() {
			defer far.Close()
			if r, err := http.ReadRequest(bufio.NewReader(far)); err == nil {
				ws, _ := new(websocket.Upgrader).Upgrade(hijackable{httptest.NewRecorder(), far}, r, nil)
				peer(ws)
			}
		})
		return near, nil
	}
	return d
}

func dial(t *testing.T, d *Dialer) *Conn {
	t.Helper()
	conn, err := d.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func readToEnd(c *Conn) (err error) {
	for err == nil {
		_, err = c.Read()
	}
	return err
}

func echo(ws *websocket.Conn) {
	for {
		opcode, data, err := ws.ReadMessage()
		if err != nil || ws.WriteMessage(opcode, data) != nil {
			return
		}
	}
}

// deaf takes bytes and answers nothing, as a dead connection does.
func deaf(ws *websocket.Conn) { _, _ = io.Copy(io.Discard, ws.NetConn()) }

func closing(code int, reason string) func(*websocket.Conn) {
	return func(ws *websocket.Conn) {
		_ = ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason))
		deaf(ws)
	}
}

func TestFramesFromManySendersArriveWhole(t *testing.T) {
	conn := dial(t, inMemory(t, echo))
	var senders sync.WaitGroup
	for i := range 50 {
		senders.Go(func() { conn.Send(Message{Binary: i%2 == 1, Data: []byte{byte(i)}}) })
	}
	senders.Wait()
	seen := map[byte]bool{}
	for range 50 {
		m, err := conn.Read()
		if err != nil || m.Binary != (m.Data[0]%2 == 1) || seen[m.Data[0]] {
			t.Fatalf("got %v, %v", m, err)
		}
		seen[m.Data[0]] = true
	}
	senders.Go(func() { _ = readToEnd(conn) })
	if err := conn.Confirm(t.Context()); err != nil || conn.Queued() != 0 {
		t.Errorf("%d bytes wait after Confirm gave %v", conn.Queued(), err)
	}
	conn.Close()
	senders.Wait()
}

func TestADeadPeerIsNoticedAndConfirmsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, start := dial(t, inMemory(t, deaf)), time.Now()
		confirmed := make(chan error)
		go func() { confirmed <- conn.Confirm(t.Context()) }()
		wantFailure(t, readToEnd(conn), agent.Cut, "stopped answering")
		if took := time.Since(start); took > 40*time.Second || <-confirmed == nil {
			t.Errorf("took %v, or confirmed", took)
		}
	})
}

func TestAQuietLivePeerIsKept(t *testing.T) {
	for _, heartbeat := range []string{"", "ping"} {
		synctest.Test(t, func(t *testing.T) {
			d := inMemory(t, echo)
			d.Heartbeat = heartbeat
			conn, start, echoed := dial(t, d), time.Now(), false
			time.AfterFunc(time.Hour, conn.Close)
			for m, err := conn.Read(); err == nil; m, err = conn.Read() {
				echoed = string(m.Data) == "ping"
			}
			if lasted := time.Since(start); lasted < time.Hour || echoed != (heartbeat != "") {
				t.Errorf("heartbeat %q: lasted %v, text sent: %v", heartbeat, lasted, echoed)
			}
		})
	}
}

func TestAClockJumpTestsTheConnectionAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		verdict := make(chan time.Duration, 1)
		d := inMemory(t, func(ws *websocket.Conn) {
			var slept atomic.Int64
			conn, start := newConn(ws, "", nil, func() time.Time { return time.Now().Add(time.Duration(slept.Load())) }), time.Now()
			defer conn.Close()
			time.AfterFunc(time.Second, func() { slept.Store(int64(time.Hour)) })
			_ = readToEnd(conn)
			verdict <- time.Since(start)
		})
		deaf(dial(t, d).ws)
		if took := <-verdict; took > 7*time.Second {
			t.Errorf("noticed after %v", took)
		}
	})
}

func TestAnOversizedFrameIsFinal(t *testing.T) {
	err := readToEnd(dial(t, inMemory(t, func(ws *websocket.Conn) {
		_, _ = ws.NetConn().Write([]byte{0x81, 127, 0, 0, 0, 0, 2, 0, 0, 1}) // announces 32 MiB and a byte
		deaf(ws)
	})))
	wantFailure(t, err, agent.Limit, "32 MiB")
	if !Final(err) {
		t.Error("not final")
	}
}

// attempts runs a link for up to n attempts, and returns the waits between them.
func attempts(t *testing.T, n int, peer func(*websocket.Conn)) (waits []time.Duration, states []State) {
	synctest.Test(t, func(t *testing.T) {
		d, lostAt := inMemory(t, peer), time.Time{}
		Link{
			Dial: func(ctx context.Context) (*Conn, error) {
				if !lostAt.IsZero() {
					waits = append(waits, time.Since(lostAt))
				}
				return d.Dial(ctx)
			},
			Serve:   readToEnd,
			Lost:    func(error) bool { lostAt = time.Now(); return len(waits)+1 < n },
			Changed: func(s State) { states = append(states, s) },
		}.Run(t.Context())
	})
	return waits, states
}

func TestTheWaitGrowsToALimit(t *testing.T) {
	waits, states := attempts(t, 80, closing(1011, ""))
	for i, wait := range waits {
		if limit := min(30*time.Second, time.Second<<min(i, 10)); wait > limit {
			t.Errorf("wait %d was %v, above %v", i+1, wait, limit)
		}
	}
	if longest := slices.Max(waits); longest < 16*time.Second {
		t.Errorf("the longest wait was %v", longest)
	}
	if !slices.Equal(states[:4], []State{Connecting, Open, Reconnecting, Open}) {
		t.Errorf("states: %v", states)
	}
}

func TestAStableConnectionResetsTheWait(t *testing.T) {
	waits, _ := attempts(t, 30, func(*websocket.Conn) { time.Sleep(6 * time.Second) })
	if longest := slices.Max(waits); longest > time.Second {
		t.Errorf("waited %v", longest)
	}
}

func TestCloseCodes(t *testing.T) {
	for _, code := range []int{1002, 1003, 1008, 1009} {
		if waits, _ := attempts(t, 2, closing(code, "no")); len(waits) > 0 {
			t.Errorf("tried again after %d", code)
		}
	}
	for _, code := range []int{1012, 1013} {
		if waits, _ := attempts(t, 2, closing(code, "90")); waits[0] < 90*time.Second || waits[0] > 91*time.Second {
			t.Errorf("%d asked for 90 s and got %v", code, waits[0])
		}
	}
	var longest time.Duration
	for range 100 {
		longest = max(longest, delay(1, &ClosedError{Code: 1013, Reason: "NaN"}))
	}
	if longest < 5*time.Second || longest > 30*time.Second {
		t.Errorf("the longest wait after a bare 1013 was %v", longest)
	}
}

func TestCancellingInterruptsTheUpgrade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, start := inMemory(t, nil), time.Now()
		d.Connect = func(context.Context) (net.Conn, error) {
			near, _ := net.Pipe()
			return near, nil
		}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, err := d.Dial(ctx); err == nil || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestAProxyThatRefusesWithNoReason(t *testing.T) {
	proxy := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 407\r\n\r\n")
	})
	d, _ := NewDialer("ws://"+proxy.Listener.Addr().String(), agent.Access{})
	d.proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
	_, err := d.Dial(t.Context())
	wantFailure(t, err, agent.Transport, "proxy refused")
	if errors.As(err, new(*StatusError)) {
		t.Error("taken for the server's answer")
	}
}
