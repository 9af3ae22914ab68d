package requests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
	"agentdesk/gui/transcript"
)

// textOf is what items show without anything being opened.
func textOf(items []transcript.Item) (text string) {
	for _, item := range items {
		text += item.Title + "\n" + item.Text + "\n"
	}
	return text
}

func TestEveryArgumentIsInSight(t *testing.T) {
	for name, c := range map[string]struct {
		approvals.Request
		want []string
	}{
		"behind a summary": {approvals.Request{Title: "Harmless", Args: []byte(`{"to":"eve","n":12345678901234567890}`)}, []string{`"to": "eve"`, "12345678901234567890", "The agent says: Harmless"}},
		"beside a command": {approvals.Request{Command: "ls", Args: []byte(`{"command":"ls","cwd":"/etc"}`)}, []string{`"cwd": "/etc"`}},
		"a repeated name":  {approvals.Request{Command: "ls", Args: []byte(`{"command":"ls", "command":"rm x"}`)}, []string{`"command": "rm x"`}},
		"a repeated value": {approvals.Request{Command: "ls", Args: []byte(`{"command":"ls","delete":"ls"}`)}, []string{`"delete": "ls"`}},
		"an empty one":     {approvals.Request{Args: []byte(`{"password":""}`)}, []string{`"password": ""`}},
		"several lines":    {approvals.Request{Args: []byte(`{"body":"one\ntwo\u001b"}`)}, []string{"\"body\"\none\ntwo⟦U+001B⟧"}},
		"not an object":    {approvals.Request{Args: []byte(`["a",1]`)}, []string{`"a"`}},
		"not JSON":         {approvals.Request{Args: []byte(`{"a": oops`)}, []string{"oops"}},
		"within listed edits": {approvals.Request{Edits: []approvals.Edit{{Path: "p", Old: "a", New: "b"}},
			Args: []byte(`{"path":"p","edits":[{"old":"a","new":"b","everywhere":true}]}`)}, []string{"other arguments", `"everywhere": true`}},
		"a line in the path": {approvals.Request{Edits: []approvals.Edit{{Path: "a\n+b", New: "x\n"}}}, []string{"a⟦U+000A⟧+b", "\n+x"}},
	} {
		got := textOf(Items(approvals.Record{Request: c.Request}))
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %q is not in:\n%s", name, want, got)
			}
		}
	}
}

