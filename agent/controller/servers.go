package controller

import (
	"agentdesk/agent"
	"agentdesk/agent/link"
)

// Commands on MCP servers.
type (
	// ListServerStates gives the state of each server that has been used, by its Identity. It starts none.
	ListServerStates struct {
		link.Returns[map[string]agent.ServerState]
	}
	// ListResources lists the resources of the conversation's servers as a prompt mentions them, less the @.
	// It starts those servers. One that does not work is left out.
	ListResources struct {
		link.Returns[[]string]
		Conversation string
	}
)

// ServerToken is the host's request to a face for the access token of a login. The face renews it where it
// has expired or is the Refused one, so the host never holds a refresh token. It is empty without a login.
type ServerToken struct {
	link.Returns[string]
	Server, URL string
	Refused     string
}
