package export_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
	"agentdesk/storage/export"
	"agentdesk/storage/folders"
	"agentdesk/storage/imports"
)

const hostile = "List<T> <script>alert(1)</script> ![x](https://example.com/x.png) [y](javascript:alert(1)) <img src=https://example.com/z>"

// newDesk has an agent that counts as a program. It asks about the prompt "ask", and never ends "hang".
func newDesk(t *testing.T) *hosttest.Desk {
	script := agenttest.Scripted(func(p agenttest.Play) error {
		p.Client.Remember("the-servers-handle")
		p.Emit(agent.Event{Kind: agent.Thinking, Text: hostile})
		p.Emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "t", Name: hostile, Progress: agent.Completed, Output: hostile}})
		switch p.Say("Re: ", p.Prompt); p.Prompt {
		case "ask":
			p.Shell("ls")
		case "hang":
			return p.Wait(nil)
		}
		return nil
	})
	script.Program = true
	script.Abilities = func(agent.Profile) agent.Abilities { return agent.Abilities{Branches: true, Files: true} }
	return hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{script}})
}

// lived is a conversation with versions, a file, a decision, a rule and a draft.
func lived(d *hosttest.Desk, agentName string) (id string) {
	id = d.Chat(agentName)
	first := d.Say(id, hostile, agent.File{Name: "a.html", MediaType: "text/html", Data: []byte("<b>")})
	d.Ended(id, first)
	run := d.Say(id, "ask")
	d.Must(d.AnswerAlways(d.Waiting(1)[0], approvals.Decision{Approved: true}, approvals.InConversation))
	d.Ended(id, run)
	again := d.Regenerate(id, first)
	d.Ended(id, again)
	d.Must(d.Show(context.Background(), id, first))
	d.Must(d.Store().SetDraft(id, "unsent"))
	d.Must(d.Store().Choose(id, agent.InstructionsChoice, "Answer in French."))
	d.Must(d.Store().Choose(id, "mode", "act-unasked"))
	return id
}

func exported(d *hosttest.Desk, id string, format export.Format) string {
	var out strings.Builder
	d.Must(export.Write(&out, d.Store(), id, format))
	return out.String()
}

func imported(t *testing.T, d *hosttest.Desk, path string) imports.Report {
	report, err := imports.Import(t.Context(), d.Settings, d.Paths.Data, []string{path}, func(float64) {})
	d.Must(err)
	return report
}

func TestExportThenImportGivesTheSameConversation(t *testing.T) {
	here, there := newDesk(t), newDesk(t)
	here.SaveAgent(agent.Profile{Name: "Helper", Address: "script:x"})
	id, path := lived(here, "Helper"), filepath.Join(t.TempDir(), "chat.json")
	document := exported(here, id, export.JSON)
	here.Must(os.WriteFile(path, []byte(document), 0o600))
	if imported(t, there, path); exported(there, id, export.JSON) != document || strings.Contains(document, "the-servers-handle") {
		t.Errorf("it came back as\n%s\nand not\n%s", exported(there, id, export.JSON), document)
	}
	if conv, err := there.Store().Conversation(id); err != nil || len(conv.Chosen) != 1 || conv.Chosen[agent.InstructionsChoice] != "Answer in French." {
		t.Errorf("it came with the settings %v, %v", conv.Chosen, err)
	}
	if report := imported(t, here, path); report.Unchanged != 1 {
		t.Errorf("where it came from: %v", report)
	}
}

func TestABackupHasNoSecretAndMergesSwitchedOff(t *testing.T) {
	here, there := newDesk(t), newDesk(t)
	here.Must(folders.WriteFile(string(here.Settings.File), []byte(`
agents = [{name = "Helper", address = "script:x", env = [{name = "API_KEY", text = "canary-1"}]}]
mcp_servers = [{name = "files", command = "serve", env = [{name = "ANY", text = "canary-2"}]}, {name = "web", url = "https://example.com/?token=canary-3"}]`)))
	id, live, path := lived(here, "Helper"), here.Chat("script:rm -r x"), filepath.Join(t.TempDir(), "backup.zip")
	here.Say(live, "hang")
	agenttest.Eventually(t, "the live answer", func() bool { return strings.Contains(exported(here, live, export.Markdown), "Re: hang") })
	_, err := here.Settings.Backup(t.Context(), path)
	here.Must(err)

	archive, err := zip.OpenReader(path)
	here.Must(err)
	defer archive.Close()
	for _, f := range archive.File {
		entry, err := f.Open()
		here.Must(err)
		if content, _ := io.ReadAll(entry); bytes.Contains(content, []byte("canary")) {
			t.Errorf("%s holds a secret: %s", f.Name, content)
		}
	}

	if report := imported(t, there, path); report.Imported != 2 || report.Off != 5 || exported(there, id, export.JSON) != exported(here, id, export.JSON) {
		t.Errorf("the first merge: %v", report)
	}
	if report := imported(t, there, path); report.Unchanged != 2 || report.Off != 0 {
		t.Errorf("the second merge: %v", report)
	}
	there.Stored(live, "user: hang", "assistant (interrupted): Re: hang")
	rules, err := there.Store().Rules()
	if there.Must(err); len(rules) != 1 || !rules[0].Off || len(there.Overview().Unfinished()) > 0 {
		t.Errorf("the rules are %+v", rules)
	}
	for _, conversation := range []string{id, live} {
		if m := there.Ended(conversation, there.Say(conversation, "go")); m.Failure == nil || !strings.Contains(m.Failure.Text, "switched off") {
			t.Errorf("a merged command ran: %+v", m)
		}
	}
}

func TestAPageFetchesAndRunsNothing(t *testing.T) {
	d := newDesk(t)
	page := exported(d, lived(d, "script"), export.HTML)
	if found := regexp.MustCompile(`(?i)<script|<img|href="(javascript|data:text)`).FindString(page); found != "" {
		t.Errorf("the page has %s", found)
	}
	for _, want := range []string{"default-src 'none'", "Re: List&lt;T&gt; &lt;script&gt;", "Image: x · https://example.com/x.png", `download="a.html"`, "Approved"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s:\n%s", want, page)
		}
	}
}

func TestMarkdownClosesWhatAMessageLeavesOpen(t *testing.T) {
	d := newDesk(t)
	for text, end := range map[string]string{
		"```go\nfunc ma": "\n```", "a\n\n  ~~~~\n~~~": "\n~~~~", "````\n```\nx\n```": "\n````", "<!-- a": "\n-->", "<PRE>\na": "\n</pre>",
		"```\nx\n```": "", "- a\n  ```\n  x": "", "    ```": "", "a ``` b": "",
	} {
		id := d.Chat("script:x")
		d.Ended(id, d.Say(id, "Look:\n\n"+text))
		if got := exported(d, id, export.Markdown); !strings.Contains(got, text+end+"\n\n## Agent") {
			t.Errorf("%q is exported as %q", text, got)
		}
	}
}

func TestARulesNameStaysTextInMarkdown(t *testing.T) {
	d := newDesk(t)
	id := d.Chat("script:x")
	decision := approvals.Decision{By: approvals.ByRule, Rules: []approvals.UsedRule{{Name: "deny exactly " + hostile}}}
	d.Must(d.Store().Append(id, "Änderung", agent.Message{ID: "1", Role: agent.Assistant, State: agent.Done,
		Parts: []agent.Part{{Kind: agent.Request, Request: &approvals.Record{Key: "1", Decision: &decision}}}}))
	if got := exported(d, id, export.Markdown); !strings.Contains(got, `deny exactly List\<T\> \<script\>`) {
		t.Errorf("the export is %q", got)
	}
}
