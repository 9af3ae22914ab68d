package host

import (
	"context"
	"errors"
	"reflect"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/approvals"
	"agentdesk/workspace"
)

// rules are those in force. If they cannot be read there are none, and so the user is asked.
func (h *Host) rules() []approvals.Rule {
	rules, err := h.store.RulesInForce()
	h.report(err)
	return rules
}

func (h *Host) origin(conversation, agentName, folder string, checkout agent.Checkout) approvals.Origin {
	return approvals.Origin{AgentName: agentName, Conversation: conversation,
		Folder: folder, Tree: checkout.Tree, Project: checkout.Project, Machine: h.machine}
}

func (b *openBackend) origin() approvals.Origin {
	from := b.conv.host.origin(b.conv.id, b.agent, b.launch.Folder, workspace.Locate(b.launch.Folder))
	from.Agent = b.launch.Profile.Identity()
	return from
}

// Ruled implements agent.Client.
func (b *openBackend) Ruled(request approvals.Request) (approvals.Decision, bool) {
	h := b.conv.host
	d, ruled := approvals.Examine(request, b.origin()).Decide(h.rules())
	if ruled {
		h.spawn(func() { h.report(h.store.CountUses(d.Rules)) })
	}
	return d, ruled
}

// applyRules settles the waiting requests that the rules now decide, and brings the advice on the others up to date.
func (h *Host) applyRules() {
	rules := h.rules()
	for _, t := range h.queue.Waiting() {
		h.applyRulesTo(t, rules)
	}
}

func (h *Host) applyRulesTo(t approvals.Ticket, rules []approvals.Rule) {
	call := approvals.Examine(t.Request, t.Origin)
	if d, ruled := call.Decide(rules); ruled {
		_ = h.queue.Answer(t.Key, d) // a person may have been quicker
	} else if advice := call.Advise(rules); !reflect.DeepEqual(&advice, t.Advice) {
		h.queue.Advise(t.Key, &advice)
	}
}

// editRules says whether a rule can allow a conversation's edits, and how far the widest that does reaches.
func (h *Host) editRules(conv agent.Conversation, checkout agent.Checkout) (state controller.EditRules) {
	from := h.origin(conv.ID, conv.Agent, conv.Folder, checkout)
	state.Possible = from.Editable()
	if !state.Possible {
		return state
	}
	for _, rule := range approvals.EditRules(h.rules(), from) {
		if state.Reach != approvals.InProject {
			state.Reach = rule.Reach()
		}
	}
	return state
}

// ruleCommands are the commands on rules.
type ruleCommands struct{ *session }

func (s ruleCommands) register(conn *link.Conn) {
	conn.HandleGet(func(context.Context, controller.ListRules) ([]approvals.Rule, error) { return s.store.Rules() })
	conn.HandleGet(s.save)
	conn.Handle(s.allowEdits)
	conn.Handle(func(_ context.Context, c controller.SwitchOnRule) error {
		defer s.host.applyRules()
		return s.store.SwitchOnRule(c.ID)
	})
	conn.Handle(func(_ context.Context, c controller.RemoveRule) error {
		defer s.host.applyRules()
		return s.store.RemoveRule(c.ID)
	})
	conn.Handle(func(_ context.Context, c controller.RemoveRulesOf) error { return s.store.RemoveRulesOf(c.Agent) })
}

func (s ruleCommands) save(_ context.Context, save controller.SaveRule) (approvals.Rule, error) {
	rule := save.Rule
	if save.Folder != "" {
		if err := checkFolder(save.Folder); err != nil {
			return rule, err
		}
		rule.Project = workspace.Locate(save.Folder).Project
	}
	if err := rule.Check(s.host.machine); err != nil {
		return rule, err
	}
	if rule.Created.IsZero() {
		rule.Created = time.Now()
	}
	defer s.host.applyRules()
	return rule, s.store.SaveRule(rule)
}

func (s ruleCommands) allowEdits(_ context.Context, allow controller.AllowEdits) error {
	conv, err := s.store.Conversation(allow.Conversation)
	if err != nil {
		return err
	}
	from := s.host.origin(conv.ID, conv.Agent, conv.Folder, workspace.Locate(conv.Folder))
	rules := approvals.EditRules(s.host.rules(), from)
	defer s.host.applyRules()
	switch {
	case !allow.Allowed:
		for _, rule := range rules {
			err = errors.Join(err, s.store.RemoveRule(rule.ID))
		}
	case !from.Editable():
		err = errors.New("edits can be allowed only in a project inside or beside your home folder")
	case len(rules) == 0:
		err = s.store.SaveRule(approvals.Rule{Allow: true, Conversation: conv.ID, Kind: approvals.EditRule, Created: time.Now()})
	}
	return err
}
