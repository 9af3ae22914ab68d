package acp

import (
	"cmp"
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"agentdesk/approvals"
)

// options are the answers that a permission request offers. Their order and their ids
// differ between agents, so only their kinds count.
type options []option

type option struct {
	OptionID, Name string
	Kind           sdk.PermissionOptionKind
}

// allows leans to yes, so that a kind that we do not know is never taken for a refusal.
func (o option) allows() bool {
	return o.Kind != sdk.PermissionOptionKindRejectOnce && o.Kind != sdk.PermissionOptionKindRejectAlways
}

func (all options) first(kind sdk.PermissionOptionKind) (id string) {
	for _, o := range all {
		if o.Kind == kind {
			return o.OptionID
		}
	}
	return ""
}

// others are the options that a plain yes or no does not stand for.
func (all options) others(covers func(option) string) (others []approvals.Option) {
	yes, no := all.first(sdk.PermissionOptionKindAllowOnce), all.first(sdk.PermissionOptionKindRejectOnce)
	for _, o := range all {
		if o.OptionID != yes && o.OptionID != no {
			others = append(others, approvals.Option{ID: o.OptionID, Label: cmp.Or(o.Name, o.OptionID), Allows: o.allows(), Covers: covers(o)})
		}
	}
	return others
}

// pick returns the option for a decision, or nothing if none says just that.
func (all options) pick(d approvals.Decision) (id string) {
	for _, o := range all {
		if d.By == approvals.ByUser && d.Option != "" && o.OptionID == d.Option && o.allows() == d.Approved {
			return o.OptionID
		}
	}
	if d.Approved {
		return all.first(sdk.PermissionOptionKindAllowOnce)
	}
	return all.first(sdk.PermissionOptionKindRejectOnce)
}

// selected is the reply that picks an option or, for no option, says "cancelled".
func selected(id string) json.RawMessage {
	outcome := sdk.NewRequestPermissionOutcomeSelected(sdk.PermissionOptionId(id))
	if id == "" {
		outcome = sdk.NewRequestPermissionOutcomeCancelled()
	}
	return encode(sdk.RequestPermissionResponse{Outcome: outcome})
}
