package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/host"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

// An agentChoice is what --agent, --model and the flags of addModelFlags say.
type agentChoice struct {
	agent, model string
	modelFlags   map[string]string // by the ID of each choice
}

// A face is one command's connection to the host. Its agent is named as conversations store it.
type face struct {
	*controller.Controller
	agentChoice
	settings settings.Editor
}

// newFace does not wait for the host. opts needs no Launcher.
func (a *app) newFace(choice agentChoice, opts controller.Options) (_ *face, err error) {
	launcher := &settings.Launcher{File: settings.FileIn(a.paths), Protocols: a.protocols, Log: folders.NewLog(a.paths).Logger(nil)}
	// A secret in the address is taken first, since a run that is resumed may need it.
	if choice.agent != "" {
		if choice.agent, err = launcher.Identify(choice.agent); err != nil {
			return nil, err
		}
	}
	opts.Launcher = launcher
	c := controller.Open(opts)
	return &face{c, choice, settings.Editor{Launcher: launcher, Controller: c}}, nil
}

// connect connects to the host for the length of one terminal command.
func (a *app) connect(choice agentChoice, command func(*face) error) error {
	f, err := a.newFace(choice, controller.Options{Dial: a.dialFromTerminal, OnDelay: func(what string) {
		fmt.Fprintf(a.errOut, "Waiting for %s…\n", what)
	}})
	if err != nil {
		return err
	}
	defer f.Close()
	err = command(f)
	if repair := f.Overview().Repair; repair != "" {
		fmt.Fprintln(a.errOut, "agentdesk:", repair)
	}
	return err
}

func (a *app) dialer() host.Dialer {
	return host.Dialer{Paths: a.paths, Start: func(ctx context.Context) error {
		saved, _ := settings.FileIn(a.paths).Load() // with a mistake in it, it names no secrets
		return host.Spawn(ctx, saved.Environ(), hostCommand)
	}}
}

// dialFromTerminal waits for the host of an older version, and offers to stop it. Piped input is
// meant for requests, so it never answers that.
func (a *app) dialFromTerminal(ctx context.Context) (io.ReadWriteCloser, error) {
	var lines <-chan string
	for first := true; ; first = false {
		conn, err := a.dialer().Dial(ctx)
		older, isOlder := errors.AsType[*host.OlderHost](err)
		switch {
		case !isOlder:
			return conn, err
		case first && a.in.terminal:
			a.in.discard()
			lines = a.in.next()
			fmt.Fprintf(a.errOut, "agentdesk: %v. Wait for it to finish, or type stop to stop it and keep what it has written.\n", err)
		case first:
			fmt.Fprintf(a.errOut, "agentdesk: %v. Waiting for it to finish. To stop it and keep what it has written: kill %d\n", err, older.PID)
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(500 * time.Millisecond):
		case line, open := <-lines:
			if !open {
				lines = nil
			} else if strings.EqualFold(strings.TrimSpace(line), "stop") {
				if err := older.Stop(); err != nil {
					fmt.Fprintln(a.errOut, "agentdesk:", err)
				}
			}
		}
	}
}

// conversation finds the conversation to continue, or starts one, and sets what the flags say of its model.
func (f *face) conversation(ctx context.Context, id string) (_ string, err error) {
	if id == "" {
		id, err = f.create(ctx)
	} else {
		id, err = f.reopen(ctx, id)
	}
	if err != nil {
		return "", err
	}
	return id, f.saveModelFlags(ctx, id)
}

func (f *face) create(ctx context.Context) (string, error) {
	create := controller.Create{Conversation: agent.NewID(), Agent: f.agent, Model: f.model}
	if f.agent == "" {
		saved, err := f.settings.File.Load()
		if err != nil {
			return "", err
		}
		create.Agent = saved.DefaultAgent()
	}
	if err := f.checkModelFlags(create.Agent); err != nil {
		return "", err
	}
	return create.Conversation, f.Do(ctx, create)
}

// reopen moves the conversation to the face's agent, if that is another.
func (f *face) reopen(ctx context.Context, prefix string) (string, error) {
	conv, err := f.Get(ctx, controller.Find{Prefix: prefix})
	if err != nil {
		return "", err
	}
	if err := f.checkModelFlags(cmp.Or(f.agent, conv.Agent)); err != nil || f.agent+f.model == "" {
		return conv.ID, err
	}
	return conv.ID, f.Do(ctx, controller.SetModel{Conversation: conv.ID, Agent: f.agent, Model: f.model})
}
