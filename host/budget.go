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

// priced estimates a cost from the user's prices, for an agent that reports none. They take the place of
// the list prices by which a backend has estimated it.
func (r *run) priced(u agent.Usage) *agent.Usage {
	r.reportsCost = r.reportsCost || u.CostUSD != nil && !u.Estimated
	p, before := r.launch.Profile, r.fold.Usage()
	in, out := cmp.Or(u.InputTokens, before.InputTokens), cmp.Or(u.OutputTokens, before.OutputTokens)
	if !r.reportsCost && p.InputPrice+p.OutputPrice > 0 && (in != nil || out != nil) {
		const million = 1e6
		none := new(int64)
		u.CostUSD = new((float64(*cmp.Or(in, none))*p.InputPrice + float64(*cmp.Or(out, none))*p.OutputPrice) / million)
		u.Estimated = true
	}
	return &u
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
