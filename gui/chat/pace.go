package chat

import "agentdesk/agent"

// TooFastToRead reports whether the last Update brought more text than anyone could follow. Fewer frames
// then leave the processor to the agent and the host, and the answer is whole sooner.
func (p *Pane) TooFastToRead() bool {
	const tenLines = 1000
	return p.grown > tenLines
}

// textAdded is how many bytes the last part of a live answer has gained between two snapshots.
func textAdded(before, now *agent.Message) int {
	if now == nil || len(now.Parts) == 0 {
		return 0
	}
	last := len(now.Parts) - 1
	if before == nil || last >= len(before.Parts) {
		return len(now.Parts[last].Text)
	}
	return len(now.Parts[last].Text) - len(before.Parts[last].Text)
}
