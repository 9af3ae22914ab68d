// Package protocols is the table of backends. A new protocol is one line in it.
package protocols

import (
	"agentdesk/agent"
	"agentdesk/agent/backends/a2a"
	"agentdesk/agent/backends/acp"
	"agentdesk/agent/backends/agui"
	"agentdesk/agent/backends/demo"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/novu"
	"agentdesk/agent/backends/socket"
	"agentdesk/agent/backends/stream"
	"agentdesk/voice/live"
)

// All lists every protocol, in the order in which they are offered.
func All() agent.Protocols {
	return agent.Protocols{
		acp.Protocol(),
		model.OpenAI(),
		model.Anthropic(),
		agui.Protocol(),
		a2a.Protocol(),
		socket.Protocol(),
		stream.Protocol(),
		novu.Protocol(),
		live.Protocol(),
		demo.Protocol(),
	}
}
