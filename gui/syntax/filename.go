package syntax

import (
	"regexp"
	"strings"

	"github.com/alecthomas/chroma/v3/lexers"
)

// FileName suggests a name for a file of code. Of language, which is untrusted, it takes at most a short extension.
func FileName(language string) string {
	plain := regexp.MustCompile(`^\*?\.?\w{1,12}$`)
	var patterns []string
	if lexer := lexers.Get(language); lexer != nil {
		patterns = lexer.Config().Filenames
	}
	own := "*." + strings.ToLower(language)
	name := ""
	for _, pattern := range patterns {
		if plain.MatchString(pattern) && (name == "" || pattern == own) {
			name = pattern
		}
	}
	switch {
	case name != "" && name[0] != '.':
	case plain.MatchString(own):
		name = own
	default:
		name = "*.txt"
	}
	return strings.Replace(name, "*", "code", 1)
}
