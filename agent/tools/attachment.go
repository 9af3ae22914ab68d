package tools

import (
	"context"

	"agentdesk/agent"
	"agentdesk/agent/document"
)

// ReadAttachment reads a file to attach to a prompt.
func ReadAttachment(path string) (agent.File, error) {
	d, err := document.Open(context.Background(), path, nil)
	return d.File, err
}