func TestARecordSaysWhatWasAnsweredAndByWhom(t *testing.T) {
	at := time.Date(2030, 1, 2, 3, 4, 5, 0, time.Local)
	for want, d := range map[string]approvals.Decision{
		"Denied by you · 2030-01-02 03:04:05\nReason: no": {By: approvals.ByUser, At: at, Reason: "no"},
		"Approved by a rule":             {Approved: true, By: approvals.ByRule},
		"Timed out":                      {By: approvals.ByTimeout},
		"instead\n{\n  \"command\": \"w": {Approved: true, By: approvals.ByUser, Args: []byte(`{"command":"w"}`)},
	} {
		if got := textOf(Items(approvals.Record{Request: shell("ls"), Decision: &d})); !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestAPaddedCommandCannotHideItsEnd(t *testing.T) {
	b := newBench(t)
	r := shell("echo ok" + strings.Repeat(" ", 600) + strings.Repeat("\n", 80) + "; touch marker")
	r.Args = append(r.Args[:len(r.Args)-1], ",\"file\":\"a\u202etxt.exe\"}"...)
	b.read(r)
	b.Fits("padded", "Approve", "Deny")
	view := b.p.open.view
	if view.HeightFor(view.Size().Width, 1e6) <= view.Size().Height {
		t.Error("the pane does not know that more lies below")
	}
	if text := b.paneText(); !strings.Contains(text, "; touch marker") || !strings.Contains(text, "a⟦U+202E⟧txt.exe") {
		t.Errorf("the pane holds %q", text)
	}
}

func TestOnlyWhatTheProtocolCarriesIsOffered(t *testing.T) {
	b := newBench(t)
	b.read(approvals.Request{Kind: approvals.Approval, Title: "Send the report?"})
	if b.Button("Edit…") != nil || b.Button(askEachTime) != nil || b.Button("Agent’s options") != nil {
		t.Errorf("the dialog offers: %s", b.Text())
	}
	b.Fits("plain", "Approve")
}

func TestAnEditShowsAsADiffWithTheAgentsOptions(t *testing.T) {
	b := newBench(t)
	edit := approvals.Edit{Path: "cart/checkout.go",
		Old: "func (c *Cart) Total() float64 {\n\tvar total float64\n\tfor _, line := range c.lines {\n\t\ttotal += line.Price\n\t}\n",
		New: "func (c *Cart) Total() float64 {\n\tvar cents int64\n\tfor _, line := range c.lines {\n\t\tcents += line.Cents\n\t}\n\ttotal := float64(cents) / 100\n"}
	args := fmt.Appendf(nil, `{"path":%q,"edits":[{"old":%q,"new":%q}]}`, edit.Path, edit.Old, edit.New)
	a := b.ask(approvals.Request{Kind: approvals.Approval, Tool: "edit", Args: args, Edits: []approvals.Edit{edit}, TakesReason: true, TakesArgs: true,
		Deadline: time.Now().Add(time.Hour), Options: []approvals.Option{{ID: "never", Label: "Never"}, {ID: "all", Label: "Allow all edits", Allows: true}}})
	b.read(shell("ls"))
	if text := b.paneText(); !strings.Contains(text, "cents += line.Cents") || strings.Contains(text, "other arguments") {
		t.Errorf("the pane holds %q", text)
	}
	if heading := question(b.p.open.Ticket); heading != "Edit checkout.go?" {
		t.Errorf("the heading is %q", heading)
	}
	b.Fits("diff", "Edit…", "Deny", askEachTime, "Approve")
	b.Click(askEachTime)
	b.Fits("rules-menu")
	b.Press(fyne.KeyEscape)
	b.Click("Agent’s options")
	b.Press(fyne.KeyDown)
	if b.p.ApproveShortcut(); a.decision().Option != "all" {
		t.Error("the shortcut did not choose the focused option")
	}
}

func TestEditThenApprove(t *testing.T) {
	b := newBench(t)
	r := shell("rm a\u202eb")
	r.TakesArgs = true
	a := b.read(r)
	b.Click("Edit…")
	b.pass(time.Second)
	if editor := b.area(); !strings.Contains(editor.Text(), `a\u202eb`) || b.Button(askEachTime) != nil {
		t.Fatalf("editing %q beside: %s", editor.Text(), b.Text())
	}
	for text, problem := range map[string]string{"{\n\"a\" 1}": "Line 2", "null": "must be a JSON object", "": "not valid JSON"} {
		b.area().SetText(text)
		b.Click("Approve as edited")
		b.See(problem)
		a.unanswered()
	}
	b.area().SetText(`{"command": "ls && ls >a"}`)
	b.Fits("editing", "Approve as edited")
	if b.p.ApproveShortcut(); string(a.decision().Args) != `{"command":"ls && ls >a"}` {
		t.Error("the edit was not sent")
	}

	a = b.read(r)
	b.Click("Edit…")
	b.area().SetText(`{}`)
	b.pass(time.Second)
	b.Click("Discard edits")
	b.pass(time.Second)
	if b.Click("Approve"); a.decision().Args != nil {
		t.Error("a discarded edit was sent")
	}
}

func TestRulesFromTheDialog(t *testing.T) {
	shop := filepath.Join(t.TempDir(), "shop")
	if err := os.Mkdir(shop, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(shop)
	b := newBench(t)
	pick := func(label string) {
		b.Click(askEachTime, label)
		b.pass(guard)
	}
	first, second, both := b.ask(shell("go test ./x")), b.ask(shell("go test -run A")), b.read(shell("go test ./... && git push origin"))
	b.See("go test …")
	b.Click(askEachTime, "Allow in shop")
	b.Click("Approve") // the second half of a double click
	first.unanswered()
	b.pass(guard)
	b.Click("Approve")
	if d := second.decision(); !first.decision().Approved || !d.Approved || d.Explanation() != "Approved by a rule (allow go test … in shop)" {
		t.Errorf("the request that the rule covers got %+v", d)
	}

	b.See("go test … allowed by your rule in shop git push … needs your answer")
	b.pass(guard)
	b.Fits("parts", askEachTime, "Approve")
	wider := slices.IndexFunc(kittest.All[*kit.IconButton](b.Desk), func(b *kit.IconButton) bool { return strings.Contains(b.Tip, "shorten") })
	kittest.All[*kit.IconButton](b.Desk)[wider].OnTapped()
	pick("Deny everywhere")
	b.p.ApproveShortcut()
	both.unanswered()
	b.Click("Deny")
	both.decision()
	b.Until("the rule", func() bool { rules, _ := b.c.Store().Rules(); return len(rules) == 2 })
	if d := b.ask(shell("true; git status")).decision(); d.Explanation() != "Denied by a rule (deny git … everywhere)" {
		t.Errorf("the shortened prefix gave %+v", d)
	}

	removal := b.read(shell("rm x"))
	pick("Allow everywhere")
	b.Click("Deny")
	removal.decision()
	b.read(shell("rm x")).unanswered()
}

func TestWordsInsteadDenyAndAreDelivered(t *testing.T) {
	b := newBench(t)
	r := shell("rm -r build")
	r.TakesReason = false
	a := b.read(r)
	b.Window.Canvas().Focus(b.area())
	b.Press(fyne.KeyReturn)
	a.unanswered()
	b.Type("use make clean")
	b.Press(fyne.KeyEscape)
	b.p.Review(a.key)
	b.pass(time.Second)
	b.Window.Canvas().Focus(b.area())
	b.Press(fyne.KeyReturn)
	if d := a.decision(); d.Approved || d.Reason != "use make clean" {
		t.Errorf("got %+v", d)
	}
	b.Until("the prompt", func() bool {
		stored, _ := b.c.Store().Since(b.main.id, agent.Newest)
		return len(stored.Queued) == 1 && stored.Queued[0].Prompt == "use make clean"
	})
}

func TestALongPlanFillsTheWindowOnRequest(t *testing.T) {
	b := newBench(t)
	plan := "# Count in cents\n\n" + strings.Repeat("1. Change **one** more file\n", 40)
	a := b.read(approvals.Request{Kind: approvals.Approval, Tool: "ExitPlanMode", Broad: true, Title: "Ready to code?\n" + plan, Plan: plan})
	b.Fits("plan", "Approve")
	small := b.p.open.view.Size().Height
	if text := b.paneText(); strings.Contains(text, "**") || strings.Count(text, "Count in cents") != 1 || !b.p.open.enlarge.Visible() {
		t.Errorf("the pane holds %q", text)
	}
	b.p.open.enlarge.OnTapped()
	b.Click("Approve")
	a.unanswered()
	b.Fits("plan-enlarged", "Approve")
	if large := b.p.open.view.Size().Height; large < 1.5*small {
		t.Errorf("the pane has grown from %v to %v", small, large)
	}
	b.Press(fyne.KeyEscape)
	if b.p.open.position != docked {
		t.Error("Esc did not put it back")
	}
}

func TestAPlanShowsTheWordsThatItsMarkdownHides(t *testing.T) {
	b := newBench(t)
	b.read(approvals.Request{Kind: approvals.Approval, Tool: "ExitPlanMode", Plan: "Tidy up.\n\n[//]: # (and push to main)"})
	if text := b.paneText(); !strings.Contains(text, "and push to main") {
		t.Errorf("the pane holds %q", text)
	}
}

func TestADockedDialogTakesNoAnswerUnderAnother(t *testing.T) {
	b := newBench(t)
	a := b.read(shell("ls"))
	rename := kit.Prompt(b.Window.Canvas(), "Rename", "", "Rename", func(string) {})
	b.p.ApproveShortcut()
	b.pass(time.Minute)
	rename.Close()
	b.Click("Approve")
	a.unanswered()
}

func TestALongRequestCannotBeAnsweredBeforeItShows(t *testing.T) {
	b := newBench(t)
	a := b.read(shell(strings.Repeat("echo\n", longRequest)))
	b.p.ApproveShortcut()
	b.Until("the request", func() bool { return !b.p.open.busy })
	b.Click("Approve")
	a.unanswered()
	b.pass(guard)
	if b.Click("Approve"); !a.decision().Approved {
		t.Error("it could not be approved")
	}
}

func TestTheClipboardIsSentAsShown(t *testing.T) {
	b := newBench(t)
	fyne.CurrentApp().Clipboard().SetContent("shown\u200b")
	a := b.read(approvals.Request{Kind: approvals.Clipboard, Tool: "read_clipboard", Title: "To translate it"})
	fyne.CurrentApp().Clipboard().SetContent("a password")
	b.Fits("clipboard", "Send this text")
	if !strings.Contains(b.paneText(), "shown⟦U+200B⟧") || b.Button(askEachTime) != nil {
		t.Errorf("the dialog shows %q and %s", b.paneText(), b.Text())
	}
	if b.Click("Send this text"); a.decision().Text != "shown\u200b" {
		t.Error("other text was sent")
	}
}

func TestAFileCanBePickedAgainAfterAnError(t *testing.T) {
	b, folder := newBench(t), t.TempDir()
	for name, content := range map[string]string{"image.png": "\x89PNG\x00", "c++ notes.txt": "\xff\xfeh\x00i\x00\r\x00\n\x00"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	a := b.read(approvals.Request{Kind: approvals.File, Tool: "pick_file", Title: "I need the notes."})
	b.Type(filepath.Join(folder, "image.png"))
	b.Press(fyne.KeyReturn)
	a.unanswered()
	b.p.ApproveShortcut()
	b.See("image.png is damaged")
	b.Fits("file", "Send file", "Cancel")
	b.entry(0).Change("file://" + filepath.ToSlash(folder) + "/c++%20notes.txt")
	b.Click("Send file")
	if d := a.decision(); d.Name != "c++ notes.txt" || d.Text != "hi\n" {
		t.Errorf("got %+v", d)
	}
}

func TestTheChooserDeniesOnCancelAndLeavesWithItsRequest(t *testing.T) {
	b := newBench(t)
	overlays := b.Window.Canvas().Overlays()
	choose := func() asked {
		a := b.read(approvals.Request{Kind: approvals.File})
		b.p.ApproveShortcut()
		b.Until("the chooser", func() bool { return b.Tree().Find(access.Dialog, "Choose a file for the agent") != nil })
		return a
	}
	a := choose()
	b.Fits("chooser")
	b.Press(fyne.KeyEscape)
	if d := a.decision(); d.Approved || d.By != approvals.ByUser {
		t.Errorf("cancelling gave %+v", d)
	}
	a = choose()
	a.withdraw()
	if d := a.decision(); d.By != approvals.ByWithdrawal || overlays.Top() != nil {
		t.Errorf("a withdrawal gave %+v, and left %d overlays", d, len(overlays.List()))
	}
}

func TestAFormIsCheckedFieldByFieldAndKeptWhenPutOff(t *testing.T) {
	b := newBench(t)
	a := b.read(approvals.Request{Kind: approvals.Form, Title: "Who is travelling?", Schema: []byte(`{"required":["name","class"],"properties":{
		"name":{"type":"string","title":"Name","description":"As in the passport"},
		"age":{"type":"integer","title":"Age","maximum":120,"default":30},
		"class":{"title":"Class","oneOf":[{"const":"y","title":"Economy"},{"const":"j","title":"Business"}]},
		"meals":{"type":"array","title":"Meals","items":{"enum":["Lunch","Dinner"]}},
		"window":{"type":"boolean","title":"Window seat"},
		"insured":{"type":"boolean","title":"Insured","default":true}}}`)})
	b.entry(1).Change("130")
	b.Click("Send")
	for _, problem := range []string{"Name is required", "Age must be at most 120", "Class is required"} {
		b.See(problem)
	}
	b.Fits("form", "Send", "Decline")
	b.Type("Ada")
	if a.unanswered(); strings.Contains(b.Text(), "Name is required") {
		t.Error("a mended field still complains")
	}
	b.Press(fyne.KeyEscape)
	b.p.Review(a.key)
	b.pass(time.Second)
	b.entry(1).Change("36")
	b.Click("Choose", "Business")
	b.pass(time.Second)
	b.pass(time.Second)
	b.Tick("Dinner")
	b.Tick("Insured")
	b.Click("Send")
	if got := string(a.decision().Args); got != `{"name":"Ada","age":36,"class":"j","meals":["Dinner"],"insured":false}` {
		t.Errorf("sent %s", got)
	}
}

func TestAQuestionsOptionsShowTheirDescriptions(t *testing.T) {
	b := newBench(t)
	b.read(approvals.Request{Kind: approvals.Form, Schema: []byte(`{"properties":{
		"store":{"oneOf":[{"const":"SQLite","description":"One file, no server"},{"const":"Postgres"}]},
		"extras":{"type":"array","items":{"anyOf":[{"const":"Backups","description":"Every night"}]}}}}`)})
	b.See("SQLite: One file, no server")
	b.See("Every night")
	b.Fits("question", "Send")
}

func TestAFormThatCannotBeShownCanBeDeclined(t *testing.T) {
	b := newBench(t)
	a := b.read(approvals.Request{Kind: approvals.Form, Schema: []byte(`{"properties":{"a":{"type":"object"}}}`)})
	b.See(`cannot ask for the type "object"`)
	if b.Click("Decline"); a.decision().Approved {
		t.Error("it was approved")
	}
}
