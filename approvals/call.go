package approvals

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"agentdesk/approvals/shell"
)

// A Call is a request as rules see it.
type Call struct {
	Request
	from Origin

	line shell.Line
	// doubt, if set, says why no rule on a prefix can allow the command. It continues the words "It …".
	doubt string
	// runOptions are the arguments of a command that say how it runs, for its fingerprint.
	runOptions []string
	// starts are the folders that the request names for the command to start in.
	starts []string
	// portable says that the command means the same whichever agent on this machine asks.
	portable bool

	// These are set only where the effect is sure.
	editsProject bool
	reads        []string
	host         string

	fingerprint, fullFingerprint func() string
}

// Examine parses a request's command and resolves its paths, once for both Decide and Advise.
func Examine(r Request, from Origin) *Call {
	c := &Call{Request: r, from: from}
	c.fingerprint, c.fullFingerprint = sync.OnceValue(c.hashEffect), sync.OnceValue(c.hashAll)
	if e := r.Effect; !e.Unsure {
		c.host, c.reads = hostOf(e.Fetches), e.Reads
		c.editsProject = len(e.Writes) > 0 && !slices.ContainsFunc(e.Writes, func(path string) bool { return !from.mayEdit(path) })
	}
	if r.Command != "" {
		c.examineCommand()
	}
	return c
}

// The arguments beside a command are known by name. Any other may change where or how it runs.

func isDescription(name string) bool {
	return slices.Contains([]string{"description", "summary", "reason", "justification", "explanation"}, name)
}

func namesFolder(name string) bool {
	return slices.Contains([]string{"cwd", "workdir", "dir", "directory", "dir_path", "working_dir", "working_directory", "workingDirectory"}, name)
}

func isHarmless(name string) bool {
	return slices.Contains([]string{"timeout", "timeout_ms", "timeoutMs", "timeout_seconds", "yield_time_ms", "max_output_tokens",
		"run_in_background", "is_background"}, name)
}

func isUnset(value json.RawMessage) bool {
	return slices.Contains([]string{"null", "false", `""`, "[]", "{}"}, compact(value))
}

// Routine reports whether an argument of a command, such as its description, changes nothing that matters.
func Routine(name string) bool { return isDescription(name) || isHarmless(name) }

var foreignShell = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)powershell|pwsh|\bcmd\b|\bfish\b|\bnu(shell)?\b`)
})

func (c *Call) examineCommand() {
	var args map[string]json.RawMessage
	// This version of the package refuses a repeated name, which two readers may take differently.
	if len(c.Args) > 0 && jsonv2.Unmarshal(c.Args, &args) != nil {
		c.doubt, c.runOptions = "has arguments that cannot be read", []string{compact(c.Args)}
	}
	c.noteFolder(c.Effect.Folder)
	source := "command"
	if args[source] == nil {
		source = "cmd"
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		c.noteArgument(name, args[name], name == source || name == "args" && text(args[source]) != c.Command)
	}

	if foreignShell().MatchString(c.Tool+" "+text(args["shell"])) || runtime.GOOS == "windows" && c.Effect.Local && c.Tool != "Bash" {
		c.doubt = "is for a shell that AgentDesk cannot read" // on Windows, only Claude Code's tool is sure to be bash
		return
	}
	c.line, c.portable = shell.Parse(c.Command), c.Effect.Local
	c.doubt = cmp.Or(c.doubt, c.line.Doubt)
	if len(c.Edits) > 0 {
		c.doubt = cmp.Or(c.doubt, "also edits files")
	}
	if !c.staysInProject() {
		c.doubt = cmp.Or(c.doubt, leavesProject)
	}
}

const leavesProject = "works in a folder that is not known to be in the project"

func (c *Call) noteArgument(name string, value json.RawMessage, inCommand bool) {
	switch {
	case inCommand, isDescription(name), isUnset(value):
	case namesFolder(name) && text(value) != "":
		c.noteFolder(text(value))
	default:
		c.runOptions = append(c.runOptions, name, compact(value))
		if !isHarmless(name) {
			c.doubt = cmp.Or(c.doubt, "has the argument “"+name+"”, which may change where or how it runs")
		}
	}
}

func (c *Call) noteFolder(folder string) {
	if folder == "" {
		return
	}
	c.starts = append(c.starts, folder)
	if folder != c.from.Folder || !c.Effect.Local {
		c.runOptions = append(c.runOptions, "folder", folder)
	}
}

// staysInProject checks the folder that the command starts in, and each that it moves to.
func (c *Call) staysInProject() bool {
	moves := slices.Concat(c.starts, c.line.Moves)
	return len(moves) == 0 || c.Effect.Local && len(c.starts) <= 1 && c.from.staysInside(moves)
}

func text(value json.RawMessage) (s string) {
	_ = json.Unmarshal(value, &s) // anything else has no text
	return s
}

// compact leaves JSON as it was written, white space aside: decoding would let repeated names or long
// numbers make two different requests look equal.
func compact(value json.RawMessage) string {
	var b bytes.Buffer
	if json.Compact(&b, value) != nil {
		return string(value)
	}
	return b.String()
}

// hostOf gives the host of a web address, with its port if it has one, or nothing.
func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || strings.ContainsAny(u.Host, "*%") {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), ".")
}

// mayFetch reports whether an address may lead to a host, on any port unless the host names one.
func mayFetch(host, address string) bool {
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(address)))
	return err == nil && (u.Host == host || strings.TrimSuffix(u.Hostname(), ".") == host)
}

// exact matches this very call.
func (c *Call) exact() Match {
	m := Match{Kind: ExactRule, Exact: c.fingerprint(), Shown: c.Subject()}
	if !c.portable {
		m.Tool = c.Tool
	}
	return m
}

// hashEffect covers all that the call does, and none of what only describes it.
func (c *Call) hashEffect() string {
	switch {
	case c.Command == "":
		deletes := slices.ContainsFunc(c.Edits, func(e Edit) bool { return e.Deleted })
		return c.hash(fmt.Sprint(c.Kind, " ", deletes), c.Tool, c.Title, compact(c.Args))
	case c.portable:
		return c.hash(append([]string{"portable command", c.Command}, c.runOptions...)...)
	}
	return c.hash(append([]string{"command", c.Tool, c.Command}, c.runOptions...)...)
}

// hashAll is the fingerprint of format 1, which covers all that the person was shown.
func (c *Call) hashAll() string { return c.hash(c.Title, c.Command, compact(c.Args)) }

// hash takes in the call's edits after these fields.
func (c *Call) hash(fields ...string) string {
	edits := c.Edits
	if c.Fragments != nil {
		edits = c.Fragments
	}
	for _, e := range edits {
		fields = append(fields, e.Path, e.Old, e.New)
	}
	all := sha256.New()
	for _, field := range fields {
		one := sha256.Sum256([]byte(field))
		all.Write(one[:])
	}
	return hex.EncodeToString(all.Sum(nil))
}
