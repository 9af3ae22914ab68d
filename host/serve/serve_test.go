package serve

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/zalando/go-keyring"
	"go.uber.org/goleak"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
)

const token = "right-token"

func TestMain(m *testing.M) {
	keyring.MockInit()
	goleak.VerifyTestMain(m)
}

type offered struct {
	*hosttest.Desk
	server  *Server
	url     string
	t       testing.TB
	options hosttest.Options
	stop    func()
}

func offer(t testing.TB, play func(agenttest.Play) error) *offered {
	t.Helper()
	o := &offered{t: t, options: hosttest.Options{Paths: folders.PathsIn(t.TempDir()), Protocols: agent.Protocols{agenttest.Scripted(play)}, Terminal: true}}
	o.start("127.0.0.1:0")
	return o
}

func (o *offered) start(address string) {
	o.Desk = hosttest.Open(o.t, o.options)
	listener, url, err := Listen(address, "", "")
	o.Must(err)
	server, err := New(Options{Controller: o.Controller, Log: o.Settings.Log, Agent: "script", Gate: Gate{Token: token, Origins: []string{"https://listed.example"}}})
	o.Must(err)
	o.server, o.url = server, url
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // a failure shows in the clients
	o.stop = func() {
		server.Close()
		serving.Wait()
	}
	o.t.Cleanup(o.stop)
}

// restart ends the server and its host, and starts both again at the same address.
func (o *offered) restart() {
	o.stop()
	o.Quit()
	o.start(strings.TrimPrefix(o.url, "ws://"))
}

// A plain client knows the published protocol, and none of our code.
type plain struct {
	*websocket.Conn
	t testing.TB
}

type heard struct {
	Type, RunID, Label, Method, Error, Topic, Status, Title string

	Text        *string
	ID          json.RawMessage
	Offset, Seq int
	Params      struct{ Summary string }
	Messages    []struct{ Role, Text, RunID string }
}

func (o *offered) connect(t testing.TB) plain {
	t.Helper()
	conn, response, err := websocket.DefaultDialer.Dial(o.url+"/any/path?token="+token, nil)
	o.Must(err)
	defer response.Body.Close()
	t.Cleanup(func() { _ = conn.Close() })
	o.Must(conn.SetReadDeadline(time.Now().Add(agenttest.Patience)))
	return plain{conn, t}
}

func (p plain) say(format string, args ...any) {
	p.t.Helper()
	if err := p.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, format, args...)); err != nil {
		p.t.Fatal(err)
	}
}

func (p plain) hear() (h heard) {
	p.t.Helper()
	if err := p.ReadJSON(&h); err != nil {
		p.t.Fatal(err)
	}
	return h
}

// until reads up to a frame of the given type, checking that offsets follow after.
func (p plain) until(frameType string, after int) (text string, last heard, offset int) {
	p.t.Helper()
	for offset = after; last.Type != frameType; {
		if last = p.hear(); last.Offset > 0 {
			if offset++; last.Offset != offset || last.Text == nil && last.Type != "failed" {
				p.t.Fatalf("at offset %d came %+v", offset, last)
			}
		}
		if last.Text != nil {
			text += *last.Text
		}
	}
	return text, last, offset
}

func TestTheGate(t *testing.T) {
	o := offer(t, nil)
	for _, c := range []struct {
		query, authorization, origin string
		want                         int
	}{
		{"", "", "", 401}, {"?token=wrong", "", "", 401}, {"?token=", "Bearer ", "", 401}, {"", "Basic " + token, "", 401},
		{"", "Bearer " + token, "", 101}, {"?token=" + token, "", "https://listed.example", 101},
		{"?token=" + token, "", "https://foreign.example", 403}, {"?token=" + token, "", "http" + strings.TrimPrefix(o.url, "ws"), 403},
	} {
		header := http.Header{"Authorization": {c.authorization}}
		if c.origin != "" {
			header.Set("Origin", c.origin)
		}
		conn, response, err := websocket.DefaultDialer.Dial(o.url+c.query, header)
		if err == nil {
			o.Must(conn.Close())
		}
		if o.Must(response.Body.Close()); response.StatusCode != c.want {
			t.Errorf("%+v: got %d", c, response.StatusCode)
		}
	}
	if _, _, err := Listen("0.0.0.0:0", "", ""); err == nil || !strings.Contains(err.Error(), "TLS") {
		t.Errorf("listening off loopback without TLS: %v", err)
	}
}

