package gui

import (
	"context"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
)

// answerLaunches answers later launches for as long as the window lasts.
func (w *window) answerLaunches(launches <-chan controller.Opening) {
	w.pump.Go(func(ctx context.Context) error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case opening := <-launches:
				w.pump.Post(func() { w.launched(opening) })
			}
		}
	}, nil)
}

// launched comes forward, on the conversation that such a launch would open on.
func (w *window) launched(opening controller.Opening) {
	w.raise()
	opening = w.withSavedName(opening)
	if opening.Folder != "" {
		w.start(createFor(opening))
		return
	}
	if opening.Agent == "" {
		return
	}
	var id string
	w.pump.Go(func(ctx context.Context) (err error) {
		id, err = loadOpening(ctx, w.controller, opening, "")
		return err
	}, func(err error) {
		if !w.failed(err) {
			w.open(id)
		}
	})
}

func (w *window) raise() {
	w.native.Show()
	w.native.RequestFocus()
}

// cameToFront looks at the folder again, since the user may have moved it or changed its branch.
func (w *window) cameToFront() {
	if w.chat.Visible() && w.chat.Conversation().Folder != "" {
		w.chat.Reload(w.loaded)
	}
}

// offerTray adds the icon once it is wanted. Fyne cannot take one away, so it stays until the next launch.
func (w *window) offerTray() {
	tray, ok := w.app.(desktop.App)
	if !ok || !w.settings.Tray || w.inTray {
		return
	}
	w.inTray = true
	tray.SetSystemTrayMenu(fyne.NewMenu(appName, fyne.NewMenuItem("Show "+appName, w.raise),
		&fyne.MenuItem{Label: "Quit", IsQuit: true, Action: func() {
			w.raise()
			w.askToQuit()
		}}))
}

// closed is the title bar's button. On a desktop with no tray, another launch brings the window back.
func (w *window) closed() {
	if !w.inTray || !w.settings.Tray {
		w.askToQuit()
		return
	}
	w.chat.EndVoice()
	w.native.Hide()
}

// dropped starts a chat in a folder, and attaches anything else.
func (w *window) dropped(_ fyne.Position, files []fyne.URI) {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = filepath.FromSlash(file.Path())
	}
	if len(paths) == 0 || kit.Covered(w.native.Canvas()) {
		return
	}
	var info os.FileInfo
	w.pump.Do(func() (err error) {
		info, err = os.Stat(paths[0])
		return err
	}, func(err error) {
		switch {
		case err == nil && info.IsDir() && len(paths) == 1:
			w.chat.SwitchProject(paths[0])
		case w.chat.Visible():
			w.chat.Attach(paths...)
		}
	})
}
