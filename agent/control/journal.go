package control

import (
	"slices"

	"agentdesk/agent"
	"agentdesk/storage"
)

// flush stores the new events of all our runs in one transaction. After a failure they are
// kept for the next call.
func (c *Controller) flush() error {
	c.flushing.Lock()
	defer c.flushing.Unlock()
	var (
		runs    []*run
		batches []storage.Batch
	)
	c.mu.Lock()
	for r := range c.unflushed {
		if len(r.batch) > 0 {
			runs, batches = append(runs, r), append(batches, storage.Batch{Run: r.Run, Events: r.batch, Usage: r.fold.Usage()})
			r.batch = nil
		}
	}
	clear(c.unflushed)
	c.mu.Unlock()
	if len(batches) == 0 {
		return nil
	}

	err := c.store.Journal(batches)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		for i, r := range runs {
			r.batch = slices.Concat(agent.Merge(batches[i].Events), r.batch)
			c.unflushed[r] = true
		}
	} else if c.overview.Trouble != nil {
		c.overview.Trouble = nil
		c.wake()
	}
	return err
}
