package files

import (
	"io"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"agentdesk/gui/kit"
)

// drawnDialog asks with the dialog that Fyne draws inside the window.
func drawnDialog(window fyne.Window, q question, chosen Chosen) (dismiss func()) {
	// Fyne's dialog ignores Esc, which would reach the modal below it. An empty one takes the key.
	shield := kit.NewBareModal(window.Canvas(), 0, &fyne.Container{})
	answered := false
	answer := func(uri fyne.URI, err error) {
		if answered {
			return
		}
		answered = true
		shield.Close()
		if uri == nil || err != nil {
			chosen("", err)
			return
		}
		chosen(uri.Path(), nil)
	}
	opened := func(file interface {
		io.Closer
		URI() fyne.URI
	}, err error) {
		if file == nil || err != nil {
			answer(nil, err)
			return
		}
		answer(file.URI(), file.Close())
	}

	var d *dialog.FileDialog
	switch q.purpose {
	case openFile:
		d = dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) { opened(file, err) }, window)
	case openFolder:
		d = dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) { answer(folder, err) }, window)
	case saveFile:
		d = dialog.NewFileSave(func(file fyne.URIWriteCloser, err error) { opened(file, err) }, window)
		d.SetFileName(q.name)
	}
	shield.OnClosed = func() { answer(nil, nil) }
	shield.Open()
	d.SetTitleText(q.title)
	d.SetView(dialog.ListView)
	d.Show()
	d.Resize(fyne.NewSize(760, 540).Min(window.Canvas().Size().SubtractWidthHeight(24, 24)))
	return shield.Close
}
