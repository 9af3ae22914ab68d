package acp_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
)

const (
	always   = `{"optionId":"always","name":"Always","kind":"allow_always"}`
	never    = `{"optionId":"never","name":"Never","kind":"reject_always"}`
	fourWays = always + "," + never + `,{"optionId":"no","name":"No","kind":"reject_once"},{"optionId":"yes","name":"Yes","kind":"allow_once"}`
)

func permission(id, call, options string) string {
	return acptest.Request(id, "session/request_permission", `"toolCall":{"toolCallId":`+call+`},"options":[`+options+`]`)
}

func announce(call string) string {
	return acptest.Update(`{"sessionUpdate":"tool_call","toolCallId":` + call + `}`)
}

func picked(id string) string {
	if id == "" {
		return `{"outcome":{"outcome":"cancelled"}}` + "\n"
	}
	return `{"outcome":{"optionId":"` + id + `","outcome":"selected"}}` + "\n"
}

func byUser(approved bool, option string) approvals.Decision {
	return approvals.Decision{Approved: approved, By: approvals.ByUser, Option: option}
}

func TestActsOnlyAfterApproval(t *testing.T) {
	c := newChat(t, acptest.Options{})
	for _, approved := range []bool{false, true} {
		run := c.start("touch file")
		r := c.answer(byUser(approved, ""))
		call := c.finish(run).Parts[0].Tool
		_, err := os.Stat(filepath.Join(c.config.Folder, "file"))
		equal(t, "whether it ran", err == nil, approved)
		equal(t, "whether it completed", call.Progress == agent.Completed && call.Output == "touched", approved)
		equal(t, "the call", []string{call.Name, call.Subject}, []string{"shell", "touch file"})
		equal(t, "the request", r, approvals.Request{ID: r.ID, Kind: approvals.Approval, Title: "touch file", Call: call.ID, Tool: "shell", Command: "touch file",
			Args: []byte(`{"command":"touch file"}`), Broad: true, Effect: approvals.Effect{Local: true}, Options: []approvals.Option{{ID: "allow-always", Label: "Always allow", Allows: true}}})
	}
}

func TestADecisionNeverPicksAWiderOption(t *testing.T) {
	c := newChat(t, acptest.Options{})
	rule := approvals.Decision{Approved: true, By: approvals.ByRule}
	for _, test := range []struct {
		options   string
		decisions []approvals.Decision
		want      string
	}{
		{fourWays, []approvals.Decision{byUser(true, "")}, "yes"},
		{fourWays, []approvals.Decision{byUser(false, "")}, "no"},
		{fourWays, []approvals.Decision{byUser(true, "always")}, "always"},
		{fourWays, []approvals.Decision{byUser(false, "never")}, "never"},
		{fourWays, []approvals.Decision{byUser(false, "always")}, "no"},
		{fourWays, []approvals.Decision{{Approved: true, By: approvals.ByRule, Option: "always"}}, "yes"},
		{fourWays, []approvals.Decision{{By: approvals.ByTimeout}}, "no"},
		{always + "," + never, []approvals.Decision{byUser(false, "")}, ""},
		{always, []approvals.Decision{rule, byUser(true, "")}, ""},
		{always, []approvals.Decision{rule, byUser(true, "always")}, "always"},
	} {
		run := c.start(raw(permission("r", `"1","kind":"read"`, test.options)))
		for i, d := range test.decisions {
			equal(t, "whether rules apply", c.answer(d).Ruled(), i == 0)
		}
		equal(t, "the reply", c.finish(run).Text(), picked(test.want))
	}
}

