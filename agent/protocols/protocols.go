// Package protocols is the table of backends. A new protocol is one line in it.
package protocols

import (
	"agentdesk/agent"
	"agentdesk/agent/acp"
	"agentdesk/agent/demo"
	"agentdesk/agent/socket"
	"agentdesk/agent/stream"
)

// All lists every protocol, in the order in which they are offered.
func All() agent.Protocols {
	return agent.Protocols{
		acp.Protocol(),
		socket.Protocol(),
		stream.Protocol(),
		demo.Protocol(),
	}
}
