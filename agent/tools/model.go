package tools

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
)

// This file serves the backends whose model names a tool and waits for its result as text.

// Offered lists the tools that work. The user is told of a server that does not.
func Offered(ctx context.Context, config agent.Config, client agent.Client) []agent.ToolSpec {
	if config.Tools == nil {
		return nil
	}
	specs, err := config.Tools.List(ctx)
	if err != nil && ctx.Err() == nil {
		config.Log.Warn("some tools are left out", "error", err)
		client.Status("Some tools are left out: " + err.Error())
	}
	return specs
}

// Written makes a call of what a model wrote. One with broken arguments has failed already.
func Written(id, name, arguments string) agent.ToolCall {
	call := agent.ToolCall{ID: id, Name: name, Progress: agent.Pending, Args: json.RawMessage(arguments)}
	if trimmed := strings.TrimSpace(arguments); trimmed == "" || trimmed == "null" {
		call.Args = json.RawMessage("{}")
	}
	args := ParseArguments(call.Args)
	if call.Subject = args.Subject(); args == nil {
		call.Progress, call.Args = agent.Errored, nil
		call.Output = "The call did not run, because its arguments are not a valid JSON object: " + arguments
	}
	return call
}

// Run makes a call, unless it has ended already, and returns it with its outcome. The arguments
// are left out of that: the box has reported them if the user edited them.
func Run(ctx context.Context, box agent.Toolbox, call agent.ToolCall) agent.ToolCall {
	outcome := agent.ToolCall{ID: call.ID, Progress: call.Progress, Output: call.Output}
	if call.Progress.Final() {
		return outcome
	}
	result, err := json.RawMessage(nil), agent.ErrNoSuchTool
	if box != nil {
		result, err = box.Call(ctx, call)
	}
	if outcome.Progress, outcome.Output = agent.Completed, asText(result); err != nil {
		outcome.Progress, outcome.Output = agent.Errored, err.Error()
	}
	return outcome
}

// asText unwraps the result of an MCP tool, and one that is a string.
func asText(result json.RawMessage) string {
	var text string
	if json.Unmarshal(result, &text) == nil {
		return text
	}
	var reply mcp.CallToolResult
	if ParseArguments(result)["content"] != nil && json.Unmarshal(result, &reply) == nil {
		return resultText(&reply)
	}
	return string(result)
}
