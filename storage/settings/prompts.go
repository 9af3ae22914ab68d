package settings

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// argumentsMark stands in a saved prompt for what is typed after its name.
const argumentsMark = "$ARGUMENTS"

// A Prompt is one that the user has saved, to send as /NAME.
type Prompt struct {
	Name string `toml:"name"`
	Text string `toml:"text,multiline"`
}

// TakesArguments reports whether the prompt has a place for them.
func (p Prompt) TakesArguments() bool { return strings.Contains(p.Text, argumentsMark) }

// With is the text with arguments in their place, or else after it.
func (p Prompt) With(arguments string) string {
	if p.TakesArguments() || arguments == "" {
		return strings.ReplaceAll(p.Text, argumentsMark, arguments)
	}
	return strings.TrimRight(p.Text, "\n") + "\n\n" + arguments
}

// Prompt finds a saved prompt by name.
func (s Settings) Prompt(name string) (Prompt, bool) {
	if i := slices.IndexFunc(s.Prompts, func(p Prompt) bool { return p.Name == name }); i >= 0 {
		return s.Prompts[i], true
	}
	return Prompt{}, false
}

func (s Settings) validatePrompts() error {
	var names []string
	for i, p := range s.Prompts {
		if strings.ContainsFunc(p.Name, func(r rune) bool { return r == '/' || unicode.IsSpace(r) }) {
			return mistake{"prompts", i, "name", fmt.Sprintf("the prompt name %q has a space or a slash in it", p.Name)}
		}
		if strings.TrimSpace(p.Text) == "" {
			return mistake{"prompts", i, "text", fmt.Sprintf("the prompt %q has no text", p.Name)}
		}
		names = append(names, p.Name)
	}
	return validateNames("prompts", "prompt", names)
}
