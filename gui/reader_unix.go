//go:build cgo && unix && !darwin

package gui

import (
	"context"

	"agentdesk/gui/access/atspi"
	"agentdesk/gui/access/glfwhook"
)

// awaitReader publishes the window over AT-SPI for as long as the desktop has accessibility on.
func (w *window) awaitReader() {
	warn := func(err error) {
		if err != nil {
			w.options.Settings.Log.Warn("screen readers cannot see the window", "error", err)
		}
	}
	w.pump.Go(func(ctx context.Context) error {
		return atspi.Watch(ctx, func(ctx context.Context, address string) { warn(w.serveReader(ctx, address)) })
	}, warn)
}

func (w *window) serveReader(ctx context.Context, address string) error {
	bridge, err := atspi.Connect(ctx, address, appName, w.reader.Act)
	if err != nil {
		return err
	}
	var detach func()
	w.pump.Post(func() {
		detach = glfwhook.Attach(w.native, glfwhook.Options{Pump: w.pump, Publisher: w.reader, Offer: bridge.OfferKey})
		w.reader.SetBridge(bridge)
		w.draw()
	})
	defer w.pump.Post(func() {
		w.reader.SetBridge(nil)
		detach()
	})
	return bridge.Run()
}
