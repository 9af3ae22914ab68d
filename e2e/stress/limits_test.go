//go:build linux

package stress

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/agent/backends/stream/streamtest"
	"agentdesk/agent/document/documenttest"
)

// memoryCap is for the test and for each process that it starts. patience is the cap on time.
const memoryCap = 2 << 30

// A limit is one of those in docs/reference/limits.md. try has to succeed with most, and with one more to fail with a
// text that holds beyond.
type limit struct {
	name   string
	most   int
	beyond string
	try    func(u *user, n int) error
}

// cutShort is the beyond of a limit that keeps the first so many.
const cutShort = "one too few"

// arrived is the outcome of such a try.
func arrived(got, sent int) error {
	switch got {
	case sent:
		return nil
	case sent - 1:
		return errors.New(cutShort)
	}
	return fmt.Errorf("%d of %d arrived", got, sent)
}

// capMemory holds until the end of the test.
func capMemory(t *testing.T) {
	var usual syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &usual)
	if err = errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: memoryCap, Max: usual.Max})); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Setrlimit(syscall.RLIMIT_DATA, &usual) }) // it was allowed before
}

// expect wants an error that holds a text, or no error if the text is empty.
func expect(t *testing.T, err error, text string) {
	if text == "" && err != nil {
		t.Errorf("%.500v", err)
	}
	if text != "" && (err == nil || !strings.Contains(err.Error(), text)) {
		t.Errorf("want %q, got %.500v", text, err)
	}
}

func tryBothSides(t *testing.T, limits []limit) {
	capMemory(t)
	for _, l := range limits {
		t.Run(l.name+" at the limit", func(t *testing.T) { expect(t, l.try(newUser(t), l.most), "") })
		t.Run(l.name+" past it", func(t *testing.T) { expect(t, l.try(newUser(t), l.most+1), l.beyond) })
	}
}

// failure is nil if a command has succeeded, and otherwise its last words.
func (p *process) failure() error {
	if p.ProcessState.Success() {
		return nil
	}
	said := p.stderr.String()
	return fmt.Errorf("%v: %s", p.ProcessState, said[max(0, len(said)-400):])
}

// attempt runs a command that may fail.
func (u *user) attempt(input string, args ...string) (stdout string, _ error) {
	p := u.run(input, args...)
	return p.stdout.String(), p.failure()
}

func (u *user) scriptedAgent() string { return "acp:" + acptest.Target(u.t, acptest.Options{}) }

// terseModel has room for any prompt, and answers with the length of the last message.
func (u *user) terseModel() string {
	return modeltest.Start(u.t, modeltest.Options{Context: 1 << 30, Model: func(r *modeltest.Reply) { r.Text(fmt.Sprint(len(r.Last().Text()))) }}).Address()
}

// repeated joins so many pieces, with a number in place of each #.
func repeated(piece string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(piece, "#", fmt.Sprint(i)))
	}
	return b.String()
}

func promptOf(character string) func(*user, int) error {
	return func(u *user, n int) error {
		server := streamtest.Start(u.t, streamtest.Options{Agent: func(r *streamtest.Run) { r.Token(fmt.Sprint(len(r.Prompt))) }})
		length, err := u.attempt(strings.Repeat(character, n), "ask", "--agent", server.Address(), "-")
		if err == nil && length != fmt.Sprintln(n) {
			return fmt.Errorf("%s bytes arrived", length)
		}
		return err
	}
}

func (u *user) attach(name string, content []byte, times int) error {
	args := []string{"ask", "--agent", u.terseModel(), "Read this"}
	for i := range times {
		args = append(args, "--attach", u.write(fmt.Sprint(i, name), string(content)))
	}
	_, err := u.attempt("", args...)
	return err
}

