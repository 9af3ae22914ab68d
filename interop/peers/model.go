// Package peers sets up real third-party programs for tests: each with an empty home, a
// clean environment and dummy keys, against a scripted model on loopback.
package peers

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// What the scripted model says, and what it claims that each request took.
const (
	Thought      = "Let me think."
	Greeting     = "Hello from the scripted model."
	AfterTool    = "The tool said: " // followed by the tool's result
	InputTokens  = 100
	OutputTokens = 10
)

// Prompts with no argument.
const (
	Hello  = "[[hello]]"  // answered with Thought and Greeting
	Hang   = "[[hang]]"   // answered with Greeting, and then never finished
	Recall = "[[recall]]" // answered with the verb of every prompt so far, such as "hello recall"
)

// Run is the prompt that makes the model run a shell command.
func Run(command string) string { return "[[run " + command + "]]" }

// Write is the prompt that makes the model write "written\n" to a file.
func Write(path string) string { return "[[write " + path + "]]" }

// Call is the prompt that makes the model call the tool whose name ends in suffix.
func Call(suffix, args string) string { return "[[call " + suffix + " " + args + "]]" }

// Delegate is the prompt that makes the model hand a shell command to a subagent.
func Delegate(command string) string { return "[[delegate " + command + "]]" }

// An exchange is a model request, whatever its API. Agents make calls of their own, so a
// reply depends on the request's content and never on a count.
type exchange struct {
	prompts [][]string // the matches of directive, oldest first
	tools   []string
	result  *string // of a tool, after the last prompt
	results int     // how many there have been since that prompt
}

func (x *exchange) addResult(text string) {
	x.result = &text
	x.results++
}

var directive = regexp.MustCompile(`\[\[(hello|hang|recall|run|write|call|delegate|task) ?(.*?)\]\]`)

func (x *exchange) user(text string) {
	if found := directive.FindAllStringSubmatch(text, -1); found != nil {
		x.prompts, x.result, x.results = append(x.prompts, found...), nil, 0
	}
}

type reply struct {
	thought, text string
	tool          string
	args          object
	hang          bool
	aside         bool // it answers a request of the agent's own, as for a title
}

type object = map[string]any

func (x *exchange) reply() reply {
	if len(x.prompts) == 0 || len(x.tools) == 0 {
		return reply{text: x.title(), aside: true}
	}
	last := x.prompts[len(x.prompts)-1]
	if last[1] == "task" {
		return x.task(last[2])
	}
	if x.result != nil {
		return reply{text: AfterTool + *x.result}
	}
	switch verb, rest := last[1], last[2]; verb {
	case "hang":
		return reply{text: Greeting, hang: true}
	case "recall":
		var verbs []string
		for _, p := range x.prompts {
			verbs = append(verbs, p[1])
		}
		return reply{text: strings.Join(verbs, " ")}
	case "run":
		return x.first(commandStep(rest))
	case "write":
		return x.first(createStep(rest, "written\n"))
	case "delegate":
		return x.first(step{
			"task":                       {"description": "Run it", "prompt": Run(rest), "subagent_type": "general"},
			"Agent":                      {"description": "Run it", "prompt": Run(rest), "subagent_type": "general-purpose", "run_in_background": false},
			"multi_agent_v1/spawn_agent": {"message": Run(rest)},
		})
	case "call":
		suffix, written, _ := strings.Cut(rest, " ")
		var args object
		i := slices.IndexFunc(x.tools, func(name string) bool { return strings.HasSuffix(name, suffix) })
		if i < 0 || json.Unmarshal([]byte(written), &args) != nil {
			return x.first(nil)
		}
		return reply{tool: x.tools[i], args: args}
	}
	return reply{thought: Thought, text: Greeting}
}

func (x *exchange) title() string {
	if len(x.prompts) > 0 && x.prompts[0][1] == "task" {
		return TaskTitle
	}
	return "A title"
}

// first calls the first of these tools that the agent offers.
func (x *exchange) first(calls step) reply {
	for _, name := range x.tools {
		if args, ok := calls[name]; ok {
			return reply{tool: name, args: args}
		}
	}
	return reply{text: "No such tool among " + strings.Join(x.tools, ", ")}
}

// Model serves the scripted model until the test ends, and returns its URL. It speaks chat
// completions and responses under /v1, Anthropic's messages and Gemini's generateContent.
func Model(t testing.TB) string {
	apis := map[string]func(stream, []byte) error{
		"/chat/completions": chat, "/responses": responses, "/messages": messages, ":streamGenerateContent": gemini,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for suffix, serve := range apis {
			if strings.HasSuffix(r.URL.Path, suffix) {
				w.Header().Set("Content-Type", "text/event-stream")
				if err := serve(stream{w, r}, body); err != nil && r.Context().Err() == nil {
					t.Errorf("the scripted model cannot read a request to %s: %v", r.URL.Path, err)
				}
				return
			}
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

type stream struct {
	w http.ResponseWriter
	r *http.Request
}

// send writes one event, named after its type if it has one.
func (s stream) send(event object) {
	if name, ok := event["type"]; ok {
		fmt.Fprintf(s.w, "event: %s\n", name)
	}
	fmt.Fprintf(s.w, "data: %s\n\n", encode(event))
	_ = http.NewResponseController(s.w).Flush()
}

// hold waits for the agent to hang up, if the reply is one that never ends.
func (s stream) hold(r reply) {
	if r.hang {
		<-s.r.Context().Done()
	}
}

func encode(v object) string {
	data, _ := json.Marshal(v)
	return string(data)
}
