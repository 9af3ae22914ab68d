package live_test

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
	"agentdesk/voice/live"
	"agentdesk/voice/pcm"
	"agentdesk/voice/voicetest"
)

type fields = voicetest.Fields

// A handset has no devices: nothing is heard until the test says how much was.
type handset struct {
	interruptions chan struct{}

	mu           sync.Mutex
	given, heard time.Duration
	note         string
}

func (h *handset) Microphone() <-chan []byte      { return nil }
func (h *handset) Interruptions() <-chan struct{} { return h.interruptions }
func (h *handset) Note(text string)               { h.with(func() { h.note = text }) }

func (h *handset) Play(sound []byte) error {
	h.with(func() { h.given += pcm.Duration(len(sound)) })
	return nil
}

func (h *handset) Silence() (unheard time.Duration) {
	h.with(func() { unheard, h.given, h.heard = h.given-h.heard, 0, 0 })
	return unheard
}

func (h *handset) with(do func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	do()
}

type call struct {
	*hosttest.Desk
	handset
	t      *testing.T
	server *voicetest.Server
	id     string
	ended  chan error
}

func open(t *testing.T, dialect voicetest.Dialect) *call {
	c := &call{t: t, server: voicetest.Start(t, dialect, nil), ended: make(chan error, 1), interruptions: make(chan struct{}),
		Desk: hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{live.Protocol()}})}
	c.id = c.Chat(c.server.Address())
	return c
}

func dial(t *testing.T, dialect voicetest.Dialect) *call { return open(t, dialect).dial() }

func (c *call) dial() *call {
	t := c.t
	ctx, hangUp := context.WithCancel(t.Context())
	var calling sync.WaitGroup
	calling.Go(func() { c.ended <- c.Call(ctx, c.id, &c.handset) })
	t.Cleanup(func() { hangUp(); calling.Wait() })
	c.server.Await(t, 1, voicetest.OfType("connected"))
	return c
}

func (c *call) until(what string, holds func() bool) {
	c.t.Helper()
	agenttest.Eventually(c.t, what, func() (done bool) {
		c.with(func() { done = holds() })
		return done
	})
}

func TestTheServerIsToldWhatWasPlayedOfWhichAnswer(t *testing.T) {
	for dialect, want := range map[voicetest.Dialect][]string{
		voicetest.Guide:    {`{"type":"cancel"}`, `{"type":"truncate","itemId":"second","heardMs":640}`},
		voicetest.Recipe:   {`{"type":"interrupt","itemId":"second","heardMs":640}`},
		voicetest.Realtime: {`{"type":"response.cancel"}`, `{"type":"conversation.item.truncate","item_id":"second","content_index":0,"audio_end_ms":640}`},
	} {
		c := dial(t, dialect)
		if dialect == voicetest.Realtime {
			c.server.Send(fields{"type": "response.created"})
		}
		c.server.Speak("first", "One.", voicetest.Tone(time.Second))
		c.server.Speak("second", "Two and three.", voicetest.Tone(2*time.Second))
		c.until("the sound", func() bool { c.heard = 1640 * time.Millisecond; return c.given > 2999*time.Millisecond })
		c.with(func() { c.given = 3 * time.Second })
		c.interruptions <- struct{}{}
		for i, frame := range want {
			got := c.server.Await(t, i+1, func(f voicetest.Frame) bool { return f.Type != "connected" && f.Type != "session.update" })
			if got.Raw != frame {
				t.Errorf("%s: frame %d is %s, not %s", dialect, i, got.Raw, frame)
			}
		}
	}
}

func TestTroubleOnTheLineIsNamed(t *testing.T) {
	c := dial(t, voicetest.Recipe)
	c.server.Send(fields{"type": "audio", "itemId": "a", "audio": "not base64!"})
	c.until("a note on the sound", func() bool { return strings.Contains(c.note, "base64") })
	c.server.CloseWith(websocket.CloseInternalServerErr)
	if again := c.server.Await(t, 2, voicetest.OfType("connected")); !strings.Contains(again.Raw, "session="+c.id) {
		t.Errorf("it came back as %s", again.Raw)
	}
	c.server.CloseWith(4409)
	if err := <-c.ended; err == nil || !strings.Contains(err.Error(), "Another client") {
		t.Errorf("the call ended with %v", err)
	}
}

func TestRequestsGoThroughTheQueue(t *testing.T) {
	c := dial(t, voicetest.Recipe)
	c.server.Send(fields{"type": "call", "id": "q", "method": "approve", "params": fields{"summary": "Book it"}})
	c.Waiting(1)
	c.server.Send(fields{"type": "heard", "itemId": "u", "text": "Yes, approve"})
	c.until("the words", func() bool {
		messages, _ := c.Store().Transcript(c.id) // the request's own answer may be among them by now
		return slices.ContainsFunc(messages, func(m agent.Message) bool { return m.Role == agent.User })
	})
	c.Must(c.Answer(c.Waiting(1)[0].Key, approvals.Decision{}))
	if reply := c.server.Await(t, 1, voicetest.OfType("result")); !strings.Contains(reply.Raw, `"approved":false`) {
		t.Errorf("the reply is %s", reply.Raw)
	}

	c = dial(t, voicetest.Realtime)
	c.server.Send(fields{"type": "response.function_call_arguments.done", "call_id": "f", "name": "pick_file", "arguments": `{"reason":"To read"}`})
	c.Must(c.Answer(c.Waiting(1)[0].Key, approvals.Decision{Approved: true, Name: "a.txt", Text: "marmalade"}))
	if output := c.server.Await(t, 1, voicetest.OfType("conversation.item.create")); !strings.Contains(output.Raw, "marmalade") {
		t.Errorf("the output is %s", output.Raw)
	}
	c.server.Await(t, 1, voicetest.OfType("response.create"))
}