func TestLimitsOnPromptsAndAnswers(t *testing.T) {
	tryBothSides(t, []limit{
		{"a prompt", 8 << 20, "limit of 8 MiB", promptOf("x")},
		{"a prompt that JSON may escape", 8 << 20, "limit of 8 MiB", promptOf("<")},
		{"an answer", 64 << 20, "limit of 64 MiB", func(u *user, n int) error {
			answer, err := u.attempt("", "ask", "--agent", u.scriptedAgent(), fmt.Sprint("raw ", strings.Repeat("big 16000000\n", 4), "big ", n-64_000_000))
			if len(answer) < 64_000_000 {
				return fmt.Errorf("only %d bytes are kept", len(answer))
			}
			return err
		}},
		{"instructions", 64 << 10, "limit of 64 KiB", func(u *user, n int) error {
			_, err := u.attempt("", "ask", "--agent", u.terseModel(), "--instructions", strings.Repeat("x", n), "hello")
			return err
		}},
		{"mentions", 32, "at most 32", func(u *user, n int) error {
			for i := range n {
				u.write(fmt.Sprint("shop/file", i), "text")
			}
			_, err := u.attempt("", "ask", "--agent", u.terseModel(), repeated("@file# ", n))
			return err
		}},
		{"models", 5000, cutShort, func(u *user, n int) error {
			server := modeltest.Start(u.t, modeltest.Options{Models: strings.Fields(repeated("model-# ", n))})
			return arrived(strings.Count(u.succeed("", "models", "--agent", server.Address()), "model-"), n)
		}},
		{"sessions", 500, cutShort, func(u *user, n int) error {
			for i := range n {
				u.write(fmt.Sprint("sessions/", i), "An earlier prompt")
				u.write(fmt.Sprint("sessions/", i, ".cwd"), u.project)
			}
			address := "acp:" + acptest.Target(u.t, acptest.Options{Folder: filepath.Join(u.home, "sessions")})
			return arrived(strings.Count(u.succeed("", "sessions", "--agent", address), "An earlier"), n)
		}},
		{"columns", 48, cutShort, func(u *user, n int) error {
			return arrived(strings.Count(u.asWebPage(repeated("|#", n)+"|\n"+repeated("|-", n)+"|\n"), "</th>"), n)
		}},
		{"nested quotes", 32, cutShort, func(u *user, n int) error {
			return arrived(strings.Count(u.asWebPage(strings.Repeat(">", n)+" deep"), "</blockquote>"), n)
		}},
		{"footnotes", 500, cutShort, func(u *user, n int) error {
			page := u.asWebPage(repeated("word[^n#]\n\n", n) + repeated("[^n#]: note\n\n", n))
			return arrived(n-strings.Count(page, "word[^n"), n)
		}},
		{"a footnote's label", 64, cutShort, func(u *user, n int) error {
			label := "[^" + strings.Repeat("x", n) + "]"
			return arrived(1-strings.Count(u.asWebPage("word"+label+"\n\n"+label+": two words"), "word[^x"), 1)
		}},
		{"the KiB that reference links stand for", 16, cutShort, func(u *user, n int) error {
			const start = "https://example.com/"
			page := u.asWebPage(strings.Repeat("[link] and ", n) + "\n\n[link]: " + start + strings.Repeat("x", 1<<10-len(start)))
			return arrived(n-strings.Count(page, "[link]"), n)
		}},
	})
}

// The exact size is tried on the reader of server-sent events, in agent/wire.
func TestLimitsOnWholeMiBOfAnEvent(t *testing.T) {
	answered := func(u *user, address, prompt string, size int) error {
		answer, err := u.attempt("", "ask", "--agent", address, prompt)
		if err != nil {
			return err
		}
		return arrived(strings.Count(answer, "x"), size)
	}
	tryBothSides(t, []limit{
		{"over ACP", 31, "limit of 32 MiB", func(u *user, n int) error {
			return answered(u, u.scriptedAgent(), fmt.Sprint("raw big ", n<<20), n<<20)
		}},
		{"over a WebSocket", 31, "limit of 32 MiB", func(u *user, n int) error {
			server := sockettest.Start(u.t, sockettest.Options{Agent: func(r *sockettest.Run) { r.Text(strings.Repeat("x", n<<20)) }})
			return answered(u, server.Address(), "hello", n<<20)
		}},
		{"from Ollama", 31, "limit of 32 MiB", func(u *user, n int) error {
			server := modeltest.Start(u.t, modeltest.Options{Dialect: modeltest.Ollama, Model: func(r *modeltest.Reply) { r.Text(strings.Repeat("x", n<<20)) }})
			return answered(u, server.Address(), "hello", n<<20)
		}},
	})
}

