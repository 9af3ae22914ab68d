package controller

import (
	"agentdesk/agent"
	"agentdesk/agent/link"
)

// Commands for agents that are programs on the host's machine. All but Warm and OpenSession start the
// program outside any project, since agents run a repository's own hooks and plugins.
type (
	// Warm starts a conversation's program ahead of its prompt. Send it at the first keystroke, no sooner.
	Warm struct {
		link.Returns[link.Nothing]
		Conversation string
	}
	// ListSessions lists the agent's own sessions in a folder, newest first. With New, it leaves out those
	// that a conversation has already.
	ListSessions struct {
		link.Returns[[]agent.Session]
		Agent, Folder string
		New           bool
	}
	// OpenSession gives the id of the conversation that continues a session, which it creates, with the
	// earlier messages, if need be.
	OpenSession struct {
		link.Returns[string]
		Agent   string
		Session agent.Session
	}
	// ListLogins asks an agent how it can be logged in.
	ListLogins struct {
		link.Returns[agent.Logins]
		Agent string
	}
	// LogIn has the agent carry out a method that has no Command, and ends when it is logged in.
	LogIn struct {
		link.Returns[agent.LoginStep]
		Agent, Method string
	}
	// LogOut ends an agent's login.
	LogOut struct {
		link.Returns[link.Nothing]
		Agent string
	}
)
