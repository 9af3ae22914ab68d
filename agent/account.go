package agent

import "time"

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
