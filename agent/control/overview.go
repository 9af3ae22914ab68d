package control

import (
	"errors"
	"maps"
	"sort"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/storage"
)

const (
	listPage   = 200
	recentRuns = 30
)

// An Overview is a snapshot of all conversations at a glance. Its slices are shared: do not change them.
type Overview struct {
	// Version rises whenever Conversations, Runs or Today may have changed.
	Version       int
	Conversations []storage.Conversation // pinned first, then newest
	Archived      bool                   // they are the archived ones
	More          bool                   // ListMore would add to them
	Runs          []storage.Run          // the unfinished ones, then recent ones
	Waiting       []approvals.Ticket     // oldest first
	Today         agent.Usage
	// Trouble is the last failure of the store, until a write succeeds again.
	Trouble error

	day time.Time
}

// Unfinished gives the runs that are still going.
func (o Overview) Unfinished() []storage.Run {
	return o.Runs[:sort.Search(len(o.Runs), func(i int) bool { return o.Runs[i].State != agent.Running })]
}

// Overview returns the present overview.
func (c *Controller) Overview() Overview {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := c.overview
	o.Waiting = c.queue.Waiting()
	return o
}

// ListMore lengthens the overview's list of conversations.
func (c *Controller) ListMore() error { return c.relist(func() { c.listed *= 2 }) }

func (c *Controller) relist(change func()) error {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	c.mu.Lock()
	change()
	c.mu.Unlock()
	_, err := c.reloadOverview()
	return err
}

// Busy reports whether this process runs a run or holds one in its queue, and whether it keeps an
// agent's program or connection ready for the next prompt.
func (c *Controller) Busy() (running, warm bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, th := range c.threads {
		running = running || len(th.pending) > 0 || th.live != nil && th.live.own()
		warm = warm || th.line != nil
	}
	return running, warm
}

// Outlives reports whether an unfinished run would go on if this process ended.
func (c *Controller) Outlives(run storage.Run) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	th := c.threads[run.Conversation]
	return survives(run) || th != nil && th.live != nil && !th.live.own()
}

func today() time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.Local)
}

// refresh catches up with what any process, this one included, has written.
func (c *Controller) refresh() error {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	revision, err := c.store.Revision()
	if err != nil {
		return err
	}
	c.mu.Lock()
	due := maps.Clone(c.unsettled)
	clear(c.unsettled)
	newDay := !c.overview.day.Equal(today())
	c.mu.Unlock()

	if revision != c.revision || newDay {
		if err := c.catchUp(due); err != nil {
			return err
		}
		c.revision = revision
	}
	var failures []error
	for th := range due {
		if err := c.sync(th); !errors.Is(err, storage.ErrNotFound) {
			failures = append(failures, err)
		}
	}
	// One conversation's failure is shown, but keeps none of the others from opening.
	c.report(errors.Join(failures...))
	return nil
}

// catchUp reloads the overview, and adds the threads that have changed to due.
func (c *Controller) catchUp(due map[*thread]bool) error {
	var changed []string
	if c.revision >= 0 {
		var err error
		if changed, err = c.store.ChangedSince(c.revision); err != nil {
			return err
		}
	}
	o, err := c.reloadOverview()
	if err != nil {
		return err
	}
	c.mu.Lock()
	for _, id := range changed {
		if th := c.threads[id]; th != nil {
			due[th] = true
		}
	}
	for _, run := range o.Runs {
		if run.State == agent.Running && c.threads[run.Conversation] == nil {
			due[c.thread(run.Conversation)] = true
		}
	}
	c.mu.Unlock()
	c.enforceDayBudget(o.Today)
	return c.applyRules()
}

func (c *Controller) reloadOverview() (Overview, error) {
	c.mu.Lock()
	limit, o := c.listed, Overview{day: today(), Archived: c.listsArchived}
	c.mu.Unlock()
	list, err := c.store.Shelf(o.Archived, limit+1)
	if err != nil {
		return o, err
	}
	o.Conversations, o.More = list[:min(limit, len(list))], len(list) > limit
	if o.Runs, err = c.store.Runs(recentRuns); err != nil {
		return o, err
	}
	if o.Today, err = c.store.SpentSince(o.day, ""); err != nil {
		return o, err
	}
	c.mu.Lock()
	o.Version, o.Trouble = c.overview.Version+1, c.overview.Trouble
	c.overview = o
	c.mu.Unlock()
	c.wake()
	return o, nil
}
