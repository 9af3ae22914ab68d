//go:build !linux

package secrets

import (
	"context"
	"errors"

	"github.com/zalando/go-keyring"
)

// Probe returns nil if there is a system keyring. It reads no secret.
func Probe(context.Context) error {
	if _, err := keyring.Get(keyringService, "no such account"); !errors.Is(err, keyring.ErrNotFound) {
		return err
	}
	return nil
}
