package host

import (
	"slices"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/storage"
)

const (
	// flushInterval is how long an event may wait to be stored. A kill of the host loses no more than
	// this and the time of one write.
	flushInterval = 200 * time.Millisecond
	// retryInterval is the pause after a failed write.
	retryInterval = time.Second
)

// A journal stores the new events of all runs, in one transaction at a time.
type journal struct {
	host     *Host
	flushing sync.Mutex

	mu        sync.Mutex
	due       map[*run]bool
	scheduled bool
}

func newJournal(h *Host) *journal { return &journal{host: h, due: map[*run]bool{}} }

// flushSoon has a run's batch stored after a delay, or sooner.
func (j *journal) flushSoon(r *run, delay time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.due[r] = true
	if j.scheduled {
		return
	}
	j.scheduled = true
	j.host.after(delay, func() {
		j.mu.Lock()
		j.scheduled = false
		j.mu.Unlock()
		_ = j.flush() // it reports for itself
	})
}

// flush stores all that is due. If that fails it tells the faces, and keeps the events for another try.
func (j *journal) flush() error {
	j.flushing.Lock()
	defer j.flushing.Unlock()
	j.mu.Lock()
	due := j.due
	j.due = map[*run]bool{}
	j.mu.Unlock()

	var (
		runs    []*run
		batches []storage.Batch
	)
	for r := range due {
		if batch := r.takeBatch(); len(batch.Events) > 0 {
			runs, batches = append(runs, r), append(batches, batch)
		}
	}
	if len(batches) == 0 {
		return nil
	}
	if err := j.host.store.Journal(batches); err != nil {
		for i, r := range runs {
			r.putBack(batches[i])
			j.flushSoon(r, retryInterval)
		}
		j.host.report(err)
		return err
	}
	j.host.setTrouble("")
	if slices.ContainsFunc(batches, func(b storage.Batch) bool { return b.Usage != nil }) {
		j.host.enforceDayBudget()
	}
	return nil
}

// takeBatch gives no events for a run that the store does not have yet.
func (r *run) takeBatch() (b storage.Batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.hasBegun() {
		return b
	}
	b = storage.Batch{Run: r.Run, Events: r.batch}
	if slices.ContainsFunc(r.batch, func(e agent.Event) bool { return e.Kind == agent.Spent }) {
		b.Usage = new(r.fold.Usage())
	}
	r.batch, r.batchSize = nil, 0
	return b
}

func (r *run) putBack(b storage.Batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batch = slices.Concat(b.Events, r.batch)
}

// finish stores a run's answer.
func (j *journal) finish(r *run) error {
	r.mu.Lock()
	stored, answer, offset := r.Run, r.fold.Message(), int64(0)
	answer.Model = r.model
	stored.KeepsEvents = stored.KeepsEvents || r.fold.Cut
	if r.launch.Abilities.Mirror {
		offset = r.offset
	}
	r.mu.Unlock()
	if stored.KeepsEvents {
		if err := j.flush(); err != nil {
			return err
		}
	}

	j.flushing.Lock()
	defer j.flushing.Unlock()
	if err := j.host.store.Finish(stored, answer, offset); err != nil {
		return err
	}
	r.takeBatch() // the answer has all of it
	return nil
}
