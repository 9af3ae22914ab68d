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
	read map[fileKey]Document
}

type fileKey struct{ name, blob string }

// Turn returns the turn as an agent with these abilities is sent it. Each of its files is then text, a fitted
// picture, or one that the agent takes as it is. Where the protocol carries only text, they are in the prompt.
//
// A file of the prompt that cannot be sent is a *agent.Failure. One of an earlier message loses its Data,
// so that it is only named.
func (c *Converter) Turn(ctx context.Context, turn agent.Turn, can agent.Abilities) (agent.Turn, error) {
	turn.Files = slices.Clone(turn.Files)
	for i, f := range turn.Files {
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
	d, known := c.read[key]
	c.mu.Unlock()
	if known {
		if d.File.Data == nil {
			d.File.Data = f.Data
		}
		return d, nil
	}
	d, err := Read(ctx, f.Name, f.Data, nil)
	if err != nil || f.Blob == "" {
		return d, err
	}
	kept := d
	if d.format != pictureFormat {
		kept.File.Data = nil // the store has these bytes
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.read == nil {
		c.read = map[fileKey]Document{}
	}
	c.read[key] = kept
	return d, nil
}
