package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"agentdesk/agent"
)

// A mistake is a setting that is well-formed and still wrong. It is at key, in the table of that
// name and number. Either may be empty.
type mistake struct {
	table  string
	number int
	key    string
	text   string
}

func (m mistake) Error() string { return m.text }

// Validate refuses what no settings file may say.
func (s Settings) Validate() error {
	const belowZero = "a budget must be zero, for none, or more"
	switch {
	case !slices.Contains([]string{"", "system", "light", "dark"}, s.Theme):
		return mistake{key: "theme", text: fmt.Sprintf(`theme is %q, not "light", "dark" or "system"`, s.Theme)}
	case !isAmount(s.Budget.Run):
		return mistake{"budget", 0, "run", belowZero}
	case !isAmount(s.Budget.Day):
		return mistake{"budget", 0, "day", belowZero}
	}
	var agents, servers []string
	for i, p := range s.Agents {
		if key, fault := faultOf(p); fault != "" {
			return mistake{"agents", i, key, fmt.Sprintf("agent %q %s", p.Name, fault)}
		}
		agents = append(agents, p.Name)
	}
	for i, server := range s.Servers {
		if (server.Command == "") == (server.URL == "") {
			return mistake{"mcp_servers", i, "url", fmt.Sprintf("MCP server %q needs either a command or a url", server.Name)}
		}
		servers = append(servers, server.Name)
	}
	return cmp.Or(validateNames("agents", "agent", agents), validateNames("mcp_servers", "MCP server", servers), s.validatePrompts())
}

// isAmount is false for NaN too, which TOML can write.
func isAmount(dollars float64) bool { return dollars >= 0 }

func faultOf(p agent.Profile) (key, fault string) {
	switch {
	case p.Address == "":
		return "address", "has no address"
	case strings.Contains(p.Name, ":"):
		return "name", "has a colon in its name, which would make it look like an address"
	case !slices.Contains([]agent.Policy{"", agent.Keep, agent.Cancel}, p.Policy):
		return "policy", fmt.Sprintf(`has the policy %q, not "keep" or "cancel"`, p.Policy)
	case !isAmount(p.InputPrice):
		return "input_price", "has a price below zero"
	case !isAmount(p.OutputPrice):
		return "output_price", "has a price below zero"
	}
	return "", ""
}

func validateNames(table, what string, names []string) error {
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			return mistake{table, i, "name", fmt.Sprintf("%s number %d has no name", what, i+1)}
		}
		if slices.Contains(names[:i], name) {
			return mistake{table, i, "name", fmt.Sprintf("the %s name %q is used twice", what, name)}
		}
	}
	return nil
}

// line is that of the key in a document, or else that of its table.
func (m mistake) line(document []byte) (line int) {
	var parser unstable.Parser
	parser.Reset(document)
	top, inside, passed := true, m.table == "", 0
	for parser.NextExpression() {
		expression := parser.Expression()
		keys := expression.Key()
		keys.Next()
		name, at := string(keys.Node().Data), keys.Node().Raw
		if expression.Kind != unstable.KeyValue {
			named := name == m.table && keys.IsLast()
			top, inside = false, named && passed == m.number
			if inside {
				line = parser.Shape(at).Start.Line
			}
			if named {
				passed++
			}
		} else if inside && name == m.key || top && name == m.table { // the second is an inline table
			return parser.Shape(at).Start.Line
		}
	}
	return line
}

// locate names the line of what is wrong in a document, without quoting it.
func (f File) locate(err error, document []byte) error {
	line, text := 0, ""
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ = unknown.Errors[0].Position()
		text = fmt.Sprintf("there is no setting named %q", strings.Join(unknown.Errors[0].Key(), "."))
	} else if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = malformed.Position()
		text = strings.TrimPrefix(malformed.Error(), "toml: ")
	} else if wrong, ok := errors.AsType[mistake](err); ok {
		line, text = wrong.line(document), wrong.text
	}
	if line == 0 {
		return fmt.Errorf("%s: %w", f, err)
	}
	return &LineError{f, line, text}
}

// A LineError is a mistake at a known line of the settings.
type LineError struct {
	File File
	Line int
	Text string
}

func (e *LineError) Error() string { return fmt.Sprintf("%s, line %d: %s", e.File, e.Line, e.Text) }
