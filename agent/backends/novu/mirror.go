package novu

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"

	"agentdesk/agent"
	"agentdesk/approvals"
)

func (b *backend) Fetch(ctx context.Context) error {
	conversation, _ := b.inbox.state()
	if conversation == "" {
		return nil
	}
	b.listen()
	defer b.config.Copy.SignalNews() // an approval may be waiting from an earlier launch
	if err := b.catchUp(ctx); err != nil {
		return err
	}
	b.inbox.caughtUp()
	// The history does not say whether a conversation is resolved.
	var item struct{ Data listed }
	if err := b.api.call(ctx, "/"+url.PathEscape(conversation), nil, nil, &item); err != nil {
		b.config.Log.Warn("the conversation's status is unknown", "error", err)
		return nil
	}
	return b.config.Copy.Save(func(p *agent.Place) { p.Resolved = item.Data.resolved() })
}

// catchUp fetches the history back to what we have or, if we have nothing, its newest page.
func (b *backend) catchUp(ctx context.Context) error {
	b.fetching.Lock()
	defer b.fetching.Unlock()
	place, err := b.config.Copy.Place()
	if err != nil {
		return err
	}
	b.inbox.fill(nil, place.After, nil)
	conversation, reached := b.inbox.state()
	if conversation == "" {
		return nil
	}
	// Only what came before the history was asked for is sure to have all that precedes it there.
	through := b.inbox.newest()
	if reached == 0 {
		switch stored, err := b.config.Copy.Messages(); {
		case err != nil:
			return err
		case len(stored) == 0:
			return b.fetchNewest(ctx, conversation, through)
		}
	}
	var fetched []*envelope
	for before := ""; ; {
		page, older, err := b.api.page(ctx, conversation, before)
		if err != nil {
			return err
		}
		stuck := len(page) == 0 || len(fetched) > 0 && page[0].Sequence >= fetched[0].Sequence
		fetched, before = append(page, fetched...), older
		if older == "" || stuck || page[0].Sequence <= reached {
			b.inbox.fill(fetched, through, nil)
			return nil
		}
	}
}

func (b *backend) fetchNewest(ctx context.Context, conversation string, through int64) error {
	page, older, err := b.api.page(ctx, conversation, "")
	if err == nil {
		b.inbox.fill(page, through, &older)
	}
	return err
}

func notesOf(p agent.Place) (n notes) {
	_ = json.Unmarshal(p.Notes, &n) // a new conversation has none
	return n
}

// keep puts notes in a place. With no older page, changes to unknown messages can never apply.
func (n notes) keep(p *agent.Place) {
	if p.Before == "" {
		n.Later = nil
	}
	p.Notes, _ = json.Marshal(n) // all of it came from JSON
}

// A draft is a timeline on top of the stored copy.
type draft struct {
	*timeline
	backend *backend
	after   int64 // the copy's
	failure error // of the store, in looking a message up
}

func (b *backend) newDraft() (*draft, error) {
	place, err := b.config.Copy.Place()
	d, kept := &draft{backend: b, after: place.After}, notesOf(place)
	kept.Later = nil // Older may change them meanwhile, so save only adds to them
	d.timeline = newTimeline(kept, func(key agent.Key) (agent.Message, bool) {
		m, found, err := b.config.Copy.Find(key)
		d.failure = cmp.Or(d.failure, err)
		return m, found
	})
	return d, err
}

// save stores what has changed, and moves the copy's place on to a sequence if that is later.
func (d *draft) save(reached int64) error {
	if d.failure != nil {
		return d.failure
	}
	older, kept, resolved := d.backend.inbox.takeOlder(), d.notes, d.resolved
	d.Later, d.resolved = nil, false
	return d.backend.config.Copy.Save(func(p *agent.Place) {
		if older != nil && p.After == 0 {
			p.Before = *older
		}
		p.After, p.Resolved = max(p.After, reached), p.Resolved || resolved
		kept.Later = append(notesOf(*p).Later, kept.Later...)
		kept.keep(p)
	}, d.takeChanged()...)
}

func (b *backend) Absorb() (underWay bool, err error) {
	d, err := b.newDraft()
	if err != nil {
		return false, err
	}
	news := b.inbox.after(d.after)
	turn := startOfTurn(news)
	err = d.absorb(news[:turn])
	return err == nil && (turn < len(news) || slices.ContainsFunc(d.Open, b.isDue)), err
}

// isDue reports whether an approval has yet to be put to the user.
func (b *backend) isDue(a *approval) bool {
	return !a.Answered && !b.raised[a.Details.Approval] && a.Details.Approve+a.Details.Deny != ""
}

// absorb stores envelopes, and moves the copy's place past them.
func (d *draft) absorb(news []*envelope) error {
	if len(news) == 0 {
		return nil
	}
	for _, e := range news {
		d.take(e)
	}
	return d.save(news[len(news)-1].Sequence)
}

// startOfTurn is the index of the run that has not finished, or else the number of envelopes.
func startOfTurn(news []*envelope) int {
	for i, e := range slices.Backward(news) {
		switch e.Event.Type {
		case "run-start":
			return i
		case "run-finish", "run-error":
			return len(news)
		}
	}
	return len(news)
}

func (b *backend) Older(ctx context.Context) error {
	b.paging.Lock()
	defer b.paging.Unlock()
	conversation, _ := b.inbox.state()
	place, err := b.config.Copy.Place()
	if err != nil || place.Before == "" {
		return err
	}
	page, older, err := b.api.page(ctx, conversation, place.Before)
	if err != nil {
		return err
	}
	later := notesOf(place).Later
	t := foldOlder(page, later)
	return b.config.Copy.Prepend(func(p *agent.Place) {
		n := notesOf(*p)
		p.Before, n.Later = older, append(t.Later, n.Later[min(len(later), len(n.Later)):]...)
		n.keep(p)
	}, t.takeChanged()...)
}

// foldOlder folds a page by itself, and then what newer pages said about it. An approval that
// nobody answered is too old to raise.
func foldOlder(page, later []*envelope) *timeline {
	t := newTimeline(notes{}, func(agent.Key) (agent.Message, bool) { return agent.Message{}, false })
	for _, e := range slices.Concat(page, later) {
		t.take(e)
	}
	for len(t.Open) > 0 {
		t.settle(t.Open[0].Details.Approval, approvals.Decision{By: approvals.ByExpiry})
	}
	return t
}

func (b *backend) Act(ctx context.Context, a agent.Action) error {
	return b.act(ctx, submission{Action: a.Control, Source: a.Origin, Value: a.Value})
}

func (b *backend) act(ctx context.Context, s submission) error {
	s.Conversation, _ = b.inbox.state()
	if _, err := b.api.submit(ctx, s); err != nil {
		return err
	}
	b.listen()
	b.catchUpWithRetries(ctx)
	return nil
}

func (b *backend) Chats(ctx context.Context, page string) (chats []agent.Chat, next string, err error) {
	query := url.Values{"limit": {"50"}, "orderBy": {"lastActivityAt"}, "orderDirection": {"DESC"}}
	if page != "" {
		query.Set("after", page)
	}
	var answer struct {
		Data []listed
		Next string
	}
	err = b.api.call(ctx, "", query, nil, &answer)
	for _, c := range answer.Data {
		if c.AgentIdentifier == b.api.agent { // the server has no filter for that
			chats = append(chats, agent.Chat{Handle: c.Identifier, Title: cmp.Or(c.Title, c.Identifier), Updated: c.LastActivityAt, Resolved: c.resolved()})
		}
	}
	return chats, answer.Next, err
}
