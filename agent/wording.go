package agent

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Dollars words a cost, with more digits for one that would round to nothing.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.01 {
		return fmt.Sprintf("$%.4f", max(usd, 0.0001))
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Cost words the cost, and says so where it is an estimate, partial or unknown.
func (u Usage) Cost() string {
	if u.CostUSD == nil {
		return "cost unknown"
	}
	cost := orMore(Dollars(*u.CostUSD), u.PartialCost)
	if u.Estimated {
		return "about " + cost
	}
	return cost
}

func orMore(figure string, partial bool) string {
	if partial {
		return figure + "+"
	}
	return figure
}

// String words what is known of the usage.
func (u Usage) String() string {
	words := []string{u.Cost()}
	if n, known := u.Tokens(); known {
		tokens := orMore(humanize.Comma(n), u.PartialTokens) + " tokens"
		if u.Estimated && u.CostUSD == nil {
			tokens = "about " + tokens
		}
		words = append(words, tokens)
	}
	return strings.Join(words, " · ")
}

// Elapsed words a duration: "0.4 s", "12 s", "3 min", "2 h 5 min".
func Elapsed(d time.Duration) string {
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", max(d, 0).Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// Against words the usage like String, with the budget if there is one and the cost is known,
// and gives the share of it that is spent.
func (u Usage) Against(budget float64) (words string, share float64) {
	if budget <= 0 || u.CostUSD == nil {
		return u.String(), 0
	}
	cost := u.Cost()
	return cost + " of " + Dollars(budget) + strings.TrimPrefix(u.String(), cost), *u.CostUSD / budget
}

// Words says a state as a person would.
func (s State) Words() string {
	if s == OverBudget {
		return "stopped at budget"
	}
	return string(s)
}

// Count words a number of things: "1 file", "2,000 files".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return humanize.Comma(int64(n)) + " " + thing
}
