package approvals

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"
)

// A Rule decides a kind of request in the person's place.
type Rule struct {
	ID    int64 `json:"id"`
	Allow bool  `json:"allow"`
	// Agent identifies one agent; a rule never applies to another.
	Agent     string `json:"agent"`
	AgentName string `json:"agentName"`
	// Conversation is empty for a rule that holds in all of the agent's conversations.
	Conversation string `json:"conversation,omitempty"`
	Tool         string `json:"tool"`
	// Exact is the fingerprint of the one request that matches, or empty for any call of Tool.
	Exact string `json:"exact,omitempty"`
	// Shown says, for a list of rules, what Exact stands for.
	Shown   string    `json:"shown,omitempty"`
	Created time.Time `json:"created"`
	// Off keeps a rule that came from elsewhere from deciding anything.
	Off bool `json:"off,omitempty"`
}

// A Scope is how far a person wants a decision to reach.
type Scope struct {
	AllConversations bool `json:"allConversations,omitempty"`
	AnyArguments     bool `json:"anyArguments,omitempty"`
}

// Ruled reports whether rules can decide r. Whatever hands over the person's own data
// always asks.
func (r Request) Ruled() bool { return (r.Kind == Approval || r.Kind == Trust) && r.Tool != "" }

// ExactOnly reports whether r can be allowed for these very arguments only.
func (r Request) ExactOnly() bool { return r.Broad || r.Command != "" || r.Kind == Trust }

// NewRule makes the rule that repeats d for requests like t's. agent is the identity
// that Decide will later be given.
func NewRule(agent string, t Ticket, d Decision, scope Scope) (Rule, error) {
	r := t.Request
	switch {
	case !r.Ruled():
		return Rule{}, errors.New("this kind of request always asks")
	case d.Args != nil:
		return Rule{}, errors.New("a request with edited arguments cannot become a rule")
	case d.Approved && scope.AnyArguments && r.ExactOnly():
		return Rule{}, errors.New("this tool can do anything, so it can be allowed for exact arguments only")
	}
	rule := Rule{Allow: d.Approved, Agent: agent, AgentName: t.Agent, Tool: r.Tool, Created: time.Now()}
	if !scope.AllConversations {
		rule.Conversation = t.Conversation
	}
	if !scope.AnyArguments {
		rule.Exact, rule.Shown = r.fingerprint(), r.Subject()
	}
	return rule, nil
}

// Decide applies rules to a request. Deny wins; ok is false when the person must be asked.
func Decide(rules []Rule, agent, conversation string, r Request) (d Decision, ok bool) {
	if !r.Ruled() || len(rules) == 0 {
		return Decision{}, false
	}
	exact := r.fingerprint()
	for _, rule := range rules {
		if !rule.covers(agent, conversation, r.Tool, exact) {
			continue
		}
		if !rule.Allow {
			return Decision{By: ByRule, At: time.Now(), Reason: "denied by a rule of the user's"}, true
		}
		// A tool that looked harmless when the rule was made may carry a command now.
		ok = ok || rule.Exact != "" || !r.ExactOnly()
	}
	if !ok {
		return Decision{}, false
	}
	return Decision{Approved: true, By: ByRule, At: time.Now()}, true
}

func (rule Rule) covers(agent, conversation, tool, exact string) bool {
	return !rule.Off && rule.Agent == agent && rule.Tool == tool &&
		(rule.Conversation == "" || rule.Conversation == conversation) &&
		(rule.Exact == "" || rule.Exact == exact)
}

// fingerprint covers all that the person was shown. Arguments are compared as written,
// white space aside: decoding them would let repeated keys or long numbers make two
// different requests look equal.
func (r Request) fingerprint() string {
	var args bytes.Buffer
	if json.Compact(&args, r.Args) != nil {
		args.Write(r.Args)
	}
	fields := []string{r.Title, r.Command, args.String()}
	edits := r.Edits
	if r.Fragments != nil {
		edits = r.Fragments
	}
	for _, e := range edits {
		fields = append(fields, e.Path, e.Old, e.New)
		if e.Deleted {
			fields = append(fields, "deleted")
		}
	}
	all := sha256.New()
	for _, field := range fields {
		one := sha256.Sum256([]byte(field))
		all.Write(one[:])
	}
	return hex.EncodeToString(all.Sum(nil))
}
