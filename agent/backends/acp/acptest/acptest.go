// Package acptest is a scripted ACP agent for quick tests. It runs as a real child process:
// the test binary itself, whose TestMain must call Main first.
//
// A prompt's first word picks what the agent does:
//
//	hello       thinks, plans and answers Greeting; so does any word not listed here
//	touch PATH  asks leave to run that command, creates the file if allowed, and says Ran or NotRun
//	wait PATH   says "one ", waits until the file exists or the turn is cancelled, and says "two"
//	heed PATH   says "one " and keeps a call open until it is steered and the file exists. It then says
//	            "heard " and plays the steering prompt
//	recall      lists the session's prompts so far, a line each
//	call TOOL   calls a tool of the client's MCP server, with the JSON that follows, and says the result
//	servers     says which MCP servers it was given, as JSON
//	setup       says its session's _meta, and its environment
//	deaf        says "one " and ignores everything from then on
//	die TEXT    says "one ", writes TEXT to standard error and exits with status 3
//	later DELAY PROMPT
//	            says Started and ends the turn. After DELAY, such as 0s or 1s, or once the file of
//	            that name exists, it says Later and plays PROMPT between turns, as in
//	            "later 0s touch PATH"
//	restate N   runs a command whose N updates each restate all its output so far, Line(0) and on
//	raw LINES   writes each line as it is, with $SESSION and $TURN replaced by the ids of the
//	            session and the prompt, then waits for the replies to its requests and says each
//	            as a line. A line "flood N" is N chunks of "x", and "big N" one chunk of N.
//	            "await" waits for the replies so far and says none, "pause DELAY" waits that long,
//	            and "write PATH QUOTED" and "remove PATH" change a file.
//	play PATH   is raw with the lines of that file
package acptest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// What the agent says.
const (
	Thought  = "Let me think."
	Greeting = "Hello from the scripted agent."
	Ran      = "It ran."
	Started  = "Started in the background."
	Later    = "Back again. "
	NotRun   = "It did not run."
)

// Options set how the agent behaves. The zero value loads sessions, has the models "small"
// and "large" and the modes "default" and "auto", and starts in "default". In "auto" it does
// not ask. Each hello takes 100 input and 10 output tokens, and costs $0.25.
type Options struct {
	Name       string // what it calls itself; a known agent's name gets that agent's treatment
	Program    string // the name of a link to start it by, such as a known agent's command
	Mode       string // the mode that each session starts and loads in
	Stubborn   bool   // it refuses to change mode
	OldStyle   bool   // it offers modes and models in their older form, not as configuration options
	Login      Login
	Steers     bool // it takes a prompt during "heed"
	Commands   bool // it offers the command "review" in a new session
	CannotLoad bool
	Crashes    int    // how many of its first processes end at once
	Replay     Replay // when it replays a session that it loads
	// Folder holds the sessions. Target fills it in if it is empty.
	Folder string
}

// A Replay is a time at which to replay a session.
type Replay int

// The times.
const (
	BeforeReply Replay = iota // to session/load, as the protocol demands
	AfterReply
	AfterPrompt // the next one, before its answer
	Straddling  // half before the reply, and half after the next prompt
)

// Line is a line of 500 bytes in the output of "restate".
func Line(n int) string { return fmt.Sprintf("%-499d\n", n) }

const marker = "scripted-acp-agent"

// Target returns the command line that starts the agent: the address after "acp:".
// Every process started with it shares the same sessions.
func Target(t testing.TB, o Options) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if o.Folder == "" {
		o.Folder = t.TempDir()
	}
	if o.Program != "" {
		link := filepath.Join(t.TempDir(), o.Program+filepath.Ext(strings.TrimSuffix(self, ".test")))
		if err := os.Symlink(self, link); err != nil {
			t.Skip(err)
		}
		self = link
	}
	options, _ := json.Marshal(o)
	return fmt.Sprintf("'%s' %s %s", filepath.ToSlash(self), marker, base64.RawURLEncoding.EncodeToString(options))
}

// Main becomes the agent, and never returns, in a process that Target started.
func Main() {
	if len(os.Args) < 3 || os.Args[1] != marker {
		return
	}
	var o Options
	options, _ := base64.RawURLEncoding.DecodeString(os.Args[2])
	if err := json.Unmarshal(options, &o); err != nil {
		panic(err)
	}
	if slices.Contains(os.Args, loginArgument) {
		o.saveLogin()
	} else {
		o.noteStart()
		if o.Crashes > 0 && len(o.Starts()) <= o.Crashes {
			os.Exit(1)
		}
		serve(o)
	}
	os.Exit(0)
}

// Update is the line of a raw prompt that sends this session update.
func Update(update string) string {
	return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"$SESSION","update":` + update + `}}`
}

// Request is the line of a raw prompt that sends a request. members are those of its
// parameters, less the session's id.
func Request(id, method, members string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%q,"method":%q,"params":{"sessionId":"$SESSION",%s}}`, id, method, members)
}
