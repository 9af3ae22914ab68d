// Package secrets finds the secrets in what a user enters, keeps them in the system keyring, and
// fills them in again.
package secrets

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/zalando/go-keyring"

	"agentdesk/agent"
)

const keyringService = "AgentDesk"

// ErrNoKeyring is wrapped by the error of a Save that fails.
var ErrNoKeyring = errors.New("the system keyring cannot be used")

// MemoryPrefix starts the account of a secret that the user has chosen to have held in memory only.
const MemoryPrefix = "in memory: "

// InMemory reports whether an account is such a one.
func InMemory(account string) bool { return strings.HasPrefix(account, MemoryPrefix) }

// A Keyring fills in secrets from the system keyring and the environment. Its zero value is ready.
type Keyring struct {
	// held has the secrets of this launch, so that a machine with no keyring can use them too.
	held sync.Map
}

// Hold keeps a secret in memory only.
func (k *Keyring) Hold(account, secret string) { k.held.Store(account, secret) }

// Save puts a secret in the system keyring, unless its account is InMemory.
func (k *Keyring) Save(account, secret string) error {
	if InMemory(account) {
		k.Hold(account, secret)
		return nil
	}
	if err := keyring.Set(keyringService, account, secret); err != nil {
		return fmt.Errorf("%w, so name an environment variable for the secret instead (%w)", ErrNoKeyring, err)
	}
	return nil
}

// Delete undoes Save.
func (k *Keyring) Delete(account string) error {
	if InMemory(account) {
		k.held.Delete(account)
		return nil
	}
	if err := keyring.Delete(keyringService, account); err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return fmt.Errorf("remove a secret from the keyring: %w", err)
	}
	return nil
}

func (k *Keyring) lookUp(v agent.Value) (string, error) {
	switch {
	case v.Secret != "":
		return v.Secret, nil
	case v.Variable != "":
		if secret := strings.TrimSpace(os.Getenv(v.Variable)); secret != "" {
			return secret, nil
		}
		return "", agent.Failf(agent.Setup, "The variable %s, which holds the secret for %s, is not set. Set it and start AgentDesk again.", v.Variable, v.Name)
	case v.Keyring == "":
		return "", nil
	}
	if secret, ok := k.held.Load(v.Keyring); ok {
		return secret.(string), nil
	}
	if InMemory(v.Keyring) {
		return "", agent.Failf(agent.Setup, "The key for %s was held only in the memory of the window where it was pasted. "+
			"Paste it again in the agent's settings or, to keep it, name an environment variable there.", v.Name)
	}
	secret, err := keyring.Get(keyringService, v.Keyring)
	if err != nil {
		return "", agent.Failf(agent.Setup, "The secret for %s is not in the system keyring. Enter it again in the agent's settings, "+
			"or give the whole address again with --agent. (%v)", v.Name, err)
	}
	return secret, nil
}

// Access fills in the secrets of headers, query parameters and variables, and adds this process's network.
func (k *Keyring) Access(headers, query, env []agent.Value) (agent.Access, error) {
	access := agent.Access{Header: http.Header{}, Query: url.Values{}, Network: agent.NetworkIn(os.Environ())}
	groups := []struct {
		values []agent.Value
		add    func(name, value string)
	}{
		{headers, access.Header.Add},
		{query, access.Query.Add},
		{env, func(name, value string) { access.Env = append(access.Env, name+"="+value) }},
	}
	for _, group := range groups {
		for _, v := range group.values {
			secret, err := k.lookUp(v)
			if err != nil {
				return agent.Access{}, err
			}
			if secret != "" && !agent.Ordinary(v.Variable) {
				access.Secrets = append(access.Secrets, secret)
			}
			group.add(v.Name, v.Text+secret)
		}
	}
	return access, nil
}
