package approvals

import (
	"path/filepath"
	"reflect"
	"slices"

	"agentdesk/approvals/shell"
)

// Advice tells the person why a request needs them, and which rules it can become.
type Advice struct {
	Folder  string `json:",omitempty"` // where it is done, if that is on this machine
	Project string `json:",omitempty"` // if a rule can belong to it
	Holder  string `json:",omitempty"` // the agent or server that a rule must name, since it works elsewhere
	// Doubt, if set, says why no rule on a prefix allows this line. It continues the words "It …".
	Doubt string `json:",omitempty"`
	Parts []Part `json:",omitempty"`
}

// A Part is a command in a line, or else the whole request.
type Part struct {
	// AllowedBy names the place of the rule that allows it, such as "in shop". Its only offer is then that rule.
	AllowedBy string `json:",omitempty"`
	// Whole marks the last part of a line, which is only there to be allowed exactly as it is.
	Whole bool `json:",omitempty"`
	// Offers run from the narrowest to the widest, and Proposed is the index of the one to start from.
	Offers   []Offer
	Proposed int
}

// An Offer is something that a rule can deny and, if Allowable, allow.
type Offer struct {
	Match
	Allowable bool
}

// Proposal is the offer to start from.
func (p Part) Proposal() Offer { return p.Offers[p.Proposed] }

// Reaches lists where a rule of this match can hold, from the narrowest.
func (a Advice) Reaches(m Match) []Reach {
	reaches := []Reach{InConversation}
	if a.Project != "" {
		reaches = append(reaches, InProject)
	}
	if m.Kind != EditRule {
		reaches = append(reaches, Everywhere)
	}
	return reaches
}

// Proposal lists the rules after which this request would not be asked again, for the project if there is one.
func (a Advice) Proposal(allow bool) (scopes []Scope) {
	reach := InConversation
	if a.Project != "" {
		reach = InProject
	}
	for _, p := range a.Parts {
		offer := p.Proposal()
		if p.Whole && allow {
			return []Scope{{offer.Match, reach}}
		}
		if allow && !offer.Allowable {
			offer = p.Offers[0]
		}
		if p.AllowedBy == "" && !p.Whole {
			scopes = append(scopes, Scope{offer.Match, reach})
		}
	}
	return scopes
}

func (a Advice) offers(scope Scope, allow bool) bool {
	return slices.Contains(a.Reaches(scope.Match), scope.Reach) && slices.ContainsFunc(a.Parts, func(p Part) bool {
		return slices.ContainsFunc(p.Offers, func(o Offer) bool { return reflect.DeepEqual(o.Match, scope.Match) && (o.Allowable || !allow) })
	})
}

// mostParts is how many commands of a line are listed.
const mostParts = 8

// Advise is for a call that the rules have not decided.
func (c *Call) Advise(rules []Rule) (a Advice) {
	if c.Effect.Local || c.Kind == Trust {
		a.Folder, a.Project = c.from.Folder, c.from.Project
	} else {
		a.Holder = Rule{AgentName: c.from.AgentName, Server: c.Effect.Server}.Holder()
	}
	if !c.Ruled() {
		return a
	}
	a.Doubt = c.doubt
	exact := Offer{Match: c.exact(), Allowable: true}
	if c.Command == "" {
		a.Parts = []Part{c.wholePart(exact)}
		return a
	}
	a.Parts = c.commandParts(c.applicable(rules))
	prefixesSuffice := c.doubt == "" && !slices.ContainsFunc(a.Parts, func(p Part) bool { return !p.Proposal().Allowable })
	switch {
	case len(a.Parts) == 0 || len(a.Parts) > mostParts:
		a.Parts = []Part{{Offers: []Offer{exact}}}
	case len(a.Parts) == 1 && a.Parts[0].AllowedBy == "":
		only := &a.Parts[0]
		only.Offers, only.Proposed = slices.Insert(only.Offers, 0, exact), only.Proposed+1
		if !prefixesSuffice {
			only.Proposed = 0
		}
	case !prefixesSuffice:
		a.Parts = append(a.Parts, Part{Whole: true, Offers: []Offer{exact}})
	}
	return a
}

func (c *Call) commandParts(rules []*Rule) (parts []Part) {
	for _, command := range c.line.Commands {
		part := prefixPart(command)
		if rule := ruleFor(command, rules); rule != nil {
			part = Part{AllowedBy: rule.Reach().Words(rule.Project), Offers: []Offer{{Match: rule.Match, Allowable: true}}}
		}
		same := func(p Part) bool { return reflect.DeepEqual(p.Proposal(), part.Proposal()) }
		if !slices.ContainsFunc(parts, same) {
			parts = append(parts, part)
		}
		if len(parts) > mostParts {
			break
		}
	}
	return parts
}

// prefixPart offers the prefixes of a command. Where none is proposed, they can only be denied.
func prefixPart(command shell.Command) (part Part) {
	const mostWords = 8
	proposal, allowable := command.Proposal()
	for length := max(min(len(command.Words), mostWords), proposal); length > 0; length-- {
		words := command.Words[:length]
		if length == proposal {
			part.Proposed = len(part.Offers)
		}
		part.Offers = append(part.Offers, Offer{Match{Kind: CommandRule, Words: words}, allowable && shell.CheckAllowable(words) == nil})
	}
	return part
}

func (c *Call) wholePart(exact Offer) Part {
	offers := []Offer{exact}
	switch {
	case c.Kind == Trust:
		return Part{Offers: offers}
	case c.editsProject && c.Effect.Local:
		offers = append(offers, Offer{Match{Kind: EditRule}, true})
	case c.host != "":
		offers = append(offers, Offer{Match{Kind: FetchRule, Host: c.host}, true})
	case len(c.reads) > 0 && c.Effect.Local:
		offers = append(offers, c.folderOffers()...)
	}
	return Part{Offers: append(offers, Offer{Match{Tool: c.Tool}, !c.exactOnly()}), Proposed: min(len(offers)-1, 1)}
}

// folderOffers lists the folders outside the project that hold all that is read, from the nearest.
func (c *Call) folderOffers() (offers []Offer) {
	if !c.from.isPlain(c.reads[0]) {
		return nil
	}
	folder := resolve(c.from.Folder, c.reads[0])
	for ; folder != "" && !c.from.holdsHome(folder) && !holds(c.from.Tree, folder); folder = filepath.Dir(folder) {
		if isFolder(folder) && c.readsOnlyIn(folder) {
			offers = append(offers, Offer{Match{Kind: ReadRule, Folder: folder}, true})
		}
	}
	return offers
}
