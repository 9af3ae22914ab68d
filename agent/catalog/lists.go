package catalog

import (
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

// A list is the models of one provider in the catalogue.
type list struct {
	models map[string]agent.ModelFacts // by bareName
	usual  string
}

type lists struct{ byID, byHost map[string]list }

var allLists = sync.OnceValue(readLists)

func readLists() lists {
	all := lists{byID: map[string]list{}, byHost: map[string]list{}}
	for _, provider := range embedded.GetAll() {
		l := newList(provider)
		all.byID[string(provider.ID)] = l
		if host := hostOf(provider.APIEndpoint); host != "" {
			all.byHost[host] = l
		}
	}
	return all
}

// listsAt gives the lists in which to look for the models of the server at target, best first.
func listsAt(target string) (found []list) {
	if IsLocal(target) {
		return nil
	}
	if service, named := ServiceAt(target); named {
		for _, id := range service.lists {
			found = append(found, allLists().byID[id])
		}
	} else if l, known := allLists().byHost[hostOf(target)]; known {
		found = append(found, l)
	}
	return found
}

func newList(provider catwalk.Provider) list {
	l := list{models: make(map[string]agent.ModelFacts, len(provider.Models)), usual: provider.DefaultLargeModelID}
	for _, m := range provider.Models {
		// Catwalk lists only models that call tools.
		l.models[bareName(m.ID)] = agent.ModelFacts{Context: m.ContextWindow, MaxOutput: m.DefaultMaxTokens,
			Tools: true, Pictures: m.SupportsImages, Reasons: m.CanReason,
			Efforts: m.ReasoningLevels, DefaultEffort: m.DefaultReasoningEffort, Price: priceOf(m)}
	}
	return l
}

// priceOf tells the two cache prices apart by their size, since Catwalk's lists differ in which field
// holds which: a read costs less than other input, and a write more. A model with no price at all is
// part of a subscription, or its price is not known.
func priceOf(m catwalk.Model) *agent.Price {
	if m.CostPer1MIn <= 0 && m.CostPer1MOut <= 0 {
		return nil
	}
	price := &agent.Price{Input: m.CostPer1MIn, Output: m.CostPer1MOut}
	for _, cached := range []float64{m.CostPer1MInCached, m.CostPer1MOutCached} {
		switch {
		case cached < price.Input:
			price.CacheRead = max(price.CacheRead, cached)
		case cached > price.Input && cached < price.Output:
			price.CacheWrite = cached
		}
	}
	return price
}

// bareName drops what services write differently: the maker before a slash, the case, and dots.
func bareName(model string) string {
	name := model[strings.LastIndex(model, "/")+1:]
	return strings.ReplaceAll(strings.ToLower(name), ".", "-")
}

var (
	dated   = pattern.Lazy(`-(\d{4}-\d\d-\d\d|\d{8}|\d{4}|latest)$`)
	version = pattern.Lazy(`^(-\d+)+$`)
)

// find also knows a model by a dated name that the list has without its date, and the other way round.
func (l list) find(model string) (agent.ModelFacts, bool) {
	name := bareName(model)
	if facts, found := l.models[name]; found {
		return facts, true
	}
	undated := dated().ReplaceAllString(name, "")
	if facts, found := l.models[undated]; found {
		return facts, true
	}
	newest := ""
	for listed := range l.models {
		rest, longer := strings.CutPrefix(listed, undated)
		if !longer || listed < newest {
			continue
		}
		if dated().FindString(rest) == rest || strings.HasSuffix(name, "-latest") && version().MatchString(rest) {
			newest = listed
		}
	}
	facts, found := l.models[newest]
	return facts, found
}
