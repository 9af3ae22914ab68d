package requests

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent/markdown"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
)

// addressItem shows all of an address, under its host. Letters that could pose as others are escaped.
func addressItem(address string) transcript.Item {
	escaped := func(text string) string { return strings.Trim(strconv.QuoteToASCII(text), `"`) }
	var host string
	if u, err := url.Parse(address); err == nil {
		host = u.Host
	}
	return code("address", escaped(host), "", escaped(address))
}

// addressBody opens the address on a yes, and only then.
func addressBody(d *dialog) body {
	r, app := d.Request, fyne.CurrentApp()
	d.present(len(r.Title), func() []transcript.Item { return append(toolItem(r), requestItems(r, "")...) })
	open := func() error {
		link, openable := markdown.Openable(r.URL)
		if !openable {
			return errors.New("it is no web address")
		}
		return app.OpenURL(link)
	}
	opened := func(err error) {
		if err != nil {
			d.complain("The address did not open: " + line(err.Error()) + ".")
			return
		}
		d.answer(approvals.Decision{Approved: true})
	}
	return body{
		objects: []fyne.CanvasObject{d.pane}, flex: d.pane,
		buttons: []*kit.Button{
			d.button("Decline", kit.Outlined, func() { d.answer(approvals.Decision{}) }),
			d.button("Open the address", kit.Primary, func() { d.work(open, opened) }),
		},
	}
}
