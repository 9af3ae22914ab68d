package tools

import (
	"context"
	"fmt"

	"agentdesk/agent"
	"agentdesk/agent/document"
	"agentdesk/approvals"
)

// ReadText returns the decision that gives the agent the text of a file or a document, and a
// sentence on what may be wrong in that text, if anything.
func ReadText(path string) (_ approvals.Decision, caveat string, _ error) {
	d, err := document.Open(context.Background(), path, nil) // it has its own limit on time
	if err != nil {
		return approvals.Decision{}, "", err
	}
	if d.File.IsImage() {
		return approvals.Decision{}, "", fmt.Errorf("%s is a picture, and the agent has asked for text", d.File.Name)
	}
	if err := d.Check(agent.Abilities{}); err != nil {
		return approvals.Decision{}, "", err
	}
	return approvals.Decision{Approved: true, By: approvals.ByUser, Name: d.File.Name, Text: d.Text}, d.Note, nil
}
