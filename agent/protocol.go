package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// A Protocol describes one kind of backend, so that nothing else has to know it by name.
type Protocol struct {
	Kind    string // what an address starts with
	Label   string
	Example string // a target
	// Program says that the target is a command line and not a URL.
	Program bool
	// Policy holds unless the profile sets another.
	Policy Policy
	// Settings lists the optional fields of a Profile that this protocol reads.
	Settings  []Setting
	Abilities func(Profile) Abilities
	// Open refuses a target that can never work, and otherwise does no I/O.
	Open func(Config, Client) (Backend, error)
	// Find, if set, looks for agents of this kind on this machine, and prompts none. It gives
	// each a Name and an Address.
	Find func(ctx context.Context, environ []string) []Profile
	// Installs says how to get the agents that Find looks for.
	Installs []Install
}

// An Install is the shell command that installs an agent.
type Install struct{ Name, Command string }

// Abilities are what a backend can do. Controls appear from them.
type Abilities struct {
	Resume   bool // a run goes on without us, and Turn.Resume follows it
	Follows  bool // Resume works for any run id, also that of another client
	Replace  bool // a send during a run replaces that run, instead of waiting for it
	History  bool // the backend is a Historian
	Offers   bool // Check makes an Offer
	Sessions bool // the agent may have sessions of its own to list and continue
	Logins   bool // the agent may offer ways to log in
	Warms    bool // the backend is a Warmer
	// Models says that the agent is a model service. A conversation can move between such agents, and
	// can have its own effort, instructions and temperature.
	Models bool
	// Tethered limits Resume to a run that waits for the user. An answer that is being written
	// ends with its connection, and cannot be resumed.
	Tethered bool
	// Branches says that the agent knows only what each turn sends it, so that a prompt can be
	// edited and an answer made again.
	Branches bool
	// Every agent can be sent a document's text. These say what else it takes.
	Images bool
	PDFs   bool // whole, with the pages that have no text
	Files  bool // of any other kind, as they are
	Links  bool // to a file on this machine, which it reads itself

	Tools  bool // the agent can call Config.Tools
	Calls  bool // the backend is a Caller: it holds spoken conversations
	Mirror bool // the backend is a Mirror
	// Unstoppable says that the agent finishes each run, so that Stop only ends our wait for it.
	Unstoppable bool
}

// A Setting names an optional field of a Profile.
type Setting string

// The settings that only some protocols have.
const (
	SetFolder      Setting = "folder"
	SetUnasked     Setting = "unasked"
	SetModel       Setting = "model"
	SetSystem      Setting = "system"
	SetVoice       Setting = "voice"
	SetTranscriber Setting = "transcriber"
	SetHello       Setting = "hello"
	SetOneOff      Setting = "one_off"
	SetHeartbeat   Setting = "heartbeat"
	SetTopics      Setting = "topics"
	SetCallTimeout Setting = "call_timeout"
)

// ErrUnknownAgent is wrapped by Protocols.For.
var ErrUnknownAgent = errors.New("neither a saved agent nor a kind of agent")

// Protocols is a table of protocols.
type Protocols []Protocol

// For finds the protocol of an address: KIND:TARGET, or KIND alone.
func (ps Protocols) For(address string) (p Protocol, target string, err error) {
	kind, target, _ := strings.Cut(address, ":")
	var kinds []string
	for _, p := range ps {
		if p.Kind == kind {
			return p, strings.TrimSpace(target), nil
		}
		kinds = append(kinds, p.Kind)
	}
	return Protocol{}, "", fmt.Errorf("%q is %w; give a saved name or KIND:TARGET, where KIND is one of %s",
		kind, ErrUnknownAgent, strings.Join(kinds, ", "))
}
