package control

import (
	"encoding/base64"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"agentdesk/agent"
)

var (
	secretName = regexp.MustCompile(`(?i)token|secret|passw|pwd|credential|cookie|hash|jwt|signature|key$|^sig$|auth$|authorization`)
	// tokenCount is such a setting as MAX_THINKING_TOKENS=32000.
	tokenCount = regexp.MustCompile(`(?i)(tokens|max.?token)=\d+$`)
	login      = regexp.MustCompile(`://[^/@\s]*:[^/\s]+@|\b(https?|wss?)://[^/\s]+@`)
	// secretOption is narrower than secretName, since options such as --key more often name a file.
	secretOption = regexp.MustCompile(`(?i)^[\w.-]*(?:api.?key|access.?key|secret.?key|token|secret|password|authorization)[=:]\s*(?:Bearer )?([^\s-](?s:.*))`)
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
	server.Args = slices.Clone(server.Args)
	for i, v := range secretArguments(server.Args) {
		v.Name = fmt.Sprint("AGENTDESK_ARGUMENT_", i+1)
		server.Env, server.Args[i] = siftValues(server.Env, []agent.Value{v}), "${"+v.Name+"}"
	}
	return server
}

// siftValues copies values, with those from the address in place of any of the same name.
func siftValues(values, fromAddress []agent.Value) []agent.Value {
	var sifted []agent.Value
	for _, v := range values {
		if !slices.ContainsFunc(fromAddress, func(newer agent.Value) bool { return newer.Name == v.Name }) {
			sifted = append(sifted, siftValue(v))
		}
	}
	return append(sifted, fromAddress...)
}

func siftValue(v agent.Value) agent.Value {
	if v.Secret == "" && v.Variable == "" && v.Keyring == "" {
		v = agent.ValueOf(v.Name, v.Text)
	}
	if v.Secret != "" || secretName.MatchString(v.Name) && !tokenCount.MatchString(v.Name+"="+v.Text) || holdsLogin(v.Text) {
		return v.Concealed()
	}
	return v
}

// holdsLogin reports whether text is an address with a password or a token in it. On the web, a
// user's name alone is often a token.
func holdsLogin(text string) bool {
	isSecret := func(v agent.Value) bool { return v.Secret != "" }
	return login.MatchString(text) || strings.Contains(text, "://") && slices.ContainsFunc(siftURL(text).query, isSecret)
}

// secretArguments gives each argument of a command line that holds a secret, by its place.
func secretArguments(args []string) iter.Seq2[int, agent.Value] {
	return func(yield func(int, agent.Value) bool) {
		for i, arg := range args {
			option := ""
			if i > 0 && strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "=") {
				option = args[i-1] + "="
			}
			m, v := secretOption.FindStringSubmatch(option+arg), agent.Value{Secret: arg}
			if m == nil {
				m, option = secretOption.FindStringSubmatch(arg), ""
			}
			if m != nil && !tokenCount.MatchString(option+arg) && agent.ValueOf("", arg).Variable == "" {
				v.Text, v.Secret = strings.TrimSuffix(arg, m[1]), m[1]
			} else if !holdsLogin(arg) {
				continue
			}
			if !yield(i, v) {
				return
			}
		}
	}
}

// refuseSecretsIn is for an agent's command line, which is stored and shown as it is.
func (c *Controller) refuseSecretsIn(address string) error {
	if protocol, command, _ := c.opts.Protocols.For(address); protocol.Program {
		words, _ := shellwords.Parse(command) // starting it will name any mistake
		for i := range secretArguments(words) {
			return fmt.Errorf("word %d of the command looks like a secret, which would be stored in the open; give it as an environment variable", i+1)
		}
	}
	return nil
}

// refuseLogins is for sifted values. One has room for one secret, and its variable is that.
func refuseLogins(values []agent.Value) error {
	if i := slices.IndexFunc(values, func(v agent.Value) bool { return holdsLogin(v.Text) }); i >= 0 {
		return fmt.Errorf("%s has a login before its variable, which would be stored in the open; put all of it in the variable", values[i].Name)
	}
	return nil
}
