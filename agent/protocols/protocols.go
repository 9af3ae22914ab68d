// Package protocols is the table of backends. A new protocol is one line in it.
package protocols

import (
	"agentdesk/agent"
	"agentdesk/agent/a2a"
	"agentdesk/agent/acp"
	"agentdesk/agent/agui"
	"agentdesk/agent/demo"
	"agentdesk/agent/novu"
	"agentdesk/agent/openai"
	"agentdesk/agent/socket"
	"agentdesk/agent/stream"
	"agentdesk/voice/live"
)

// All lists every protocol, in the order in which they are offered.
func All() agent.Protocols {
	return agent.Protocols{
		acp.Protocol(),
		openai.Protocol(),
		agui.Protocol(),
		a2a.Protocol(),
		socket.Protocol(),
		stream.Protocol(),
		novu.Protocol(),
		live.Protocol(),
		demo.Protocol(),
	}
}