// asWebPage exports a conversation with this answer.
func (u *user) asWebPage(answer string) string {
	server := streamtest.Start(u.t, streamtest.Options{Agent: func(r *streamtest.Run) { r.Token(answer) }})
	return u.succeed("", "export", u.converse("--agent", server.Address(), "hello"), "--format", "html")
}

func TestLimitsOnAttachments(t *testing.T) {
	tryBothSides(t, []limit{
		{"their number", 8, "at most 8", func(u *user, n int) error { return u.attach(".txt", []byte("text"), n) }},
		{"a file", 20 << 20, "limit of 20 MiB", func(u *user, n int) error { return u.attach(".txt", bytes.Repeat([]byte("x"), n), 1) }},
		{"the text of a document", 20 << 20, "more text than the limit of 20 MiB", func(u *user, n int) error {
			return u.attach(".docx", documenttest.WordParts("<w:p><w:r><w:t>"+strings.Repeat("x", n)+"</w:t></w:r></w:p>").Zip(), 1)
		}},
		{"the text of a file in UTF-16", 20 << 20, "more text than the limit of 20 MiB", func(u *user, n int) error {
			const mark, euro, x = "\xff\xfe", "\xac\x20", "x\x00" // the euro sign takes three bytes as UTF-8
			return u.attach(".txt", []byte(mark+strings.Repeat(euro, n/3)+strings.Repeat(x, n%3)), 1)
		}},
		{"memory, in steps of 7 million nodes of about 90 bytes", 1, "limit of 1024 MiB of memory", func(u *user, n int) error {
			return u.attach(".docx", documenttest.WordParts("<w:p><w:r><w:t>text</w:t></w:r></w:p>"+strings.Repeat("<a/> ", n*3_500_000)).Zip(), 1)
		}},
		{"pages", 5000, "limit of 5000 pages", func(u *user, n int) error {
			pages := make([]string, n)
			pages[0] = documenttest.Line(72, 700, "The first page")
			return u.attach(".pdf", documenttest.PDF(pages...), 1)
		}},
		{"whole MiB unpacked, beside some bytes", 255, "limit of 256 MiB", func(u *user, n int) error {
			padding := strings.Repeat("<w:p/>"+strings.Repeat(" ", 1<<20-len("<w:p/>")), n)
			return u.attach(".docx", documenttest.WordParts("<w:p><w:r><w:t>text</w:t></w:r></w:p>"+padding).Zip(), 1)
		}},
		{"rows of 10,000 pixels", 12_000, "limit of 120 megapixels", func(u *user, n int) error {
			var picture bytes.Buffer
			u.must((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&picture, image.NewGray(image.Rect(0, 0, 10_000, n))))
			return u.attach(".png", picture.Bytes(), 1)
		}},
	})
}

// sparse makes a file of zeros that takes no room.
func (u *user) sparse(name string, size int) { u.must(os.Truncate(u.write(name, ""), int64(size))) }

// recorded runs a turn that changes a file, and fails with any note on what its checkpoint lacks.
func (u *user) recorded(path string) error {
	p := u.run("", "ask", "--agent", u.scriptedAgent(), fmt.Sprintf(`raw write %s "new"`, path))
	if said := p.stderr.String(); !strings.Contains(said, "Turn 1: 1 file changed") {
		return errors.New(said[max(0, len(said)-400):])
	}
	return nil
}

// expired reports whether a turn's checkpoint goes at the next turn, after some change to it or to the folder.
func (u *user) expired(age time.Duration, sizeOfOthers int) error {
	u.must(u.recorded("file"))
	store := u.openStore()
	first := u.newestRun(store).Conversation
	list, err := store.Checkpoints(first)
	u.must(err)
	for i := range list {
		list[i].Created = time.Now().Add(-age)
	}
	u.must(store.SaveCheckpoints(first, list...))
	u.sparse(".local/share/agentdesk/checkpoints/other/pack", sizeOfOthers)
	u.must(u.recorded("another"))
	time.Sleep(5 * time.Second) // they are tidied in the background, and nothing says when that is over
	if list, err = store.Checkpoints(first); len(list) == 0 {
		return errors.Join(errors.New("it is gone"), err)
	}
	return nil
}

