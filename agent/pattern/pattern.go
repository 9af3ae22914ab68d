// Package pattern compiles regular expressions at first use. The window, the host and every command are
// one program, so what a package compiles at its start delays them all.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy returns a function that gives the compiled expression. That panics if the expression is wrong.
func Lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
