package acptest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (a *scripted) play(ctx context.Context, m message) {
	prompt := m.Params.Prompt[0].Text
	a.record(prompt)
	if rest, ok := strings.CutPrefix(prompt, "later "); ok {
		a.later(m, rest)
		return
	}
	if result := a.act(ctx, m, prompt); result != nil {
		a.reply(m, result)
	}
}

func (a *scripted) later(m message, delayAndPrompt string) {
	delay, prompt, _ := strings.Cut(delayAndPrompt, " ")
	a.say(Started)
	a.reply(m, object{"stopReason": "end_turn"})
	if d, err := time.ParseDuration(delay); err == nil {
		time.Sleep(d)
	} else {
		awaitFile(context.Background(), delay)
	}
	a.say(Later)
	a.act(context.Background(), m, prompt)
}

// act plays a prompt, and returns the result to reply with, if any.
func (a *scripted) act(ctx context.Context, m message, prompt string) object {
	result := object{"stopReason": "end_turn"}
	switch verb, rest, _ := strings.Cut(prompt, " "); verb {
	case "touch":
		a.touch(rest)
	case "wait":
		a.wait(ctx, rest)
	case "heed":
		a.heed(ctx, rest)
	case "recall":
		a.say(a.history())
	case "call":
		a.say(a.callTool(ctx, rest))
	case "servers":
		a.say(string(a.servers))
	case "setup":
		a.say(string(a.meta) + "\n" + strings.Join(os.Environ(), "\n"))
	case "deaf":
		a.mu.Lock()
		a.deaf = true
		a.mu.Unlock()
		a.say("one ")
		return nil
	case "restate":
		a.restate(rest)
	case "die":
		a.say("one ")
		fmt.Fprintln(os.Stderr, rest)
		os.Exit(3)
	case "play":
		lines, _ := os.ReadFile(rest)
		a.raw(string(lines))
	case "raw":
		a.raw(strings.ReplaceAll(rest, "$TURN", string(m.ID)))
	default:
		a.hello()
		result["usage"] = object{"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}
	}
	if ctx.Err() != nil {
		a.say("said after the stop")
		result = object{"stopReason": "cancelled"}
	}
	return result
}

func (a *scripted) restate(count string) {
	n, _ := strconv.Atoi(count)
	var output strings.Builder
	a.update(object{"sessionUpdate": "tool_call", "toolCallId": "build", "name": "shell", "kind": "execute"})
	for i := range n {
		output.WriteString(Line(i))
		a.write(Update(encode(object{"sessionUpdate": "tool_call_update", "toolCallId": "build", "status": "in_progress", "rawInput": object{"command": "make"},
			"content": []object{{"type": "content", "content": object{"type": "text", "text": output.String()}}}})))
	}
	a.update(object{"sessionUpdate": "tool_call_update", "toolCallId": "build", "status": "completed", "rawOutput": output.String()})
}

func (a *scripted) hello() {
	a.update(object{"sessionUpdate": "agent_thought_chunk", "content": object{"type": "text", "text": Thought}})
	a.update(object{"sessionUpdate": "plan", "entries": []object{{"content": "Greet", "status": "completed", "priority": "high"}}})
	for word := range strings.SplitAfterSeq(Greeting, " ") {
		a.say(word)
	}
	total := 0.25 * float64(strings.Count(a.history(), "hello\n"))
	a.update(object{"sessionUpdate": "usage_update", "used": 110, "size": 1000, "cost": object{"amount": total, "currency": "USD"}})
}

func (a *scripted) touch(path string) {
	id := rand.Text()
	a.update(object{"sessionUpdate": "tool_call", "toolCallId": id, "name": "shell", "title": "Terminal", "kind": "execute", "status": "pending", "rawInput": object{}})
	a.update(object{"sessionUpdate": "tool_call_update", "toolCallId": id, "title": "touch " + path, "rawInput": object{"command": "touch " + path}})
	if a.Mode != "auto" {
		reply := <-a.send(Request(id, "session/request_permission", `"toolCall":{"toolCallId":"`+id+`"},"options":[`+
			`{"optionId":"allow-always","name":"Always allow","kind":"allow_always"},{"optionId":"reject","name":"Reject","kind":"reject_once"},`+
			`{"optionId":"allow-once","name":"Allow","kind":"allow_once"}]`))
		if !strings.Contains(string(reply.Result), `"allow-`) {
			a.update(object{"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "failed"})
			a.say(NotRun)
			return
		}
	}
	_ = os.WriteFile(path, nil, 0o600)
	a.update(object{"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "completed", "rawOutput": "touched"})
	a.say(Ran)
}

func (a *scripted) wait(ctx context.Context, path string) {
	a.say("one ")
	if awaitFile(ctx, path) {
		a.say("two")
	}
}

func awaitFile(ctx context.Context, path string) (exists bool) {
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	return false
}

func (a *scripted) raw(lines string) {
	var replies []chan message
	for line := range strings.SplitSeq(lines, "\n") {
		verb, rest, _ := strings.Cut(line, " ")
		switch n, _ := strconv.Atoi(rest); verb {
		case "pause":
			delay, _ := time.ParseDuration(rest)
			time.Sleep(delay)
		case "write":
			path, quoted, _ := strings.Cut(rest, " ")
			content, _ := strconv.Unquote(quoted)
			_ = os.WriteFile(path, []byte(content), 0o600)
		case "remove":
			_ = os.Remove(rest)
		case "await":
			for _, reply := range replies {
				<-reply
			}
			replies = nil
		case "flood":
			for range n {
				a.write(Update(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"x"}}`))
			}
		case "big":
			a.say(strings.Repeat("x", n))
		default:
			if reply := a.send(line); reply != nil {
				replies = append(replies, reply)
			}
		}
	}
	for _, reply := range replies {
		m := <-reply
		a.say(string(m.Result) + string(m.Error) + "\n")
	}
}

// A Server is an MCP server as the client described it.
type Server struct {
	URL     string
	Headers []struct{ Name, Value string }
}

// RoundTrip adds the server's headers.
func (s Server) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for _, h := range s.Headers {
		r.Header.Set(h.Name, h.Value)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (a *scripted) callTool(ctx context.Context, nameAndArgs string) string {
	var servers []Server
	_ = json.Unmarshal(a.servers, &servers)
	if len(servers) == 0 {
		return "no server"
	}
	transport := &mcp.StreamableClientTransport{Endpoint: servers[0].URL, HTTPClient: &http.Client{Transport: servers[0]}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "scripted"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err.Error()
	}
	defer session.Close()
	name, args, _ := strings.Cut(nameAndArgs, " ")
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}
