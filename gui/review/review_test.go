package review

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/gui/kit/kittest"
	"agentdesk/gui/transcript"
	"agentdesk/host/hosttest"
	"agentdesk/storage/settings"
)

// A reviewer has a project whose agent runs each prompt in a shell, and a review of it.
type reviewer struct {
	*kittest.Desk
	*View
	t      testing.TB
	host   *hosttest.Desk
	folder string
	chat   string
	said   []string // notices and errors, and prompts to edit
}

func newReviewer(t testing.TB, setUp string) *reviewer {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("HOME", t.TempDir())
	program := agenttest.Scripted(func(p agenttest.Play) error {
		p.Say(p.Prompt)
		return shell(p.Config.Folder, p.Prompt[strings.LastIndexByte(p.Prompt, '\n')+1:])
	})
	program.Program = true
	r := &reviewer{Desk: kittest.New(t), t: t, folder: t.TempDir(), chat: agent.NewID()}
	r.host = hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{program}})
	r.check(setUp + "; git init -qb main; git config user.name a; git config user.email a@example.com; git add -A; git commit -qm start")
	r.host.Tell(controller.Create{Conversation: r.chat, Agent: "script:", Folder: r.folder})
	r.host.Open(r.chat)
	say := func(text string) { r.said = append(r.said, text) }
	r.View = New(Options{Canvas: r.Window.Canvas(), Controller: r.host.Controller, Pump: r.Pump,
		Settings: func() settings.Settings { return settings.Settings{} }, Conversation: func() string { return r.chat },
		DecodeImage: func(file []byte) (image.Image, error) { return png.Decode(bytes.NewReader(file)) },
		Notify:      say, EditPrompt: say, OfferUndo: func(text string, _ func()) { say(text) },
		Report: func(err error) {
			if err != nil {
				say(err.Error())
			}
		},
		Back: func() { say("back") }, Focus: func() { r.Focus() },
	})
	r.View.Hidden = false
	r.Window.SetContent(r.View)
	r.Window.Resize(fyne.NewSize(1044, 800))
	r.Frame = r.Update
	return r
}

func shell(folder, command string) error {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = folder
	return cmd.Run()
}

func (r *reviewer) check(command string) {
	r.t.Helper()
	if err := shell(r.folder, command); err != nil {
		r.t.Fatalf("%s: %v; the view has said %q", command, err, r.said)
	}
}

func (r *reviewer) play(command string) { r.host.Ended(r.chat, r.host.Say(r.chat, command)) }

func (r *reviewer) show(scope int) {
	r.Open(scope, "")
	r.Focus()
	r.settle()
}

func (r *reviewer) settle() {
	r.Until("the diffs", func() bool { return r.loaded && r.reading == 0 })
}

func (r *reviewer) hear(start string) {
	r.t.Helper()
	r.Until(start, func() bool {
		return slices.ContainsFunc(r.said, func(text string) bool { return strings.HasPrefix(text, start) })
	})
}

// down moves the cursor, and presses Enter.
func (r *reviewer) down(steps int) {
	r.Press(slices.Repeat([]fyne.KeyName{fyne.KeyDown}, steps)...)
	r.Press(fyne.KeyReturn)
}

// words is all that the box of a file says, as text.
func (r *reviewer) words(path string) string {
	var b strings.Builder
	var write func([]transcript.Item)
	write = func(items []transcript.Item) {
		for _, item := range items {
			fmt.Fprint(&b, item.Note, "|", item.Title, "|", item.Text)
			for _, action := range item.Actions {
				fmt.Fprint(&b, "[", action.Label, "]")
			}
			write(item.Children)
		}
	}
	write(r.fileItems(r.files[slices.IndexFunc(r.files, func(f *file) bool { return f.Path == path })]))
	return b.String()
}

func (r *reviewer) reads(path string, phrases ...string) {
	r.t.Helper()
	for _, phrase := range phrases {
		r.Until(phrase+" in "+r.words(path), func() bool { return strings.Contains(r.words(path), phrase) })
	}
}

