package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/storage"
	"agentdesk/workspace"
)

// This file records a folder before and after each run in it.

const (
	// recordTimeout is the longest that a run waits for one snapshot.
	recordTimeout = 3 * time.Minute
	// The most paths that a review lists, that a conversation's state has, and that are named as left out.
	mostReviewed, mostInState, mostLeftOut = 5000, 50, 200
)

var errSlowSnapshot = fmt.Errorf("it took more than %v", recordTimeout)

func deltaOf(c storage.Checkpoint) workspace.Delta { return workspace.Delta{From: c.From, To: c.To} }

// snapshot records the folder that holds a working folder, and calls then while nothing else can use its
// checkpoints. take is Snapshot, Prepare or Latest.
func (h *Host) snapshot(ctx context.Context, folder string, take func(*workspace.Recorder) (string, error), then func(root, commit string) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, recordTimeout, errSlowSnapshot)
	defer cancel()
	for _, root := range []string{workspace.RootOf(folder), workspace.Resolved(folder)} {
		covered := false
		err := h.withRecorder(ctx, root, func(rec *workspace.Recorder) error {
			commit, err := take(rec)
			covered = err == nil && rec.Covers(folder) // the repository around it may ignore it
			if !covered {
				return err
			}
			return then(root, commit)
		})
		if err != nil || covered {
			return err
		}
	}
	return nil
}

func (h *Host) withRecorder(ctx context.Context, root string, do func(*workspace.Recorder) error) error {
	rec, err := h.checkpoints.Open(ctx, root)
	if err != nil {
		return err
	}
	defer rec.Close()
	return do(rec)
}

// recordBefore is for a run that has yet to change anything. If the folder cannot be recorded, the run
// goes on with a note that says so.
func (r *run) recordBefore(take func(*workspace.Recorder) (string, error)) {
	h := r.host
	conv, err := h.store.Conversation(r.Conversation)
	if err != nil || conv.Folder == "" || r.launch.Abilities.Calls || r.launch.Failure != nil || workspace.Locate(conv.Folder).Gone {
		return
	}
	c := storage.Checkpoint{ID: r.ID, Kind: storage.OfTurn, Root: workspace.RootOf(conv.Folder), Created: time.Now()}
	turns, _ := h.store.CountTurns(conv.ID) // a store that fails says so at the next write
	c.Turn = max(turns, 1)

	defer r.showProgress(c.Root)()
	for {
		err := h.snapshot(r.ctx, conv.Folder, take, func(root, commit string) error {
			c.Root, c.From, c.Open = root, commit, true
			return h.store.SaveCheckpoints(conv.ID, c)
		})
		if err == nil || r.ctx.Err() != nil || !h.noteOrRetry(conv.ID, c, err) {
			return
		}
	}
}

// noteOrRetry stores why a turn is not recorded. If even that fails, as on a full disk, nobody would know of
// the gap. So it waits, and returns true for the recording to be tried again.
func (h *Host) noteOrRetry(conversation string, c storage.Checkpoint, why error) bool {
	err := h.store.SaveCheckpoints(conversation, unrecorded(c, why))
	return err != nil && h.retry(err)
}

func unrecorded(c storage.Checkpoint, why error) storage.Checkpoint {
	return storage.Checkpoint{ID: c.ID, Kind: c.Kind, Root: c.Root, Created: c.Created, Turn: c.Turn, Unrecorded: true,
		Note: "Changes to files are not recorded, so a rewind cannot cover them: " + why.Error() + "."}
}

// showProgress has the run's status follow a slow snapshot, until stop is called.
func (r *run) showProgress(root string) (stop func()) {
	const interval = 400 * time.Millisecond
	ctx, cancel := context.WithCancel(context.Background())
	var showing sync.WaitGroup
	showing.Go(func() {
		defer r.setStatus("")
		for wire.Pause(ctx, interval) == nil {
			status := "Recording the folder…"
			if read, all := r.host.checkpoints.Progress(root); all > 0 {
				status += fmt.Sprintf(" %s of %s", humanize.Comma(int64(read)), agent.Count(all, "file"))
			}
			r.setStatus(status)
		}
	})
	return func() {
		cancel()
		showing.Wait()
	}
}

