package settings

import "agentdesk/storage/secrets"

// KeyringSecrets counts the secrets that the settings expect to find in the system keyring.
func (s Settings) KeyringSecrets() (n int) {
	for _, v := range s.values() {
		if v.Keyring != "" && !secrets.InMemory(v.Keyring) {
			n++
		}
	}
	return n
}
