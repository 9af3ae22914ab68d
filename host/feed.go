package host

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/agent/wire"
	"agentdesk/approvals"
	"agentdesk/storage"
)

const recentRuns = 30

// A feed keeps one face up to date. Changes only mark what is stale, and the feed reads that when the
// face is ready for more. So a slow face delays nobody else, and nothing piles up for it.
type feed struct {
	*session
	wake chan struct{}

	mu            sync.Mutex
	wanted        *controller.Subscribe // nil unless the face is a window
	listingStale  bool
	subscriptions map[string]*subscription
	dropped       []*subscription // to be closed by the next flush

	sending   sync.Mutex // held from reading until sending, and guards what was sent
	listing   *controller.Listing
	checkouts checkouts
	tickets   []approvals.Ticket
	health    *controller.Health // nil at first: a face takes its first update as a sign of life
}

func newFeed(s *session) *feed {
	return &feed{session: s, wake: make(chan struct{}, 1), subscriptions: map[string]*subscription{}, checkouts: checkouts{}}
}

func (f *feed) register(conn *link.Conn) {
	conn.OnNotice(f.subscribe)
	conn.OnNotice(f.watch)
	conn.Handle(f.load)
	conn.Handle(f.showWhole)
}

func (f *feed) run() {
	pace := newPace()
	for {
		time.Sleep(pace.Reserve().Delay())
		f.flush()
		select {
		case <-f.wake:
		case <-time.After(time.Until(today().AddDate(0, 0, 1))): // the day's cost starts again
			f.markStale(storage.Several)
		case <-f.ctx.Done():
			f.watch(controller.Watch{})
			f.flush()
			return
		}
	}
}

// edit changes what the feed is to send, and wakes it.
func (f *feed) edit(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	wire.Signal(f.wake)
}

func (f *feed) markStale(conversation string) {
	f.edit(func() {
		f.listingStale = true
		for id, sub := range f.subscriptions {
			sub.asked.stale = sub.asked.stale || conversation == id || conversation == storage.Several
		}
	})
}

// startOver has all that the face holds sent again.
func (f *feed) startOver() {
	f.edit(func() {
		f.listingStale = true
		for _, sub := range f.subscriptions {
			sub.asked.stale, sub.asked.reload = true, true
		}
	})
}

func (f *feed) subscribe(wanted controller.Subscribe) {
	f.edit(func() { f.wanted, f.listingStale = &wanted, true })
	for _, r := range f.host.liveRuns() {
		r.offerResume(f.session)
	}
}

func (f *feed) watch(w controller.Watch) {
	wanted := map[string]*conversation{}
	for _, id := range slices.Concat(w.Watched, w.Kept) {
		wanted[id] = f.host.conversation(id)
	}
	f.edit(func() {
		for id, sub := range f.subscriptions {
			if wanted[id] == nil {
				f.dropped = append(f.dropped, sub)
				delete(f.subscriptions, id)
			}
		}
		for id, c := range wanted {
			if f.subscriptions[id] == nil {
				f.subscriptions[id] = &subscription{feed: f, conv: c, asked: changeFlags{stale: true}}
			}
			asked, watched := &f.subscriptions[id].asked, slices.Contains(w.Watched, id)
			asked.watched, asked.refollow = watched, asked.refollow || watched != asked.watched
		}
	})
}

// flush sends all that the face lacks.
func (f *feed) flush() {
	f.sending.Lock()
	defer f.sending.Unlock()

	f.mu.Lock()
	wanted, listingStale, dropped := f.wanted, f.listingStale, f.dropped
	f.listingStale, f.dropped = false, nil
	subscriptions := slices.Collect(maps.Values(f.subscriptions))
	f.mu.Unlock()

	for _, sub := range dropped {
		sub.close()
	}
	var u controller.Update
	for _, sub := range subscriptions {
		if change, changed := sub.next(); changed {
			u.Changes = append(u.Changes, change)
		}
	}
	if wanted != nil && listingStale {
		u.Listing = f.nextListing(*wanted)
	}
	f.addTickets(&u)
	f.host.mu.Lock()
	if f.health == nil || *f.health != f.host.health {
		f.health = new(f.host.health)
		u.Health = f.health
	}
	f.host.mu.Unlock()
	if !reflect.ValueOf(u).IsZero() {
		f.send(u)
	}
}

