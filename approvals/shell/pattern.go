package shell

import (
	"regexp"
	"strings"
	"sync"
)

// A pattern is compiled at first use, so as not to slow each start of the program.
type pattern func() *regexp.Regexp

func lazy(expr string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// oneOf matches a whole word against a list of expressions, which white space separates.
func oneOf(list string) pattern { return lazy(`^(` + strings.Join(strings.Fields(list), "|") + `)$`) }

func (p pattern) matches(text string) bool { return p().MatchString(text) }
