package atspi

import (
	"context"
	"errors"
	"fmt"

	"github.com/godbus/dbus/v5"
)

const (
	launcherName = "org.a11y.Bus"
	launcherPath = "/org/a11y/bus"
)

// Watch follows the desktop's switch for accessibility until ctx ends. Each time that it is switched on,
// serve is given the address of the accessibility bus, and a context that ends when it is switched off.
// Meanwhile Watch only waits for a signal, and with no session bus it returns at once.
func Watch(ctx context.Context, serve func(ctx context.Context, address string)) error {
	session, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return nil // where there is no bus there is no reader
	}
	defer session.Close()
	signals := make(chan *dbus.Signal, 8)
	session.Signal(signals)
	err = errors.Join(session.Auth(nil), session.Hello(),
		session.AddMatchSignal(dbus.WithMatchObjectPath(launcherPath), dbus.WithMatchMember("PropertiesChanged")),
		session.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, launcherName)))
	if err != nil {
		return fmt.Errorf("connect to the session bus: %w", err)
	}
	served, stop := "", func() {}
	defer func() { stop() }()
	for open := true; open; _, open = <-signals {
		address := wantedAddress(ctx, session)
		if address == served {
			continue
		}
		stop()
		served, stop = address, func() {}
		if address != "" {
			stop = start(ctx, func(ctx context.Context) { serve(ctx, address) })
		}
	}
	return nil
}

// start runs work in the background. stop ends it, and waits for it.
func start(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		work(ctx)
	}()
	return func() {
		cancel()
		<-ended
	}
}

// wantedAddress is that of the accessibility bus, or "" while accessibility is off. It starts no service.
func wantedAddress(ctx context.Context, session *dbus.Conn) string {
	launcher := session.Object(launcherName, launcherPath)
	var status map[string]dbus.Variant
	err := launcher.CallWithContext(ctx, propertiesInterface+".GetAll", dbus.FlagNoAutoStart, "org.a11y.Status").Store(&status)
	if err != nil || status["IsEnabled"].Value() != true && status["ScreenReaderEnabled"].Value() != true {
		return ""
	}
	var address string
	if err := launcher.CallWithContext(ctx, launcherName+".GetAddress", dbus.FlagNoAutoStart).Store(&address); err != nil {
		return ""
	}
	return address
}