// recordAfter is for a run that has ended, also one that an earlier host has left.
func (r *run) recordAfter() {
	h := r.host
	list, _ := h.checkpointsOf(r.Conversation) // a store that fails says so when the answer is written
	c := list.withID(r.ID)
	if r.answer().State == agent.Done || len(r.answer().Parts) > 0 {
		h.markTold(list, r.told)
	}
	if !c.Open {
		return
	}
	ended := time.Now()
	for {
		// Even a host that is closing has to see what the run has left.
		ctx, cancel := context.WithTimeoutCause(context.Background(), recordTimeout, errSlowSnapshot)
		err := h.withRecorder(ctx, c.Root, func(rec *workspace.Recorder) error { return r.closeTurn(rec, c) })
		cancel()
		if err == nil || !h.noteOrRetry(c.Conversation, c, err) {
			break
		}
		r.cutAt = cmp.Or(r.cutAt, ended)
	}
	h.spawn(func() { h.tidyCheckpoints(c.Root) })
}

// closeTurn replaces the snapshot of an open turn with what has changed since.
func (r *run) closeTurn(rec *workspace.Recorder, c storage.Checkpoint) error {
	h := r.host
	after, err := rec.Snapshot()
	if err != nil {
		return err
	}
	delta, leftOut, err := rec.Compare(c.From, after)
	if err != nil {
		return err
	}
	touched := slices.DeleteFunc(slices.Clone(leftOut), func(p agent.LeftOut) bool { return !p.Touched })
	if len(touched) == 0 && delta == (workspace.Delta{}) {
		return h.store.DeleteCheckpoint(c.ID)
	}
	spared, err := rec.MovedIn(delta, c.From, c.Created, leftOut)
	if err == nil && !r.cutAt.IsZero() {
		var late []agent.LeftOut
		late, err = rec.ChangedAfter(delta, r.cutAt)
		spared = append(late, spared...)
	}
	if err != nil {
		return err
	}
	spared = workspace.Distinct(spared)
	c.Note = strings.TrimSpace(agent.NotCovered(touched) + " " + agent.Spares(spared))
	if err := describe(rec, &c, delta); err != nil {
		return err
	}
	c.Open, c.Detail.Spared, c.Detail.LeftOut = false, spared, leftOut[:min(len(leftOut), mostLeftOut)]
	sum, err := h.sumWith(rec, c)
	if err != nil {
		return err
	}
	return h.store.SaveCheckpoints(c.Conversation, c, sum)
}

// describe makes a checkpoint that of a delta.
func describe(rec *workspace.Recorder, c *storage.Checkpoint, delta workspace.Delta) error {
	files, tally, err := rec.Describe(delta)
	c.From, c.To, c.Tally = delta.From, delta.To, tally
	c.Detail = &storage.CheckpointDetail{Changed: files[:min(len(files), mostReviewed)]}
	return err
}

// sumWith returns the sum of a conversation's changes, with one more. It starts afresh in another folder.
func (h *Host) sumWith(rec *workspace.Recorder, next storage.Checkpoint) (storage.Checkpoint, error) {
	sum := storage.Checkpoint{ID: next.Conversation, Kind: storage.OfAll, Root: next.Root, Created: time.Now()}
	list, err := h.checkpointsOf(next.Conversation)
	if err != nil {
		return sum, err
	}
	delta := deltaOf(next)
	if before := list.withID(sum.ID); before.Root == sum.Root {
		// If the earlier ones were deleted by hand, later turns can still be summed.
		if combined, err := rec.Combine(deltaOf(before), delta); err == nil {
			delta = combined
		}
	}
	err = describe(rec, &sum, delta)
	sum.First = sum.Detail.Changed[:min(sum.Files, mostInState)]
	return sum, err
}

// withNotices puts before a prompt what the agent has yet to hear of rewinds and reverts.
func (r *run) withNotices(prompt string) (string, error) {
	if agent.IsCommand(prompt) { // the agent would no longer see a command in it
		return prompt, nil
	}
	list, err := r.host.checkpointsOf(r.Conversation)
	var notices string
	for _, c := range list {
		if c.Notice != "" {
			notices, r.told = notices+c.Notice+"\n\n", append(r.told, c.ID)
		}
	}
	return notices + prompt, err
}

func (h *Host) markTold(list checkpointList, ids []string) {
	for _, id := range ids {
		if c := list.withID(id); c.ID != "" {
			c.Notice = ""
			h.report(h.store.SaveCheckpoints(c.Conversation, c))
		}
	}
}
