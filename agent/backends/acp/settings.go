package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/agent"
)

// The manners that an Offer reports.
const (
	asks    = agent.AsksBeforeActing
	acts    = "acts without asking"
	unknown = "may act without asking"
)

// The categories of setting that matter to us. They are also the IDs of the two settings
// that agents offered before there were configuration options.
const (
	mode  = "mode"
	model = "model"
	// collaboration is where Codex has its plan mode.
	collaboration = "collaboration_mode"
)

// A setting is one of the agent's choices, and how to change it.
type setting struct {
	agent.Choice
	category string
	method   string
	boolean  bool // its values stand for true and false
}

type settings []setting

// A selectValue is a value of a configuration option, or a group of them.
type selectValue struct {
	Value, Name, Description string
	Options                  []selectValue
}

// read takes in the settings of a session's description or update, in any of their three
// forms. Configuration options win over the older two, which only some agents still need.
func (s *settings) read(description json.RawMessage) {
	var d struct {
		ConfigOptions []struct {
			ID, Name, Description, Type, Category string
			CurrentValue                          json.RawMessage
			Options                               []selectValue
		}
		Modes struct {
			CurrentModeID  string
			AvailableModes []struct{ ID, Name, Description string }
		}
		Models struct {
			CurrentModelID  string
			AvailableModels []struct{ ModelID, Name, Description string }
		}
	}
	decode(description, &d)
	var fresh settings
	for _, o := range d.ConfigOptions {
		one := setting{ID: o.ID, Label: cmp.Or(o.Name, o.ID), Description: o.Description,
			category: cmp.Or(o.Category, o.ID), method: sdk.AgentMethodSessionSetConfigOption}
		switch o.Type {
		case "select":
			decode(o.CurrentValue, &one.Current)
			one.Values = flatten(o.Options)
		case "boolean":
			one.Current, one.boolean = strconv.FormatBool(string(o.CurrentValue) == "true"), true
			one.Values = []agent.ChoiceValue{{ID: "false", Label: "Off"}, {ID: "true", Label: "On"}}
		default:
			continue
		}
		fresh = append(fresh, one)
	}
	modes := setting{ID: mode, Label: "Mode", Current: d.Modes.CurrentModeID, category: mode, method: sdk.AgentMethodSessionSetMode}
	for _, m := range d.Modes.AvailableModes {
		modes.Values = append(modes.Values, agent.ChoiceValue{ID: m.ID, Label: cmp.Or(m.Name, m.ID), Description: m.Description})
	}
	models := setting{ID: model, Label: "Model", Current: d.Models.CurrentModelID, category: model, method: "session/set_model"}
	for _, m := range d.Models.AvailableModels {
		models.Values = append(models.Values, agent.ChoiceValue{ID: m.ModelID, Label: cmp.Or(m.Name, m.ModelID), Description: m.Description})
	}
	if d.ConfigOptions == nil {
		fresh = slices.DeleteFunc(slices.Clone(*s), setting.old)
	}
	for _, older := range append(settings{modes, models}, *s...) {
		if older.old() && older.Values != nil && fresh.of(older.category) == nil {
			fresh = append(fresh, older)
		}
	}
	*s = fresh
}

func (s setting) old() bool { return s.method != sdk.AgentMethodSessionSetConfigOption }

func flatten(options []selectValue) (values []agent.ChoiceValue) {
	for _, o := range options {
		if o.Options != nil {
			values = append(values, flatten(o.Options)...)
		} else {
			values = append(values, agent.ChoiceValue{ID: o.Value, Label: cmp.Or(o.Name, o.Value), Description: o.Description})
		}
	}
	return values
}

func (s settings) of(category string) *setting {
	return s.find(func(one setting) bool { return one.category == category })
}

func (s settings) byID(id string) *setting {
	return s.find(func(one setting) bool { return one.ID == id })
}

func (s settings) find(match func(setting) bool) *setting {
	if i := slices.IndexFunc(s, match); i >= 0 {
		return &s[i]
	}
	return nil
}

func (s setting) offers(value string) bool {
	return slices.ContainsFunc(s.Values, func(v agent.ChoiceValue) bool { return v.ID == value })
}

func (p *program) snapshot() settings {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.settings)
}

