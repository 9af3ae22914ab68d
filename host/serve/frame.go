package serve

import (
	"agentdesk/agent/backends/socket"
)

// A frame is a socket frame with what topics add.
type frame struct {
	socket.Frame
	// Text hides the frame's own, which is left out when empty. A plain client appends it unchecked.
	Text *string `json:"text,omitempty"`

	Title  string `json:"title,omitempty"`
	Status string `json:"status,omitempty"`
}
