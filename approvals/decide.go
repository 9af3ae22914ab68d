package approvals

import (
	"slices"
	"time"

	"agentdesk/approvals/shell"
)

// Ruled reports whether rules can allow r. Whatever hands over the person's own data always asks.
func (r Request) Ruled() bool { return (r.Kind == Approval || r.Kind == Trust) && r.Tool != "" }

// exactOnly reports whether the name of r's tool says too little for a rule on any use of it.
func (r Request) exactOnly() bool { return r.Broad || r.Command != "" || r.Kind == Trust }

// Decide applies rules to the call. Deny wins; ok is false when the person must be asked.
func (c *Call) Decide(rules []Rule) (d Decision, ok bool) {
	if c.Kind != Approval && c.Kind != Trust {
		return Decision{}, false
	}
	applicable := c.applicable(rules)
	if denial := first(applicable, c.deniedBy); denial != nil {
		d = decidedBy(denial)
		d.Reason = "denied by a rule of the user's"
		return d, true
	}
	allowing := c.allowing(applicable)
	if !c.Ruled() || len(allowing) == 0 {
		return Decision{}, false
	}
	d = decidedBy(allowing...)
	d.Approved = true
	return d, true
}

func decidedBy(rules ...*Rule) Decision {
	d := Decision{By: ByRule, At: time.Now()}
	for _, rule := range rules {
		if used := (UsedRule{rule.ID, rule.String()}); !slices.Contains(d.Rules, used) {
			d.Rules = append(d.Rules, used)
		}
	}
	return d
}

func first(rules []*Rule, matches func(*Rule) bool) *Rule {
	if i := slices.IndexFunc(rules, matches); i >= 0 {
		return rules[i]
	}
	return nil
}

// applicable picks the rules that hold for this agent, in this place.
func (c *Call) applicable(rules []Rule) (applicable []*Rule) {
	for i := range rules {
		rule := &rules[i]
		if c.from.within(rule) && c.isHolder(rule) {
			applicable = append(applicable, rule)
		}
	}
	return applicable
}

func (c *Call) isHolder(rule *Rule) bool {
	switch {
	case rule.Server != "":
		return rule.Server == c.Effect.Server && (rule.Agent == "" || rule.Agent == c.from.Agent)
	case rule.Agent != "":
		// To allow a command for an agent is not to allow it on each remote server that the agent uses.
		return rule.Agent == c.from.Agent && (rule.Tool != "" || !rule.Allow || c.Effect.Server == "")
	}
	return rule.Tool == "" && (c.Effect.Local || !rule.Allow)
}

func (c *Call) deniedBy(rule *Rule) bool {
	if rule.Allow {
		return false
	}
	switch rule.Kind {
	case CommandRule:
		return c.line.Runs(rule.Words)
	case EditRule:
		return len(c.Effect.Writes) > 0
	case FetchRule:
		return mayFetch(rule.Host, c.Effect.Fetches)
	case ReadRule:
		return slices.ContainsFunc(c.Effect.Reads, func(path string) bool { return c.from.mayRead(rule.Folder, path) })
	}
	return c.matchesWhole(rule)
}

// allowing returns the rules that together allow the call, or none.
func (c *Call) allowing(rules []*Rule) (allowing []*Rule) {
	if whole := first(rules, c.allowedBy); whole != nil {
		return []*Rule{whole}
	}
	if c.doubt != "" {
		return nil
	}
	for _, command := range c.line.Commands {
		rule := ruleFor(command, rules)
		if rule == nil {
			return nil
		}
		allowing = append(allowing, rule)
	}
	return allowing
}

func ruleFor(command shell.Command, rules []*Rule) *Rule {
	return first(rules, func(rule *Rule) bool { return rule.Allow && rule.Kind == CommandRule && command.AllowedBy(rule.Words) })
}

// allowedBy reports whether one rule allows all of the call.
func (c *Call) allowedBy(rule *Rule) bool {
	switch {
	case !rule.Allow:
		return false
	case rule.Kind == EditRule:
		return c.editsProject
	case rule.Kind == FetchRule:
		return c.host != "" && rule.Host == c.host
	case rule.Kind == ReadRule:
		return c.readsOnlyIn(rule.Folder)
	case rule.Kind == ToolRule && rule.Exact == "" && c.exactOnly():
		return false // a tool that looked harmless when the rule was made may carry a command now
	}
	return c.matchesWhole(rule)
}

func (c *Call) matchesWhole(rule *Rule) bool {
	switch rule.Kind {
	case ExactRule:
		return rule.Exact == c.fingerprint()
	case ToolRule:
		return rule.Tool == c.Tool && c.Tool != "" && (rule.Exact == "" || rule.Exact == c.fullFingerprint())
	}
	return false
}

func (c *Call) readsOnlyIn(folder string) bool {
	return len(c.reads) > 0 && !slices.ContainsFunc(c.reads, func(path string) bool { return !c.from.readsIn(folder, path) })
}

// EditRules lists the rules that allow edits in a conversation's project.
func EditRules(rules []Rule, from Origin) []Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool {
		return rule.Kind != EditRule || !rule.Allow || !from.within(&rule) || rule.Agent != "" && rule.AgentName != from.AgentName
	})
}
