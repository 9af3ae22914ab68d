package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ModelFacts is what is known of a model. A zero field means that nobody has said.
type ModelFacts struct {
	Context   int64 `json:"context,omitempty"`   // how many tokens it can hold
	MaxOutput int64 `json:"maxOutput,omitempty"` // how many it may write in one reply

	Tools    bool `json:"tools,omitempty"`
	Pictures bool `json:"pictures,omitempty"`
	Reasons  bool `json:"reasons,omitempty"`
	Local    bool `json:"local,omitempty"` // it runs on this machine

	// Efforts lists the levels of reasoning that it takes, lowest first.
	Efforts       []string `json:"efforts,omitempty"`
	DefaultEffort string   `json:"defaultEffort,omitempty"`

	Price *Price `json:"price,omitempty"`
}

// A Price is in US dollars for a million tokens. A cache price of 0 means the price of other input.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead,omitempty"`
	CacheWrite float64 `json:"cacheWrite,omitempty"`
}

// Cost prices a request in US dollars. fresh counts the input that was neither read from the
// service's cache nor written to it.
func (p Price) Cost(fresh, cacheRead, cacheWrite, output int64) float64 {
	const million = 1e6
	input := float64(fresh)*p.Input + float64(cacheRead)*cmp.Or(p.CacheRead, p.Input) + float64(cacheWrite)*cmp.Or(p.CacheWrite, p.Input)
	return (input + float64(output)*p.Output) / million
}

// The IDs under which Turn.Chosen holds a conversation's own settings, for an agent with
// Abilities.Models. An empty value leaves the setting to the model.
const (
	EffortChoice       = "effort"       // one of the model's Efforts
	InstructionsChoice = "instructions" // added after the agent's system prompt
	TemperatureChoice  = "temperature"  // a decimal number
)

// MaxInstructions is the size of the longest instructions that a conversation can have.
const MaxInstructions = 64 << 10

// CheckChosen refuses a value that one of those settings cannot have.
func CheckChosen(choice, value string) error {
	switch {
	case choice == InstructionsChoice && len(value) > MaxInstructions:
		return fmt.Errorf("the instructions are longer than the limit of %d KiB", MaxInstructions>>10)
	case choice == TemperatureChoice && value != "":
		if t, err := strconv.ParseFloat(value, 64); err != nil || !(t >= 0 && t <= 2) {
			return fmt.Errorf("the temperature must be a number from 0 to 2, such as 0.7, and not %q", value)
		}
	}
	return nil
}

// A Model is one that an agent has offered.
type Model struct {
	Agent string `json:"agent"`
	ChoiceValue
	Recent bool `json:"recent,omitempty"` // it is among the last few that were used
}

// Choice finds one of the offer's choices.
func (o Offer) Choice(id string) (Choice, bool) {
	i := slices.IndexFunc(o.Choices, func(c Choice) bool { return c.ID == id })
	if i < 0 {
		return Choice{}, false
	}
	return o.Choices[i], true
}

// String words the facts for a list: "262K · tools · pictures · $2 in, $10 out".
func (f ModelFacts) String() string {
	var words []string
	if f.Context > 0 {
		words = append(words, shortCount(f.Context))
	}
	if f.Tools {
		words = append(words, "tools")
	}
	if f.Pictures {
		words = append(words, "pictures")
	}
	switch p := f.Price; {
	case f.Local:
		words = append(words, "on this machine")
	case p == nil:
	case p.Input+p.Output == 0:
		words = append(words, "free")
	default:
		words = append(words, shortDollars(p.Input)+" in, "+shortDollars(p.Output)+" out")
	}
	return strings.Join(words, " · ")
}

func shortCount(n int64) string {
	switch {
	case n >= 1e6:
		return strconv.FormatFloat(float64(n/1e5)/10, 'f', -1, 64) + "M"
	case n >= 1e3:
		return strconv.FormatInt(n/1e3, 10) + "K"
	}
	return strconv.FormatInt(n, 10)
}

func shortDollars(usd float64) string { return strings.TrimSuffix(Dollars(usd), ".00") }