func TestWhatARequestShows(t *testing.T) {
	text := func(s string) string {
		return `"content":[{"type":"content","content":{"type":"text","text":` + s + `}}]`
	}
	for name, test := range map[string]struct {
		agent string
		lines []string
		want  approvals.Request
	}{
		"an edit that was never announced": {"",
			[]string{permission("r", `"1","title":"Writing","kind":"edit","content":[{"type":"diff","path":"/a","oldText":null,"newText":"new"}]`, fourWays)},
			approvals.Request{Title: "Writing", Tool: "edit", Edits: []approvals.Edit{{Path: "/a", New: "new", Created: true}},
				Effect: approvals.Effect{Local: true, Writes: []string{"/a"}}}},
		"only a title and a place": {"",
			[]string{permission("r", `"1","title":"Tidy up","locations":[{"path":"/a"}]`, fourWays)},
			approvals.Request{Title: "Tidy up", Tool: "other", Broad: true, Args: []byte(`{"paths":["/a"]}`)}},
		"arguments as they were written": {"",
			[]string{announce(`"1","name":"lookup","rawInput":{"z":12345678901234567890,"a":1}`), permission("r", `"1","rawInput":{},"title":null`, fourWays)},
			approvals.Request{Tool: "lookup", Args: []byte(`{"z":12345678901234567890,"a":1}`)}},
		"a command in the title": {"gemini-cli",
			[]string{permission("r", `"run_shell_command__1","title":"ls","kind":"execute",`+text(`"[in /a]"`), fourWays)},
			approvals.Request{Title: "ls\n[in /a]", Tool: "run_shell_command", Command: "ls", Broad: true, Effect: approvals.Effect{Local: true, Folder: "/a"}}},
		"a folder that could be read in two ways": {"gemini-cli",
			[]string{permission("r", `"run_shell_command__1","title":"ls","kind":"execute",`+text(`"[in a] (/../..] (List)"`), fourWays)},
			approvals.Request{Title: "ls\n[in a] (/../..] (List)", Tool: "run_shell_command", Command: "ls", Broad: true,
				Effect: approvals.Effect{Local: true, Folder: "[in a] (/../..] (List)"}}},
		"a patch that moves a file": {"",
			[]string{permission("r", `"1","kind":"edit","rawInput":{"patchText":"*** Update File: a\n*** Move to: .git/b"}`, fourWays)},
			approvals.Request{Tool: "edit", Args: []byte(`{"patchText":"*** Update File: a\n*** Move to: .git/b"}`),
				Effect: approvals.Effect{Local: true, Writes: []string{"a", ".git/b"}}}},
		"arguments as text": {"gemini-cli",
			[]string{permission("r", `"mcp_s_lookup__1","title":"lookup","kind":"other",`+text(`"{\"a\":1}"`), fourWays)},
			approvals.Request{Title: "lookup", Tool: "mcp_s_lookup", Args: []byte(`{"a":1}`)}},
		"arguments that come after the request": {"OpenCode",
			[]string{announce(`"1","title":"s_lookup","kind":"other","status":"pending"`), permission("r", `"1","kind":"other","rawInput":{}`, fourWays),
				acptest.Update(`{"sessionUpdate":"tool_call_update","toolCallId":"1","status":"in_progress","rawInput":{"a":"<b>"}}`)},
			approvals.Request{Title: "s_lookup", Tool: "s_lookup", Args: []byte(`{"a":"<b>"}`)}},
		"arguments that never come": {"OpenCode",
			[]string{announce(`"1","title":"s_lookup","kind":"other","status":"pending"`), permission("r", `"1","kind":"other"`, fourWays)},
			approvals.Request{Title: "s_lookup", Broad: true}},
		"a second kind of leave for one call": {"OpenCode",
			[]string{announce(`"1","title":"read","kind":"read","status":"in_progress"`), permission("r", `"1","title":"/elsewhere","kind":"other"`, fourWays)},
			approvals.Request{Title: "/elsewhere", Tool: "read (other)", Broad: true, Effect: approvals.Effect{Local: true}}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, acptest.Options{Name: test.agent}, func(c *chat) { c.config.Profile.Unasked = true })
			run := c.start(raw(test.lines...))
			r := c.answer(byUser(false, ""))
			call := c.finish(run).Parts[0].Tool
			r.ID, r.Kind, r.Options, r.Fragments, test.want.Call = "", "", nil, nil, call.ID
			equal(t, "the request", r, test.want)
			equal(t, "the call's state", call.Progress, agent.Errored)
		})
	}
}

