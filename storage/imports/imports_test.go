package imports_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"agentdesk/agent"
	"agentdesk/host/hosttest"
	"agentdesk/storage/imports"
)

func sample(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// zipped takes names and contents in turn.
func zipped(files ...string) string {
	var archive bytes.Buffer // which takes every write
	w := zip.NewWriter(&archive)
	for i := 0; i < len(files); i += 2 {
		entry, _ := w.Create(files[i])
		_, _ = entry.Write([]byte(files[i+1]))
	}
	_ = w.Close()
	return archive.String()
}

type desk struct {
	*hosttest.Desk
	t testing.TB
}

func newDesk(t testing.TB) desk { return desk{hosttest.Open(t, hosttest.Options{}), t} }

func (d desk) try(content string) (imports.Report, error) {
	path := filepath.Join(d.t.TempDir(), "export")
	d.Must(os.WriteFile(path, []byte(content), 0o600))
	return imports.Import(d.t.Context(), d.Settings, d.Paths.Data, []string{path}, func(float64) {})
}

func (d desk) imports(content, want string) {
	d.t.Helper()
	if report, err := d.try(content); err != nil || report.String() != want {
		d.t.Errorf("%v %+v %v; want %s", report, report.Skipped, err, want)
	}
}

// outline gives a line for each shown message of every conversation.
func (d desk) outline() string {
	var b strings.Builder
	list, err := d.Store().Conversations(-1)
	d.Must(err)
	for _, conv := range list {
		fmt.Fprintf(&b, "%s (%s)\n", conv.Title, conv.Agent)
		page, err := d.Store().Page(conv.ID, 1<<62, -1)
		d.Must(err)
		for _, e := range page {
			fmt.Fprintf(&b, "%s of %d:", e.Role, len(e.Versions))
			for _, p := range e.Parts {
				switch {
				case p.Tool != nil:
					fmt.Fprintf(&b, " %s%s=%s", p.Tool.Name, p.Tool.Args, p.Tool.Output)
				case p.File != nil:
					f, err := d.Store().WithData(conv.ID, *p.File)
					d.Must(err)
					fmt.Fprintf(&b, " %s=%q", f.Name, f.Data)
				default:
					fmt.Fprintf(&b, " %s %q", p.Kind, p.Text+p.Plain())
				}
			}
			b.WriteString("\n")
		}
	}
	return b.String()
}

const (
	fromChatGPT = `Soup (ChatGPT (imported))
user of 1: pot.png="PNG" text "How long for lentils?"
assistant of 2: thinking "Kind\nRed ones." python"print(20)"=20 text "About 20 minutes, says Julia Child. ([Tips](https://example.com/t))"
user of 1: text "Café too?"
assistant of 1: data "hologram: {\"content_type\":\"hologram\"}"
`
	fromClaude = `Sum up the notes. (Claude (imported))
user of 1: notes.txt="tea 3" text "Sum up the notes."
assistant of 2: thinking "Add them." add{"n":3}=3 text "It is 3." text "\n\nSum\n\n` + "```python\\nprint(3)\\n```" + `"
`
)

func TestExportsAreReadInEveryWrapping(t *testing.T) {
	gpt, claude := sample(t, "chatgpt.json"), sample(t, "claude.json")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(claude)
	one := strings.TrimSpace(claude)
	for name, content := range map[string]string{
		"a list": claude, "wrapped": `{"version":[1],"conversations":` + claude + `}`, "alone": one[1 : len(one)-1], "UTF-16": utf16,
		"a BOM and CRLF": "\ufeff" + strings.ReplaceAll(claude, "\n", "\r\n"),
		"a ZIP":          zipped("users.json", `[{"uuid":"u"}]`, "data/conversations.json", claude, "__MACOSX/._conversations.json", "\x00"),
	} {
		d := newDesk(t)
		if d.imports(content, "Imported 1, updated 0, already here 0, skipped 0."); d.outline() != fromClaude {
			t.Errorf("%s:\n%s", name, d.outline())
		}
	}

	d := newDesk(t)
	nested := zipped("Online Activity/Conversations.zip", zipped("conversations-000.json", gpt, "user.json", `{"id":"u"}`),
		"Online Activity/Files.zip", zipped("file_01.dat", "PNG", "conversation_asset_file_names.json", `{"file_01.dat":"uploads/pot.png"}`))
	d.imports(nested, "Imported 1, updated 0, already here 0, skipped 1.")
	if d.imports(nested, "Imported 0, updated 0, already here 1, skipped 1."); d.outline() != fromChatGPT {
		t.Errorf("the store has:\n%s", d.outline())
	}
}

func TestALaterExportAddsAndNeverEmpties(t *testing.T) {
	d, claude := newDesk(t), sample(t, "claude.json")
	d.imports(claude, "Imported 1, updated 0, already here 0, skipped 0.")
	later := strings.NewReplacer(`"It is 3."`, `""`, `"chat_messages": [`,
		`"chat_messages": [{"uuid":"m4","sender":"human","parent_message_uuid":"m3","created_at":"2026-04-01T00:00:00Z","text":"Thanks"},`).Replace(claude)
	if d.imports(later, "Imported 0, updated 1, already here 0, skipped 0."); d.outline() != fromClaude+`user of 1: text "Thanks"`+"\n" {
		t.Errorf("the store has:\n%s", d.outline())
	}
}

func TestAnExportOfOursWithoutATitleIsListed(t *testing.T) {
	d := newDesk(t)
	d.imports(`{"agentdesk":1,"id":"x","agent":"demo","title":null,"messages":[{"id":"m","role":"user","parts":[{"type":"text","text":"Hi"}]}]}`,
		"Imported 1, updated 0, already here 0, skipped 0.")
	if !strings.HasPrefix(d.outline(), "Hi (") {
		t.Errorf("the store has:\n%s", d.outline())
	}
}

func TestABlankMessageKeepsItsPlace(t *testing.T) {
	export := func(texts ...string) string {
		var messages []string
		for i, text := range texts {
			messages = append(messages, fmt.Sprintf(`{"uuid":"m%d","sender":%q,"text":%q}`, i, []string{"human", "assistant"}[i%2], text))
		}
		return fmt.Sprintf(`{"uuid":"c","updated_at":"2026-03-0%dT00:00:00Z","chat_messages":[%s]}`, len(texts), strings.Join(messages, ","))
	}
	d := newDesk(t)
	d.imports(export("", "Hi", "Q1", "A1"), "Imported 1, updated 0, already here 0, skipped 0.")
	d.imports(export("", "Hi", "Q1", "", "Q2", "", "Q3", ""), "Imported 0, updated 1, already here 0, skipped 0.")
	if d.outline() != `Hi (Claude (imported))
assistant of 1: text "Hi"
user of 1: text "Q1"
assistant of 1: text "A1"
user of 1: text "Q2"
user of 1: text "Q3"
` {
		t.Errorf("the store has:\n%s", d.outline())
	}
}

func TestABlankChatGPTMessageKeepsItsPlace(t *testing.T) {
	d, byUser := newDesk(t), `"author":{"role":"user"}`
	d.imports(reply("a2", node("a1", "q", "A1", byAssistant), node("q2", "a1", "Q2", byUser), node("a2", "q2", "A2", byAssistant)),
		"Imported 1, updated 0, already here 0, skipped 0.")
	d.imports(reply("q3", node("a1", "q", "A1", byAssistant), node("q2", "a1", "", byUser), node("a2", "q2", "", byAssistant), node("q3", "a2", "Q3", byUser)),
		"Imported 0, updated 1, already here 0, skipped 0.")
	if !strings.HasSuffix(d.outline(), `
assistant of 1: text "A1"
user of 1: text "Q2"
assistant of 1: text "A2"
user of 1: text "Q3"
`) {
		t.Errorf("the store has:\n%s", d.outline())
	}
}

// reply is a ChatGPT export of a question "q" and these nodes. The more nodes, the later it is.
func reply(current string, nodes ...string) string {
	return fmt.Sprintf(`{"id":"g","update_time":%d,"current_node":%q,"mapping":{%s,%s}}`, 1760000000+len(nodes), current,
		node("q", "", "Q", `"author":{"role":"user"}`), strings.Join(nodes, ","))
}

func node(id, parent, text, members string) string {
	return fmt.Sprintf(`%q:{"parent":%q,"message":{"content":{"parts":[%q]},%s}}`, id, parent, text, members)
}

const byAssistant = `"author":{"role":"assistant"}`

func TestAReplyThatForksLaterHasTwoWholeVersions(t *testing.T) {
	call := node("c", "q", "1", byAssistant+`,"recipient":"wood"`)
	ash, oak := node("r1", "c", "ash", `"author":{"role":"tool"}`), node("r2", "c", "oak", `"author":{"role":"tool"}`)
	for current, want := range map[string]string{"r1": "ash", "r2": "oak"} {
		d := newDesk(t)
		d.imports(reply("r1", call, ash), "Imported 1, updated 0, already here 0, skipped 0.")
		d.imports(reply(current, call, ash, oak), "Imported 0, updated 1, already here 0, skipped 0.")
		if !strings.HasSuffix(d.outline(), `"Q"`+"\nassistant of 2: wood1="+want+"\n") {
			t.Errorf("the store has:\n%s", d.outline())
		}
	}
}

func TestAResultJoinsTheCallOfItsName(t *testing.T) {
	d := newDesk(t)
	d.imports(reply("r", node("c1", "q", "1", byAssistant+`,"recipient":"web"`), node("c2", "c1", "2", byAssistant+`,"recipient":"python"`),
		node("r", "c2", "4", `"author":{"role":"tool","name":"python"}`)), "Imported 1, updated 0, already here 0, skipped 0.")
	if !strings.HasSuffix(d.outline(), " web1= python2=4\n") {
		t.Errorf("the store has:\n%s", d.outline())
	}
}

func TestOneBadConversationStopsNothing(t *testing.T) {
	good := func(id string) string {
		return `{"uuid":"` + id + `","chat_messages":[{"sender":"human","text":"a ] \" }"}]}`
	}
	cycle := `{"id":"c","mapping":{"a":{"parent":"b","message":{"author":{"role":"user"},"content":{"parts":["x"]}}},"b":{"parent":"a"}}}`
	report, err := newDesk(t).try(`[` + good("1") + `,{"uuid": nope},null,{"name":"Latin ` + "\xe9" + `","chat_messages":[]},` + cycle +
		`,{"agentdesk":1,"id":"x","messages":[{"id":"m","role":"user","parts":[{"type":"tool"}]}]},` + good("2") + `,{"uuid":"cut`)
	reasons := fmt.Sprint(report.Skipped)
	for _, want := range []string{"not valid JSON", "not UTF-8", "lacks its content", "ends too early"} {
		if err != nil || report.Imported != 3 || !strings.Contains(reasons, want) {
			t.Errorf("want %q; got %v %s %v", want, report, reasons, err)
		}
	}
}

func TestWhatIsNoExportIsRefusedByName(t *testing.T) {
	for want, content := range map[string]string{
		"no conversation":    `[]`,
		"neither JSON":       "<html>",
		"list of downloads":  `{"data_files":[{"export_url":"https://example.com/a.zip"}]}`,
		"as a ZIP":           zipped("conversations.json", "[]")[:40],
		"limit of 3 ZIP":     zipped("a.zip", zipped("b.zip", zipped("c.zip", zipped()))),
		"a newer AgentDesk":  `{"agentdesk":2}`,
		"limit of 8 GiB, un": declaring(imports.MaxUnpacked + 1),
	} {
		if _, err := newDesk(t).try(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q; got %v", want, err)
		}
	}
}

func TestAZipInAZipOpensBeforeThereIsADataFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "export.zip")
	if err := os.WriteFile(path, []byte(zipped("inner.zip", zipped("conversations.json", "[]"))), 0o600); err != nil {
		t.Fatal(err)
	}
	source, err := imports.Open(t.Context(), []string{path}, filepath.Join(t.TempDir(), "data"))
	if err != nil {
		t.Fatal(err)
	}
	source.Close()
}

