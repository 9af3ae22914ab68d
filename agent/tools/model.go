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
	call = Describe(call)
	if ParseArguments(call.Args) == nil {
		call.Progress, call.Args = agent.Errored, nil
		call.Output = "The call did not run, because its arguments are not a valid JSON object: " + arguments
	}
	return call
}

// Loop plays a turn in which the model has replied so many times already. reply sends the results
// so far and returns the next reply's calls, and whether the turn goes on. The calls run in order,
// since one may rely on another. record gets each outcome, without the call's arguments: the box has
// reported them if the user edited them.
func Loop(ctx context.Context, box agent.Toolbox, replies int, reply func() (calls []agent.ToolCall, more bool, err error), record func(index int, outcome agent.ToolCall)) error {
	for {
		calls, more, err := reply()
		if err != nil || !more {
			return err
		}
		replies++
		if replies >= agent.MaxRounds {
			return agent.ErrMaxRounds
		}
		for i, call := range calls {
			if !call.Progress.Final() {
				call.Progress, call.Output = run(ctx, box, call)
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			record(i, agent.ToolCall{ID: call.ID, Progress: call.Progress, Output: call.Output})
		}
	}
}

func run(ctx context.Context, box agent.Toolbox, call agent.ToolCall) (agent.Progress, string) {
	if box == nil {
		return agent.Errored, agent.ErrNoSuchTool.Error()
	}
	result, err := box.Call(ctx, call)
	if err != nil {
		return agent.Errored, err.Error()
	}
	return agent.Completed, asText(result)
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