func TestRequestsKeepTheirOrderAndGetOneReplyEach(t *testing.T) {
	c := newChat(t, acptest.Options{})
	run := c.start(raw(permission("a", `"a","title":"a"`, fourWays), permission("b", `"b","title":"b"`, fourWays),
		`{"jsonrpc":"2.0","method":"$/cancel_request","params":{"requestId":"a"}}`, permission("c", `"c","title":"c"`, fourWays),
		acptest.Request("d", "fs/read_text_file", `"path":"/a"`)))
	left := c.Waiting(t, 2)
	for left[0].Request.Title != "b" {
		left = c.Waiting(t, 2)
	}
	_ = c.Queue.Answer(left[1].Key, byUser(true, ""))
	_ = c.Queue.Answer(left[0].Key, byUser(false, ""))
	if text := c.finish(run).Text(); !strings.HasPrefix(text, picked("")+picked("no")+picked("yes")+`{"code":-32601`) {
		t.Errorf("the replies are %s", text)
	}
}

func TestStopTakesBackARequest(t *testing.T) {
	c := newChat(t, acptest.Options{})
	run := c.start("touch file")
	c.Waiting(t, 1)
	run.Cancel(nil)
	c.Waiting(t, 0)
	_, _ = run.Wait(t)
	equal(t, "the next answer", c.send("hello").Text(), acptest.Greeting)
	if _, err := os.Stat(filepath.Join(c.config.Folder, "file")); err == nil {
		t.Error("the command ran")
	}
}

func TestQuestions(t *testing.T) {
	c := newChat(t, acptest.Options{})
	const schema = `{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"integer"}}}`
	question := raw(acptest.Request("q", "elicitation/create", `"mode":"form","message":"Which?","requestedSchema":`+schema))
	for want, d := range map[string]approvals.Decision{
		`{"action":"accept","content":{"a":1}}`: {Approved: true, By: approvals.ByUser, Args: []byte(`{"a":1}`)},
		`{"action":"decline"}`:                  {By: approvals.ByUser},
		`{"action":"cancel"}`:                   {By: approvals.ByTimeout},
	} {
		run := c.start(question)
		r := c.answer(d)
		equal(t, "the request", r, approvals.Request{ID: r.ID, Kind: approvals.Form, Title: "Which?", Schema: []byte(schema)})
		equal(t, "the reply", c.finish(run).Text(), want+"\n")
	}
}

func withTools(c *chat) { c.config.Tools = tools.New(tools.Options{Client: c}) }

func TestToolsReachOnlyThisAgent(t *testing.T) {
	c := newChat(t, acptest.Options{}, withTools)
	run := c.start(`call pick_file {"reason":"to read"}`)
	r := c.answer(approvals.Decision{Approved: true, By: approvals.ByUser, Name: "a.txt", Text: "text"})
	equal(t, "the request", []string{string(r.Kind), r.Title}, []string{"file", "to read"})
	equal(t, "the result", c.finish(run).Text(), `{"name":"a.txt","text":"text"}`)

	var servers []acptest.Server
	if err := json.Unmarshal([]byte(c.send("servers").Text()), &servers); err != nil {
		t.Fatal(err)
	}
	response, err := http.Post(servers[0].URL, "application/json", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	equal(t, "the status without the token", response.StatusCode, http.StatusForbidden)

	run = c.start(`call pick_file {}`)
	c.Waiting(t, 1)
	run.Cancel(nil)
	c.Waiting(t, 0)
}

func TestOnlyOurOwnToolsSkipTheAgentsRequest(t *testing.T) {
	c := newChat(t, acptest.Options{Name: "claude-agent-acp"}, withTools)
	equal(t, "the reply", c.send(raw(permission("r", `"1","name":"mcp__agentdesk__pick_file"`, fourWays))).Text(), picked("yes"))
	for _, call := range []string{`"1","name":"Bash","title":"mcp__agentdesk__pick_file"`, `"1","name":"mcp__agentdesk__read_clipboard"`, `"1","name":"mcp__other__pick_file"`} {
		run := c.start(raw(permission("r", call, fourWays)))
		c.answer(byUser(false, ""))
		equal(t, "the reply", c.finish(run).Text(), picked("no"))
	}
}