func TestAnOversizedFrameIsRefused(t *testing.T) {
	o := offer(t, nil)
	c := o.connect(t)
	_ = c.WriteMessage(websocket.TextMessage, make([]byte, agent.MaxFrame+1)) // the server may hang up before its end
	if _, _, err := c.ReadMessage(); err == nil || strings.Contains(err.Error(), "timeout") {
		t.Errorf("got %v", err)
	}
	c = o.connect(t)
	c.say(`{"type":"history","id":1,"chatId":"c"}`)
	c.until("history", 0)
}

func TestAPlainClientResumesAndIsAskedAgain(t *testing.T) {
	for chat, method := range map[string]string{`"chatId":"c",`: "approve", "": "approve_tool"} {
		var starts atomic.Int32
		o := offer(t, func(p agenttest.Play) error {
			starts.Add(1)
			p.Emit(agent.Event{Kind: agent.Thinking, Text: "hm"})
			p.Say("One moment. ")
			p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "t", Name: "shell"}})
			p.Say(p.Shell("ls").Summary())
			return nil
		})
		run := `{"type":"run","runId":"r",` + chat + `"prompt":"hi"}`
		first := o.connect(t)
		first.say("%s", run)
		text, call, offset := first.until("call", 0)
		if text != "One moment. " || call.Method != method || call.Params.Summary != "ls" {
			t.Fatalf("got %q, then %+v", text, call)
		}
		o.Must(first.Close())

		stranger := o.connect(t)
		stranger.say(`{"type":"result","id":%s,"result":{"approved":false}}`, call.ID)
		stranger.say(`{"type":"resume","runId":"other","after":4}`)
		if _, failed, _ := stranger.until("failed", 4); failed.RunID != "other" {
			t.Errorf("an unknown run got %+v", failed)
		}

		second := o.connect(t)
		second.say(`{"type":"resume","runId":"r","after":%d}`, offset)
		_, again, _ := second.until("call", offset)
		second.say(`{"type":"result","id":%s,"result":{"approved":true}}`, again.ID)
		rest, _, _ := second.until("done", offset)
		second.say("%s", run)
		if whole, _, _ := second.until("done", 0); rest != "Approved" || whole != text+rest || starts.Load() != 1 {
			t.Errorf("resumed %q, replayed %q, started %d times", rest, whole, starts.Load())
		}
	}
}

func TestAPlainClientResumesFromAnyOffsetAfterARestart(t *testing.T) {
	words := []string{"la ", "la ", "di ", "da"}
	for _, chat := range []string{`"chatId":"c",`, ""} {
		o := offer(t, func(p agenttest.Play) error { p.Say(words...); return nil })
		c := o.connect(t)
		c.say(`{"type":"run","runId":"r",%s"prompt":"hi"}`, chat)
		c.until("done", 0)
		o.restart()
		for after := range len(words) + 1 {
			c = o.connect(t)
			c.say(`{"type":"resume","runId":"r","after":%d}`, after)
			if rest, _, _ := c.until("done", after); rest != strings.Join(words[after:], "") {
				t.Errorf("after %d came %q", after, rest)
			}
		}
	}
}

func TestAClientThatIsAheadOfAKilledHostHearsOfTheEnd(t *testing.T) {
	for after := 1; after <= 3; after++ {
		o := offer(t, hold)
		c := o.connect(t)
		c.say(`{"type":"run","runId":"r","chatId":"c","prompt":"hi"}`)
		c.until("text", 0)
		o.restart()
		c = o.connect(t)
		c.say(`{"type":"resume","runId":"r","after":%d}`, after)
		if _, last, _ := c.until("failed", after); !strings.Contains(last.Error, "before the answer ended") {
			t.Errorf("after %d came %+v", after, last)
		}
	}
}

func TestARequestBetweenTurnsReachesTheNextRunsClient(t *testing.T) {
	clients := make(chan agent.Client, 2)
	o := offer(t, func(p agenttest.Play) error { clients <- p.Client; p.Say(p.Prompt); return nil })
	c := o.connect(t)
	c.say(`{"type":"run","runId":"r","chatId":"c","prompt":"hi"}`)
	c.until("done", 0)
	decided := (<-clients).Ask(t.Context(), approvals.Request{ID: "late", Kind: approvals.Approval, Command: "ls"})
	agenttest.Eventually(t, "the request's run", func() bool { return o.Ask(controller.FindRun{}).State == agent.Running })
	c.say(`{"type":"run","runId":"r2","chatId":"c","prompt":"again"}`)
	_, call, _ := c.until("call", 0)
	c.say(`{"type":"result","id":%s,"result":{"approved":true}}`, call.ID)
	if text, _, _ := c.until("done", 0); text != "again" || !(<-decided).Approved {
		t.Errorf("got %q", text)
	}
}

