package controller

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
)

const (
	listPage = 200
	keptOpen = 8 // conversations whose messages stay in memory
)

// An Overview is a snapshot of all conversations at a glance. Its slices are shared: do not change them.
type Overview struct {
	Listing
	Version int                // rises whenever the Listing changes
	Waiting []approvals.Ticket // oldest first; the same slice until it changes
	// Trouble says why the host cannot be reached, or why the store cannot be written.
	Trouble error
	// Repair says what was done about a damaged store.
	Repair string
	// Delay names what a command has been waiting for, such as "the system keyring".
	Delay string

	linkError error
}

// Unfinished gives the runs that are still going.
func (o Overview) Unfinished() []Run {
	return o.Runs[:sort.Search(len(o.Runs), func(i int) bool { return o.Runs[i].State != agent.Running })]
}

// views holds what the feed has said.
type views struct {
	changed chan struct{}
	onDelay func(string) // may be nil

	mu            sync.Mutex
	overview      Overview
	waits         []*string // each is a value for Delay
	listing       Subscribe
	conversations map[string]*conversation // the watched and the kept
	watched       []string
	kept          []string // those whose messages are loaded, least recent first
}

func newViews(onDelay func(string)) *views {
	return &views{onDelay: onDelay, changed: make(chan struct{}, 1), listing: Subscribe{Limit: listPage}, conversations: map[string]*conversation{}}
}

// Changed yields after the overview or a view has changed. Wake-ups merge, and there is one receiver.
func (v *views) Changed() <-chan struct{} { return v.changed }

// Overview returns the present overview.
func (v *views) Overview() Overview {
	v.mu.Lock()
	defer v.mu.Unlock()
	o := v.overview
	if o.linkError != nil {
		o.Trouble = o.linkError
	} else if len(v.waits) > 0 {
		o.Delay = *v.waits[0]
	}
	return o
}

// Stoppable gives the unfinished runs, but for those whose answer is seen to have ended. The listing says so
// later, once the agent has let go and the folder is recorded.
func (v *views) Stoppable() []Run {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(v.overview.Unfinished()), func(r Run) bool {
		conv := v.conversations[r.Conversation]
		return conv != nil && conv.hasEnded(r.ID)
	})
}

// edit makes a change under the lock, and wakes the face.
func (v *views) edit(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
	wire.Signal(v.changed)
}

func (v *views) apply(u Update) {
	v.edit(func() {
		o := &v.overview
		if u.Listing != nil {
			o.Listing = *u.Listing
			o.Version++
		}
		if u.Health != nil {
			o.Trouble, o.Repair = nil, u.Health.Repair
			if u.Health.Trouble != "" {
				o.Trouble = errors.New(u.Health.Trouble)
			}
		}
		if len(u.Asked)+len(u.Advised)+len(u.Settled) > 0 {
			o.Waiting = nextWaiting(o.Waiting, u)
		}
		for _, change := range u.Changes {
			if conv := v.conversations[change.Conversation]; conv != nil {
				conv.apply(change)
			}
		}
	})
}

// nextWaiting leaves the slice that it is given as it is, since overviews share it.
func nextWaiting(waiting []approvals.Ticket, u Update) []approvals.Ticket {
	waiting = slices.DeleteFunc(slices.Clone(waiting), func(t approvals.Ticket) bool { return slices.Contains(u.Settled, t.Key) })
	for _, advised := range u.Advised {
		if i := slices.IndexFunc(waiting, func(t approvals.Ticket) bool { return t.Key == advised.Key }); i >= 0 {
			waiting[i] = advised
		}
	}
	return append(waiting, u.Asked...)
}

func (v *views) setLinkError(err error) { v.edit(func() { v.overview.linkError = err }) }

// dropRequests is for a host that has ended: its requests and its troubles went with it.
func (v *views) dropRequests() {
	v.edit(func() { v.overview.Waiting, v.overview.Trouble = nil, nil })
}

// noteWait has the overview name what is waited for, unless over is called soon.
func (v *views) noteWait(what string) (over func()) {
	ended := false
	timer := time.AfterFunc(noticeable, func() {
		var isNews bool
		v.edit(func() {
			if !ended {
				isNews, v.waits = len(v.waits) == 0, append(v.waits, &what)
			}
		})
		if isNews && v.onDelay != nil {
			v.onDelay(what)
		}
	})
	return func() {
		if !timer.Stop() {
			v.edit(func() {
				ended, v.waits = true, slices.DeleteFunc(v.waits, func(w *string) bool { return w == &what })
			})
		}
	}
}

// resubscribe has a new host send what the views hold.
func (v *views) resubscribe(conn *link.Conn, window bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if window {
		conn.Post(v.listing)
	}
	conn.Post(Watch{v.watched, slices.Clone(v.kept)})
	for _, id := range v.kept {
		if held := len(v.conversations[id].entries); v.conversations[id].state.Conversation.ID != "" {
			load := Load{Conversation: id, Before: agent.Newest, Limit: max(held, messagePage)}
			conn.Start(load, func(link.Nothing) {}, func(error) {}) // a conversation that has gone says so in its view
		}
	}
}

// Watch says which conversations are on or near the screen. Only they are sent their live answers.
func (c *Controller) Watch(ids ...string) { c.watch(func() { c.watched = slices.Clone(ids) }) }

// watch changes which conversations are watched or kept, and lets go of all others.
func (c *Controller) watch(change func()) {
	c.tell(func() Watch {
		change()
		wanted := map[string]*conversation{}
		for _, id := range slices.Concat(c.watched, c.kept) {
			wanted[id] = cmp.Or(c.conversations[id], wanted[id], new(conversation))
			if !slices.Contains(c.watched, id) {
				wanted[id].live = nil
			}
		}
		c.conversations = wanted
		return Watch{c.watched, slices.Clone(c.kept)}
	})
}

// ListWhole has the overview list all conversations of these folders, and only the newest of any other.
func (c *Controller) ListWhole(folders []string) {
	c.tell(func() Subscribe {
		c.listing.Whole = slices.Clone(folders)
		return c.listing
	})
}

// ListMore has the overview list more of the conversations that have no folder.
func (c *Controller) ListMore() {
	c.tell(func() Subscribe {
		c.listing.Limit *= 2
		return c.listing
	})
}

// ListArchived makes the overview list the archived conversations in place of the others, or ends that.
func (c *Controller) ListArchived(archived bool) {
	c.tell(func() Subscribe {
		c.listing.Archived, c.listing.Limit = archived, listPage
		return c.listing
	})
}

// tell changes what the views want, and sends the host the notice. One that connects later is told then.
func (c *Controller) tell[Notice any](change func() Notice) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.edit(func() {
		notice := change()
		if c.conn != nil {
			c.conn.Post(notice)
		}
	})
}
