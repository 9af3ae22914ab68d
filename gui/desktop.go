package gui

import (
	"context"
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
	if w.raise(); named == "" {
		return
	}
	var id string
	w.pump.Do(func() (err error) {
		id, err = lastWith(w.controller, named, "")
		return err
	}, func(err error) {
		if w.report(err); err == nil {
			w.open(id)
		}
	})
}

func (w *window) raise() {
	w.native.Show()
	w.native.RequestFocus()
}
