package agent

import (
	"strings"

	"github.com/rivo/uniseg"
)

// TitleOf makes a title of the start of a prompt.
func TitleOf(prompt string) string {
	const characters = 60
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	line = strings.Join(strings.Fields(line[:min(len(line), 64*characters)]), " ")
	rest := line
	for range characters {
		_, rest, _, _ = uniseg.FirstGraphemeClusterInString(rest, -1)
	}
	if rest == "" {
		return line
	}
	return strings.TrimSpace(strings.TrimSuffix(line, rest)) + "…"
}
