package syntax

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/alecthomas/chroma/v3/lexers"
)

// FileName suggests a name for a file of code. The language is untrusted, so it only picks among the
// extensions of known languages: a system acts on some others, such as .lnk, as soon as it lists them.
func FileName(language string) string {
	lexer := lexers.Get(language)
	if lexer == nil {
		return "code.txt"
	}
	plain := regexp.MustCompile(`^\*\.\w+$`)
	chosen := ""
	for _, pattern := range lexer.Config().Filenames {
		if plain.MatchString(pattern) && (chosen == "" || pattern == "*."+strings.ToLower(language)) {
			chosen = pattern
		}
	}
	return "code" + cmp.Or(strings.TrimPrefix(chosen, "*"), ".txt")
}