func declaring(size uint64) string {
	var archive bytes.Buffer // which takes every write
	w := zip.NewWriter(&archive)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "conversations.json", Method: zip.Deflate, UncompressedSize64: size})
	_ = w.Close()
	return archive.String()
}

// many is an export of about that many megabytes, whose conversations have 40 messages of usual length.
func many(megabytes int) string {
	var b strings.Builder
	for c := 0; b.Len() < megabytes<<20; c++ {
		fmt.Fprintf(&b, `,{"id":"c%d","title":"Chat %[1]d","create_time":1760000000.5,"current_node":"n40","mapping":{"n0":{"id":"n0","parent":null,"message":null}`, c)
		for n := 1; n <= 40; n++ {
			role, words := agent.User, 20
			if n%2 == 0 {
				role, words = agent.Assistant, 250
			}
			fmt.Fprintf(&b, `,"n%d":{"id":"n%[1]d","parent":"n%d","children":["n%d"],"message":{"id":"n%[1]d","author":{"role":%[4]q,"name":null,"metadata":{}},`+
				`"create_time":1760000001.25,"update_time":null,"content":{"content_type":"text","parts":[%q]},"status":"finished_successfully","end_turn":true,"weight":1,`+
				`"metadata":{"model_slug":"model-x","finish_details":{"type":"stop","stop_tokens":[200002]},"citations":[],"content_references":[]},"recipient":"all"}}`,
				n, n-1, n+1, role, strings.Repeat(fmt.Sprint("w", c*n%9973, " "), words))
		}
		b.WriteString("}}")
	}
	return "[" + b.String()[1:] + "]"
}

