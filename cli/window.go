package cli

import (
	"context"
	"errors"
	"os"

	"agentdesk/agent/controller"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

// A Window shows itself until the user quits or ctx ends.
type Window func(ctx context.Context, o WindowOptions)

// WindowOptions are gui.Options, which this package cannot import without Fyne.
type WindowOptions struct {
	Controller   *controller.Controller
	Settings     settings.Editor
	Paths        folders.Paths
	Agent, Model string
	Launches     <-chan string
}

// openWindow opens the window, or raises the one that is open.
func (a *app) openWindow(ctx context.Context, choice agentChoice) error {
	lock, err := lockWindow(ctx, a.paths, os.Getenv("DISPLAY")+" "+os.Getenv("WAYLAND_DISPLAY"), choice.agent)
	if lock == nil && err == nil && choice.model != "" {
		return errors.New("the window is open already, so choose the model there")
	}
	if lock == nil {
		return err
	}
	defer lock.release()
	f, err := a.newFace(choice, controller.Options{Dial: a.dialer().Dial, Window: true})
	if err != nil {
		return err
	}
	defer f.Close()

	launches, closed := make(chan string), make(chan struct{})
	defer close(closed)
	lock.serve(func(named string) (err error) {
		if named != "" {
			if named, err = f.settings.Identify(named); err != nil {
				return err
			}
		}
		select {
		case launches <- named:
			return nil
		case <-closed:
			return errWindowClosing
		}
	})
	a.window(ctx, WindowOptions{Controller: f.Controller, Settings: f.settings, Paths: a.paths, Agent: f.agent, Model: f.model, Launches: launches})
	return nil
}
