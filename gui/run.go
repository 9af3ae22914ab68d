// Package gui is AgentDesk's window. It is a thin face on a control.Controller: each frame it
// hands a snapshot to the sidebar, to the chat pane or the Runs view, and to the presenter of
// requests. All I/O, and every return to the UI thread, goes through gui/pump.
package gui

import (
	"context"

	"fyne.io/fyne/v2"

	"agentdesk/agent/control"
	"agentdesk/gui/pump"
	"agentdesk/storage"
)

// Run shows the window until the user quits or ctx ends. It must be called on the main goroutine.
// Each value of launches raises it, on that agent if there is one.
func Run(ctx context.Context, app fyne.App, c *control.Controller, paths storage.Paths, launches <-chan string) error {
	start, err := prepare(c, paths)
	if err != nil {
		return err
	}
	fyne.SetCurrentApp(stillApp{app})
	// A signal makes Fyne stop by itself, and then run each update on the goroutine that posts it.
	p := pump.New(func(update func()) {
		pump.ToFyne(func() {
			if ctx.Err() == nil {
				update()
			}
		})
	})
	defer context.AfterFunc(ctx, func() { pump.ToFyne(app.Driver().Quit) })()
	w := newWindow(app, c, p, start)
	w.attend(launches)
	w.native.ShowAndRun()
	w.finish()
	if err := w.arrangement().save(paths); err != nil {
		c.Log().Warn("the window's size was not saved", "error", err)
	}
	return nil
}

// A stillApp turns animations off. Fyne repaints the whole window for each step of the
// caret's fading, which would take a tenth of a core while nothing happens.
type stillApp struct{ fyne.App }

func (a stillApp) Settings() fyne.Settings { return stillSettings{a.App.Settings()} }

type stillSettings struct{ fyne.Settings }

func (stillSettings) ShowAnimations() bool { return false }
