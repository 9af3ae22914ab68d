package secrets

import (
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/zalando/go-keyring"
)

// loginService is apart from keyringService, so that no header in an imported setting can name a login.
const loginService = "AgentDesk MCP logins"

// partSize fits the smallest keyring, that of Windows. A login with signed tokens is often longer.
const partSize = 2000

// Logins keeps the logins to MCP servers in the system keyring. Its zero value is ready. The caller keeps
// other processes from using an account at the same time.
type Logins struct {
	// held has those that the keyring did not take.
	held sync.Map
}

func partName(account string, part int) string { return account + " " + strconv.Itoa(part) }

// Load returns "" if there is no login, as on a machine without a keyring.
func (l *Logins) Load(account string) (login string) {
	if held, ok := l.held.Load(account); ok {
		return held.(string)
	}
	for part := 0; ; part++ {
		text, err := keyring.Get(loginService, partName(account, part))
		if err != nil {
			return login
		}
		login += text
		if len(text) < partSize {
			return login
		}
	}
}

// Save holds the login in this process's memory if the keyring fails, and returns that failure.
func (l *Logins) Save(account, login string) error {
	l.held.Store(account, login)
	part := 0
	for rest := login; rest != ""; part++ {
		size := min(len(rest), partSize)
		if err := keyring.Set(loginService, partName(account, part), rest[:size]); err != nil {
			return err
		}
		rest = rest[size:]
	}
	l.held.Delete(account)
	return deleteFrom(account, part)
}

// Delete forgets a login.
func (l *Logins) Delete(account string) error {
	_, wasHeld := l.held.LoadAndDelete(account)
	if err := deleteFrom(account, 0); err != nil && !wasHeld {
		return fmt.Errorf("remove a login from the keyring: %w", err)
	}
	return nil
}

func deleteFrom(account string, part int) error {
	for ; ; part++ {
		err := keyring.Delete(loginService, partName(account, part))
		if errors.Is(err, keyring.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