func TestCancellingKeepsWhatIsStored(t *testing.T) {
	d, path := newDesk(t), filepath.Join(t.TempDir(), "conversations.json")
	d.Must(os.WriteFile(path, []byte(many(13)), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	report, err := imports.Import(ctx, d.Settings, d.Paths.Data, []string{filepath.Dir(path)}, func(float64) { cancel() })
	if list, _ := d.Store().Conversations(-1); !errors.Is(err, context.Canceled) || len(list) != report.Imported || len(list) == 0 {
		t.Errorf("%v %v, and the store has %d", report, err, len(list))
	}
}

func BenchmarkImport(b *testing.B) {
	for _, megabytes := range []int{20, 200} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "export.zip")
			if err := os.WriteFile(path, []byte(zipped("conversations.json", many(megabytes))), 0o600); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(megabytes) << 20)
			for b.Loop() {
				d := newDesk(b)
				_, err := imports.Import(b.Context(), d.Settings, d.Paths.Data, []string{path}, func(float64) {})
				d.Must(err)
			}
		})
	}
}

func FuzzImport(f *testing.F) {
	f.Add(sample(f, "chatgpt.json"))
	f.Add(sample(f, "claude.json"))
	f.Add(`{"conversations":[{"agentdesk":1,"id":"x","messages":[{"id":"m","role":"user","parts":[{"type":"text","text":"a"}]}]}]}`)
	path := filepath.Join(f.TempDir(), "export")
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		source, err := imports.Open(t.Context(), []string{path}, filepath.Dir(path))
		if err != nil {
			return
		}
		defer source.Close()
		_ = source.Each(t.Context(), func(item imports.Item) error { // most inputs have no conversation
			if item.Conversation == nil {
				return nil
			}
			for _, m := range item.Conversation.Messages {
				if _, err := json.Marshal(m); errors.Join(err, m.Check()) != nil {
					t.Errorf("a message cannot be stored or shown: %v, %v", err, m.Check())
				}
			}
			return nil
		})
	})
}
