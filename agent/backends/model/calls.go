package model

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// A fragment is a piece of a tool call, or a whole one.
type fragment struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"` // Gemini's signature
}

// arguments come as JSON in a string or, from some gateways, as the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}

type call struct {
	id, name  string
	index     int
	arguments []byte
	extra     json.RawMessage
	// renamed says that the name came again after the arguments were whole, which is either an
	// echo or the start of another call.
	renamed bool
}

// calls puts together the tool calls of one reply. Servers agree on little: one numbers every
// call 0, another gives them all one id or none, another makes up an id for each fragment, and
// another repeats the name in each.
type calls struct {
	all     []*call
	byID    map[string]*call
	byIndex map[int]*call
	size    int
}

func (cs *calls) add(f fragment) {
	name := f.Function.Name
	c := cs.owner(f)
	if c == nil || c.endsBefore(f) {
		if c != nil {
			name = cmp.Or(name, c.name)
		}
		c = cs.open(f)
	}
	switch {
	case name == c.name:
		c.renamed = c.renamed || c.whole()
	case len(c.arguments) == 0 || c.name == "":
		c.name += name
	}
	if c.id == "" && f.ID != "" {
		c.id, cs.byID[f.ID] = f.ID, c
	}
	if isSet(f.Extra) {
		c.extra = f.Extra
	}
	c.arguments = append(c.arguments, f.Function.Arguments...)
	cs.size += len(f.Function.Arguments) + len(f.Extra) + len(name)
}

func (cs *calls) open(f fragment) *call {
	const overhead = 100 // so that endless empty calls reach the limit too
	if cs.all == nil {
		cs.byID, cs.byIndex = map[string]*call{}, map[int]*call{}
	}
	c := &call{index: f.Index}
	cs.all, cs.byIndex[f.Index], cs.size = append(cs.all, c), c, cs.size+overhead+len(f.ID)
	return c
}

// owner is the call that a fragment continues, going by its id and number.
func (cs *calls) owner(f fragment) *call {
	named := f.Function.Name != ""
	numbered, identified := cs.byIndex[f.Index], cs.byID[f.ID]
	switch {
	case numbered != nil && numbered.id == f.ID:
		return numbered
	case identified != nil && (!named || identified.index == f.Index):
		return identified
	case named && f.ID != "" && (numbered == nil || numbered.id != ""):
		return nil
	case numbered == nil && !named && f.ID == "" && len(cs.all) > 0:
		return cs.all[len(cs.all)-1] // each fragment has a number of its own
	}
	return numbered
}

// endsBefore reports whether a fragment with the call's own id and number begins another call.
func (c *call) endsBefore(f fragment) bool {
	name, opens := f.Function.Name, bytes.HasPrefix(bytes.TrimSpace([]byte(f.Function.Arguments)), []byte("{"))
	if name == "" || c.name == "" {
		return c.renamed && opens
	}
	return (name != c.name || opens) && c.whole()
}

func (c *call) whole() bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}