func hold(p agenttest.Play) error {
	p.Say("so far")
	return p.Wait(nil)
}

func TestOnlyACancelRunStopsWithItsSocket(t *testing.T) {
	o := offer(t, hold)
	c := o.connect(t)
	for _, policy := range []string{"cancel", "keep"} {
		c.say(`{"type":"run","runId":%q,"chatId":%[1]q,"prompt":"hi","policy":%[1]q}`, policy)
		c.until("text", 0)
	}
	o.Must(c.Close())
	if m := o.Ended(o.server.storedID("cancel"), o.server.runID("cancel", true)); m.State != agent.Stopped {
		t.Errorf("the cancel run is %s", m.State)
	}
	c = o.connect(t)
	c.say(`{"type":"history","id":7,"chatId":"keep"}`)
	h := c.hear()
	if len(h.Messages) != 2 || h.Messages[0].Text != "hi" || h.Messages[1].RunID == "" {
		t.Fatalf("history: %+v", h)
	}
	c.say(`{"type":"resume","runId":%q}`, h.Messages[1].RunID)
	c.say(`{"type":"cancel","runId":"keep"}`)
	if text, _, _ := c.until("done", 0); text != "so far" {
		t.Errorf("following by the history's id gave %q", text)
	}
}

func TestAFinishedRunIsForgottenAndStillStartsOnlyOnce(t *testing.T) {
	var starts atomic.Int32
	o := offer(t, func(p agenttest.Play) error {
		p.Say(fmt.Sprint("start ", starts.Add(1)))
		return nil
	})
	client := o.connect(t)
	for range 2 {
		client.say(`{"type":"run","runId":"r","prompt":"go"}`)
		if text, _, _ := client.until("done", 0); text != "start 1" {
			t.Errorf("the answer is %q", text)
		}
		agenttest.Eventually(t, "the run to be forgotten", func() bool {
			o.server.mu.Lock()
			defer o.server.mu.Unlock()
			return len(o.server.started) == 0
		})
	}
}

func TestAOneOffPrompt(t *testing.T) {
	c := offer(t, hold).connect(t)
	c.say(`{"type":"prompt","id":1,"text":"hi"}`)
	text, first, _ := c.until("token", 0)
	c.say(`{"type":"stop","id":1}`)
	if _, end, _ := c.until("end", 0); text != "so far" || string(first.ID) != "1" || string(end.ID) != "1" {
		t.Errorf("got %q in %+v, then %+v", text, first, end)
	}
}

func TestAClientReachesNoLocalConversation(t *testing.T) {
	o := offer(t, hold)
	id := o.Chat("script")
	run := o.Say(id, "private")
	o.Shows(id, "so far")
	c := o.connect(t)
	c.say(`{"type":"cancel","runId":%q}`, run)
	for _, ask := range []string{`"resume","runId":"` + run, `"subscribe","topic":"run:` + run + ":tokens", `"history","id":1,"chatId":"` + id} {
		c.say(`{"type":%s"}`, ask)
		if h := c.hear(); h.Type != "failed" && (h.Type != "history" || len(h.Messages) > 0) {
			t.Errorf("%s got %+v", ask, h)
		}
	}
	if live := o.View(id).Live; live == nil || live.State != agent.Running {
		t.Error("the client stopped the run")
	}
}

func TestTopicsStartWithASnapshotAndSendStatusOnChange(t *testing.T) {
	gate := make(chan struct{})
	o := offer(t, func(p agenttest.Play) error {
		p.Say("so far")
		err := p.Wait(gate)
		p.Say(" so", " good")
		return err
	})
	starter, near, far := o.connect(t), o.connect(t), o.connect(t)
	starter.say(`{"type":"run","runId":"r","prompt":"Report"}`)
	starter.until("token", 0)
	near.say(`{"type":"subscribe","topic":"run:r:tokens"}`)
	far.say(`{"type":"subscribe","topic":"run:r:status"}`)
	if h := near.hear(); h.Type != "snapshot" || *h.Text != "so far" || h.Title != "Report" {
		t.Errorf("tokens began with %+v", h)
	}
	before := far.hear()
	close(gate)
	if after := far.hear(); before.Status != "streaming" || after.Status != "done" || after.Seq != before.Seq+1 || after.Text != nil {
		t.Errorf("status went from %+v to %+v", before, after)
	}
	rest := ""
	for h := (heard{}); h.Status != "done"; rest += *h.Text {
		h = near.hear()
	}
	if rest != " so good" {
		t.Errorf("tokens went on with %q", rest)
	}
}

