package live

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/wire"
	"agentdesk/voice/pcm"
)

// A dialect is a server's way of speaking. Each is known by the first message that only it has.
type dialect int

const (
	unknown dialect = iota
	guide
	recipe
	realtime
)

// A frame has the fields of all dialects.
type frame struct {
	Type   string `json:"type"`
	Item   string `json:"itemId"`
	ItemID string `json:"item_id"`

	Delta, Audio, Text, Transcript string

	CallID          string `json:"call_id"`
	Name, Arguments string
	Error           json.RawMessage
	Response        struct {
		Status  string
		Details struct {
			Reason string
			Error  json.RawMessage
		} `json:"status_details"`
		Usage *struct {
			Input  *int64 `json:"input_tokens"`
			Output *int64 `json:"output_tokens"`
		}
	}
}

func parse(m wire.Message) (f frame, err error) {
	err = json.Unmarshal(m.Data, &f)
	if errors.As(err, new(*json.UnmarshalTypeError)) { // in a frame of another kind
		err = nil
	}
	f.Item = cmp.Or(f.Item, f.ItemID)
	return f, err
}

// A call is one connection. All but the reading of it happens on the goroutine of serve.
type call struct {
	*backend
	conn       *wire.Conn
	handset    agent.Handset
	transcript *transcript
	prefix     string // servers use their items' ids again on another connection
	dialect    dialect
	answers    socket.Answerer
	session    *session // for Realtime

	items  map[string]*item
	recent []*item // oldest first
	played []stretch
}

// A stretch is sound that was given to the speaker.
type stretch struct {
	item  *item
	bytes int
}

func (b *backend) newCall(conn *wire.Conn, h agent.Handset, words *transcript) *call {
	return &call{backend: b, conn: conn, handset: h, transcript: words, prefix: rand.Text()[:8] + "/", dialect: b.expected, items: map[string]*item{},
		answers: socket.NewAnswerer(b.config, b.client, conn)}
}

func (c *call) serve(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	defer c.answers.Close()
	defer c.endItems()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c.session = newSession(ctx, c.backend, c.conn)
	workers.Go(func() { c.runTools(ctx) })
	frames := read(ctx, c.conn, &workers, cancel)
	for {
		select {
		case m := <-frames:
			c.take(m)
		case sound := <-c.handset.Microphone():
			c.speak(sound)
		case <-c.handset.Interruptions():
			c.interrupt()
		case outcome := <-c.session.outcomes:
			c.noteTool(outcome)
		case <-ctx.Done():
			c.silence()
			return context.Cause(ctx)
		}
	}
}

// runTools runs the tool loop whenever the model answers the user's speech.
func (c *call) runTools(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.session.changed:
		}
		if err := c.session.loop(false); errors.Is(err, agent.ErrMaxRounds) {
			c.handset.Note(err.Error())
			calls, _ := c.session.awaitCalls(false) // it fails only when the call has ended
			for i, call := range calls {
				c.session.record(i, agent.ToolCall{ID: call.ID, Progress: agent.Abandoned})
			}
		}
	}
}

// read yields a connection's frames, and calls lost at its end.
func read(ctx context.Context, conn *wire.Conn, workers *sync.WaitGroup, lost func(error)) <-chan wire.Message {
	frames := make(chan wire.Message)
	workers.Go(func() {
		for {
			m, err := conn.Read()
			if err != nil {
				lost(err)
				return
			}
			select {
			case frames <- wire.Message{Binary: m.Binary, Data: bytes.Clone(m.Data)}:
			case <-ctx.Done(): // it reads on, for the closing handshake
			}
		}
	})
	return frames
}

// speak drops a frame that would only wait: old sound is of no use in a conversation.
func (c *call) speak(sound []byte) {
	switch {
	case c.conn.Queued() > mostQueued:
	case c.dialect == realtime:
		c.session.send(event{Type: "input_audio_buffer.append", Audio: sound})
	default:
		c.conn.Send(wire.Message{Binary: true, Data: sound})
	}
}

func (c *call) take(m wire.Message) {
	f, err := parse(m)
	if err != nil || m.Binary {
		c.answers.Take(m) // which logs it
		return
	}
	switch f.Type {
	case "response.audio.delta", "response.output_audio.delta", "audio":
		c.learn(f.Type == "audio")
		c.play(c.item(f.Item, agent.Assistant), f.Delta+f.Audio)
	case "input_audio_buffer.speech_started", "speech-started":
		c.learn(f.Type == "speech-started")
		c.interrupt()
		if f.Item != "" {
			c.transcript.write(c.item(f.Item, agent.User)) // its words may come after the answer has begun
		}
	case "heard", "conversation.item.input_audio_transcription.completed":
		c.learn(f.Type == "heard")
		heard := c.item(f.Item, agent.User)
		heard.text, heard.whole = []byte(f.Text+f.Transcript), true
		c.transcript.write(heard)
	case "said", "response.audio_transcript.delta", "response.output_audio_transcript.delta", "response.output_text.delta", "response.text.delta":
		c.learn(f.Type == "said")
		c.say(c.item(f.Item, agent.Assistant), f.Delta)
	case "session.created":
		c.dialect = realtime
		c.session.begin("audio", c.earlier())
	default:
		c.takeOther(f, m)
	}
}