func TestALineGetsACommentAndAHunkIsRevertedFromTheKeyboard(t *testing.T) {
	r := newReviewer(t, "seq 30 > a.go")
	r.play("sed -i 's/^10$/ten/; s/^25$/twenty-five/' a.go")
	r.show(LastTurn)
	r.reads("a.go", "[6 unchanged lines][Revert this hunk]", "@@ -7 +7 @@\n 7\n 8\n 9\n-10\n+ten\n", "[8 unchanged lines]", "[2 unchanged lines]")

	r.down(10) // the head, its two buttons, the gap's two and four lines come first
	r.See("Comment on line 10")
	r.Type("sed -i s/ten/TEN/ a.go")
	r.Press(fyne.KeyEscape)
	r.Press(fyne.KeyReturn) // the words are still there
	r.Fits("comment", "Save")
	r.Click("Save")
	r.Until("the dialog to close", func() bool { return r.Button("Save") == nil })
	r.reads("a.go", "+ten\nsed -i s/ten/TEN/ a.go|Your comment on line 10")
	r.down(6) // from that line: the comment, three lines, the gap and its second link
	r.hear("Reverted a hunk")
	r.reads("a.go", "Edited since", "[8 unchanged lines][Reverted]")
	r.check("grep -q ten a.go && grep -q 25 a.go")
	r.Fits("review")

	test.Tap(r.toolbar.send)
	r.hear("back")
	r.Until("the next turn", func() bool { return r.turn() == 2 })
	r.settle()
	r.reads("a.go", "-ten\n+TEN\n")
}

func TestRenamesBinariesAndPicturesShowAsSuch(t *testing.T) {
	r := newReviewer(t, "seq 9 > old; printf 'a\\0' > data; printf 'x\\r\\n' > dos; echo x > run; echo x > gone")
	picture := image.NewRGBA(image.Rect(0, 0, 120, 40))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{R: 200, A: 255}), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	source := filepath.Join(t.TempDir(), "picture")
	r.host.Must(errors.Join(png.Encode(&encoded, picture), os.WriteFile(source, encoded.Bytes(), 0o600)))
	r.play("mv old new; printf 'ab\\0' > data; echo x > dos; chmod +x run; rm gone; cp " + source + " logo.png")
	r.show(AllTurns)
	r.reads("new", "renamed from old", "The content is the same")
	r.reads("data", "binary", "[Before: 2 B]", "[After: 3 B]")
	r.reads("dos", "-x⟦U+000D⟧\n+x\n")
	r.reads("logo.png", "new, binary", "120 × 40")
	r.Fits("kinds")
	r.Type("nnnnn")
	r.settle()
	r.reads("run", "made executable")
	if r.current != 5 {
		t.Errorf("the list marks file %d", r.current)
	}
}

func TestALongReviewOpensAtItsFirstFile(t *testing.T) {
	r := newReviewer(t, "touch a")
	r.play("for f in a b c d; do seq 60 > $f; done")
	r.show(LastTurn)
	if top := r.diffs.Top(); top != 0 {
		t.Errorf("it opens at file %d", top)
	}
}

func TestARewindShowsItsPlanAndLeavesOutAnUntickedFile(t *testing.T) {
	r := newReviewer(t, "echo 1 > a; echo 1 > b; echo 1 > c; echo .env > .gitignore")
	const prompt = "for f in a b c .env; do echo 2 > $f; done"
	r.play(prompt)
	r.check("echo mine > c")
	r.show(LastTurn)
	r.Type("r")
	r.See("left as it is")
	r.See(".env (ignored)")
	r.Press(fyne.KeyDown)
	r.Type(" ")
	r.Fits("rewind", "Rewind", "Cancel")
	r.Click("Rewind, and edit the prompt")
	r.hear("Rewound 1 file. Left alone: c.")
	r.hear(prompt)
	r.check(`test "$(cat a b c .env | xargs)" = "1 2 mine 2"`)
	r.Type("u")
	r.Click("Put back")
	r.hear("Put back 1 file")
	r.check("grep -q 2 a")
}

