// Package syntax finds the colours of source code with chroma. Its lexers are slow to
// compile and can be made to backtrack, so they run in the background.
package syntax

import (
	"sort"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// A Class is a kind of token that has a colour of its own.
type Class uint8

// The classes.
const (
	Plain Class = iota
	Keyword
	Name
	String
	Number
	Comment
	Inserted
	Deleted
)

// A Run gives a class to the code between the run before it and End.
type Run struct {
	End   int32
	Class Class
}

const (
	maxCode  = 1 << 20 // bytes; the rest stays plain
	patience = 3 * time.Second
	// lookBack is how much finished code is read again when more arrives, for the sake of
	// tokens that span lines.
	lookBack = 256
)

// Colours holds what is known about one piece of code.
type Colours struct {
	runs []Run
	read request // what runs describes
}

// A request asks for the runs of code, starting at from.
type request struct {
	colours  *Colours
	language string
	code     string
	growing  bool
	from     int32
	runs     []Run
}

// Runs returns the runs that overlap the code from start to end. They may stop short of it.
func (c *Colours) Runs(start, end int) []Run {
	runs := c.runs[c.search(start):]
	for i, run := range runs {
		if int(run.End) >= end {
			return runs[:i+1]
		}
	}
	return runs
}

func (c *Colours) search(offset int) int {
	return sort.Search(len(c.runs), func(i int) bool { return int(c.runs[i].End) > offset })
}

// restart picks a line near the end of what has been read that starts outside any token.
func (c *Colours) restart() int32 {
	for at := len(c.read.code) - lookBack; at > 0; {
		at = strings.LastIndexByte(c.read.code[:at], '\n')
		if i := c.search(at); at > 0 && (i == len(c.runs) || c.runs[i].Class == Plain) {
			return int32(at + 1)
		}
	}
	return 0
}

// A Highlighter keeps Colours up to date, with at most one goroutine, which ends by itself.
// Its methods belong to one goroutine.
type Highlighter struct {
	wanted  []request
	results chan []request // nil while idle
}

// Want asks for c to describe code. Growing code is read in pieces, and whole once it is complete.
func (h *Highlighter) Want(c *Colours, language, code string, growing bool) {
	code = code[:min(len(code), maxCode)]
	current := c.read.language == language && c.read.growing == growing && c.read.code == code
	if current {
		c.read.code = code // if it is a copy, the next comparison is again between equal pointers
	}
	if current || language == "" || h.Busy() {
		return
	}
	r := request{colours: c, language: language, code: code, growing: growing}
	if c.read.language != language || !strings.HasPrefix(code, c.read.code) {
		*c = Colours{}
	} else if growing {
		r.from = c.restart()
	}
	h.wanted = append(h.wanted, r)
}

// Start begins work on what has been wanted since the last call.
func (h *Highlighter) Start() {
	if len(h.wanted) == 0 {
		return
	}
	batch, results := h.wanted, make(chan []request, 1)
	h.wanted, h.results = nil, results
	go func() {
		deadline := time.Now().Add(patience)
		for i := range batch {
			batch[i].lex(deadline)
		}
		results <- batch
	}()
}

// Busy reports whether there is work that Collect has yet to take.
func (h *Highlighter) Busy() bool { return h.results != nil }

// Collect applies finished work without waiting, and reports whether there was any.
func (h *Highlighter) Collect() bool {
	select {
	case batch := <-h.results:
		for _, r := range batch {
			c := r.colours
			c.runs = c.runs[:c.search(int(r.from))]
			if r.from > 0 {
				c.runs = append(c.runs, Run{End: r.from})
			}
			c.runs, r.runs = append(c.runs, r.runs...), nil
			c.read = r
		}
		h.results = nil
		return true
	default:
		return false
	}
}

func (r *request) lex(deadline time.Time) {
	// chroma panics when a match takes over 2 s by the clock, as any can on a busy machine. The rest stays plain.
	defer func() { _ = recover() }()
	lexer := lexers.Get(r.language)
	code := r.code[r.from:]
	if lexer == nil || !utf8.ValidString(code) { // chroma would change the length of invalid text
		return
	}
	tokens, err := lexer.Tokenise(code+"\n", chroma.WithEnsureLF(false))
	if err != nil {
		return
	}
	end := r.from
	for token := range tokens {
		if time.Now().After(deadline) {
			return
		}
		end += int32(len(token.Value))
		run := Run{end, classify(token.Type)}
		if n := len(r.runs); n > 0 && r.runs[n-1].Class == run.Class {
			r.runs = r.runs[:n-1]
		}
		r.runs = append(r.runs, run)
	}
}

func classify(t chroma.TokenType) Class {
	switch {
	case t.InCategory(chroma.Keyword), t == chroma.NameTag, t == chroma.OperatorWord, t.InSubCategory(chroma.CommentPreproc):
		return Keyword
	case t.InSubCategory(chroma.NameFunction), t.InSubCategory(chroma.NameBuiltin), t == chroma.NameClass, t == chroma.NameDecorator:
		return Name
	case t.InSubCategory(chroma.LiteralString):
		return String
	case t.InSubCategory(chroma.LiteralNumber), t == chroma.NameAttribute:
		return Number
	case t.InCategory(chroma.Comment):
		return Comment
	case t == chroma.GenericInserted:
		return Inserted
	case t == chroma.GenericDeleted:
		return Deleted
	}
	return Plain
}
