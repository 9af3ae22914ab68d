package composer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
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

	now  bool // which a later launch has no use for
	left bool // by an earlier launch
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

// Read holds again what an earlier launch left in the file.
func (o *Outbox) Read() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	content, err := os.ReadFile(o.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var left []unstored
	if err == nil {
		err = json.Unmarshal(content, &left)
	}
	if err != nil {
		return fmt.Errorf("read the text that was left unsent in %s: %w", o.Path, err)
	}
	for _, u := range left {
		u.left = true
		o.held = append(o.held, &u)
	}
	o.hasFile = true
	return nil
}

// Recover hands the host what was left. A prompt then waits for the user to send it. If the host is
// in trouble, Recover can be called again. It returns the texts that the host has refused, as when their
// conversation does not exist.
func (o *Outbox) Recover(ctx context.Context, c *controller.Controller) (refused []string, err error) {
	o.mu.Lock()
	left := slices.DeleteFunc(slices.Clone(o.held), func(u *unstored) bool { return !u.left })
	o.mu.Unlock()
	for _, u := range left {
		if err := u.recover(ctx, c); err != nil {
			if ctx.Err() != nil || c.Overview().Trouble != nil {
				return refused, err
			}
			refused = append(refused, u.Text)
		}
		o.remove(u)
	}
	return refused, nil
}

func (u unstored) recover(ctx context.Context, c *controller.Controller) error {
	if u.Run == "" && !u.WasDraft {
		stored, err := c.Get(ctx, controller.GetDraft{Conversation: u.Conversation})
		if err != nil {
			return err
		}
		u.Text = joinLines(stored, u.Text)
	}
	return c.Do(ctx, u.command())
}

func (u unstored) command() controller.Command {
	if u.Run == "" {
		return controller.SetDraft{Conversation: u.Conversation, Text: u.Text}
	}
	return controller.Send{Conversation: u.Conversation, Run: u.Run, Prompt: u.Text, Files: u.Files, WasDraft: u.WasDraft, Hold: u.left, Now: u.now,
		Mentions: true}
}

func joinLines(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}

// add holds a text. Any earlier draft of its conversation is out of date.
func (o *Outbox) add(text *unstored) {
	outdated := func(u *unstored) bool { return u.Run == "" && !u.left && u.Conversation == text.Conversation }
	o.change(func() {
		o.held = slices.DeleteFunc(o.held, outdated)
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

func (o *Outbox) holds(text *unstored) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Contains(o.held, text)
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
