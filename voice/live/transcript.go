package live

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/rivo/uniseg"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/voice/pcm"
)

// An item is one thing that either side says, or a tool call.
type item struct {
	id    string
	role  agent.Role
	began time.Time
	text  []byte // only ever appended to or replaced, so that copies can share it
	whole bool   // the user's words have come
	tool  *agent.ToolCall

	sound, late int // bytes that were given to the speaker, and that came after an interruption
	odd         []byte
	dropped     bool // an interruption came after it began
	cut         bool
	heard       int
}

func (i *item) markCut(heard int) {
	if !i.cut {
		i.cut, i.heard = true, heard
	}
}

// heardMS rounds down, since a server refuses more than it has sent.
func (i *item) heardMS() int64 { return pcm.Duration(i.heard).Milliseconds() }

// message cuts the words in proportion to the sound, since servers do not say when each is spoken.
func (i *item) message() agent.Message {
	m := agent.Message{ID: i.id, Role: i.role, State: agent.Done, Created: i.began}
	text, unheard := strings.TrimSpace(string(i.text)), ""
	if i.cut {
		at := wordStart(text, len(text)*i.heard/max(i.sound+i.late, 1))
		text, unheard = strings.TrimSpace(text[:at]), text[at:]
	}
	switch {
	case i.tool != nil:
		m.Parts = []agent.Part{{Kind: agent.Tool, Tool: i.tool}}
	case text != "":
		m.Parts = []agent.Part{{Kind: agent.Text, Text: text}}
	case i.role == agent.User && !i.whole:
		m.Parts = []agent.Part{{Kind: agent.Text, Text: agent.Untranscribed}}
	case i.role == agent.Assistant && len(i.text) == 0:
		m.Parts = []agent.Part{{Kind: agent.Text, Text: "(spoken)"}}
	}
	if i.cut {
		m.Parts = append(m.Parts, agent.Part{Kind: agent.Unheard, Text: unheard, HeardMS: i.heardMS()})
	}
	return m
}

// wordStart is where the last word begins that does so at or before an index. In a script without
// spaces, most characters count as words.
func wordStart(text string, index int) (start int) {
	for at, state := 0, -1; at <= index && at < len(text); {
		var word string
		word, _, state = uniseg.FirstWordInString(text[at:], state)
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			start = at
		}
		at += len(word)
	}
	return start
}

// A transcript stores a call's words in the background, so that a slow disk never delays its sound.
type transcript struct {
	stop   context.CancelFunc
	writer sync.WaitGroup
	err    error
	wake   chan struct{}

	mu      sync.Mutex
	pending []item // in the order of their first change
}

// newTranscript calls ended when it stores no more: after close, or after the store has failed.
func newTranscript(stored agent.Copy, ended func()) *transcript {
	const period = 200 * time.Millisecond
	ctx, stop := context.WithCancel(context.Background())
	t := &transcript{stop: stop, wake: make(chan struct{}, 1)}
	t.writer.Go(func() {
		for last := false; !last && t.err == nil; {
			select {
			case <-t.wake:
			case <-ctx.Done():
			}
			last = wire.Pause(ctx, period) != nil
			if messages := t.take(); len(messages) > 0 {
				t.err = stored.Save(func(*agent.Place) {}, messages...)
			}
		}
		ended()
	})
	return t
}

func (t *transcript) write(i *item) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.IndexFunc(t.pending, func(p item) bool { return p.id == i.id }); at >= 0 {
		t.pending[at] = *i
	} else {
		t.pending = append(t.pending, *i)
	}
	wire.Signal(t.wake)
}

func (t *transcript) take() (messages []agent.Message) {
	t.mu.Lock()
	pending := t.pending
	t.pending = nil
	t.mu.Unlock()
	for _, i := range pending {
		messages = append(messages, i.message())
	}
	return messages
}

// close stores the rest.
func (t *transcript) close() error {
	t.stop()
	t.writer.Wait()
	return t.err
}