func TestRealtimeAnswersATypedPrompt(t *testing.T) {
	c := open(t, voicetest.Realtime)
	run := c.Say(c.id, "Hello")
	c.server.Await(t, 1, voicetest.OfType("response.create"))
	c.server.Send(fields{"type": "response.output_text.delta", "item_id": "a", "delta": "Hi"})
	c.server.Send(fields{"type": "response.done"})
	c.Ended(c.id, run)
	c.Stored(c.id, "user: Hello", "assistant: Hi")
}

func TestATypedAnswerThatBreaksOffSaysSo(t *testing.T) {
	for want, response := range map[string]fields{
		"content filter": {"status": "incomplete", "status_details": fields{"reason": "content_filter"}},
		"output limit":   {"status": "incomplete", "status_details": fields{"reason": "max_output_tokens"}},
		"cancelled":      {"status": "cancelled"},
		"did not finish": {"status": "failed"},
	} {
		c := open(t, voicetest.Realtime)
		run := c.Say(c.id, "Hello")
		c.server.Await(t, 1, voicetest.OfType("response.create"))
		c.server.Send(fields{"type": "response.output_text.delta", "item_id": "a", "delta": "Half"})
		c.server.Send(fields{"type": "response.done", "response": response})
		if m := c.Ended(c.id, run); m.Text() != "Half" || m.Failure == nil || !strings.Contains(m.Failure.Text, want) {
			t.Errorf("%v gives %q, %v", response, m.Text(), m.Failure)
		}
	}
}

func TestATypedTurnStopsAtTheLimitOfSteps(t *testing.T) {
	c := open(t, voicetest.Realtime)
	run := c.Say(c.id, "Hello")
	for n := range 25 {
		c.server.Await(t, n+1, voicetest.OfType("response.create"))
		c.server.Send(fields{"type": "response.function_call_arguments.done", "call_id": strconv.Itoa(n), "name": "unknown", "arguments": "{}"})
		c.server.Send(fields{"type": "response.done"})
	}
	if m := c.Ended(c.id, run); m.Failure == nil || m.Failure.Cause != agent.Limit {
		t.Errorf("it ended as %s, %v", m.State, m.Failure)
	}
}

func TestACallUsesTheChosenModel(t *testing.T) {
	c := open(t, voicetest.Realtime)
	c.Tell(controller.Choose{Conversation: c.id, Choice: agent.ModelChoice, Value: "mini"})
	if address := c.dial().server.Await(t, 1, voicetest.OfType("connected")).Raw; !strings.HasSuffix(address, "?model=mini") {
		t.Errorf("it dialled %s", address)
	}
}

func TestATypedTurnUsesTheChosenModel(t *testing.T) {
	c := open(t, voicetest.Realtime)
	c.Tell(controller.Choose{Conversation: c.id, Choice: agent.ModelChoice, Value: "mini"})
	c.Say(c.id, "Hello")
	if address := c.server.Await(t, 1, voicetest.OfType("connected")).Raw; !strings.HasSuffix(address, "?model=mini") {
		t.Errorf("it dialled %s", address)
	}
}

func TestAServerThatKeepsHangingUpEndsTheCall(t *testing.T) {
	c := dial(t, voicetest.Recipe)
	for n := range 3 {
		c.server.Await(t, n+1, voicetest.OfType("connected"))
		c.server.CloseWith(4401)
	}
	c.until("the end of the call", func() bool { return len(c.ended) > 0 })
	if err := <-c.ended; err == nil || !strings.Contains(err.Error(), "4401") {
		t.Errorf("the call ended with %v", err)
	}
}

func TestAnAnswerIsCutAtAWordInAnyScript(t *testing.T) {
	for _, want := range [][2]string{{"It is fine, ", "though windy."}, {"今日は晴れです。", "明日は雨ですね。"}} {
		c := dial(t, voicetest.Recipe)
		c.server.Speak("a", want[0]+want[1], voicetest.Tone(2*time.Second))
		c.until("the sound", func() bool { c.heard = 1050 * time.Millisecond; return c.given > 1999*time.Millisecond })
		c.interruptions <- struct{}{}
		var m []agent.Message
		c.until("the cut", func() bool {
			m, _ = c.Store().Transcript(c.id)
			return len(m) == 1 && m[0].Parts[len(m[0].Parts)-1].Kind == agent.Unheard
		})
		if p := m[0].Parts; len(p) != 2 || p[0].Text != strings.TrimSpace(want[0]) || p[1].Text != want[1] {
			t.Errorf("it is stored as %+v", p)
		}
	}
}
