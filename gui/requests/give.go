package requests

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize"

	"agentdesk/agent/tools"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
)

func reasonItems(r approvals.Request) []transcript.Item {
	if r.Title == "" {
		return []transcript.Item{plain("title", transcript.Muted, "The agent gave no reason.")}
	}
	return []transcript.Item{plain("title", transcript.Normal, r.Title)}
}

// clipboardBody shows the clipboard as it is now, and sends that text even if it changes.
func clipboardBody(d *dialog) body {
	r, text := d.Request, fyne.CurrentApp().Clipboard().Content()
	d.present(len(text)+len(r.Title), func() []transcript.Item {
		held := plain("clipboard", transcript.Normal, "The clipboard holds no text.")
		if text != "" {
			held = code("clipboard", fmt.Sprintf("clipboard · %s characters", humanize.Comma(int64(utf8.RuneCountInString(text)))), "", text)
		}
		if r.Title == "" {
			return []transcript.Item{held}
		}
		return []transcript.Item{held, agentTitleItem(r)}
	})
	send := "Send this text"
	if text == "" {
		send = "Send no text"
	}
	instead, deny := d.denial(d.settle)
	return body{
		objects: []fyne.CanvasObject{d.pane, instead}, flex: d.pane,
		buttons: []*kit.Button{
			deny,
			d.button(send, kit.Primary, func() { d.answer(approvals.Decision{Approved: true, Text: text}) }),
		},
	}
}

// trustBody shows the files that would give a project's own hooks, plugins and rules effect.
func trustBody(d *dialog) body {
	d.present(d.Request.Size(), func() []transcript.Item { return requestItems(d.Request, "") })
	note := kit.NewText("A yes holds for this project and agent until these files change.", kit.Small())
	return body{
		objects: []fyne.CanvasObject{d.pane, note}, flex: d.pane,
		buttons: []*kit.Button{
			d.button("Do not use", kit.Outlined, func() { d.answer(approvals.Decision{}) }),
			d.button("Use them", kit.Primary, func() { d.answer(approvals.Decision{Approved: true}) }),
		},
	}
}

// fileBody shows the agent's reason, and takes a file from the chooser or as a typed path.
func fileBody(d *dialog) body {
	r := d.Request
	d.present(len(r.Title), func() []transcript.Item { return reasonItems(r) })
	path := kit.NewEntry("Type or paste a path, or leave this empty to browse")
	pick := &filePick{dialog: d, entry: path}
	send := d.button("Choose file…", kit.Primary, func() {
		if typed := strings.TrimSpace(path.Text()); typed != "" {
			pick.sendFile(typedPath(typed))
		} else {
			pick.chooseFile()
		}
	})
	path.OnChanged = func() {
		if strings.TrimSpace(path.Text()) == "" {
			send.SetText("Choose file…")
		} else {
			send.SetText("Send file")
		}
		d.complain("")
	}
	note := kit.NewText("The agent gets the name and the text of that one file.", kit.Small())
	return body{
		objects: []fyne.CanvasObject{d.pane, kit.Column(6, path, note)}, flex: d.pane, first: path,
		buttons: []*kit.Button{d.button("Cancel", kit.Outlined, d.refuseFile), send},
	}
}

// typedPath takes a path as a shell or a file manager would give it.
func typedPath(typed string) string {
	if uri, err := url.Parse(typed); err == nil && uri.Scheme == "file" {
		return uri.Path
	}
	if below, ok := strings.CutPrefix(typed, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, below)
		}
	}
	return typed
}

func (d *dialog) refuseFile() { d.answer(approvals.Decision{}) }

// A filePick is a dialog that asks for a file.
type filePick struct {
	*dialog
	entry  *kit.Area
	warned string // the path whose caveat has been shown
}

func (d *filePick) chooseFile() {
	d.busy = true
	d.complain("")
	d.cancel = d.p.chooser.Open("Choose a file for the agent", func(path string, err error) {
		d.busy = false
		switch {
		case !d.isOpen(): // it closed, and took Fyne's chooser with it
		case err != nil:
			d.complain(err.Error())
		case path == "":
			d.refuseFile()
		default:
			d.sendFile(path)
		}
	})
	d.p.step()
}

func (d *filePick) sendFile(path string) {
	var decision approvals.Decision
	var caveat string
	d.work(func() (err error) {
		decision, caveat, err = tools.ReadText(path)
		return err
	}, func(err error) {
		if err != nil {
			d.complain(line(err.Error()) + ".")
			return
		}
		if caveat != "" && d.warned != path {
			d.warned = path
			d.entry.Change(path)
			d.complain(line(decision.Name+": "+caveat) + " Choose Send file to send it as it is.")
			return
		}
		d.answer(decision)
	})
}
