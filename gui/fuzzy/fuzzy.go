// Package fuzzy finds paths by a few of their letters, quickly enough to do so for each key.
package fuzzy

import (
	"slices"
	"strings"
)

// An Index holds paths with forward slashes, of which a folder's ends in one. It never changes.
type Index struct {
	entries []entry
	paths   map[string]bool
}

type entry struct {
	path, lower          string
	name                 int    // where the last element starts in lower
	letters, nameLetters uint64 // as by lettersOf
}

// New indexes paths, whose order breaks ties. It is too slow for the UI thread.
func New(paths []string) *Index {
	x := &Index{make([]entry, len(paths)), make(map[string]bool, len(paths))}
	for i, path := range paths {
		lower := strings.ToLower(path)
		name := strings.LastIndexByte(strings.TrimSuffix(lower, "/"), '/') + 1
		x.entries[i] = entry{path, lower, name, lettersOf(lower), lettersOf(lower[name:])}
		x.paths[path] = true
	}
	return x
}

// lettersOf sets a bit for each byte. Most paths lack some bit of a query, and need no more work.
func lettersOf(text string) (bits uint64) {
	for i := range len(text) {
		bits |= 1 << (text[i] % 61) // which keeps small letters and digits apart, bar a few
	}
	return bits
}

// Has reports whether the index holds exactly this path.
func (x *Index) Has(path string) bool { return x.paths[path] }

// The ways in which a path can match, the best first.
const (
	wholePath = iota
	startOfName
	partOfName
	partOfPath
	lettersOfName
	lettersOfPath
	noMatch
)

// match gives noMatch also for a match that is worse than needed, which spares most of the work.
func (e *entry) match(query string, letters uint64, needed int) int {
	name, mayBeInName := e.lower[e.name:], e.nameLetters&letters == letters
	switch {
	case e.lower == query:
		return wholePath
	case mayBeInName && strings.HasPrefix(name, query):
		return startOfName
	case needed >= partOfName && mayBeInName && strings.Contains(name, query):
		return partOfName
	case needed >= partOfPath && strings.Contains(e.lower, query):
		return partOfPath
	case needed >= lettersOfName && mayBeInName && inOrder(name, query):
		return lettersOfName
	case needed >= lettersOfPath && inOrder(e.lower, query):
		return lettersOfPath
	}
	return noMatch
}

func inOrder(text, letters string) bool {
	for i := range len(letters) {
		at := strings.IndexByte(text, letters[i])
		if at < 0 {
			return false
		}
		text = text[at+1:]
	}
	return true
}

// Find gives up to limit paths that have the letters of query in order, in any case. The best match comes
// first, and of two equal ones the shorter path.
func (x *Index) Find(query string, limit int) []string {
	type hit struct {
		rank int
		path string
	}
	const lengths = 1 << 16
	query = strings.ToLower(query)
	letters, worst := lettersOf(query), noMatch*lengths
	var best []hit
	for i := range x.entries {
		e := &x.entries[i]
		if e.letters&letters != letters {
			continue
		}
		rank := i - len(x.entries) // with no query, the order is the index's
		if query != "" {
			length := min(len(e.path), lengths-1)
			rank = e.match(query, letters, (worst-length-1)/lengths)*lengths + length
		}
		if rank >= worst {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, rank+1, func(h hit, rank int) int { return h.rank - rank })
		best = slices.Insert(best, at, hit{rank, e.path})
		if len(best) >= limit {
			best, worst = best[:limit], best[limit-1].rank
		}
	}
	paths := make([]string, len(best))
	for i, h := range best {
		paths[i] = h.path
	}
	return paths
}
