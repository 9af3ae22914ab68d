// Package acp is the backend for local agent programs that speak the Agent Client Protocol,
// such as opencode, Claude Code, Codex, Gemini CLI and Qwen Code.
package acp

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"

	"github.com/mattn/go-shellwords"

	"agentdesk/agent"
)

// Protocol describes the acp: backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind: "acp", Label: "Local program (ACP)", Example: "opencode acp",
		Program: true, Policy: agent.Keep,
		Settings: []agent.Setting{agent.SetFolder, agent.SetUnasked},
		Abilities: func(agent.Profile) agent.Abilities {
			return agent.Abilities{Offers: true, Tools: true, Images: true, Files: true}
		},
		Open: open, Find: find,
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

	handle handle // only Run touches it

	mu   sync.Mutex
	live *program
}

var errClosed = &agent.Failure{Cause: agent.Cut, Text: "The agent's program was closed."}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	argv, err := splitCommand(config.Target)
	if err != nil {
		return nil, err
	}
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	b := &backend{config: config, client: client, argv: argv, handle: parseHandle(config.Handle)}
	b.life, b.end = context.WithCancelCause(context.Background())
	return b, nil
}

// splitCommand reads quotes as a shell would, and expands nothing.
func splitCommand(line string) ([]string, error) {
	if runtime.GOOS == "windows" {
		line = strings.ReplaceAll(line, `\`, `/`) // there it separates folders and escapes nothing
	}
	parser := shellwords.NewParser()
	argv, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, agent.Failf(agent.Setup, "The command has an unclosed quote, or a bracket that needs quotes around it.")
	case parser.Position >= 0:
		return nil, agent.Failf(agent.Setup, "The command is not run by a shell, so it cannot hold ; & | < or >. Put it in a script and name the script.")
	case len(argv) == 0 || argv[0] == "":
		return nil, agent.Failf(agent.Setup, "Name the program to start, as in acp:opencode acp.")
	case strings.Contains(argv[0], "=") && !strings.Contains(argv[0], "/"):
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
		p, err := b.ready(ctx, t.Earlier)
		if err != nil {
			return err
		}
		if err := p.apply(ctx, t.Chosen); err != nil {
			return err
		}
		b.remember(p.handle())
		defer func() { b.remember(p.handle()) }()
		return p.prompt(ctx, t, emit)
	})
}

func (b *backend) remember(now handle) {
	if now != b.handle {
		b.handle = now
		b.client.Remember(now.String())
	}
}

// ready returns a program whose session can take a prompt, starting one if need be.
func (b *backend) ready(ctx context.Context, transcript func() ([]agent.Message, error)) (*program, error) {
	if p := b.current(); p != nil {
		if err := p.idle(ctx); err != nil || p.alive() {
			return p, err
		}
		p.close()
		if p.prompts > 0 {
			b.handle = p.handle() // its cost may have grown between turns
		}
	}
	b.client.Status("Starting the agent…")
	defer b.client.Status("")
	p, err := b.start(ctx, b.config, b.handle, transcript)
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
			if p, err = b.start(ctx, toolless, handle{}, nil); err != nil {
				return err
			}
			defer p.discard(ctx)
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
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		_ = p.idle(ctx) // lets an agent that was just stopped save its session
		p.close()
	}
	return nil
}
