// Package shell reads a command line as bash would, far enough to say which commands it runs, and
// whether it could do anything besides. It runs nothing and looks at no file.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A line that is larger or deeper than this is not read.
const (
	MaxSize     = 32 << 10
	MaxDepth    = 16 // of subshells, substitutions and scripts within each other
	MaxCommands = 100
)

// A Line is what a command line does.
type Line struct {
	// Commands are all of its simple commands but cd, in the order in which they are written.
	Commands []Command
	// Moves are the folders that it changes to, as written.
	Moves []string
	// Doubt, if set, says why the line may do more than that. It continues the words "It …".
	Doubt string

	// mayRun has, by program, the commands and all that a wrapper such as sudo or sh -c may run. A
	// wrapper's own options are not known, so its command may start at any of its first arguments.
	mayRun map[string][][]string
}

// Runs reports whether a command with this prefix may stand anywhere in the line. It leans to yes, for
// rules that deny.
func (l Line) Runs(prefix []string) bool {
	return len(prefix) > 0 && slices.ContainsFunc(l.mayRun[programName(prefix[0])], func(words []string) bool { return mayMatch(prefix, words) })
}

// Parse reads a command line.
func Parse(text string) Line {
	if len(text) > MaxSize {
		return Line{Doubt: fmt.Sprintf("is longer than %d KiB", MaxSize>>10)}
	}
	r := reader{text: text, mayRun: map[string][][]string{}}
	r.read()
	if len(r.Commands) > MaxCommands {
		r.doubt(fmt.Sprintf("has more than %d commands", MaxCommands))
	}
	return r.Line
}

// Prefix reads the start of a command as a person types it for a rule.
func Prefix(text string) ([]string, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("name a command, such as go test")
	}
	r := reader{text: text}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(text) > MaxSize || len(file.Stmts) != 1 {
		return nil, errNoPrefix
	}
	call, simple := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !simple || len(call.Assigns)+len(file.Stmts[0].Redirs) > 0 || call.Pos() != file.Stmts[0].Pos() || call.End() != file.Stmts[0].End() {
		return nil, errNoPrefix
	}
	words := r.words(call.Args)
	if r.Doubt != "" {
		return nil, errors.New("a prefix has no wildcards or variables: it covers any words that follow it")
	}
	return words, nil
}

var errNoPrefix = errors.New("a prefix is the first words of one command, with no pipe, list, redirection or assignment")

// A reader fills in a Line. Whatever it does not know to be harmless is a doubt.
type reader struct {
	Line
	text  string
	depth int
}

func (r *reader) doubt(why string) { r.Doubt = cmp.Or(r.Doubt, why) }

// ambiguous finds what the parser and the shells read differently: control characters, and a line
// that is continued in the middle of a word.
var ambiguous = lazy(`[\x00-\x08\x0b-\x1f\x7f]|[^ \t]\\\n`)

func (r *reader) read() {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(r.text), "")
	if err != nil {
		r.doubt("does not parse as a shell command")
		return
	}
	if ambiguous.matches(r.text) {
		r.doubt("has a character that shells read differently")
	}
	var depths []int // to go back to, for each node that is open
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			r.depth, depths = depths[len(depths)-1], depths[:len(depths)-1]
			return true
		}
		if r.depth > MaxDepth {
			r.doubt(fmt.Sprintf("is nested more than %d deep", MaxDepth))
			return false
		}
		depths = append(depths, r.depth)
		r.visit(node)
		return true
	})
}

func (r *reader) visit(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Stmt:
		r.statement(node)
	case *syntax.Comment:
		r.comment(node)
	case *syntax.CallExpr:
		r.call(node)
	case *syntax.Subshell, *syntax.Block, *syntax.CmdSubst, *syntax.ProcSubst:
		r.depth++
	case *syntax.BinaryCmd:
	case *syntax.FuncDecl:
		r.doubt("defines a function")
	case *syntax.DeclClause:
		r.doubt(setsVariable)
	case *syntax.TimeClause: // in sh that is a program, with options that write files
		r.doubt("runs a command through time")
	case syntax.Command:
		r.doubt("has a loop, a condition or arithmetic")
	}
}

const (
	setsVariable = "sets a variable"
	unknownWord  = "has a word that is known only when it runs"
)

// comment doubts one that a shell may take to start or end elsewhere.
func (r *reader) comment(c *syntax.Comment) {
	start := int(c.Hash.Offset())
	if start > 0 && !strings.ContainsAny(r.text[start-1:start], " \t\n") || strings.Contains(c.Text, `\`) {
		r.doubt("has a comment that shells read differently")
	}
}

func (r *reader) statement(s *syntax.Stmt) {
	if s.Background {
		r.doubt("leaves a command running in the background")
	}
	for _, redirect := range s.Redirs {
		r.doubt(r.redirection(s, redirect))
	}
}

var descriptor = lazy(`^(\d|-)$`)

// redirection returns the doubt about one, if any.
func (r *reader) redirection(s *syntax.Stmt, redirect *syntax.Redirect) string {
	target := r.word(redirect.Word)
	if redirect.N != nil && !descriptor.matches(redirect.N.Value) {
		return setsVariable
	}
	harmless := target == "/dev/null"
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		r.hereDocument(s, redirect)
		return "takes its input from a here-document"
	case syntax.RdrIn:
		if !harmless && strings.HasPrefix(target, "/dev/") { // where bash opens connections
			return "reads from a device"
		}
		return ""
	case syntax.DplIn, syntax.DplOut:
		harmless = descriptor.matches(target)
	case syntax.RdrAll, syntax.AppAll: // to sh, the words after it are another command
		harmless = harmless && s.Cmd != nil && !s.Cmd.End().After(redirect.OpPos)
	}
	if harmless {
		return ""
	}
	return "writes to a file by redirection"
}

// hereDocument looks into one that is a shell's script.
func (r *reader) hereDocument(s *syntax.Stmt, redirect *syntax.Redirect) {
	call, simple := s.Cmd.(*syntax.CallExpr)
	if !simple || len(call.Args) == 0 || !isWrapper(r.word(call.Args[0])) {
		return
	}
	script, _ := literal(cmp.Or(redirect.Hdoc, redirect.Word))
	r.script(script)
}

func (r *reader) call(call *syntax.CallExpr) {
	if len(call.Assigns) > 0 {
		r.doubt(setsVariable)
	}
	words := r.words(call.Args)
	if len(words) == 0 {
		return
	}
	r.note(words)
	if words[0] == "cd" && len(words) == 2 && words[1] != "" && !strings.ContainsAny(words[1][:1], "-+") {
		r.Moves = append(r.Moves, words[1])
		return
	}
	command := Command{Words: words}
	r.Commands = append(r.Commands, command)
	r.doubt(command.doubt())
	if !command.runsOthers() {
		return
	}
	for i, word := range words[1:] {
		if i < wrapperArguments {
			r.note(words[1+i:])
		}
		if strings.ContainsAny(word, " \t\n;&|(`") {
			r.script(word)
		}
	}
}

// wrapperArguments is how far into its arguments a wrapper's command is looked for.
const wrapperArguments = 64

func (r *reader) note(words []string) {
	program := programName(words[0])
	r.mayRun[program] = append(r.mayRun[program], words)
}

// script adds what a wrapper's argument would run if it were a command line.
func (r *reader) script(text string) {
	inner := reader{text: text, depth: r.depth + 1, mayRun: r.mayRun}
	inner.read()
}
