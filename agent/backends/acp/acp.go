// Package acp is the backend for local agent programs that speak the Agent Client Protocol,
// such as opencode, Claude Code, Codex, Gemini CLI and Qwen Code.
package acp

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"

	"agentdesk/agent"
	"agentdesk/agent/child"
)

// Protocol describes the acp: backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind: "acp", Label: "Local program (ACP)", Example: "opencode acp",
		Program: true, Policy: agent.Keep,
		Settings: []agent.Setting{agent.SetFolder, agent.SetUnasked},
		Abilities: func(p agent.Profile) agent.Abilities {
			// Claude Code's adapter hands a PDF to its model. Others drop one, or paste it in as base64.
			pdfs := strings.Contains(p.Address, "claude-agent-acp")
			return agent.Abilities{Offers: true, Tools: true, Images: true, PDFs: pdfs, Links: true, Sessions: true, Logins: true, Warms: true}
		},
		Open: open, Find: find, Installs: installs(),
	}
}

// A backend keeps one program, and in it one session, alive between turns.
type backend struct {
	config agent.Config
	client agent.Client
	argv   []string

	life  context.Context
	end   context.CancelCauseFunc
	users sync.WaitGroup // the calls of Run and Check in progress

	// turns holds a token while Run or Warm is at work. It guards handle.
	turns  chan struct{}
	handle handle

	mu   sync.Mutex
	live *program
	// nestedSkills are the folders of Claude Code's skills below the project, once they were looked for.
	nestedSkills []string
}

var errClosed = &agent.Failure{Cause: agent.Cut, Text: "The agent's program was closed."}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	argv, err := splitCommand(config.Target)
	if err != nil {
		return nil, err
	}
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	b := &backend{config: config, client: client, argv: argv, turns: make(chan struct{}, 1), handle: parseHandle(config.Handle)}
	b.life, b.end = context.WithCancelCause(context.Background())
	return b, nil
}

// splitCommand reads quotes as a shell would, and expands nothing.
func splitCommand(line string) ([]string, error) {
	argv, err := child.Split(line)
	switch {
	case err != nil:
		return nil, agent.Failf(agent.Setup, "%v", err)
	case len(argv) == 0 || argv[0] == "":
		return nil, agent.Failf(agent.Setup, "Name the program to start, as in acp:opencode acp.")
	case strings.Contains(argv[0], "=") && filepath.Base(argv[0]) == argv[0]:
		return nil, agent.Failf(agent.Setup, "The command starts with a variable. Add that to the agent's environment instead.")
	}
	return argv, nil
}

// use ties a call to the backend's life: Close ends it, and waits for it.
func (b *backend) use(ctx context.Context, work func(context.Context) error) error {
	b.mu.Lock()
	if b.life.Err() != nil {
		b.mu.Unlock()
		return errClosed
	}
	b.users.Add(1)
	b.mu.Unlock()
	defer b.users.Done()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(b.life, func() { cancel(errClosed) })()
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Run implements agent.Backend.
func (b *backend) Run(ctx context.Context, t agent.Turn, emit func(agent.Event)) error {
	if t.Resume {
		return agent.Failf(agent.Cut, "The agent's program ended before it finished. Send a message to go on with the conversation.")
	}
	return b.use(ctx, func(ctx context.Context) error {
		p, err := b.takeTurn(ctx, t)
		if err != nil {
			return err
		}
		defer b.endTurn()
		if err := p.apply(ctx, t.Chosen); err != nil {
			return err
		}
		// A session that replaces a lost one counts only once it has been told the conversation.
		remember := func() {
			if !p.needsRecap || b.handle.session == "" {
				b.remember(p.handle())
			}
		}
		remember()
		defer remember()
		return p.prompt(ctx, t, emit)
	})
}

// takeTurn waits for a Warm that is under way, and returns a program that can take the prompt.
// After nil, the caller must call endTurn.
func (b *backend) takeTurn(ctx context.Context, t agent.Turn) (*program, error) {
	r, err := b.askTrust(ctx, t.Prompt)
	if err != nil {
		return nil, err
	}
	if p := b.current(); p == nil || !p.alive() || !p.review.startsLike(r) {
		b.client.Status("Starting the agent…")
		defer b.client.Status("")
	}
	select {
	case b.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	p, err := b.ready(ctx, opening{transcript: t.Earlier, prompted: true, review: r})
	if err != nil {
		b.endTurn()
	}
	return p, err
}

func (b *backend) endTurn() { <-b.turns }

// Warm implements agent.Warmer.
func (b *backend) Warm(ctx context.Context, earlier func() ([]agent.Message, error)) error {
	select {
	case b.turns <- struct{}{}:
		defer b.endTurn()
	default:
		return nil // it is being started, or has been
	}
	return b.use(ctx, func(ctx context.Context) error {
		r, err := b.review()
		if err != nil || !r.decided { // the prompt will ask
			return err
		}
		_, err = b.ready(ctx, opening{transcript: earlier, review: r})
		return err
	})
}

// consult starts a program with no session, for one question.
func (b *backend) consult(ctx context.Context, ask func(context.Context, *program) error) error {
	return b.consultWith(ctx, b.config, ask)
}

func (b *backend) consultWith(ctx context.Context, config agent.Config, ask func(context.Context, *program) error) error {
	return b.use(ctx, func(ctx context.Context) error {
		config.Profile.Unasked = true // it gets no prompt, so it needs no plugin
		r, err := b.review()
		if err != nil {
			return err
		}
		p, err := launch(ctx, config, b.client, b.argv, r)
		if err != nil {
			return err
		}
		defer p.close()
		return ask(ctx, p)
	})
}

func (b *backend) remember(now handle) {
	if now != b.handle {
		b.handle = now
		b.client.Remember(now.String())
	}
}

// ready returns a program whose session can take a prompt, starting one if need be.
func (b *backend) ready(ctx context.Context, how opening) (*program, error) {
	if p := b.current(); p != nil {
		if err := p.idle(ctx); err != nil || p.alive() && p.review.startsLike(how.review) {
			return p, err
		}
		p.leave()
		if p.prompts > 0 && !p.needsRecap {
			b.handle = p.handle() // its cost may have grown between turns
		}
	}
	how.earlier = b.handle
	p, err := b.start(ctx, b.config, how)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.live = p
	return p, err
}

func (b *backend) current() *program {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.live
}

// Check implements agent.Backend. It leaves the conversation's own session alone.
func (b *backend) Check(ctx context.Context) (found string, err error) {
	err = b.use(ctx, func(ctx context.Context) (err error) {
		p := b.current()
		if p == nil || !p.alive() {
			toolless := b.config
			toolless.Tools = nil
			r, err := b.review()
			if err != nil {
				return err
			}
			if p, err = b.start(ctx, toolless, opening{review: r}); err != nil {
				return err
			}
			defer p.leave()
			if err := p.apply(ctx, nil); err != nil {
				return err
			}
		}
		found = fmt.Sprintf("%s is ready, and %s.", p.name, p.offer().Manner)
		return nil
	})
	return found, err
}

// Close implements agent.Backend.
func (b *backend) Close() error {
	b.mu.Lock()
	b.end(errClosed)
	b.mu.Unlock()
	b.users.Wait()
	if p := b.current(); p != nil {
		p.leave()
	}
	return nil
}
