package cli

import (
	"context"
	"errors"
	"os"

	"agentdesk/agent/control"
	"agentdesk/agent/host"
	"agentdesk/storage"
)

// A Window shows the controller until the user quits or ctx ends. launches yields for each later
// launch, with the agent that it named, as conversations store it, or "".
type Window func(ctx context.Context, c *control.Controller, paths storage.Paths, launches <-chan string) error

// openWindow opens the window, or raises the one that is open.
func (a *app) openWindow(ctx context.Context, opts control.Options) error {
	seat, err := host.TakeSeat(ctx, a.paths, os.Getenv("DISPLAY")+" "+os.Getenv("WAYLAND_DISPLAY"), opts.Agent)
	if seat == nil && err == nil && opts.Model != "" {
		return errors.New("the window is open already, so choose the model there")
	}
	if seat == nil {
		return err
	}
	defer seat.Leave()
	opts.ResumeAll = true
	return a.withController(opts, func(c *control.Controller) error {
		launches, closed := make(chan string), make(chan struct{})
		defer close(closed)
		seat.Serve(func(named string) (err error) {
			if named != "" {
				if named, err = c.Identify(named); err != nil {
					return err
				}
			}
			select {
			case launches <- named:
				return nil
			case <-closed:
				return host.ErrLeaving
			}
		})
		return a.window(ctx, c, a.paths, launches)
	})
}
