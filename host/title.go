package host

import (
	"context"
	"errors"
	"time"

	"agentdesk/agent"
)

// titleTimeout is how long a model may take over a title.
const titleTimeout = 2 * time.Minute

// askForTitle has a Titler name its conversation in the background, so that no prompt waits for it.
// The caller is one of the host's workers, and has yet to release the backend.
func (b *openBackend) askForTitle(launch agent.Launch) {
	titler, ok := b.Backend.(agent.Titler)
	if !ok || launch.NoTitles {
		return
	}
	c := b.conv
	c.mu.Lock()
	b.users++
	c.titles++
	c.mu.Unlock()
	c.host.workers.Go(func() {
		defer b.release()
		err := b.replaceTitle(titler, launch)
		c.mu.Lock()
		c.titles--
		c.mu.Unlock()
		if err != nil && !errors.Is(err, agent.ErrNotFound) { // the conversation may have been deleted
			c.host.logFile.Logger(launch.Secrets()).Warn("make a title", "agent", b.agent, "error", err)
		}
	})
}

// replaceTitle replaces only the title that was made of the first prompt, never one from the user.
func (b *openBackend) replaceTitle(titler agent.Titler, launch agent.Launch) error {
	h, id := b.conv.host, b.conv.id
	conv, err := h.store.Conversation(id)
	if err != nil {
		return err
	}
	usual, err := b.conv.firstPromptTitle()
	if err != nil || usual == "" || conv.Title != usual {
		return err
	}
	if err := h.checkBudget(b.agent, launch.Budget.Day); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(h.ctx, titleTimeout)
	defer cancel()
	title, spent, err := titler.Title(ctx)
	b.addSpent(atOwnPrices(launch.Profile, spent))
	if title == "" {
		return err
	}
	return h.store.ReplaceTitle(id, conv.Title, title)
}
