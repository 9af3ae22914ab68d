package controller

import (
	"agentdesk/agent"
	"agentdesk/agent/link"
	"agentdesk/approvals"
)

// Commands on requests and rules.
type (
	// Answer settles a waiting request with the user's decision. It fails with approvals.ErrLate if
	// something else settled it first.
	Answer struct {
		change
		Key      string
		Decision approvals.Decision
		// Always are the rules that the decision also becomes.
		Always []approvals.Scope
		// Run says that a denial's reason is what the user wants done instead. Where the protocol carries
		// no reason, it is sent as the prompt of a run with this id.
		Run string
	}
	// ListRules lists every rule, oldest first.
	ListRules struct{ link.Returns[[]approvals.Rule] }
	// SaveRule adds a rule, or replaces the one with its ID, and gives it as saved. With a Folder, the
	// rule belongs to that folder's project.
	SaveRule struct {
		link.Returns[approvals.Rule]
		Rule   approvals.Rule
		Folder string
	}
	// AllowEdits adds the rule that allows a conversation's edits, or removes each rule that does.
	AllowEdits struct {
		change
		Allowed bool
	}
	// SwitchOnRule lets an imported rule decide.
	SwitchOnRule struct {
		change
		ID int64
	}
	// RemoveRule removes a rule.
	RemoveRule struct {
		change
		ID int64
	}
	// RemoveRulesOf removes the rules of a saved agent.
	RemoveRulesOf struct {
		change
		Agent string
	}
	// ListDecisions lists up to Limit decisions that contain Text, newest first, or all if Limit is negative.
	ListDecisions struct {
		link.Returns[[]agent.Logged]
		Text  string
		Limit int
	}
)

// EditRules says what rules make of a conversation's edits.
type EditRules struct {
	Possible bool            // its folder is one in which they can be allowed
	Reach    approvals.Reach // of the rule that allows them, if there is one
}
