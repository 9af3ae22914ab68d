// Package files asks the user for a file, a folder or a place to save. It uses the system's
// own dialog, and draws one where there is none.
package files

import (
	"context"

	"fyne.io/fyne/v2"

	"agentdesk/gui/pump"
)

// A Chooser opens file dialogs over one window. It belongs to the UI thread.
type Chooser struct {
	window     fyne.Window
	pump       *pump.Pump
	lastFolder string // where the dialog that we draw opens
}

// New returns a chooser for the window.
func New(window fyne.Window, p *pump.Pump) *Chooser { return &Chooser{window, p, "~"} }

// Chosen gets the path on the UI thread. The path is empty if the user cancelled. It is not
// called once the caller has cancelled.
type Chosen func(path string, err error)

type purpose int

const (
	openFile purpose = iota
	openFolder
	saveFile
)

type question struct {
	purpose     purpose
	title, name string
}

// Open asks for a file that exists.
func (c *Chooser) Open(title string, chosen Chosen) (cancel func()) {
	return c.ask(question{openFile, title, ""}, chosen)
}

// Folder asks for a folder.
func (c *Chooser) Folder(title string, chosen Chosen) (cancel func()) {
	return c.ask(question{openFolder, title, ""}, chosen)
}

// Save asks where to write a file, suggesting name. The user has agreed to replace what is there.
func (c *Chooser) Save(title, name string, chosen Chosen) (cancel func()) {
	return c.ask(question{saveFile, title, name}, chosen)
}

func (c *Chooser) ask(q question, chosen Chosen) (cancel func()) {
	var (
		path      string
		cancelled bool
		stop      func()
	)
	answer := func(path string, err error) {
		if !cancelled {
			chosen(path, err)
		}
	}
	system := systemDialog(c.window)
	stop = c.pump.Go(func(ctx context.Context) (err error) {
		path, err = system(ctx, q)
		return err
	}, func(err error) {
		if err != nil && !cancelled {
			stop = c.browse(q, answer)
			return
		}
		answer(path, nil)
	})
	return func() {
		cancelled = true
		stop()
	}
}