func TestLimitsOnCheckpoints(t *testing.T) {
	tryBothSides(t, []limit{
		{"a file", 20 << 20, "cannot cover large", func(u *user, n int) error {
			u.sparse("shop/large", n)
			return u.recorded("large")
		}},
		{"their age in hours, less a minute", 30 * 24, "it is gone", func(u *user, n int) error { return u.expired(time.Duration(n)*time.Hour-time.Minute, 0) }},
		{"whole MiB of all, beside some bytes", 5<<10 - 1, "it is gone", func(u *user, n int) error { return u.expired(0, n<<20) }},
		{"the output of a set-up", 1 << 20, cutShort, func(u *user, n int) error {
			u.fillProject()
			u.write(settingsFile, fmt.Sprintf("[[worktrees]]\nproject = %q\nsetup = %q\n", u.project, fmt.Sprintf(`head -c %d /dev/zero | tr '\0' '~'`, n)))
			var doc struct{ Messages []agent.Message }
			conv := u.converse("--worktree", "--agent", u.scriptedAgent(), "hello")
			u.must(json.Unmarshal([]byte(u.succeed("", "export", conv, "--format", "json")), &doc))
			output := doc.Messages[1].Parts[0].Tool.Output
			return arrived(strings.Count(output, "~"), n)
		}},
		{"files in a review", 5000, cutShort, func(u *user, n int) error {
			u.converse("--agent", u.scriptedAgent(), "play "+u.write("script", repeated("write # \"new\"\n", n)))
			store := u.openStore()
			detail, err := store.CheckpointDetail(u.newestRun(store).ID)
			u.must(err)
			return arrived(len(detail.Changed), n)
		}},
		{"a folder's size", 2 << 30, "more than 2.0 GiB", func(u *user, n int) error {
			for i := 0; n > 0; i++ {
				u.sparse(fmt.Sprint("shop/file", i), min(n, 16<<20))
				n -= 16 << 20
			}
			return u.recorded("file0")
		}},
		{"a folder's files", 200_000, "more than 200,000 files", func(u *user, n int) error {
			u.createFiles(u.project, n)
			return u.recorded("0")
		}},
	})
}

// createFiles makes empty ones, named by their numbers.
func (u *user) createFiles(folder string, n int) {
	u.must(os.MkdirAll(folder, 0o700))
	for i := range n {
		u.must(syscall.Mknod(filepath.Join(folder, fmt.Sprint(i)), syscall.S_IFREG|0o600, 0))
	}
}

const claudeChat = `{"uuid":"1","chat_messages":[{"sender":"human","text":"hello"}]}`

func (u *user) imported(path string) error {
	report, err := u.attempt("", "import", path)
	if err != nil || strings.Contains(report, "Skipped") {
		return errors.Join(errors.New(report), err)
	}
	return nil
}

func TestLimitsOnImports(t *testing.T) {
	tryBothSides(t, []limit{
		{"all files", 8 << 30, "limit of 8 GiB", func(u *user, n int) error {
			u.sparse("export/film", n-len(claudeChat))
			return u.imported(filepath.Dir(u.write("export/chat.json", claudeChat)))
		}},
		{"a conversation", 256 << 20, "limit of 256 MiB", func(u *user, n int) error {
			return u.imported(u.write("chat.json", "[{"+strings.Repeat(" ", n-len(claudeChat))+claudeChat[1:]+"]"))
		}},
		{"ZIPs in each other", 3, "limit of 3 ZIP", func(u *user, n int) error {
			name, content := "chat.json", []byte(claudeChat)
			for range n {
				var archive bytes.Buffer
				w := zip.NewWriter(&archive)
				file, err := w.Create(name)
				u.must(err)
				_, err = file.Write(content)
				u.must(errors.Join(err, w.Close()))
				name, content = "export.zip", archive.Bytes()
			}
			return u.imported(u.write(name, string(content)))
		}},
	})
}