func (c *call) learn(isRecipe bool) {
	if c.dialect == unknown && isRecipe {
		c.dialect = recipe
	}
	c.dialect = cmp.Or(c.dialect, guide)
}

func (c *call) takeOther(f frame, m wire.Message) {
	if c.dialect != realtime && f.Type != "error" {
		c.answers.Take(m)
		return
	}
	tool, err := c.session.take(f)
	if tool != nil {
		c.noteTool(*tool)
	}
	if err != nil {
		c.handset.Note(err.Error())
	}
}

func (c *call) earlier() []agent.Message {
	messages, err := c.config.Copy.Messages()
	if err != nil {
		c.handset.Note(err.Error())
	}
	return messages
}

func (c *call) noteTool(tool agent.ToolCall) {
	i := c.item("call "+tool.ID, agent.Assistant)
	if i.tool != nil {
		tool.Name, tool.Args = i.tool.Name, i.tool.Args
	}
	i.tool = &tool
	c.transcript.write(i)
}

// item finds or starts one. Only the last few can still change, so the others are forgotten.
func (c *call) item(id string, role agent.Role) *item {
	const kept = 256
	id = c.prefix + string(role) + "/" + id
	if i := c.items[id]; i != nil {
		return i
	}
	if len(c.recent) == kept {
		delete(c.items, c.recent[0].id)
		c.recent = c.recent[1:]
	}
	i := &item{id: id, role: role, began: time.Now()}
	c.items[id], c.recent = i, append(c.recent, i)
	return i
}

// endItems settles the user's words that the server never wrote down.
func (c *call) endItems() {
	for _, i := range c.recent {
		if i.role == agent.User && !i.whole {
			i.whole, i.text = true, []byte("(not transcribed)")
			c.transcript.write(i)
		}
	}
}

func (c *call) say(i *item, delta string) {
	const longest = 1 << 20
	if len(i.text) < longest {
		i.text = append(i.text, delta...)
		c.transcript.write(i)
	}
}

func (c *call) play(i *item, encoded string) {
	sound, err := base64.StdEncoding.AppendDecode(i.odd, []byte(encoded))
	switch {
	case err != nil:
		c.handset.Note("The server sent sound that is not valid base64, which was skipped.")
		return
	case i.dropped:
		i.late += len(sound)
		i.markCut(i.sound)
		c.transcript.write(i)
		return
	}
	whole := len(sound) &^ 1 // a piece may end in the middle of a sample
	i.odd = bytes.Clone(sound[whole:])
	if err := c.handset.Play(sound[:whole]); err != nil {
		c.handset.Note(err.Error())
		c.interrupt()
		return
	}
	if last := len(c.played) - 1; last >= 0 && c.played[last].item == i {
		c.played[last].bytes += whole
	} else {
		c.played = append(c.played[max(0, last-len(c.recent)):], stretch{i, whole})
		c.transcript.write(i)
	}
	i.sound += whole
}

// silence stops the speaker, and returns the items that were not heard to their end, oldest first.
func (c *call) silence() (cut []*item) {
	unheard := pcm.Size(c.handset.Silence())
	lost := map[*item]int{}
	for n := len(c.played) - 1; n >= 0 && unheard > 0; n-- {
		s := c.played[n]
		lost[s.item], unheard = lost[s.item]+min(s.bytes, unheard), unheard-s.bytes
	}
	c.played = nil
	for _, i := range c.recent {
		// A spoken answer whose words have come, but none of its sound, is cut at its start.
		unspoken := i.sound == 0 && len(i.text) > 0 && i == c.recent[len(c.recent)-1]
		if i.role == agent.Assistant && !i.dropped && (lost[i] > 0 || unspoken) {
			i.markCut(i.sound - lost[i])
			c.transcript.write(i)
			cut = append(cut, i)
		}
		i.dropped = true
	}
	return cut
}

// interrupt also tells the server, ahead of any sound that waits to be sent.
func (c *call) interrupt() {
	type notice struct {
		Type    string `json:"type"`
		Item    string `json:"itemId,omitempty"`
		HeardMS *int64 `json:"heardMs,omitempty"`
	}
	cut := c.silence()
	var frames [][]byte
	switch {
	case c.dialect == guide:
		frames = append(frames, encode(notice{Type: "cancel"}))
	case c.dialect == recipe && len(cut) == 0:
		frames = append(frames, encode(notice{Type: "interrupt"}))
	case c.dialect == realtime && c.session.isResponding():
		frames = append(frames, encode(event{Type: "response.cancel"}))
	}
	for _, i := range cut {
		id, heard := i.id[len(c.prefix+string(i.role)+"/"):], i.heardMS()
		switch {
		case c.dialect == guide:
			frames = append(frames, encode(notice{"truncate", id, &heard}))
		case c.dialect == recipe:
			frames = append(frames, encode(notice{"interrupt", id, &heard}))
		case i.sound > 0:
			frames = append(frames, encode(event{Type: "conversation.item.truncate", ItemID: id, ContentIndex: new(0), AudioEnd: &heard}))
		}
	}
	c.conn.SendFirst(frames...)
}

func encode[T any](message T) []byte {
	encoded, _ := json.Marshal(message) // ours hold nothing that cannot be
	return encoded
}
