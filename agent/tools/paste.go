package tools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

// A pastedServer is one entry of mcpServers, in the spellings that other clients use.
type pastedServer struct {
	Type      string            `json:"type"`
	Command   string            `json:"command"`
	Args      []scalar          `json:"args"`
	Env       map[string]scalar `json:"env"`
	URL       string            `json:"url"`
	HTTPURL   string            `json:"httpUrl"`
	ServerURL string            `json:"serverUrl"`
	Headers   map[string]scalar `json:"headers"`
	Folder    string            `json:"cwd"`
	Login     pastedLogin       `json:"oauth"`
}

type pastedLogin struct {
	ClientID string   `json:"clientId"`
	Port     int      `json:"callbackPort"`
	Scopes   []string `json:"scopes"`
}

// UnmarshalJSON takes what it understands, since clients differ: some write "oauth": false.
func (l *pastedLogin) UnmarshalJSON(data []byte) error {
	type fields pastedLogin
	_ = json.Unmarshal(data, (*fields)(l))
	return nil
}

// A scalar is a string, or a number or boolean that stands for one, as in "PORT": 8080.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '{' || data[0] == '[' {
		return errors.New("args, env and headers must hold strings")
	}
	*s = scalar(data)
	if data[0] == '"' || data[0] == 'n' {
		*s = ""
		return json.Unmarshal(data, (*string)(s))
	}
	return nil
}

const pasteExample = `{"mcpServers": {"NAME": {"command": "…", "args": ["…"]}}}`

// ParseServers reads the usual mcpServers JSON, or just its entries, sorted by name. Each
// value of env and headers is taken for a secret, since nothing says which are, unless it ends
// in ${NAME}. No error repeats a value.
func ParseServers(pasted string) ([]agent.Server, error) {
	entries, err := pastedEntries(pasted)
	if err != nil {
		return nil, err
	}
	var servers []agent.Server
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		s, err := parseServer(name, entries[name])
		if err != nil {
			return nil, fmt.Errorf("the server %q cannot be added: %w", name, err)
		}
		servers = append(servers, s)
	}
	if len(servers) == 0 {
		return nil, errors.New("the text names no server; it should look like " + pasteExample)
	}
	return servers, nil
}

// codeFence matches the lines around JSON that was copied from a README or a chat.
var codeFence = pattern.Lazy("(?m)^[ \t]*```\\w*")

func pastedEntries(pasted string) (map[string]json.RawMessage, error) {
	pasted = codeFence().ReplaceAllString(strings.TrimPrefix(pasted, "\uFEFF"), "")
	trimmed := strings.TrimSpace(pasted)
	if trimmed == "" {
		return nil, nil
	}
	if trimmed[0] == '"' { // a piece cut from a larger file
		pasted = "{" + strings.TrimRight(pasted, ", \t\r\n") + "}"
	}
	var entries map[string]json.RawMessage
	err := json.Unmarshal([]byte(pasted), &entries)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(pasted[:max(syntax.Offset-1, 0)], "\n")
		return nil, fmt.Errorf("line %d is not valid JSON (%w); look for a comment, curly quotes, or a missing or extra comma or brace", line, err)
	}
	for _, wrapper := range []string{"mcp", "mcpServers", "servers"} {
		if inner, ok := entries[wrapper]; ok && err == nil && !ParseArguments(inner).isServer() {
			entries = nil
			err = json.Unmarshal(inner, &entries)
		}
	}
	if err != nil || Arguments(entries).isServer() {
		return nil, errors.New("each server needs a name, as in " + pasteExample)
	}
	return entries, nil
}

func (a Arguments) isServer() bool { return a.Text("command", "url") != "" }

func parseServer(name string, entry json.RawMessage) (agent.Server, error) {
	var p pastedServer
	err := json.Unmarshal(entry, &p)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s; it should look like %s", cmp.Or(wrong.Field, "it"), wrong.Value, pasteExample)
	}
	s := agent.Server{Name: strings.TrimSpace(name), Command: strings.TrimSpace(p.Command), URL: strings.TrimSpace(cmp.Or(p.URL, p.HTTPURL, p.ServerURL)),
		Env: values(p.Env), Headers: values(p.Headers), Folder: strings.TrimSpace(p.Folder), Login: agent.Login(p.Login)}
	for _, arg := range p.Args {
		s.Args = append(s.Args, string(arg))
	}
	switch {
	case err != nil:
		return s, err
	case s.Name == "":
		return s, errors.New("it has no name")
	case (s.Command == "") == (s.URL == ""):
		return s, errors.New(`it needs either a "command" or a "url"`)
	case p.Type == "sse":
		return s, errors.New("it uses the old SSE transport; give its streamable HTTP address, which usually ends in /mcp")
	case s.URL != "":
		return splitQuery(s)
	}
	return s, nil
}

// splitQuery takes the query, where tokens often travel, out of the address.
func splitQuery(s agent.Server) (agent.Server, error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return s, errors.New("its url must be an address that starts with http:// or https://")
	}
	if address.User != nil {
		return s, errors.New("its url holds a login; give that as an Authorization header")
	}
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return s, errors.New("the query of its url is not properly escaped")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		for _, text := range query[name] {
			s.Query = append(s.Query, agent.ValueOf(name, text))
		}
	}
	address.RawQuery = ""
	s.URL = address.String()
	return s, nil
}

func values(pasted map[string]scalar) []agent.Value {
	var all []agent.Value
	for _, name := range slices.Sorted(maps.Keys(pasted)) {
		all = append(all, agent.ValueOf(name, string(pasted[name])).Concealed())
	}
	return all
}
