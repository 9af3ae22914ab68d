package export

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/markdown"
	"agentdesk/agent/pattern"
	"agentdesk/approvals"
)

var (
	backticks = pattern.Lazy("`+")
	markup    = pattern.Lazy("[\\\\`*_\\[\\]<>&#|~]")
)

// writeMarkdown leaves prompts and answers as they were written, except that it closes a block left open.
// All else stays plain text.
func writeMarkdown(out *bufio.Writer, doc Document) {
	fmt.Fprintf(out, "# %s\n\n%s · %s\n", plain(doc.Title), plain(doc.Agent), doc.Created.Format("2006-01-02 15:04"))
	for _, m := range doc.Messages {
		speaker := "You"
		if m.Role == agent.Assistant {
			speaker = "Agent"
		}
		if m.Model != "" {
			speaker += " (" + plain(m.Model) + ")"
		}
		fmt.Fprintf(out, "\n## %s\n", speaker)
		for _, p := range shownParts(m, doc.Folder) {
			for _, text := range []string{"\n", strings.TrimRight(part(p), "\n"), "\n"} { // Fprintf would copy a long part
				_, _ = out.WriteString(text) // Flush reports a failure
			}
		}
		if m.Failure != nil {
			fmt.Fprintf(out, "\n> **%s.** %s\n", m.Failure.Heading(), plain(m.Explanation()))
		} else if m.State != agent.Done {
			fmt.Fprintf(out, "\n> *(%s)*\n", m.State)
		}
	}
	for _, q := range doc.Queued {
		fmt.Fprintf(out, "\n## You (not sent)\n\n%s\n", markdown.Closed(q.Prompt))
	}
}

func part(p shownPart) string {
	switch p.Kind {
	case agent.Thinking:
		return "**Thinking**\n" + Fenced("", p.Text)
	case agent.Tool:
		return "**Tool** " + plain(p.Summary) + "\n" + Fenced("json", p.Args) + Fenced("diff", p.Diff) + Fenced("", p.Output)
	case agent.Notice:
		return "> " + plain(p.Text)
	case agent.Summarized:
		return "**Summary of older turns**\n" + Fenced("", p.Text)
	case agent.Plan:
		var steps strings.Builder
		steps.WriteString("**Plan**\n\n")
		for _, step := range p.Plan {
			fmt.Fprintf(&steps, "- %s (%s)\n", plain(step.Text), step.Progress)
		}
		return steps.String()
	case agent.Request:
		return request(*p.Request)
	case agent.Attached:
		return "**File** " + plain(p.File.Name+" "+p.File.URL)
	case agent.Unheard:
		return "> *Cut off here. Not heard:* " + plain(p.Text)
	}
	return markdown.Closed(p.Text) + Fenced("", p.Plain())
}

func request(r approvals.Record) string {
	outcome := "Waiting"
	if d := r.Decision; d != nil {
		outcome = plain(d.Explanation()) // a rule's name may quote an agent's command
		if detail := cmp.Or(d.Reason, d.Name); detail != "" {
			outcome += ": " + plain(detail)
		}
	}
	text := fmt.Sprintf("**%s** %s\n", r.Request.Heading(), outcome) + Fenced("", approvals.Visible(r.Request.Subject()))
	if r.Decision != nil {
		text += Fenced("json", approvals.Indented(r.Decision.Args))
	}
	return text
}

// Fenced is a code block whose fence is longer than any run of backticks in it.
func Fenced(language, text string) string {
	if text == "" {
		return ""
	}
	fence := "```"
	for _, run := range backticks().FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return "\n" + fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}

// plain puts text on one line, with no character that Markdown would act on.
func plain(text string) string {
	return markup().ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}
