package export

import (
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/termtext"
	"agentdesk/approvals"
)

// A shownPart is a part as Markdown and HTML give it. The other fields are those of a tool call.
type shownPart struct {
	agent.Part
	Summary            string
	Args, Diff, Output string
}

// shownParts words a message's calls. It leaves out the requests of which a call's summary says enough.
func shownParts(m Message, folder string) []shownPart {
	shown := make([]shownPart, len(m.Parts))
	summarized := map[*approvals.Record]bool{}
	for i, p := range m.Parts {
		shown[i].Part = p
		if p.Tool != nil {
			approval := agent.ApprovalOf(m.Parts, p.Tool.ID)
			shown[i] = shownCall(p, approval, folder)
			summarized[approval] = true
		}
	}
	return slices.DeleteFunc(shown, func(p shownPart) bool {
		if p.Request == nil || !summarized[p.Request] {
			return false
		}
		d := p.Request.Decision
		return d == nil || d.Reason == "" && d.Args == nil
	})
}

func shownCall(p agent.Part, approval *approvals.Record, folder string) shownPart {
	var diff strings.Builder
	for _, e := range p.Tool.Edits {
		e.Path = agent.ShortPath(e.Path, folder)
		diff.WriteString(e.Diff())
	}
	shown := shownPart{Part: p, Diff: diff.String(), Output: termtext.Plain(p.Tool.Output)}
	shown.Summary = approvals.Visible(agent.SummarizeCall(p, approval, folder).String())
	if shown.Diff == "" {
		shown.Args = approvals.Indented(p.Tool.Args)
	}
	return shown
}
