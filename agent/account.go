package agent

import (
	"context"
	"errors"
	"time"
)

// ErrLoggedOut is in the error of a command that failed because the agent wants a login.
var ErrLoggedOut = errors.New("the agent wants a login")

// ErrNoSessionList is the error of a SessionKeeper whose agent turns out to have no such list.
var ErrNoSessionList = errors.New("this agent does not list its sessions")

// A SessionKeeper is a Backend whose agent keeps sessions of its own. Its handles start with a line
// that is the session's ID.
type SessionKeeper interface {
	// Sessions lists those in a folder, newest first.
	Sessions(ctx context.Context, folder string) ([]Session, error)
	// Load returns a session's messages, and the Config.Handle that continues it.
	Load(ctx context.Context, id string) (handle string, messages []Message, err error)
}

// An Account is a Backend whose agent has a login of its own.
type Account interface {
	Logins(ctx context.Context) (Logins, error)
	// LogIn carries out a method that has no Command.
	LogIn(ctx context.Context, method string, show func(LoginStep)) error
	LogOut(ctx context.Context) error
}

// A Session is one that an agent keeps itself, as from its own terminal program.
type Session struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Folder  string    `json:"folder"`
	Updated time.Time `json:"updated,omitzero"`
}

// Logins are an agent's ways to log in.
type Logins struct {
	Methods   []LoginMethod
	CanLogOut bool
}

// A LoginMethod is one way to log in.
type LoginMethod struct {
	ID, Name, Description string
	// Command, if set, is a program and its arguments that the face must run in a terminal, with Env
	// added. Any other method is carried out by the agent.
	Command, Env []string
}

// A LoginStep is what the user is to know or do during a login.
type LoginStep struct {
	Note string
	URL  string // to be opened, once the user agrees
}
