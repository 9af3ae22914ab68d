package runs

import (
	"strings"

	"agentdesk/agent/markdown"
	"agentdesk/agent/pattern"
)

// A preview has lost its line ends and may begin anywhere, so the parser cannot find its blocks. These patterns do.
var (
	alertMarker = pattern.Lazy(`(?i)\[!(?:note|tip|important|warning|caution)\]`)
	quoteStart  = pattern.Lazy(`(?:^|[.:!?…] )> |> \[!`)
	quoteMarker = pattern.Lazy(`(?:^| )(?:>+(?: |$))+`)
	blockMarker = pattern.Lazy("```+\\w*|~~~+\\w*|^# |##+ |(?:\\| ?:?-+:? ?)+\\||\\B(?:---+|\\*\\*\\*+)(?: |$)|\\[[ xX]\\] |\\$\\$|</?(?:details|summary)[^<>]*>")
	tableBars   = pattern.Lazy(`\|[| ]*`)
	// halfMarker is what is left of a style or a link whose other end was cut off.
	halfMarker = pattern.Lazy("\\*\\*|~~|`|\\]\\([^ )]*(?:\\)|$)")
)

// plain gives the words of an answer's preview without their Markdown.
func plain(preview string) string {
	text, isTable := withoutQuotes(preview), strings.Contains(preview, "| |") // where a row ends and the next begins
	text = alertMarker().ReplaceAllStringFunc(text, func(marker string) string {
		return strings.ToUpper(marker[2:3]) + strings.ToLower(marker[3:len(marker)-1]) + ":"
	})
	text = blockMarker().ReplaceAllString(text, " ")
	if isTable {
		text = tableBars().ReplaceAllString(strings.Trim(text, "| "), " · ")
	}
	text = halfMarker().ReplaceAllString(withoutStyles(text), "")
	return strings.Join(strings.Fields(text), " ")
}

// withoutQuotes leaves a > alone until one has started a quote, since it may compare or redirect.
func withoutQuotes(text string) string {
	start := quoteStart().FindStringIndex(text)
	if start == nil {
		return text
	}
	return text[:start[0]] + quoteMarker().ReplaceAllString(text[start[0]:], " ")
}

func withoutStyles(line string) string {
	const lead = "x " // so that the line is a paragraph, however it starts
	var doc markdown.Document
	doc.Update(lead+line, false)
	var text strings.Builder
	for i := range doc.Len() {
		text.WriteString(doc.Content(doc.Block(i)).Plain + " ")
	}
	return strings.TrimPrefix(text.String(), lead)
}
