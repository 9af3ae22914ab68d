package composer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/storage/folders"
)

// lateAfter is how long the host may take to store a text before that is written to the outbox's file.
const lateAfter = 100 * time.Millisecond

// An unstored text is a draft or, if it has a Run, a prompt.
type unstored struct {
	Conversation string       `json:"conversation"`
	Text         string       `json:"text"`
	Run          string       `json:"run,omitempty"`
	Files        []agent.File `json:"files,omitempty"`
	// WasDraft says that the text takes the place of the stored draft. It does not if it was typed
	// before that could be read.
	WasDraft bool `json:"wasDraft,omitempty"`
}

// An Outbox holds what was typed until the host has stored it. While the host is late, absent or
// unable to write, it keeps that in a file, for the next launch. It is safe for concurrent use.
type Outbox struct {
	Path string
	Log  *slog.Logger

	mu      sync.Mutex
	held    []*unstored // oldest first
	hasFile bool
}

// read returns what an earlier launch left in the file, and holds it again.
func (o *Outbox) read() ([]*unstored, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	content, err := os.ReadFile(o.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &o.held)
	}
	o.held, o.hasFile = slices.DeleteFunc(o.held, func(u *unstored) bool { return u == nil }), err == nil
	return slices.Clone(o.held), err
}

// add holds a text. Any earlier draft of its conversation is out of date.
func (o *Outbox) add(text *unstored) {
	o.change(func() {
		o.held = slices.DeleteFunc(o.held, func(u *unstored) bool { return u.Run == "" && u.Conversation == text.Conversation })
		if text.Text != "" || text.Run != "" || text.WasDraft {
			o.held = append(o.held, text)
		}
	})
	time.AfterFunc(lateAfter, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if !o.hasFile && slices.Contains(o.held, text) {
			o.write()
		}
	})
}

func (o *Outbox) remove(text *unstored) {
	o.change(func() { o.held = slices.DeleteFunc(o.held, func(u *unstored) bool { return u == text }) })
}

// change keeps a file that exists up to date at once: a stale one would bring back a draft that was sent.
func (o *Outbox) change(edit func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	edit()
	if o.hasFile {
		o.write()
	}
}

// Flush writes the file now, if anything is held.
func (o *Outbox) Flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.held) > 0 {
		o.write()
	}
}

func (o *Outbox) write() {
	o.hasFile = len(o.held) > 0
	content, err := json.Marshal(o.held)
	switch {
	case !o.hasFile:
		err = os.Remove(o.Path)
	case err == nil:
		err = folders.WriteFile(o.Path, content)
	}
	if err != nil {
		o.Log.Warn("keep unstored text", "error", err)
	}
}
