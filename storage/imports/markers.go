package imports

import (
	"cmp"
	"encoding/json"
	"strings"

	"agentdesk/agent/pattern"
)

// citations are what ChatGPT's markers in a text refer to.
type citations struct {
	Citations []struct {
		Metadata struct{ Title, URL string }
	}
	References []struct {
		Matched string `json:"matched_text"`
		Alt     string
	} `json:"content_references"`
}

var marker = pattern.Lazy("\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】|[\ue200-\ue206]")

// resolve makes Markdown of the markers that say something, and removes the others.
func (c citations) resolve(text string) string {
	if !strings.Contains(text, "\ue200"[:2]) && !strings.Contains(text, "†") { // the marks share their first two bytes
		return text
	}
	numbered := c.Citations // their offsets are in an unknown unit, so they are taken in order
	return marker().ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "【") && len(numbered) > 0 {
			source := numbered[0].Metadata
			numbered = numbered[1:]
			if source.URL != "" {
				return " (" + link(source.Title, source.URL) + ")"
			}
		}
		for _, r := range c.References {
			if r.Matched == found && r.Alt != "" {
				return r.Alt
			}
		}
		return markerText(append(strings.Split(strings.Trim(found, "\ue200\ue201"), "\ue202"), "", ""))
	})
}

// markerText is what a marker says by itself. fields has at least three.
func markerText(fields []string) string {
	switch fields[0] {
	case "entity":
		var described []string
		_ = json.Unmarshal([]byte(fields[1]), &described) // a bare name is no JSON
		if len(described) > 1 {
			return described[1]
		}
		return fields[1]
	case "url":
		return link(fields[1], fields[2])
	}
	return ""
}

func link(label, address string) string {
	if !strings.HasPrefix(address, "http") {
		return label
	}
	return "[" + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(cmp.Or(label, address)) + "](<" + address + ">)"
}
