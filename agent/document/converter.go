package document

import (
	"context"
	"slices"
	"strings"
	"sync"

	"agentdesk/agent"
)

// A Converter makes stored files into what a backend sends. It keeps what it has read, since some backends
// send every file again with each turn. The zero value is ready, and it is safe for concurrent use.
type Converter struct {
	mu   sync.Mutex
	read map[fileKey]reading
}

type fileKey struct{ name, blob string }

// A reading is kept even if it failed, since a bad file may take the whole time limit to fail again.
type reading struct {
	document Document
	err      error
}

// Turn returns the turn as an agent with these abilities is sent it. Each of its files is then text, a fitted
// picture, or one that the agent takes as it is. Where the protocol carries only text, they are in the prompt.
//
// A file of the prompt that cannot be sent is a *agent.Failure. One of an earlier message loses its Data,
// so that it is only named.
func (c *Converter) Turn(ctx context.Context, turn agent.Turn, can agent.Abilities) (agent.Turn, error) {
	turn.Files = slices.Clone(turn.Files)
	for i, f := range turn.Files {
		c.forgetFailure(f)
		sent, err := c.file(ctx, f, can)
		switch {
		case ctx.Err() != nil:
			return turn, context.Cause(ctx)
		case err != nil && turn.Resume: // the prompt has left already
			turn.Files[i].Data = nil
		case err != nil:
			return turn, agent.Failf(agent.Own, "The prompt was not sent: %v.", err)
		default:
			turn.Files[i] = sent
		}
	}
	if earlier := turn.Earlier; earlier != nil {
		turn.Earlier = func() ([]agent.Message, error) {
			messages, err := earlier()
			c.convertEarlier(ctx, messages, can)
			return messages, err
		}
	}
	if can.TextOnly() && len(turn.Files) > 0 {
		turn.Prompt, turn.Files = turn.Message().Spoken()
	}
	return turn, nil
}

func (c *Converter) convertEarlier(ctx context.Context, messages []agent.Message, can agent.Abilities) {
	for _, m := range messages {
		if m.Role != agent.User || m.Refused() {
			continue
		}
		for _, f := range m.FileRefs() {
			sent, err := c.file(ctx, *f, can)
			if err != nil {
				f.Data = nil
			} else {
				*f = sent
			}
		}
	}
}

func (c *Converter) file(ctx context.Context, f agent.File, can agent.Abilities) (agent.File, error) {
	switch {
	case len(f.Data) == 0:
		return f, nil
	case f.IsText() && strings.HasPrefix(f.MediaType, plainText):
		return f, nil
	case f.IsImage() && isFitted(f.Data):
		return f, can.Takes(f)
	}
	d, err := c.document(ctx, f)
	if err != nil {
		return f, err
	}
	sent := d.sent(can)
	sent.Link = f.Link
	return sent, d.Check(can)
}

func (c *Converter) document(ctx context.Context, f agent.File) (Document, error) {
	key := fileKey{f.Name, f.Blob}
	c.mu.Lock()
	r, known := c.read[key]
	c.mu.Unlock()
	if !known {
		r.document, r.err = Read(ctx, f.Name, f.Data, nil)
		if r.document.format != pictureFormat {
			r.document.File.Data = nil // the store has these bytes
		}
		if f.Blob != "" && ctx.Err() == nil {
			c.keep(key, r)
		}
	}
	if r.document.File.Data == nil {
		r.document.File.Data = f.Data
	}
	return r.document, r.err
}

// forgetFailure lets Retry read a prompt's file again, which may have failed only because the machine was busy.
func (c *Converter) forgetFailure(f agent.File) {
	key := fileKey{f.Name, f.Blob}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.read[key].err != nil {
		delete(c.read, key)
	}
}

func (c *Converter) keep(key fileKey, r reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.read == nil {
		c.read = map[fileKey]reading{}
	}
	c.read[key] = r
}
