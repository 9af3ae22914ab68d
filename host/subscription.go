package host

import (
	"errors"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

// A subscription is one conversation in one feed.
type subscription struct {
	feed  *feed
	conv  *conversation
	asked changeFlags // guarded by feed.mu; all that follows by feed.sending

	loaded   int   // how many messages the face holds at most; 0 until it asks for some
	revision int64 // of the conversation, when its messages were last sent
	running  string
	whole    string // the answer that is not to be abridged
	watching bool
	follower *follower
}

// changeFlags say what the next change of a subscription must have.
type changeFlags struct {
	watched  bool // the live answer is wanted
	stale    bool // the state must be read again
	reload   bool // and the messages too
	refollow bool // the live answer must start afresh
}

// next returns what the face lacks, if anything.
func (s *subscription) next() (change controller.Change, changed bool) {
	s.feed.mu.Lock()
	asked := s.asked
	s.asked = changeFlags{watched: asked.watched}
	s.feed.mu.Unlock()

	change.Conversation = s.conv.id
	if asked.stale {
		err := s.readState(&change, asked.reload)
		change.Gone = errors.Is(err, agent.ErrNotFound)
		s.feed.host.report(err)
	}
	s.setWatching(asked.watched)
	if s.follower != nil && (asked.refollow || s.follower.run.ID != s.running) {
		s.unfollow()
	}
	// The face is told of a run by the state, so its events must not come first.
	if r := s.conv.liveRun(); s.follower == nil && s.watching && r != nil && r.ID == s.running {
		s.follower = r.followAbridged(s.feed.wake)
		r.offerResume(s.feed.session)
	}
	if s.follower != nil {
		if progress := s.follower.take(); len(progress.Events) > 0 {
			progress.Events = agent.Merge(progress.Events)
			change.Live = &progress
		}
	}
	return change, change.Gone || change.State != nil || change.Live != nil
}

func (s *subscription) setWatching(watching bool) {
	switch {
	case watching && !s.watching:
		s.conv.addReaders(1)
	case !watching && s.watching:
		s.conv.addReaders(-1)
	}
	s.watching = watching
}

func (s *subscription) unfollow() {
	if s.follower != nil {
		s.follower.close()
		s.follower = nil
	}
}

func (s *subscription) close() {
	s.unfollow()
	s.setWatching(false)
}

// readState adds the conversation's state to a change, and the messages written since the last one.
func (s *subscription) readState(change *controller.Change, reload bool) error {
	since := s.revision
	if s.loaded == 0 || reload {
		since = agent.Newest
	}
	// A turn is stored a moment after it is scheduled, and begun a moment before it is unscheduled.
	scheduled := s.conv.scheduled()
	d, err := s.feed.store.Since(s.conv.id, since)
	if err != nil {
		return err
	}
	scheduled = append(scheduled, s.conv.scheduled()...)

	if s.loaded > 0 && (reload || d.Conversation.Reshaped > since) {
		change.Cleared = true
		if change.Page, err = s.readPage(agent.Newest, s.loaded+len(d.Changed)); err != nil {
			return err
		}
	} else {
		change.Written = s.abridge(d.Changed)
		s.loaded += len(d.Changed)
	}
	s.revision, s.running = d.Conversation.Revision, ""
	if d.Unfinished != nil {
		s.running = d.Unfinished.ID
	}

	state := &controller.State{Conversation: d.Conversation, Running: d.Unfinished, Spent: d.Spent}
	state.Checkout = s.feed.checkouts.lookAgain(d.Conversation.Folder)
	state.EditRules = s.feed.host.editRules(d.Conversation, state.Checkout)
	if state.Changes, err = s.feed.host.changesOf(d.Conversation.Summary); err != nil {
		return err
	}
	var busy bool
	state.Presence, busy = s.conv.status()
	for _, q := range d.Queued {
		q.Held, q.Left = !slices.Contains(scheduled, q.ID), s.conv.hasLeft(q.ID)
		if q.Held || busy {
			state.Queued = append(state.Queued, q)
		} else {
			state.Sending = append(state.Sending, q)
		}
	}
	change.State = state
	return nil
}

func (s *subscription) readPage(before int64, limit int) (*controller.MessagePage, error) {
	entries, err := s.feed.store.Page(s.conv.id, before, limit)
	return &controller.MessagePage{Before: before, Entries: s.abridge(entries), Older: len(entries) == limit}, err
}

// abridge is for answers that were stored whole: imported ones, and those of earlier versions.
func (s *subscription) abridge(entries []agent.Entry) []agent.Entry {
	for i, e := range entries {
		if e.ID != s.whole {
			entries[i].Message = e.Abridged()
		} else if whole, err := s.feed.store.Unabridged(e.Message); err == nil { // or else it can be asked for again
			entries[i].Message = whole
		}
	}
	return entries
}

func (s *subscription) send(change controller.Change) {
	change.Conversation = s.conv.id
	s.feed.send(controller.Update{Changes: []controller.Change{change}})
}

func (s *subscription) sendNewest(limit int, description controller.Description) error {
	change := controller.Change{Description: &description}
	if s.loaded == 0 {
		s.loaded = limit
		if err := s.readState(&change, true); err != nil {
			s.loaded = 0
			return err
		}
	}
	s.send(change)
	return nil
}

func (s *subscription) sendOlder(load controller.Load) error {
	page, err := s.readPage(load.Before, load.Limit)
	if err == nil {
		s.loaded += len(page.Entries)
		s.send(controller.Change{Page: page})
	}
	return err
}

// sendWhole sends all of an answer, and keeps it from being abridged again.
func (s *subscription) sendWhole(id string) error {
	s.whole = id
	if s.follower == nil || s.follower.run.ID != id {
		entry, err := s.feed.store.Entry(id)
		if err == nil {
			s.send(controller.Change{Written: s.abridge([]agent.Entry{entry})})
		}
		return err
	}
	r := s.follower.run
	s.unfollow()
	var err error
	s.follower, err = r.followWhole(s.feed.wake, func(p controller.Progress) error {
		s.send(controller.Change{Live: &p})
		return nil
	})
	return err
}
