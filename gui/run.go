// Package gui is AgentDesk's window. It is a thin face on a controller.Controller: each frame it
// hands a snapshot to the sidebar, to the chat pane or the Runs view, and to the presenter of
// requests. All I/O, and every return to the UI thread, goes through gui/pump.
package gui

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"fyne.io/fyne/v2"

	"agentdesk/agent/controller"
	"agentdesk/gui/opengl"
	"agentdesk/gui/pump"
	"agentdesk/gui/typeset"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

// Options say what the window works with, and what it opens on.
type Options struct {
	Controller *controller.Controller
	Settings   settings.Editor
	Paths      folders.Paths
	controller.Opening
	// Each value of Launches raises the window, on what it names.
	Launches <-chan controller.Opening
}

// Run shows the window until the user quits or ctx ends. It must be called on the main goroutine.
func Run(ctx context.Context, app fyne.App, o Options) {
	// A signal makes Fyne stop by itself, and then run each update on the goroutine that posts it.
	p := pump.New(func(update func()) {
		pump.ToFyne(func() {
			if ctx.Err() == nil {
				update()
			}
		})
	})
	defer context.AfterFunc(ctx, func() { pump.ToFyne(app.Driver().Quit) })()
	skipSavingPreferences(app)
	w := newWindow(app, p, o)
	w.answerLaunches(o.Launches)
	w.awaitReader()
	opengl.OmitDepth()
	w.native.Show()
	opengl.ReleaseCompiler(w.native)
	app.Run()
	w.finish()
	if err := w.arrangement().save(o.Paths); err != nil {
		o.Settings.Log.Warn("the window's size was not saved", "error", err)
	}
}

// skipSavingPreferences keeps the program from hanging as it ends. Fyne queues a save of its preferences, which
// we do not use, just as it closes that queue. If the save is lost there, Fyne waits for it for ever.
func skipSavingPreferences(app fyne.App) {
	if lifecycle, ok := app.Lifecycle().(interface{ SetOnStoppedHookExecuted(func()) }); ok {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
}

// nativeWindow connects to the display and meanwhile loads the fonts.
// These are the two slowest steps of a launch.
func nativeWindow(app fyne.App, paths folders.Paths) fyne.Window {
	// X11 takes a fifth of a launch to parse its table of accents and compose keys, unless it may keep the result.
	const composeCache = "XCOMPOSECACHE"
	if dir := filepath.Join(paths.State, "compose-keys"); os.Getenv("DISPLAY") != "" && os.Getenv(composeCache) == "" && folders.MakePrivate(dir) == nil {
		_ = os.Setenv(composeCache, dir) // the name is valid
		defer os.Unsetenv(composeCache)
	}
	percent := debug.SetGCPercent(-1) // collecting now would take the second core
	var loading sync.WaitGroup
	loading.Go(func() { typeset.Shared().Load(0, typeset.Bold) })
	native := app.NewWindow(appName)
	loading.Wait()
	debug.SetGCPercent(percent)
	return native
}
