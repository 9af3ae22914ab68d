package host

import (
	"cmp"
	"errors"
	"fmt"

	"agentdesk/agent"
)

var errOverBudget = errors.New("Raise it in the settings to go on.")

func overBudget(which string, spent agent.Usage, budget float64) error {
	return fmt.Errorf("%s budget of %s is used up: %s spent. %w", which, agent.Dollars(budget), spent.Cost(), errOverBudget)
}

// priced adds the cost at the user's prices to a run's new figures, unless its agent has reported one.
func (r *run) priced(u agent.Usage) *agent.Usage {
	r.reportsCost = r.reportsCost || u.CostUSD != nil && !u.Estimated
	if r.reportsCost {
		return &u
	}
	before, all := r.fold.Usage(), u
	all.InputTokens, all.OutputTokens = cmp.Or(u.InputTokens, before.InputTokens), cmp.Or(u.OutputTokens, before.OutputTokens)
	all = atOwnPrices(r.launch.Profile, all)
	u.CostUSD, u.Estimated = all.CostUSD, all.Estimated
	return &u
}

// atOwnPrices estimates a cost from the prices in a profile, if it has any. They take the place of list
// prices, but not of a cost that the agent has reported.
func atOwnPrices(p agent.Profile, u agent.Usage) agent.Usage {
	_, counted := u.Tokens()
	if reported := u.CostUSD != nil && !u.Estimated; reported || !counted || p.InputPrice+p.OutputPrice == 0 {
		return u
	}
	none, price := new(int64), agent.Price{Input: p.InputPrice, Output: p.OutputPrice}
	u.CostUSD, u.Estimated = new(price.Cost(*cmp.Or(u.InputTokens, none), 0, 0, *cmp.Or(u.OutputTokens, none))), true
	return u
}

func reached(spent agent.Usage, budget float64) bool {
	return budget > 0 && spent.CostUSD != nil && *spent.CostUSD >= budget
}

// enforceRunBudget stops a run that has spent its budget. r.mu is held.
func (r *run) enforceRunBudget() {
	if spent, budget := r.fold.Usage(), r.launch.Budget.Run; reached(spent, budget) {
		r.endWith(overBudget("This run's", spent, budget))
	}
}

// enforceDayBudget stops the runs that cost money, once all together have spent the day's budget.
func (h *Host) enforceDayBudget() {
	all, err := h.store.SpentSince(today(), "")
	h.report(err)
	for _, r := range h.liveRuns() {
		r.mu.Lock()
		if budget := r.launch.Budget.Day; costs(r.fold.Usage()) && reached(all, budget) {
			r.endWith(overBudget("Today's", all, budget))
		}
		r.mu.Unlock()
	}
}

func costs(u agent.Usage) bool { return u.CostUSD != nil && *u.CostUSD > 0 }

// checkBudget refuses a new run when the day's budget is spent, unless the agent has cost
// nothing today: a local model stays usable.
func (h *Host) checkBudget(agentName string, budget float64) error {
	if budget == 0 {
		return nil
	}
	all, err := h.store.SpentSince(today(), "")
	if err != nil || !reached(all, budget) {
		return err
	}
	own, err := h.store.SpentSince(today(), agentName)
	if err != nil || !costs(own) {
		return err
	}
	return overBudget("Today's", all, budget)
}
