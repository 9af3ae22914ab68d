package workspace

import (
	"fmt"
	"iter"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// nameOf is a path as the rest of AgentDesk knows it: quoted, unless it is plain text.
func nameOf(path string) string {
	if !utf8.ValidString(path) || strings.HasPrefix(path, `"`) || strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}

// pathOf undoes nameOf.
func pathOf(name string) string {
	if path, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return path
	}
	return name
}

// Join gives the place on disk of a path that this package has named.
func Join(root, name string) string { return filepath.Join(root, filepath.FromSlash(pathOf(name))) }

// Contains reports whether a path is a folder or lies below it.
func Contains(folder, path string) bool {
	rest, err := filepath.Rel(Resolved(folder), Resolved(path))
	return err == nil && filepath.IsLocal(rest)
}

// quoteForGit quotes a path as C does.
func quoteForGit(path string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(path) {
		if b < ' ' || b == '"' || b == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}

// parents yields the folders above a path, innermost first, without the root.
func parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			if !yield(path[:end]) {
				return
			}
		}
	}
}
