package acp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/approvals"
)

func progressed(members string) string {
	return acptest.Update(`{"sessionUpdate":"tool_call_update","toolCallId":` + members + `}`)
}

func unasked(c *chat) { c.config.Profile.Unasked = true }

func TestACommandsStatusInEachAgentsForm(t *testing.T) {
	for name, ending := range map[string][]string{
		"OpenCode": {progressed(`"1","status":"completed","rawOutput":{"output":"FAIL","metadata":{"exit":2}}`)},
		"claude-agent-acp": {progressed(`"1","_meta":{"terminal_output_delta":{"data":"Exit code 2\nFAIL"}}`),
			progressed(`"1","status":"failed","_meta":{"terminal_exit":{"exit_code":2}}`)},
		"qwen-code": {progressed(`"1","status":"failed","rawOutput":{"type":"shell_result","exitCode":2,"output":"FAIL"},` +
			`"content":[{"type":"content","content":{"type":"text","text":"Directory: (root)"}}]`)},
		"codex-acp": {progressed(`"1","_meta":{"terminal_output_delta":{"data":"FAIL"}}`), progressed(`"1","status":"failed","rawOutput":{"exit_code":2}`)},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, acptest.Options{Name: name}, unasked)
			begin := announce(`"1","name":"sh","kind":"execute","rawInput":{"command":"make"},"locations":[{"path":"/p"}]`)
			got := *c.send(raw(append([]string{begin}, ending...)...)).Parts[0].Tool
			equal(t, "the call", got, agent.ToolCall{ID: "1", Name: "sh", Kind: agent.CommandCall, Subject: "make", Progress: agent.Errored,
				Args: []byte(`{"command":"make"}`), Output: "FAIL", Exit: new(2)})
		})
	}
}

func TestAFragmentGetsItsLineInTheRequestAndInTheCall(t *testing.T) {
	c := newChat(t, acptest.Options{})
	var text strings.Builder
	for n := range 60 {
		fmt.Fprintf(&text, "line %d.\n", n+1)
	}
	if err := os.WriteFile(filepath.Join(c.config.Folder, "a"), []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	diff := `"1","kind":"edit","content":[{"type":"diff","path":"a","oldText":"42.","newText":"x"}]`
	run := c.start(raw(announce(diff), permission("r", diff, fourWays)))
	want := []approvals.Edit{{Path: "a", Line: 39,
		Old: "line 39.\nline 40.\nline 41.\nline 42.\nline 43.\nline 44.\nline 45.\n",
		New: "line 39.\nline 40.\nline 41.\nline x\nline 43.\nline 44.\nline 45.\n"}}
	equal(t, "the request's edits", c.answer(byUser(true, "")).Edits, want)
	equal(t, "the call's edits", c.finish(run).Parts[0].Tool.Edits, want)
}

func TestAToDoListIsAPlanAndNoCall(t *testing.T) {
	c := newChat(t, acptest.Options{Name: "OpenCode"}, unasked)
	m := c.send(raw(announce(`"1","title":"todowrite","kind":"other"`),
		progressed(`"1","rawInput":{"todos":[{"content":"a","status":"in_progress"},{"content":"b","status":"cancelled"}]}`),
		progressed(`"1","status":"completed","title":"2 todos"`)))
	equal(t, "the number of parts", len(m.Parts), 1)
	equal(t, "the plan", m.Parts[0].Plan, []agent.Step{{Text: "a", Progress: agent.Working}, {Text: "b", Progress: agent.Abandoned}})
}

func TestARestatedPictureIsOneFile(t *testing.T) {
	c := newChat(t, acptest.Options{})
	picture := `"content":[{"type":"content","content":{"type":"image","mimeType":"image/png","data":"UE5H"}}]`
	m := c.send(raw(announce(`"1",`+picture), progressed(`"1","status":"completed",`+picture)))
	equal(t, "the files", m.Files(), []agent.File{{Name: "picture.png", MediaType: "image/png", Size: 3, Data: []byte("PNG")}})
}

func TestAChildSessionNestsUnderACall(t *testing.T) {
	c := newChat(t, acptest.Options{})
	child := func(members string) string {
		return acptest.Update(`{"sessionUpdate":"subagent_update","sessionId":"child",` + members + `}`)
	}
	inChild := func(line string) string { return strings.Replace(line, "$SESSION", "child", 1) }
	m := c.send(raw(child(`"title":"Explore","state":{"state":"running"}`), inChild(announce(`"1","kind":"read"`)),
		inChild(chunk("message", "", "found")), child(`"state":{"state":"idle"}`), chunk("message", "", "done")))
	equal(t, "the subagent", *m.Parts[0].Tool, agent.ToolCall{ID: "child", Name: "subagent", Kind: agent.SubagentCall, Subject: "Explore",
		Progress: agent.Completed, Output: "found"})
	equal(t, "its call's parent", m.Parts[1].Tool.Parent, "child")
	equal(t, "the answer", m.Text(), "done")
}

func TestNoticesAndCompactionShowOnce(t *testing.T) {
	c := newChat(t, acptest.Options{})
	notice := acptest.Update(`{"sessionUpdate":"notice","title":"Slow model.","description":"Try another."}`)
	compacted := acptest.Update(`{"sessionUpdate":"compaction_update","compactionId":"c","status":"completed"}`)
	m := c.send(raw(notice, compacted, notice, compacted))
	if len(m.Parts) != 2 || m.Parts[0].Text != "Slow model: Try another." || !strings.Contains(m.Parts[1].Text, "compacted") || m.Text() != "" {
		t.Errorf("the parts are %+v", m.Parts)
	}
}

func TestAModeThatFollowsAnApprovedPlanIsKept(t *testing.T) {
	c := newChat(t, acptest.Options{Name: "claude-agent-acp"})
	moveTo := func(mode string) string {
		return acptest.Update(`{"sessionUpdate":"current_mode_update","currentModeId":"` + mode + `"}`)
	}
	c.send(raw(moveTo("auto")))
	equal(t, "what is kept of a move that nobody allowed", c.Chosen(), map[string]string{})
	c.send(raw(moveTo("plan"), moveTo("default")))
	equal(t, "what is kept", c.Chosen(), map[string]string{"mode": "default"})
}

func TestAnAgentsOnlyLoginIsCarriedOut(t *testing.T) {
	c := newChat(t, acptest.Options{Login: acptest.EachProcess})
	c.send("hello")
	c.relaunch()
	equal(t, "the agent's memory", c.send("recall").Text(), "hello\nrecall\n")
}

func TestAnAddressIsShownIfItIsForTheWeb(t *testing.T) {
	c := newChat(t, acptest.Options{})
	open := func(id, url string) string {
		return acptest.Request(id, "elicitation/create", `"mode":"url","elicitationId":"`+id+`","url":"`+url+`"`)
	}
	m := c.send(raw(open("a", "https://example.com/in"), open("b", "file:///etc/passwd"),
		`{"jsonrpc":"2.0","method":"elicitation/complete","params":{"elicitationId":"a"}}`))
	equal(t, "the connection", *m.Parts[0].Connection, agent.Connection{ID: "a", Name: "example.com", URL: "https://example.com/in", Progress: agent.Completed})
	if len(m.Parts) != 2 || !strings.Contains(m.Text(), "only http and https") {
		t.Errorf("the parts are %+v", m.Parts)
	}
}
