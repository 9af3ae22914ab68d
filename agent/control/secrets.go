package control

import (
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/storage"
)

var (
	secretName = regexp.MustCompile(`(?i)token|secret|passw|pwd|credential|cookie|hash|jwt|signature|key$|^sig$|auth$|authorization`)
	// reference is how MCP configurations name a variable: "${NAME}" or "Bearer ${env:NAME}".
	reference = regexp.MustCompile(`^(.*)\$\{(?:env:)?(\w+)\}$`)
)

// A siftedURL is an address taken apart into what may be written down and what may not.
type siftedURL struct {
	bare           string // without the secrets
	marked         string // with each secret's place left empty, so that it sifts the same way again
	headers, query []agent.Value
}

// siftURL takes out a password and the query parameters whose names say that they are secret.
// It works on the text, so that a mistyped address gives up its secrets too.
func siftURL(address string) siftedURL {
	base, query, _ := strings.Cut(address, "?")
	s := siftedURL{bare: base, marked: base}
	if scheme, rest, ok := strings.Cut(base, "://"); ok {
		authority, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndex(authority, "@"); at >= 0 {
			user, password, _ := strings.Cut(unescape(authority[:at]), ":")
			basic := agent.Value{Name: "Authorization", Text: "Basic "}
			if user+password != "" {
				basic.Secret = base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
			}
			s.bare, s.marked, s.headers = scheme+"://"+rest[at+1:], scheme+"://"+rest[at:], []agent.Value{basic}
		}
	}
	var bare, marked []string
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		if name, value, _ := strings.Cut(pair, "="); secretName.MatchString(unescape(name)) {
			marked, s.query = append(marked, name+"="), append(s.query, agent.Value{Name: unescape(name), Secret: unescape(value)})
		} else {
			marked, bare = append(marked, pair), append(bare, pair)
		}
	}
	s.bare = strings.TrimSuffix(s.bare+"?"+strings.Join(bare, "&"), "?")
	s.marked = strings.TrimSuffix(s.marked+"?"+strings.Join(marked, "&"), "?")
	return s
}

// unescape leaves a plus sign, as in a pasted base64 token, and a stray percent sign as they are.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (c *Controller) siftAddress(address string) siftedURL {
	if protocol, _, err := c.opts.Protocols.For(address); err == nil && protocol.Program {
		return siftedURL{bare: address, marked: address}
	}
	return siftURL(address)
}

// sift moves each secret that a profile holds in the open into a Value's Secret.
func (c *Controller) sift(p agent.Profile) agent.Profile {
	s := c.siftAddress(strings.TrimSpace(p.Address))
	p.Address = s.bare
	p.Headers, p.Query, p.Env = siftValues(p.Headers, s.headers), siftValues(p.Query, s.query), siftValues(p.Env, nil)
	return p
}

func siftServer(server agent.Server) agent.Server {
	s := siftURL(server.URL)
	server.URL = s.bare
	server.Headers, server.Query, server.Env = siftValues(server.Headers, s.headers), siftValues(server.Query, s.query), siftValues(server.Env, nil)
	return server
}

// siftWholeServer takes every value for a secret, since nothing says which of a server's are.
func siftWholeServer(server agent.Server) agent.Server {
	server = siftServer(server)
	for _, values := range [][]agent.Value{server.Env, server.Headers} {
		for i, v := range values {
			values[i] = siftValue(v, true)
		}
	}
	return server
}

// siftValues copies values, with those from the address in place of any of the same name.
func siftValues(values, fromAddress []agent.Value) []agent.Value {
	var sifted []agent.Value
	for _, v := range values {
		if !slices.ContainsFunc(fromAddress, func(newer agent.Value) bool { return newer.Name == v.Name }) {
			sifted = append(sifted, siftValue(v, secretName.MatchString(v.Name)))
		}
	}
	return append(sifted, fromAddress...)
}

func siftValue(v agent.Value, secret bool) agent.Value {
	if v.Secret == "" && v.Variable == "" && v.Keyring == "" {
		if m := reference.FindStringSubmatch(v.Text); m != nil {
			v.Text, v.Variable = m[1], m[2]
		} else if secret {
			v.Text, v.Secret = "", v.Text
		}
	}
	// An error reply may echo the token without its scheme, so the secret is the token alone.
	if token, ok := strings.CutPrefix(v.Secret, "Bearer "); ok && v.Text == "" {
		v.Text, v.Secret = "Bearer ", token
	}
	return v
}

// Identify turns what the user typed for an agent, a saved name or an address, into the name
// that conversations store. A secret in an address goes to the keyring if there is one, and is
// otherwise held for this launch.
func (c *Controller) Identify(typed string) (name string, err error) {
	s := c.siftAddress(strings.TrimSpace(typed))
	if _, _, err := c.lookUp(s.marked); err != nil {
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
