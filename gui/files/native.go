//go:build darwin || windows

package files

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"
	"github.com/sqweek/dialog"
)

// systemDialog returns a function that asks through the system's dialog, off the UI thread.
// That dialog cannot be closed from here, so after a cancel its answer is dropped.
func systemDialog(fyne.Window) func(context.Context, question) (string, error) {
	return func(ctx context.Context, q question) (string, error) {
		var (
			path string
			err  error
		)
		closed := make(chan struct{})
		go func() {
			defer close(closed)
			path, err = askSystem(q)
		}()
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-closed:
		}
		if errors.Is(err, dialog.ErrCancelled) {
			return "", nil
		}
		return path, err
	}
}

func askSystem(q question) (string, error) {
	switch q.purpose {
	case openFolder:
		return dialog.Directory().Title(q.title).Browse()
	case saveFile:
		return dialog.File().Title(q.title).SetStartFile(q.name).Save()
	}
	return dialog.File().Title(q.title).Load()
}
