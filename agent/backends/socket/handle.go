package socket

import (
	"cmp"
	"encoding/json"
	"slices"

	"agentdesk/agent/wire"
)

// maxOwed bounds the cancels that wait for a connection. The oldest goes first.
const maxOwed = 100

// A handle is what a conversation keeps across launches.
type handle struct {
	ChatID string `json:"chatId"`
	// Owed lists the runs whose cancel the server is not known to have read.
	Owed []string `json:"owed,omitempty"`
	// Ended is the last final event that carried text. That text is stored with its offset,
	// and a resume after that offset would wait for ever.
	Ended ending `json:"ended,omitzero"`
}

type ending struct {
	RunID  string `json:"runId"`
	Offset int64  `json:"offset"`
}

// readHandle takes anything but our own JSON for the id of a chat that the user joins.
func readHandle(stored, conversation string) handle {
	var h handle
	if json.Unmarshal([]byte(stored), &h) != nil || h.ChatID == "" {
		return handle{ChatID: cmp.Or(stored, conversation)}
	}
	return h
}

func (b *backend) remember() {
	data, _ := json.Marshal(b.handle) // strings and integers always can be
	b.client.Remember(string(data))
}

// queueCancel cancels a run, now or on the next connection, in this launch or a later one.
func (b *backend) queueCancel(runID string) {
	if !slices.Contains(b.handle.Owed, runID) {
		b.handle.Owed = append(b.handle.Owed, runID)
		b.handle.Owed = b.handle.Owed[max(0, len(b.handle.Owed)-maxOwed):]
		b.remember()
	}
	if b.conn != nil {
		b.sendCancel(runID)
	}
	b.connect()
}

// sendCancel sends a cancel, which stays owed until the server has read it.
func (b *backend) sendCancel(runID string) {
	b.send(Frame{Type: TypeCancel, RunID: runID})
	if b.ctx.Err() != nil {
		return
	}
	conn := b.conn
	b.workers.Go(func() {
		if conn.Confirm(b.ctx) == nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.clearOwed(runID)
		}
	})
}

func (b *backend) clearOwed(runIDs ...string) {
	left := slices.DeleteFunc(slices.Clone(b.handle.Owed), func(id string) bool { return slices.Contains(runIDs, id) })
	if len(left) < len(b.handle.Owed) {
		b.handle.Owed = left
		b.remember()
	}
	if len(left) == 0 {
		wire.Signal(b.settled)
	}
}
