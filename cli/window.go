package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentdesk/agent/controller"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

// A Window shows itself until the user quits or ctx ends.
type Window func(ctx context.Context, o WindowOptions)

// WindowOptions are gui.Options, which this package cannot import without Fyne.
type WindowOptions struct {
	Controller *controller.Controller
	Settings   settings.Editor
	Paths      folders.Paths
	controller.Opening
	Launches <-chan controller.Opening
}

// folderArgument resolves the folder on the window's command line. What is none may be a mistyped command.
func folderArgument(cmd *cobra.Command, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	folder, err := settings.Absolute(args[0])
	if err != nil {
		return "", err
	}
	info, err := os.Stat(folder)
	switch {
	case err == nil && info.IsDir() && len(args) == 1:
		return folder, nil
	case err == nil && info.IsDir():
		return "", errors.New("give one folder, and type the prompt in the window")
	case err == nil:
		return "", fmt.Errorf("%q is a file; give the folder that holds it", args[0])
	}
	advice := "`agentdesk --help` lists the commands"
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		advice = "did you mean `agentdesk " + similar[0] + "`?"
	}
	return "", fmt.Errorf("unknown command %q, and there is no such folder; %s", args[0], advice)
}

// leaveFolders moves to the home folder if the working folder is one of those given. A new chat works in the
// working folder, and one that the system chose is no project of the user's.
func leaveFolders(unwanted []string) {
	working, _ := os.Stat(".") // nil is the same as no file
	for _, folder := range unwanted {
		if info, err := os.Stat(folder); err == nil && os.SameFile(info, working) {
			home, _ := os.UserHomeDir()
			_ = os.Chdir(home) // without a home folder it stays
		}
	}
}

// openWindow opens the window, or raises the one that is open.
func (a *app) openWindow(ctx context.Context, choice agentChoice, folder string) error {
	opening := controller.Opening{Agent: choice.agent, Model: choice.model, Folder: folder}
	lock, err := lockWindow(ctx, a.paths, os.Getenv("DISPLAY")+" "+os.Getenv("WAYLAND_DISPLAY"), opening)
	if lock == nil && err == nil && choice.model != "" && folder == "" {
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

	launches, closed := make(chan controller.Opening), make(chan struct{})
	defer close(closed)
	lock.serve(func(later controller.Opening) (err error) {
		if later.Agent != "" {
			if later.Agent, err = f.settings.Identify(later.Agent); err != nil {
				return err
			}
		}
		select {
		case launches <- later:
			return nil
		case <-closed:
			return errWindowClosing
		}
	})
	opening.Agent = f.agent
	a.window(ctx, WindowOptions{Controller: f.Controller, Settings: f.settings, Paths: a.paths, Opening: opening, Launches: launches})
	return nil
}