func (f *feed) send(u controller.Update) {
	if err := f.conn.Notify(u); err != nil && !errors.Is(err, link.ErrBroken) {
		f.host.log.Error("send an update", "error", err)
	}
}

// nextListing returns nil if the face has the listing already.
func (f *feed) nextListing(wanted controller.Subscribe) *controller.Listing {
	l, err := f.readListing(wanted)
	f.host.report(err)
	if err != nil || reflect.DeepEqual(&l, f.listing) {
		return nil
	}
	f.listing = &l
	return &l
}

func (f *feed) readListing(wanted controller.Subscribe) (l controller.Listing, err error) {
	list, err := f.store.List(storage.Selection{Archived: wanted.Archived, Loose: wanted.Limit, PerFolder: controller.PerFolder, Whole: wanted.Whole})
	if err != nil {
		return l, err
	}
	loose := 0
	for _, conv := range list {
		if conv.Folder == "" && !conv.Pinned {
			loose++
		}
	}
	l = controller.Listing{Conversations: list, Projects: f.checkouts.projects(list), More: loose >= wanted.Limit, Archived: wanted.Archived}
	l.Worktrees = f.checkouts.worktrees(list)
	if l.Unread, err = f.store.Unread(); err != nil {
		return l, err
	}
	runs, err := f.store.Runs(recentRuns)
	if err != nil {
		return l, err
	}
	for _, stored := range runs {
		l.Runs = append(l.Runs, f.runAsSeen(stored))
	}
	l.Today, err = f.store.SpentSince(today(), "")
	return l, err
}

// runAsSeen adds to a stored run what only the host's memory has.
func (s *session) runAsSeen(stored agent.Run) controller.Run {
	seen := controller.Run{Run: stored}
	if stored.State != agent.Running {
		return seen
	}
	if r := s.host.conversation(stored.Conversation).liveRun(); r != nil && r.ID == stored.ID {
		r.mu.Lock()
		defer r.mu.Unlock()
		seen.EndsWithFace, seen.Suspended = r.endsWith == s, r.suspended
	}
	return seen
}

func (f *feed) addTickets(u *controller.Update) {
	before, now := f.tickets, f.host.queue.Waiting()
	if len(before) == len(now) && (len(now) == 0 || &before[0] == &now[0]) { // the queue shares one slice until it changes
		return
	}
	f.tickets = now
	// Both lists are in the order of arrival, so what is left of the first is the start of the second.
	for _, t := range before {
		if len(now) == 0 || now[0].Key != t.Key {
			u.Settled = append(u.Settled, t.Key)
			continue
		}
		if now[0].Advice != t.Advice {
			u.Advised = append(u.Advised, now[0])
		}
		now = now[1:]
	}
	if len(now) > 0 {
		u.Asked = now
	}
}

// withSubscription runs do between two flushes, unless the face has let go of the conversation.
func (f *feed) withSubscription(id string, do func(*subscription) error) error {
	f.sending.Lock()
	defer f.sending.Unlock()
	f.mu.Lock()
	sub := f.subscriptions[id]
	f.mu.Unlock()
	if sub == nil {
		return nil
	}
	return do(sub)
}

func (f *feed) load(ctx context.Context, load controller.Load) error {
	if load.Before != agent.Newest {
		return f.withSubscription(load.Conversation, func(sub *subscription) error { return sub.sendOlder(load) })
	}
	conv, description, err := f.describe(ctx, load.Conversation)
	if err != nil {
		return err
	}
	if description.Abilities.Mirror && conv.Handle != "" {
		f.host.spawn(func() { f.listenTo(conv.ID) })
	}
	return f.withSubscription(conv.ID, func(sub *subscription) error {
		if sub.loaded > 0 && conv.Folder != "" { // its branch may have changed in a terminal
			f.markStale(conv.ID)
		}
		return sub.sendNewest(load.Limit, description)
	})
}

func (f *feed) showWhole(_ context.Context, show controller.ShowWhole) error {
	return f.withSubscription(show.Conversation, func(sub *subscription) error { return sub.sendWhole(show.Message) })
}

func today() time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.Local)
}
