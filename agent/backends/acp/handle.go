package acp

import (
	"fmt"
	"strings"
)

// A handle is what continues a conversation in a new process.
type handle struct {
	session string
	cost    float64 // the session's running total, of which a run's cost is the growth
	created int64   // in Unix seconds; kept only for an agent that cannot load a young session
}

// unknownCost is the cost of a session that was begun elsewhere, until its agent reports the total.
const unknownCost = -1

// String is the session's id, with the rest on a second line where there is any.
func (h handle) String() string {
	if h.cost == 0 && h.created == 0 {
		return h.session
	}
	return fmt.Sprintf("%s\n%g %d", h.session, h.cost, h.created)
}

func parseHandle(text string) (h handle) {
	var rest string
	h.session, rest, _ = strings.Cut(text, "\n")
	_, _ = fmt.Sscan(rest, &h.cost, &h.created) // absent means zero
	return h
}