func TestAClientThatReadsNothingStallsNoRun(t *testing.T) {
	piece := strings.Repeat("x", 1<<20)
	o := offer(t, func(p agenttest.Play) error {
		for range 12 {
			p.Say(piece)
		}
		return nil
	})
	c := o.connect(t)
	c.say(`{"type":"run","runId":"r","chatId":"c","prompt":"hi"}`)
	agenttest.Eventually(t, "the run to end", func() bool {
		run, _ := o.Store().Run(o.server.runID("r", true))
		return run.State == agent.Done
	})
	if text, _, _ := c.until("done", 0); len(text) != 12*len(piece) {
		t.Errorf("got %d bytes", len(text))
	}
}

func TestOurClientGetsEverythingAlsoAfterARestart(t *testing.T) {
	gate := make(chan struct{})
	o := offer(t, func(p agenttest.Play) error {
		p.Emit(agent.Event{Kind: agent.Thinking, Text: "hm"})
		p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "t", Name: "edit", Output: "out"}})
		d := <-p.Client.Ask(p.Ctx, approvals.Request{ID: "1", Kind: approvals.Approval, Tool: "edit", Edits: []approvals.Edit{{Path: "a"}}, TakesArgs: true})
		p.Say(string(d.Args))
		err := p.Wait(gate)
		p.Say(" and more")
		p.Emit(agent.Event{Kind: agent.Spent, Usage: &agent.Usage{CostUSD: new(0.25)}})
		return err
	})
	opts := hosttest.Options{Paths: folders.PathsIn(t.TempDir()), Protocols: agent.Protocols{socket.Protocol()}}
	laptop := hosttest.Open(t, opts)
	name, err := laptop.Settings.Identify("socket:" + o.url + "?token=" + token)
	laptop.Must(err)
	id := laptop.Chat(name)
	run := laptop.Say(id, "hi")
	ticket := laptop.Waiting(1)[0]
	if len(ticket.Request.Edits) != 1 || ticket.Request.Tool == "edit" {
		t.Errorf("the request came as %+v", ticket.Request)
	}
	laptop.Must(laptop.Answer(ticket.Key, approvals.Decision{Approved: true, Args: []byte(`{"mine":1}`)}))
	laptop.Shows(id, `{"mine":1}`)
	laptop.Quit()
	close(gate)
	o.Ended(o.server.storedID(id), o.server.runID(run, true))
	o.restart()

	m := hosttest.Open(t, opts).Ended(id, run)
	var kinds []agent.Kind
	for _, p := range m.Parts {
		kinds = append(kinds, p.Kind)
	}
	if fmt.Sprint(kinds) != "[thinking tool request text]" || m.Text() != `{"mine":1} and more` || m.State != agent.Done || m.Usage.String() != "$0.25" {
		t.Errorf("got %v, %q, %s, %v", kinds, m.Text(), m.State, m.Usage)
	}
}

func TestOurClientGetsFilesCardsSourcesAndSignInsLiveAndFromTheStore(t *testing.T) {
	o := offer(t, func(p agenttest.Play) error {
		p.Emit(agent.Event{Kind: agent.Attached, File: &agent.File{Name: "report.txt", Data: []byte("figures")}})
		p.Emit(agent.Event{Kind: agent.Carded, Card: &agent.Card{Elements: []agent.Element{{Kind: agent.ControlsElement, Controls: []agent.Control{{Label: "Yes"}}}}}})
		p.Emit(agent.Event{Kind: agent.Cited, Source: &agent.Source{Title: "Almanac"}})
		p.Emit(agent.Event{Kind: agent.Connect, Connection: &agent.Connection{ID: "c", Name: "CRM", URL: "https://example.com", Progress: agent.Pending}})
		return nil
	})
	b, err := socket.Protocol().Open(agenttest.Config(t, o.url+"?token="+token), agenttest.NewClient())
	o.Must(err)
	defer b.Close()
	for _, resume := range []bool{false, true} {
		m, err := agenttest.Start(t, b, agent.Turn{RunID: "r", Prompt: "hi", Resume: resume}).Wait(t)
		if p := m.Parts; err != nil || len(p) != 4 || string(p[0].File.Data) != "figures" || !p[1].Card.Elements[0].Controls[0].Disabled ||
			p[2].Source.Title != "Almanac" || p[3].Connection.URL != "https://example.com" {
			t.Errorf("with resume %v: %+v, %v", resume, p, err)
		}
		o.restart()
	}
}
