package requests

import (
	"net/url"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
)

// A browser is an app that keeps the addresses which it is to open.
type browser struct {
	fyne.App
	opened chan string
}

func (b browser) OpenURL(address *url.URL) error {
	b.opened <- address.String()
	return nil
}

func TestAnAddressOpensOnlyOnAYes(t *testing.T) {
	b := newBench(t)
	app := browser{fyne.CurrentApp(), make(chan string, 2)}
	fyne.SetCurrentApp(app)
	request := approvals.Request{Kind: approvals.Address, Tool: "mcp:shop", Title: "Confirm the payment.", URL: "https://example.com/pay?order=7"}
	a := b.read(request)
	b.Fits("address", "Open the address", "Decline")
	if !strings.Contains(b.paneText(), request.URL) {
		t.Errorf("the dialog shows %q", b.paneText())
	}
	b.Click("Decline")
	if a.decision().Approved || len(app.opened) > 0 {
		t.Error("a no opened the address")
	}
	request.Title = "Confirm it after all."
	a = b.read(request)
	b.Click("Open the address")
	if !a.decision().Approved || <-app.opened != request.URL {
		t.Error("a yes did not open the address")
	}
}
