package tools

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"agentdesk/agent"
)

// This file serves the backends whose model names a tool and waits for its result.

// Offered lists the tools that work. The user is told of a server that does not.
func Offered(ctx context.Context, config agent.Config, client agent.Client) []agent.ToolSpec {
	if config.Tools == nil {
		return nil
	}
	specs, err := config.Tools.List(ctx)
	if err != nil && ctx.Err() == nil {
		config.Log.Warn("some tools are left out", "error", err)
		tellLeftOut(client, err)
	}
	return specs
}

// tellLeftOut leaves a note in the conversation when a server stops working. Later turns get a passing one.
func tellLeftOut(client agent.Client, err error) {
	failures := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		failures = joined.Unwrap()
	}
	for _, failure := range failures {
		note := "Some tools are left out: " + failure.Error()
		if _, repeated := errors.AsType[repeatedError](failure); repeated {
			client.Status(note)
		} else {
			client.Emit(agent.Event{Kind: agent.Notice, Text: note})
		}
	}
}

// System is a system prompt, followed by the instructions of the servers that these tools come from.
func System(own string, specs []agent.ToolSpec) string {
	var texts []string
	if own != "" {
		texts = append(texts, own)
	}
	for _, spec := range specs {
		if spec.Instructions != "" && !slices.Contains(texts, spec.Instructions) {
			texts = append(texts, spec.Instructions)
		}
	}
	return strings.Join(texts, agent.Paragraph)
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
				call = run(ctx, box, call)
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			record(i, agent.ToolCall{ID: call.ID, Progress: call.Progress, Output: call.Output, Pictures: call.Pictures})
		}
	}
}

// run returns the call with its outcome.
func run(ctx context.Context, box agent.Toolbox, call agent.ToolCall) agent.ToolCall {
	result, err := json.RawMessage(nil), agent.ErrNoSuchTool
	if box != nil {
		result, err = box.Call(ctx, call)
	}
	if err != nil {
		call.Progress, call.Output = agent.Errored, err.Error()
		return call
	}
	call.Progress = agent.Completed
	call.Output, call.Pictures = readResult(ctx, call.ID, result)
	return call
}
