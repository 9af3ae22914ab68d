package agent

import "cmp"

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