func TestARewindTakesASparedFileOnlyOnRequest(t *testing.T) {
	r := newReviewer(t, "echo /.env > .gitignore; echo key > .env; mkdir conf")
	r.play("mv .env conf; touch new")
	r.show(LastTurn)
	r.Type("r")
	r.See("keeps conf/.env")
	r.Fits("rewind-spared", "Rewind", "Include all…", "Cancel")
	r.Click("Include all…")
	r.See("no tool call named it")
	r.Click("Rewind")
	r.hear("Rewound 2 files.")
}

func TestACommitShowsItsHooksErrorAndKeepsTheMessage(t *testing.T) {
	r := newReviewer(t, "echo 1 > a")
	r.play("echo 2 > a")
	r.check(`echo 1 > mine; printf '#!/bin/sh\necho lint failed; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	r.show(LastTurn)
	r.Type("c")
	r.See("not from this chat")
	r.Type("Use two")
	r.Click("Commit")
	r.Until("the error", func() bool { return len(kittest.All[*transcript.View](r.Desk)) > 0 })
	r.Fits("commit", "Commit")
	r.check("rm .git/hooks/pre-commit")
	r.Click("Commit")
	r.hear("Committed")
	r.check(`test "$(git log -1 --format=%s)" = "Use two" -a "$(git status -s)" = "?? mine"`)
}

func TestAWorktreeIsBroughtInOnlyWithoutConflictsAndThenRemoved(t *testing.T) {
	r := newReviewer(t, "echo 1 > a")
	r.host.Tell(controller.OrderWorktree{Conversation: r.chat, Order: &agent.WorktreeOrder{}})
	r.play("echo 2 > a; echo 2 > b")
	r.check("echo mine > a")
	r.show(AllTurns)
	r.removeWorktree()
	r.Click("Bring in…")
	r.See("Nothing is touched")
	r.Fits("bring", "Bring in")
	if !r.Button("Bring in").Disabled() {
		t.Error("a conflict does not hold up the merge")
	}
	r.Click("Cancel")
	r.check("test ! -e b && git checkout -q a")
	r.bring()
	r.Click("Bring in")
	r.hear("Brought in 2 files")
	r.removeWorktree()
	r.Click("Remove")
	r.hear("The worktree is removed")
	r.check(`test "$(cat a b | xargs)" = "2 2" -a $(git worktree list | wc -l) = 1`)
}

// BenchmarkReview times our own code and the host's, and leaves out Fyne's repaint.
func BenchmarkReview(b *testing.B) {
	for _, files := range []int{5, 500} {
		each := fmt.Sprintf("for i in $(seq %d); do seq -f \"var price$i%%g = WORD(line)\" 50 > file$i.go; done", files)
		r := newReviewer(b, strings.Replace(each, "WORD", "dollars", 1))
		r.play(strings.Replace(each, "WORD", "cents", 1))
		r.Frame = func() {}
		b.Run(fmt.Sprint("open ", files, " files"), func(b *testing.B) {
			var shown time.Duration
			for b.Loop() {
				began := time.Now()
				r.Open(LastTurn, "")
				r.Until("the first diff", func() bool { return r.loaded && r.files[0].content != nil })
				shown += time.Since(began)
				r.settle()
			}
			b.ReportMetric(float64(shown)/float64(b.N), "ns/op")
		})
		b.Run(fmt.Sprint("scroll ", files, " files"), func(b *testing.B) {
			for b.Loop() {
				if r.diffs.Top() >= files-1 {
					r.diffs.ScrollKey(fyne.KeyHome)
				}
				r.diffs.ScrollKey(fyne.KeyDown)
				b.StopTimer()
				r.settle()
				b.StartTimer()
			}
		})
	}
}

func TestACommitsSubjectEndsAtAWord(t *testing.T) {
	for title, want := range map[string]string{"Count in cents": "Count in cents", "Count in cents, everyw…": "Count in cents", "合計を直…": "合計を直"} {
		if got := commitSubject(title); got != want {
			t.Errorf("%q gives %q, want %q", title, got, want)
		}
	}
}
