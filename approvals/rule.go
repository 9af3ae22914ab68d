package approvals

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"agentdesk/approvals/shell"
)

// A RuleKind says what a rule looks at.
type RuleKind string

// The kinds of rule.
const (
	// ToolRule is for any call of a tool. With Exact it is one that format 1 stored, for one call with
	// all of its fields.
	ToolRule    RuleKind = ""
	ExactRule   RuleKind = "exact"
	CommandRule RuleKind = "command"
	EditRule    RuleKind = "edit"
	ReadRule    RuleKind = "read"
	FetchRule   RuleKind = "fetch"
)

// A Match says which requests a rule is about.
type Match struct {
	Kind RuleKind `json:"kind,omitempty"`
	Tool string   `json:"tool"`
	// Exact is the fingerprint of the one request that matches, and Shown says what it stands for.
	Exact string `json:"exact,omitempty"`
	Shown string `json:"shown,omitempty"`

	Words  []string `json:"words,omitempty"`  // the prefix of a command
	Folder string   `json:"folder,omitempty"` // that may be read
	Host   string   `json:"host,omitempty"`   // that may be fetched from
}

// A Rule decides a kind of request in the person's place.
type Rule struct {
	ID    int64 `json:"id"`
	Allow bool  `json:"allow"`
	// Agent identifies the one agent that the rule is for, and Server the one MCP server on another
	// machine. With neither, it allows only what happens on this machine, and denies anywhere.
	Agent     string `json:"agent"`
	AgentName string `json:"agentName"`
	Server    string `json:"server,omitempty"`
	// A rule with neither a Conversation nor a Project holds everywhere.
	Conversation string `json:"conversation,omitempty"`
	Project      string `json:"project,omitempty"`
	Match

	Created time.Time `json:"created"`
	Uses    int       `json:"uses"`
	// Off keeps a rule that came from elsewhere from deciding anything.
	Off bool `json:"off,omitempty"`
}

// A Reach is where a rule holds.
type Reach string

// The reaches, from the narrowest.
const (
	InConversation Reach = "conversation"
	InProject      Reach = "project"
	Everywhere     Reach = "everywhere"
)

// Reach says where the rule holds.
func (r Rule) Reach() Reach {
	switch {
	case r.Conversation != "":
		return InConversation
	case r.Project != "":
		return InProject
	}
	return Everywhere
}

// ByPlace orders rules for a list: those for everywhere, each project's, and each conversation's.
func ByPlace(a, b Rule) int {
	return cmp.Or(strings.Compare(a.Conversation, b.Conversation), strings.Compare(a.Project, b.Project))
}

// Words names a reach, as in "allow this in shop".
func (r Reach) Words(project string) string {
	switch r {
	case InConversation:
		return "in this conversation"
	case InProject:
		return "in " + filepath.Base(project)
	}
	return "everywhere"
}

// String names what is matched, as in "allow go test …".
func (m Match) String() string {
	switch {
	case m.Kind == CommandRule:
		return shell.Join(m.Words) + " …"
	case m.Kind == EditRule:
		return "edits"
	case m.Kind == ReadRule:
		return "reading in " + m.Folder
	case m.Kind == FetchRule:
		return "fetching from " + m.Host
	case m.Exact != "":
		return "exactly " + m.Shown
	}
	return "any use of " + m.Tool
}

// Verb is "allow" or "deny".
func (r Rule) Verb() string {
	if r.Allow {
		return "allow"
	}
	return "deny"
}

// Holder names the agent or the server that the rule is for, if it is for only one.
func (r Rule) Holder() string {
	server, _, _ := strings.Cut(r.Server, "\n")
	return cmp.Or(server, r.AgentName)
}

// String names the rule, as in "allow go test … in shop".
func (r Rule) String() string {
	const longest = 200
	return fmt.Sprintf("%s %.*s %s", r.Verb(), longest, r.Match, r.Reach().Words(r.Project))
}

// Meaning is the same for two rules that decide alike.
func (r Rule) Meaning() string {
	return fmt.Sprintf("%q", append([]string{r.Verb(), r.Agent, r.Server, r.Conversation, r.Project,
		string(r.Kind), r.Tool, r.Exact, r.Folder, r.Host}, r.Words...))
}

// ParseMatch makes a match of what a person has typed: a command's prefix, a folder or a host.
func ParseMatch(kind RuleKind, typed string) (m Match, err error) {
	m.Kind, typed = kind, strings.TrimSpace(typed)
	switch kind {
	case CommandRule:
		m.Words, err = shell.Prefix(strings.TrimSuffix(typed, " …"))
	case ReadRule:
		m.Folder = typed
	case FetchRule:
		m.Host = cmp.Or(hostOf(typed), hostOf("https://"+typed))
		if m.Host == "" {
			err = fmt.Errorf("%q is not a host, such as go.dev", typed)
		}
	}
	return m, err
}

// Check refuses a rule that could never decide anything, or would allow too much.
func (r Rule) Check(m Machine) error {
	switch {
	case r.Project != "" && !filepath.IsAbs(r.Project):
		return fmt.Errorf("the project %q is not a full path", r.Project)
	case r.Kind == CommandRule && (r.Allow || len(r.Words) == 0):
		return shell.CheckAllowable(r.Words)
	case r.Kind == EditRule && r.Reach() == Everywhere:
		return errors.New("a rule on edits belongs to one project")
	case r.Kind == ReadRule && !filepath.IsAbs(r.Folder):
		return fmt.Errorf("the folder %q is not a full path", r.Folder)
	case r.Allow && r.Kind == EditRule && m.holdsHome(r.Project), r.Allow && r.Kind == ReadRule && m.holdsHome(r.Folder):
		return errors.New("that would cover your whole home folder; choose a folder inside it")
	}
	return nil
}

// A Scope is a rule that a person wants made of a decision: one of the request's offers, and its reach.
type Scope struct {
	Match Match
	Reach Reach
}

// NewRule makes the rule that repeats d for requests like t's.
func NewRule(t Ticket, d Decision, scope Scope) (Rule, error) {
	switch {
	case d.Args != nil:
		return Rule{}, errors.New("a request with edited arguments cannot become a rule")
	case !t.Advice.offers(scope, d.Approved):
		return Rule{}, errors.New("this request cannot become such a rule")
	}
	from, effect := t.Origin, t.Request.Effect
	rule := Rule{Allow: d.Approved, Server: effect.Server, Match: scope.Match, Created: time.Now()}
	if rule.Tool != "" || !effect.Local && effect.Server == "" {
		rule.Agent, rule.AgentName = from.Agent, from.AgentName
	}
	switch scope.Reach {
	case InConversation:
		rule.Conversation = from.Conversation
	case InProject:
		rule.Project = from.Project
	}
	return rule, rule.Check(from.Machine)
}

// Keeps is the rule that an answer makes by itself: a project's settings are asked about once.
func Keeps(t Ticket, d Decision) []Scope {
	if t.Request.Kind != Trust || !t.Request.Ruled() {
		return nil
	}
	scope := Scope{Match: t.Advice.Parts[0].Proposal().Match, Reach: InConversation}
	if d.Approved {
		scope.Reach = InProject
	}
	return []Scope{scope}
}
