package control

import (
	"encoding/base64"
	"fmt"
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
	tokenCount = regexp.MustCompile(`(?i)tokens=\d+$`)
	// secretOption is narrower than secretName, since options such as --key more often name a file.
	secretOption = regexp.MustCompile(`(?i)^[\w.-]*(api.?key|access.?key|secret.?key|token|secret|password|authorization)[=:]\s*[^\s-]`)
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
	for _, i := range secretArguments(server.Args) {
		name := fmt.Sprint("AGENTDESK_ARGUMENT_", i+1)
		server.Env = siftValues(server.Env, []agent.Value{{Name: name, Secret: server.Args[i]}})
		server.Args[i] = "${" + name + "}"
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

// holdsLogin reports whether text is an address with a password or a token in it.
func holdsLogin(text string) bool {
	const gitUser = "git@" // of every repository that is reached by SSH
	s := siftURL(text)
	return strings.Contains(text, "://") && !strings.Contains(text, "://"+gitUser) && slices.ContainsFunc(slices.Concat(s.headers, s.query), func(v agent.Value) bool { return v.Secret != "" })
}

// secretArguments lists the places in a command line that hold a secret.
func secretArguments(args []string) (places []int) {
	for i, arg := range args {
		afterOption := i > 0 && strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "=") && secretOption.MatchString(args[i-1]+"="+arg)
		if (afterOption || secretOption.MatchString(arg) || holdsLogin(arg)) && agent.ValueOf("", arg).Variable == "" {
			places = append(places, i)
		}
	}
	return places
}

// refuseSecretsIn is for an agent's command line, which is stored and shown as it is.
func (c *Controller) refuseSecretsIn(address string) error {
	protocol, command, _ := c.opts.Protocols.For(address)
	words, _ := shellwords.Parse(command) // starting it will name any mistake
	if places := secretArguments(words); protocol.Program && places != nil {
		return fmt.Errorf("word %d of the command looks like a secret, which would be stored in the open; give it as an environment variable", places[0]+1)
	}
	return nil
}
