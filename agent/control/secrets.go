package control

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/storage"
)

// Identify turns what the user typed for an agent, a saved name or an address, into the name
// that conversations store. A secret in an address goes to the keyring if there is one, and is
// otherwise held for this launch.
func (c *Controller) Identify(typed string) (name string, err error) {
	s := c.siftAddress(strings.TrimSpace(typed))
	_, _, err = c.lookUp(s.marked)
	if err = cmp.Or(c.refuseSecretsIn(s.marked), err); err != nil {
		return "", err
	}
	for _, v := range slices.Concat(s.headers, s.query) {
		if v.Secret != "" {
			c.secrets.Hold(unsavedAccount(s.marked, v), v.Secret)
			if err := c.secrets.Save(unsavedAccount(s.marked, v), v.Secret); err != nil {
				c.log.Info("a secret is held for this launch only", "agent", s.marked, "error", err)
			}
		}
	}
	return s.marked, nil
}

func unsavedAccount(name string, v agent.Value) string { return name + " " + v.Name }

// unsavedProfile is the profile behind a name from Identify.
func (c *Controller) unsavedProfile(name string) agent.Profile {
	s := c.siftAddress(name)
	for _, values := range [][]agent.Value{s.headers, s.query} {
		for i, v := range values {
			values[i].Keyring = unsavedAccount(name, v)
		}
	}
	return agent.Profile{Name: name, Address: s.bare, Headers: s.headers, Query: s.query}
}

// updateSettings changes the settings, moving new secrets to the keyring and removing from it
// those that are no longer named.
func (c *Controller) updateSettings(change func(*storage.Settings) error) error {
	var before, added, after []string
	err := c.settings.Update(func(s *storage.Settings) error {
		before = accounts(s)
		if err := change(s); err != nil {
			return err
		}
		for _, v := range allValues(s) {
			if v.Secret != "" {
				v.Keyring, v.Variable = v.Name+" "+rand.Text(), ""
				if err := c.secrets.Save(v.Keyring, v.Secret); err != nil {
					return err
				}
				added = append(added, v.Keyring)
			}
		}
		after = accounts(s)
		return nil
	})
	unused := added
	if err == nil {
		unused = slices.DeleteFunc(before, func(account string) bool { return slices.Contains(after, account) })
	}
	for _, account := range unused {
		if err := c.secrets.Delete(account); err != nil {
			c.log.Warn("an unused secret stays in the keyring", "account", account, "error", err)
		}
	}
	return err
}

func accounts(s *storage.Settings) (names []string) {
	for _, v := range allValues(s) {
		if v.Keyring != "" {
			names = append(names, v.Keyring)
		}
	}
	return names
}

func allValues(s *storage.Settings) (all []*agent.Value) {
	add := func(groups ...[]agent.Value) {
		for _, values := range groups {
			for i := range values {
				all = append(all, &values[i])
			}
		}
	}
	for _, p := range s.Agents {
		add(p.Headers, p.Query, p.Env)
	}
	for _, server := range s.Servers {
		add(server.Headers, server.Query, server.Env)
	}
	for _, service := range []storage.SpeechService{s.Voice.Dictation, s.Voice.Reading} {
		add(service.Headers, service.Query, service.Env)
	}
	return all
}
