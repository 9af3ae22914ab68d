package gui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// attend answers later launches for as long as the window lasts.
func (w *window) attend(launches <-chan string) {
	w.pump.Go(func(ctx context.Context) error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case named := <-launches:
				w.pump.Post(func() { w.launched(named) })
			}
		}
	}, nil)
}

// launched comes forward, on the conversation that a launch naming that agent would open on.
func (w *window) launched(named string) {
	w.raise()
	if named == "" {
		return
	}
	var id string
	w.pump.Go(func(ctx context.Context) (err error) {
		id, err = loadLast(ctx, w.controller, named, "", "")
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

// offerTray adds the icon once it is wanted. Fyne cannot take one away, so it stays until the next launch.
func (w *window) offerTray() {
	tray, ok := w.app.(desktop.App)
	if !ok || !w.settings.Tray || w.inTray {
		return
	}
	w.inTray = true
	tray.SetSystemTrayMenu(fyne.NewMenu(appName, fyne.NewMenuItem("Show "+appName, w.raise),
		&fyne.MenuItem{Label: "Quit", IsQuit: true, Action: func() { w.raise(); w.askToQuit() }}))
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

func (w *window) dropped(_ fyne.Position, files []fyne.URI) {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path()
	}
	if w.chat.Visible() {
		w.uncovered(func() { w.chat.Attach(paths...) })()
	}
}