// apply sets what the user chose, and sees to it that a known agent will ask.
func (p *program) apply(ctx context.Context, chosen map[string]string) error {
	defer p.offer()
	for _, listed := range p.snapshot() {
		s := p.snapshot().byID(listed.ID) // one change can alter the other settings
		value, ok := chosen[listed.ID]
		switch {
		case !ok || s == nil || s.Current == value:
		case s.offers(value):
			if err := p.set(ctx, *s, value); err != nil {
				return err
			}
		case s.category == mode || s.category == model:
			return agent.Failf(agent.Setup, "%s no longer offers the %s %q. Choose another.", p.name, s.category, value)
		}
	}
	if m := p.snapshot().of(mode); p.config.Profile.Unasked || m != nil && chosen[m.ID] != "" && !p.dialect.needsPlugin {
		return nil
	}
	return p.makeAsk(ctx)
}

func (p *program) makeAsk(ctx context.Context) error {
	p.mu.Lock()
	fine := !p.actsUnasked() || p.requests.widened && !p.dialect.needsPlugin
	p.mu.Unlock()
	if fine {
		return nil
	}
	why := "it did not load the plugin that makes it ask. Start it without --pure, and let a wrapper script pass its environment on"
	if modes := p.dialect.askingModes; modes != nil {
		why = "it would not switch to its mode \"" + modes[0] + "\". Choose a mode yourself"
		if m := p.snapshot().of(mode); m != nil && m.offers(modes[0]) {
			if err := p.set(ctx, *m, modes[0]); err != nil && !refused(err) {
				return err
			}
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.actsUnasked() {
		return nil
	}
	return agent.Failf(agent.Setup, "Nothing was sent, because %s would act without asking: %s, or allow this agent to act unasked in its settings.", p.name, why)
}

// A change is the parameters of any of the three methods that change a setting.
type change struct {
	Session string  `json:"sessionId"`
	Mode    *string `json:"modeId,omitempty"`
	Model   *string `json:"modelId,omitempty"`
	Option  string  `json:"configId,omitempty"`
	Type    string  `json:"type,omitempty"`
	Value   any     `json:"value,omitempty"`
}

func (p *program) set(ctx context.Context, s setting, value string) error {
	params := change{Session: p.handle().session}
	switch {
	case s.boolean:
		params.Option, params.Type, params.Value = s.ID, "boolean", value == "true"
	case !s.old():
		params.Option, params.Value = s.ID, value
	case s.category == mode:
		params.Mode = &value
	default:
		params.Model = &value
	}
	return p.call(ctx, s.method, params, func(result json.RawMessage) {
		if changed := p.settings.byID(s.ID); changed != nil {
			changed.Current = value
		}
		p.settings.read(result) // where the agent says what it has set, that is what counts
	})
}

// actsUnasked reports whether a known agent is set otherwise than we would start it. It needs the lock.
func (p *program) actsUnasked() bool {
	m := p.settings.of(mode)
	asking := p.dialect.needsPlugin && p.plugin.applied() || m != nil && slices.Contains(p.dialect.askingModes, m.Current)
	return p.dialect.key != "" && !asking
}

// manner needs the lock.
func (p *program) manner() string {
	switch m := p.settings.of(mode); {
	case p.dialect.key == "":
		return unknown
	case m != nil && p.dialect.manners[m.Current] != "":
		return p.dialect.manners[m.Current]
	case p.actsUnasked():
		return acts
	}
	return asks
}

// follow takes in the agent's own change of its settings. A mode that it moves to during a turn, as
// after an approved plan, is kept. One that acts unasked is not, unless the user chose such an option.
func (p *program) follow(change func()) {
	before := slices.Clone(p.settings)
	change()
	p.offerLocked()
	if p.turn == nil || p.turn.between || p.history != nil || p.actsUnasked() && !p.requests.widened {
		return
	}
	for _, category := range []string{mode, collaboration} {
		if old, now := before.of(category), p.settings.of(category); old != nil && now != nil && old.Current != now.Current {
			p.client.Choose(now.ID, now.Current)
		}
	}
}

// offer tells the client how the agent is set.
func (p *program) offer() agent.Offer {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.offerLocked()
}

func (p *program) offerLocked() agent.Offer {
	o := agent.Offer{Manner: p.manner(), Context: p.context, Title: p.title, NoPictures: !p.hello.AgentCapabilities.PromptCapabilities.Image}
	for _, s := range p.settings {
		o.Choices = append(o.Choices, s.Choice)
	}
	o.Asks = p.dialect.key != "" && !p.actsUnasked() && p.runsHere()
	if m, modes := p.settings.of(mode), p.dialect.askingModes; m != nil && modes != nil && m.offers(modes[0]) && p.runsHere() {
		o.AskingMode = modes[0]
	}
	if p.history != nil { // a program that only reads a session has not been made to ask
		o.Manner, o.Asks = "", false
	}
	p.client.Offer(o)
	return o
}
