package secrets

import (
	"context"
	"errors"
	"slices"

	"github.com/godbus/dbus/v5"
)

// Probe returns nil if there is a system keyring. It reads no secret, and asks the user nothing. It
// goes to the bus itself, since the keyring library would start the service and unlock it.
func Probe(ctx context.Context) error {
	const service = "org.freedesktop.secrets"
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Auth(nil); err != nil {
		return err
	}
	if err := conn.Hello(); err != nil {
		return err
	}
	var running, startable []string
	err = errors.Join(
		conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.ListNames", 0).Store(&running),
		conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.ListActivatableNames", 0).Store(&startable))
	if !slices.Contains(slices.Concat(running, startable), service) {
		return errors.Join(ErrNoKeyring, err)
	}
	var locked bool // it stays false until the service has started and made a collection
	_ = conn.Object(service, "/org/freedesktop/secrets/aliases/default").
		CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, "org.freedesktop.Secret.Collection", "Locked").Store(&locked)
	if locked {
		return ErrLocked
	}
	return nil
}
