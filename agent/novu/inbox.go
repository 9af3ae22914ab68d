package novu

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"agentdesk/agent"
)

// An inbox holds a conversation's envelopes, in order and each once, until they are stored. It is
// safe for concurrent use.
type inbox struct {
	agent   string
	copy    agent.Copy
	arrived chan struct{} // wakes a run

	mu           sync.Mutex
	conversation string // empty until the first message has created it
	news         []*envelope
	size         int
	last         int64 // the highest sequence so far
	holds        int
	held         []*envelope // live ones that wait for a hold to end
	older        *string     // the cursor before the first page, until that is stored
	presence     agent.Presence
}

func newInbox(conversation, agentID string, stored agent.Copy) *inbox {
	return &inbox{conversation: conversation, agent: agentID, copy: stored, arrived: make(chan struct{}, 1)}
}

// state gives the conversation's id, and the highest sequence so far.
func (in *inbox) state() (conversation string, last int64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.conversation, in.last
}

func (in *inbox) name(conversation string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.conversation = conversation
}

// deliver takes a live envelope. It reports false, and forgets everything, if too much has
// gathered unread; the history must then be fetched again.
func (in *inbox) deliver(e *envelope) (ok bool) {
	in.change(func() {
		in.size += e.size
		switch ok = in.size <= 2*agent.MaxAnswer; {
		case !ok:
			in.news, in.held, in.size, in.last = nil, nil, 0, 0
		case in.holds > 0:
			in.held = append(in.held, e)
		default:
			in.accept(e)
		}
	})
	return ok
}

// hold keeps live envelopes back, so that they cannot overtake those that are being fetched.
func (in *inbox) hold() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.holds++
}

// release ends a hold, with what was fetched. older is set if that is the first page ever.
func (in *inbox) release(fetched []*envelope, older *string) {
	in.change(func() {
		for _, e := range fetched {
			e.Conversation = in.conversation // the history may leave it out
			in.size += e.size
		}
		in.held, in.older = append(in.held, fetched...), cmp.Or(in.older, older)
		if in.holds--; in.holds > 0 {
			return
		}
		slices.SortStableFunc(in.held, func(a, b *envelope) int { return cmp.Compare(a.Sequence, b.Sequence) })
		for _, e := range in.held {
			in.accept(e)
		}
		in.held = nil
	})
}

func (in *inbox) accept(e *envelope) {
	if e.Conversation == "" || e.Conversation != in.conversation || e.Agent != in.agent || e.Sequence <= in.last {
		in.size -= e.size
		return
	}
	in.news, in.last, in.presence.Typing = append(in.news, e), e.Sequence, e.Event.typing(in.presence.Typing)
}

// note says how the connection stands. Nobody types on one that is down.
func (in *inbox) note(text string) {
	in.change(func() {
		if in.presence.Note = text; text != "" {
			in.presence.Typing = ""
		}
	})
}

// change tells whoever reads the conversation of what do has changed.
func (in *inbox) change(do func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	last, presence := in.last, in.presence
	if do(); in.presence != presence {
		in.copy.Show(in.presence)
	}
	if in.last != last {
		in.copy.Stir()
		select {
		case in.arrived <- struct{}{}:
		default:
		}
	}
}

// after forgets the envelopes up to a sequence, which are safe elsewhere, and returns the others.
func (in *inbox) after(sequence int64) []*envelope {
	in.mu.Lock()
	defer in.mu.Unlock()
	n := sort.Search(len(in.news), func(i int) bool { return in.news[i].Sequence > sequence })
	for _, e := range in.news[:n] {
		in.size -= e.size
	}
	if in.news = in.news[n:]; len(in.news) == 0 {
		in.news = nil
	}
	return slices.Clip(in.news)
}

// takeOlder gives the cursor before the first page, once.
func (in *inbox) takeOlder() (older *string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	older, in.older = in.older, nil
	return older
}
