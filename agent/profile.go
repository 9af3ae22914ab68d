package agent

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"agentdesk/agent/pattern"
)

// A Policy says what becomes of a run when its client goes.
type Policy string

// The policies.
const (
	Keep   Policy = "keep"
	Cancel Policy = "cancel"
)

// A Profile is an agent as the user set it up. It holds no secret.
type Profile struct {
	Name    string `toml:"name"`
	Address string `toml:"address"` // KIND:TARGET
	Policy  Policy `toml:"policy,omitempty"`
	// Off keeps an agent that came from elsewhere from being started until the user has seen it.
	Off bool `toml:"off,omitempty"`

	Headers []Value `toml:"headers,omitempty"`
	Query   []Value `toml:"query,omitempty"` // added to the URL
	Env     []Value `toml:"env,omitempty"`   // added to a program's environment

	Folder  string `toml:"folder,omitempty"`
	Unasked bool   `toml:"unasked,omitempty"` // leave a program free to act without asking

	Model  string `toml:"model,omitempty"`
	System string `toml:"system,omitempty"` // the system prompt
	// Voice is the one that a spoken agent speaks in, and Transcriber the model that writes down what it is told.
	Voice       string `toml:"voice,omitempty"`
	Transcriber string `toml:"transcriber,omitempty"`

	Hello       bool     `toml:"hello,omitempty"`
	OneOff      bool     `toml:"one_off,omitempty"`
	Heartbeat   bool     `toml:"heartbeat,omitempty"`
	Topics      bool     `toml:"topics,omitempty"`
	CallTimeout Duration `toml:"call_timeout,omitempty"`

	// Tools names the enabled client tools. Nil means the default ones.
	Tools *[]string `toml:"tools,omitempty"`
	// Servers names the enabled MCP servers.
	Servers []string `toml:"servers,omitempty"`

	// Prices are US dollars for a million tokens, for an agent that reports no cost.
	InputPrice  float64 `toml:"input_price,omitempty"`
	OutputPrice float64 `toml:"output_price,omitempty"`
}

// Identity is what rules are tied to: pointing a name at another address makes another agent.
func (p Profile) Identity() string { return p.Name + "\n" + p.Address }

// A Value is a header, a query parameter or a variable. Its value is Text followed by the
// secret, if it names one, as in "Bearer " and a token.
type Value struct {
	Name     string `toml:"name"`
	Text     string `toml:"text,omitempty"`
	Variable string `toml:"variable,omitempty"` // the environment variable that holds the secret
	Keyring  string `toml:"keyring,omitempty"`  // the secret's account in the system keyring
	// Secret is one that was entered just now, on its way to the keyring. It is never written.
	Secret string `toml:"-" json:"-"`
}

// reference is how MCP configurations name a variable: "${NAME}" or "Bearer ${env:NAME}".
var reference = pattern.Lazy(`^(.*)\$\{(?:env:)?(\w+)\}$`)

// ValueOf reads a value as people write it, which may end in a variable.
func ValueOf(name, written string) Value {
	if m := reference().FindStringSubmatch(written); m != nil {
		return Value{Name: name, Text: m[1], Variable: m[2]}
	}
	return Value{Name: name, Text: written}
}

// Concealed takes the whole of a value that is only text for a secret.
func (v Value) Concealed() Value {
	if v.Secret == "" && v.Variable == "" && v.Keyring == "" {
		v.Text, v.Secret = "", v.Text
	}
	// An error reply may echo the token without its scheme, so the secret is the token alone.
	if token, ok := strings.CutPrefix(v.Secret, "Bearer "); ok && v.Text == "" {
		v.Text, v.Secret = "Bearer ", token
	}
	return v
}

// A Server is an MCP server as the user set it up: a Command or a URL.
type Server struct {
	Name    string   `toml:"name"`
	Command string   `toml:"command,omitempty"`
	Args    []string `toml:"args,omitempty"`
	Env     []Value  `toml:"env,omitempty"`
	Folder  string   `toml:"cwd,omitempty"` // that the program starts in, if not the conversation's
	URL     string   `toml:"url,omitempty"`
	Headers []Value  `toml:"headers,omitempty"`
	Query   []Value  `toml:"query,omitempty"`
	Login   Login    `toml:"oauth,omitempty"`
	Off     bool     `toml:"off,omitempty"` // it is never started, and agents do without its tools
}

// Identity is what rules are tied to, as for a Profile. It has a hash, since an argument may be a secret.
func (s Server) Identity() string {
	where := fmt.Appendf(nil, "%q %q %q", s.URL, s.Command, s.Args)
	if s.Folder != "" {
		where = fmt.Appendf(where, " %q", s.Folder)
	}
	return fmt.Sprintf("%s\n%x", s.Name, sha256.Sum256(where))
}

// A Duration is written in settings as "90s" or "5m".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// Access is a set of Values with their secrets filled in. It lives in memory only.
type Access struct {
	Header http.Header
	Query  url.Values
	Env    []string // NAME=value
	// Secrets lists the secret parts. Where there are any, plain http and ws are for
	// loopback only.
	Secrets Secrets
	// Network is that of whoever sent the prompt. Nil means this process's own.
	Network *Network
}

// Config is all that a backend needs to reach its agent.
type Config struct {
	Profile Profile
	Target  string // the address after "KIND:"
	Access  Access
	// Folder is a program's working folder, as an absolute path. Environ is the environment
	// of whoever sent the prompt, less the secrets of other agents; Access.Env goes on top.
	Folder  string
	Environ []string

	Conversation string // our id for it
	Handle       string // what the backend last passed to Client.Remember
	Tools        Toolbox
	Copy         Copy         // for a Mirror
	Log          *slog.Logger // blanks the secrets
}
