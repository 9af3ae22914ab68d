package secrets

import (
	"encoding/base64"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

var (
	secretName = pattern.Lazy(`(?i)token|secret|passw|pwd|credential|cookie|hash|jwt|signature|key$|^sig$|auth$|authorization`)
	// tokenCount is such a setting as MAX_THINKING_TOKENS=32000.
	tokenCount = pattern.Lazy(`(?i)(tokens|max.?token)=\d+$`)
	login      = pattern.Lazy(`://[^/@\s]*:[^/\s]+@|\b(https?|wss?)://[^/\s]+@`)
	// secretOption is narrower than secretName, since options such as --key more often name a file.
	secretOption = pattern.Lazy(`(?i)^[\w.-]*(?:api.?key|access.?key|secret.?key|token|secret|password|authorization)[=:]\s*(?:Bearer )?([^\s-](?s:.*))`)
)

// An Address is a URL taken apart into what may be written down and what may not.
type Address struct {
	Bare           string // without the secrets
	Marked         string // with each secret's place left empty, so that it is taken apart in the same way again
	Headers, Query []agent.Value
}

// InURL takes out a password and the query parameters whose names say that they are secret.
// It works on the text, so that a mistyped address gives up its secrets too.
func InURL(address string) Address {
	base, query, _ := strings.Cut(address, "?")
	s := Address{Bare: base, Marked: base}
	if scheme, rest, ok := strings.Cut(base, "://"); ok {
		authority, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndex(authority, "@"); at >= 0 {
			user, password, _ := strings.Cut(unescape(authority[:at]), ":")
			basic := agent.Value{Name: "Authorization", Text: "Basic "}
			if user+password != "" {
				basic.Secret = base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
			}
			s.Bare, s.Marked, s.Headers = scheme+"://"+rest[at+1:], scheme+"://"+rest[at:], []agent.Value{basic}
		}
	}
	var bare, marked []string
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		if name, value, _ := strings.Cut(pair, "="); secretName().MatchString(unescape(name)) {
			marked, s.Query = append(marked, name+"="), append(s.Query, agent.Value{Name: unescape(name), Secret: unescape(value)})
		} else {
			marked, bare = append(marked, pair), append(bare, pair)
		}
	}
	s.Bare = strings.TrimSuffix(s.Bare+"?"+strings.Join(bare, "&"), "?")
	s.Marked = strings.TrimSuffix(s.Marked+"?"+strings.Join(marked, "&"), "?")
	return s
}

// unescape leaves a plus sign, as in a pasted base64 token, and a stray percent sign as they are.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// InAddress is InURL for an agent's address. A program's is a command line, and is left as it is.
func InAddress(protocols agent.Protocols, address string) Address {
	if protocol, _, err := protocols.For(address); err == nil && protocol.Program {
		return Address{Bare: address, Marked: address}
	}
	return InURL(address)
}

// ExtractFromProfile moves each secret that a profile holds in the open into a Value's Secret.
func ExtractFromProfile(protocols agent.Protocols, p agent.Profile) agent.Profile {
	s := InAddress(protocols, strings.TrimSpace(p.Address))
	p.Address = s.Bare
	p.Headers, p.Query, p.Env = extractValues(p.Headers, s.Headers), extractValues(p.Query, s.Query), extractValues(p.Env, nil)
	return p
}

// ExtractFromServer is ExtractFromProfile for an MCP server. A secret argument becomes a variable.
func ExtractFromServer(server agent.Server) agent.Server {
	s := InURL(server.URL)
	server.URL = s.Bare
	server.Headers, server.Query, server.Env = extractValues(server.Headers, s.Headers), extractValues(server.Query, s.Query), extractValues(server.Env, nil)
	server.Args = slices.Clone(server.Args)
	for i, v := range secretArguments(server.Args) {
		v.Name = fmt.Sprint("AGENTDESK_ARGUMENT_", i+1)
		server.Env, server.Args[i] = extractValues(server.Env, []agent.Value{v}), "${"+v.Name+"}"
	}
	return server
}

// extractValues copies values, with those from the address in place of any of the same name.
func extractValues(values, fromAddress []agent.Value) []agent.Value {
	var extracted []agent.Value
	for _, v := range values {
		if !slices.ContainsFunc(fromAddress, func(newer agent.Value) bool { return newer.Name == v.Name }) {
			extracted = append(extracted, extractValue(v))
		}
	}
	return append(extracted, fromAddress...)
}

func extractValue(v agent.Value) agent.Value {
	if v.Secret == "" && v.Variable == "" && v.Keyring == "" {
		v = agent.ValueOf(v.Name, v.Text)
	}
	if v.Secret != "" || secretName().MatchString(v.Name) && !tokenCount().MatchString(v.Name+"="+v.Text) || HoldsLogin(v.Text) {
		return v.Concealed()
	}
	return v
}

// HoldsLogin reports whether text is an address with a password or a token in it. On the web, a
// user's name alone is often a token.
func HoldsLogin(text string) bool {
	isSecret := func(v agent.Value) bool { return v.Secret != "" }
	return login().MatchString(text) || strings.Contains(text, "://") && slices.ContainsFunc(InURL(text).Query, isSecret)
}

// secretArguments gives each argument of a command line that holds a secret, by its place.
func secretArguments(args []string) iter.Seq2[int, agent.Value] {
	return func(yield func(int, agent.Value) bool) {
		for i, arg := range args {
			option := ""
			if i > 0 && strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "=") {
				option = args[i-1] + "="
			}
			m, v := secretOption().FindStringSubmatch(option+arg), agent.Value{Secret: arg}
			if m == nil {
				m, option = secretOption().FindStringSubmatch(arg), ""
			}
			if m != nil && !tokenCount().MatchString(option+arg) && agent.ValueOf("", arg).Variable == "" {
				v.Text, v.Secret = strings.TrimSuffix(arg, m[1]), m[1]
			} else if !HoldsLogin(arg) {
				continue
			}
			if !yield(i, v) {
				return
			}
		}
	}
}

// RefuseInCommand refuses a secret in an agent's command line, which is stored and shown as it is.
func RefuseInCommand(protocols agent.Protocols, address string) error {
	if protocol, command, _ := protocols.For(address); protocol.Program {
		words, _ := shellwords.Parse(command) // starting it will name any mistake
		for i := range secretArguments(words) {
			return fmt.Errorf("word %d of the command looks like a secret, which would be stored in the open; give it as an environment variable", i+1)
		}
	}
	return nil
}

// RefuseLogins refuses a login that extraction had to leave: a value has room for one secret only,
// and its variable is that.
func RefuseLogins(values []agent.Value) error {
	if i := slices.IndexFunc(values, func(v agent.Value) bool { return HoldsLogin(v.Text) }); i >= 0 {
		return fmt.Errorf("%s has a login before its variable, which would be stored in the open; put all of it in the variable", values[i].Name)
	}
	return nil
}
