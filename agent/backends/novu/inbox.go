package novu

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const missingNote = "Some messages may be missing. "

// An inbox holds a conversation's envelopes, in order and each once, until they are stored. It is
// safe for concurrent use.
//
// The socket may lose envelopes, and what is stored is never fetched again. So a live one that
// skips a number is held back until the history has shown what lies before it.
type inbox struct {
	agent   string
	copy    agent.Copy
	arrived chan struct{} // wakes a run
	behind  chan struct{} // asks for a catch-up

	mu           sync.Mutex
	conversation string      // empty until the first message has created it
	creating     bool        // that message is on its way
	early        []*envelope // what came meanwhile, of any conversation
	news         []*envelope
	size         int
	last         int64       // nothing that the history has is missing up to this sequence
	held         []*envelope // those beyond a gap, in order
	older        *string     // the cursor before the first page, until that is stored
	presence     agent.Presence
}

func newInbox(conversation, agentID string, stored agent.Copy) *inbox {
	return &inbox{conversation: conversation, agent: agentID, copy: stored, arrived: make(chan struct{}, 1), behind: make(chan struct{}, 1)}
}

// state gives the conversation's id, and the sequence up to which it is whole.
func (in *inbox) state() (conversation string, last int64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.conversation, in.last
}

// expect keeps all that comes until name is called, since the first events of a new conversation
// can come before its id does.
func (in *inbox) expect() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.creating = in.conversation == ""
}

// name takes the id from a receipt, which is empty if the message failed.
func (in *inbox) name(conversation string) {
	in.change(func() {
		early := in.early
		in.conversation, in.creating, in.early = cmp.Or(conversation, in.conversation), false, nil
		for _, e := range early {
			in.size -= e.size
			in.hold(e)
		}
		in.release(0)
	})
}

// deliver takes a live envelope. It reports false, and forgets everything, if too much has
// gathered unread; the history must then be fetched again.
func (in *inbox) deliver(e *envelope) (ok bool) {
	in.change(func() {
		ok = in.size+e.size <= 2*agent.MaxAnswer
		switch {
		case !ok:
			in.early, in.news, in.held, in.size, in.last = nil, nil, nil, 0, 0
		case in.creating:
			in.early, in.size = append(in.early, e), in.size+e.size
		case in.hold(e):
			in.release(0)
			if len(in.held) > 0 {
				wire.Signal(in.behind)
			}
		}
	})
	return ok
}

// newest gives the highest sequence beyond a gap, or 0 if there is none.
func (in *inbox) newest() int64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.held) == 0 {
		return 0
	}
	return in.held[len(in.held)-1].Sequence
}

// fill takes envelopes from the history, with which nothing is missing up to the last of them, nor
// up to the sequence through. older is set if they are the first page ever.
func (in *inbox) fill(fetched []*envelope, through int64, older *string) {
	in.change(func() {
		for _, e := range fetched {
			e.Conversation, through = in.conversation, max(through, e.Sequence) // the history may leave the id out
			in.hold(e)
		}
		in.older = cmp.Or(in.older, older)
		in.release(through)
	})
}

// hold reports whether e is of this conversation.
func (in *inbox) hold(e *envelope) bool {
	if e.Conversation == "" || e.Conversation != in.conversation || e.Agent != in.agent {
		return false
	}
	at := sort.Search(len(in.held), func(i int) bool { return in.held[i].Sequence > e.Sequence })
	in.held, in.size = slices.Insert(in.held, at, e), in.size+e.size
	return true
}

// release makes news of the held envelopes up to a sequence, and of those that follow with no gap.
func (in *inbox) release(through int64) {
	n := 0
	for ; n < len(in.held) && in.held[n].Sequence <= max(through, in.last)+1; n++ {
		if e := in.held[n]; e.Sequence <= in.last {
			in.size -= e.size
		} else {
			in.news, in.last, in.presence.Typing = append(in.news, e), e.Sequence, e.Event.typing(in.presence.Typing)
		}
	}
	in.held, in.last = slices.Delete(in.held, 0, n), max(in.last, through)
}

// note says how the connection stands. Nobody types on one that is down.
func (in *inbox) note(text string) {
	in.change(func() {
		in.presence.Note = text
		if text != "" {
			in.presence.Typing = ""
		}
	})
}

// caughtUp takes back the note that a catch-up has failed, but none on the socket.
func (in *inbox) caughtUp() {
	in.change(func() {
		if strings.HasPrefix(in.presence.Note, missingNote) {
			in.presence.Note = ""
		}
	})
}

// change tells whoever reads the conversation of what do has changed.
func (in *inbox) change(do func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	last, presence := in.last, in.presence
	do()
	if in.presence != presence {
		in.copy.Show(in.presence)
	}
	if in.last != last {
		in.copy.SignalNews()
		wire.Signal(in.arrived)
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
	in.news = in.news[n:]
	if len(in.news) == 0 {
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
