package secrets

import (
	"errors"
)

// ErrLocked is returned by Probe for a keyring that would ask for its password.
var ErrLocked = errors.New("the system keyring is locked")
