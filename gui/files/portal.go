//go:build !darwin && !windows

package files

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver"
	"github.com/godbus/dbus/v5"
	"github.com/rymdport/portal"
)

const (
	portalName       = "org.freedesktop.portal.Desktop"
	portalPath       = "/org/freedesktop/portal/desktop"
	requestInterface = "org.freedesktop.portal.Request"
	// portalPatience is how long the portal may take to start, before our own dialog stands in.
	portalPatience = 5 * time.Second
)

// systemDialog returns a function that asks through xdg-desktop-portal, off the UI thread.
func systemDialog(window fyne.Window) func(context.Context, question) (string, error) {
	var parent string
	if native, ok := window.(driver.NativeWindow); ok {
		native.RunNative(func(platform any) {
			if x11, ok := platform.(driver.X11WindowContext); ok {
				parent = portal.FormatX11WindowHandle(x11.WindowHandle)
			}
		})
	}
	return func(ctx context.Context, q question) (string, error) { return askPortal(ctx, parent, q) }
}

// askPortal makes the call itself, because the portal library's file chooser cannot be
// cancelled, reads a plus sign in a name as a space, and panics when its dialog is closed
// from the title bar. The connection is our own: when it closes, so does the dialog.
func askPortal(ctx context.Context, parent string, q question) (string, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return "", err
	}
	defer bus.Close()
	if err := bus.Auth(nil); err != nil {
		return "", err
	}
	signals := make(chan *dbus.Signal, 8)
	bus.Signal(signals)
	if err := errors.Join(bus.Hello(),
		bus.AddMatchSignal(dbus.WithMatchInterface(requestInterface)),
		bus.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, portalName), dbus.WithMatchArg(2, "")),
	); err != nil {
		return "", err
	}

	method, options := "OpenFile", map[string]dbus.Variant{"directory": dbus.MakeVariant(q.purpose == openFolder)}
	if q.purpose == saveFile {
		method, options = "SaveFile", map[string]dbus.Variant{"current_name": dbus.MakeVariant(q.name)}
	}
	starting, stop := context.WithTimeout(ctx, portalPatience)
	defer stop()
	var request dbus.ObjectPath
	call := bus.Object(portalName, portalPath).CallWithContext(starting, "org.freedesktop.portal.FileChooser."+method, 0, parent, q.title, options)
	if err := call.Store(&request); err != nil {
		return "", err
	}
	for signal := range signals {
		if signal.Path == request {
			return chosenPath(signal)
		}
		if signal.Name == "org.freedesktop.DBus.NameOwnerChanged" {
			break
		}
	}
	return "", errors.New("the portal went away")
}

func chosenPath(response *dbus.Signal) (string, error) {
	var (
		status  uint32
		results map[string]dbus.Variant
	)
	if err := dbus.Store(response.Body, &status, &results); err != nil {
		return "", err
	}
	uris, _ := results["uris"].Value().([]string)
	if status != 0 || len(uris) == 0 {
		return "", nil
	}
	uri, err := url.Parse(uris[0])
	if err != nil || uri.Scheme != "file" {
		return "", fmt.Errorf("%s is not a local file", uris[0])
	}
	return uri.Path, nil
}
