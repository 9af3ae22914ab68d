// Package agent is the vocabulary that the rest of AgentDesk shares: the Event that every
// protocol yields, the Fold that makes a Message of events, and the Backend interface.
//
// Each protocol is a package under backends, and a line in host/protocols. The host runs them and
// stores what they yield. The window and the terminal reach it through package controller.
package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentdesk/approvals"
)

// A Role says who wrote a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// A State is how far an answer got. A prompt whose answer ended with nothing to show
// carries that answer's state and failure, so that no empty message is ever kept.
type State string

// The states.
const (
	Running     State = "running"
	Done        State = "done"
	Stopped     State = "stopped"
	OverBudget  State = "over-budget"
	Failed      State = "failed"
	Interrupted State = "interrupted"
)

// A Message is a prompt or an answer. A value is a snapshot:
// nothing that it points to changes afterwards.
type Message struct {
	ID      string    `json:"id"`
	Parent  string    `json:"parent,omitempty"` // the message that this one follows; turns form a tree
	Role    Role      `json:"role"`
	State   State     `json:"state"`
	Created time.Time `json:"created"`
	Ended   time.Time `json:"ended,omitzero"`
	Parts   []Part    `json:"parts"`
	Failure *Failure  `json:"failure,omitempty"`
	Usage   Usage     `json:"usage,omitzero"`
	Model   string    `json:"model,omitempty"` // that wrote an answer, as the agent labels it
	// Delivery is set on the prompts of a Mirror.
	Delivery Delivery `json:"delivery,omitempty"`
}

// Text joins the message's text parts, exactly as the agent sent them.
func (m Message) Text() string {
	var texts []string
	for _, p := range m.Parts {
		if p.Kind == Text {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "")
}

// Check refuses a message from outside that could not be shown.
func (m Message) Check() error {
	if m.ID == "" || m.Role != User && m.Role != Assistant {
		return errors.New("a message has no id or no role")
	}
	for _, p := range m.Parts {
		mayBeEmpty := slices.Contains([]Kind{Text, Thinking, Notice, Summarized, Unheard, Plan}, p.Kind)
		hasContent := p.filled() || p.Kind == Tool && p.Tool != nil || p.Kind == Request && p.Request != nil
		if !mayBeEmpty && !hasContent {
			return fmt.Errorf("a part of the type %q lacks its content", p.Kind)
		}
	}
	return nil
}

// Files lists the message's files.
func (m Message) Files() (files []File) {
	for _, p := range m.Parts {
		if p.File != nil {
			files = append(files, *p.File)
		}
	}
	return files
}

// A Part is one piece of a message. Kind says which field is set.
type Part struct {
	Kind       Kind              `json:"type"`
	Text       string            `json:"text,omitempty"`
	Tool       *ToolCall         `json:"tool,omitempty"`
	Plan       []Step            `json:"plan,omitempty"`
	Request    *approvals.Record `json:"request,omitempty"`
	File       *File             `json:"file,omitempty"`
	Connection *Connection       `json:"connection,omitempty"`
	Card       *Card             `json:"card,omitempty"`
	Source     *Source           `json:"source,omitempty"`
	Datum      *Datum            `json:"data,omitempty"`
	HeardMS    int64             `json:"heardMs,omitempty"` // of an Unheard part: how much of the speech was played
	// Omitted counts the bytes that Abridged has cut from the start of Text, or of the tool's output.
	Omitted int `json:"omitted,omitempty"`
	// Origin is the id of the message that holds the part on a Mirror's server, which may later
	// change it. One answer can span several.
	Origin  string    `json:"origin,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"` // zero while the part is live
	// Opaque is never shown. It is what the backend must send back with this answer in later
	// turns, such as encrypted reasoning.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// Progress is the state of a tool call or of a step in a plan.
type Progress string

// The states of progress.
const (
	Pending   Progress = "pending"
	Working   Progress = "working"
	Completed Progress = "completed"
	Errored   Progress = "failed"
	Abandoned Progress = "abandoned" // the run ended first
)

// Final reports whether nothing more will happen.
func (p Progress) Final() bool { return p == Completed || p == Errored || p == Abandoned }

// A Step is one entry of the agent's plan.
type Step struct {
	Text     string   `json:"text"`
	Progress Progress `json:"progress"`
}

// Usage is what a run has spent. Nil means unknown, which is not zero.
type Usage struct {
	InputTokens  *int64   `json:"inputTokens,omitempty"`
	OutputTokens *int64   `json:"outputTokens,omitempty"`
	CostUSD      *float64 `json:"costUsd,omitempty"`
	// CachedTokens is the part of InputTokens that the service read from its cache.
	CachedTokens *int64 `json:"cachedTokens,omitempty"`
	// Estimated says that CostUSD was worked out from list prices, and not reported by the agent, or that
	// the tokens were not counted by it either.
	Estimated bool `json:"estimated,omitempty"`
	// PartialCost and PartialTokens say that the figure is a sum over runs, some of which reported none.
	PartialCost   bool `json:"partialCost,omitempty"`
	PartialTokens bool `json:"partialTokens,omitempty"`
}

// Tokens is the sum of the known token counts.
func (u Usage) Tokens() (n int64, known bool) {
	if all := sum(u.InputTokens, u.OutputTokens); all != nil {
		return *all, true
	}
	return 0, false
}

// Plus adds up what is known of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		InputTokens:  sum(u.InputTokens, v.InputTokens),
		OutputTokens: sum(u.OutputTokens, v.OutputTokens),
		CachedTokens: sum(u.CachedTokens, v.CachedTokens),
		CostUSD:      sum(u.CostUSD, v.CostUSD),
		Estimated:    u.Estimated || v.Estimated,
	}
}

// update takes over the figures that next sets.
func (u *Usage) update(next Usage) {
	u.InputTokens = cmp.Or(next.InputTokens, u.InputTokens)
	u.OutputTokens = cmp.Or(next.OutputTokens, u.OutputTokens)
	u.CachedTokens = cmp.Or(next.CachedTokens, u.CachedTokens)
	if next.CostUSD != nil {
		u.CostUSD, u.Estimated = next.CostUSD, next.Estimated
	}
	u.Estimated = u.Estimated || next.Estimated
}

func sum[N int64 | float64](a, b *N) *N {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}
