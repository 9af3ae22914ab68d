//go:build linux

package stress

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/stream/streamtest"
	"agentdesk/storage/settings"
)

// A smallDisk holds a user's whole home folder.
type smallDisk struct{ *user }

func newSmallDisk(t *testing.T) smallDisk {
	u := newUser(t)
	if err := syscall.Mount("tmpfs", u.home, "tmpfs", 0, "size=48m"); err != nil {
		t.Skipf("only root can mount a small disk: %v", err)
	}
	t.Cleanup(func() {
		u.signalHost(syscall.SIGKILL)
		u.must(syscall.Unmount(u.home, syscall.MNT_DETACH))
	})
	u.write(settingsFile, savedAgent("coder", "acp:"+acptest.Target(t, acptest.Options{})))
	u.fillProject()
	return smallDisk{u}
}

func (d smallDisk) room() int64 {
	var disk syscall.Statfs_t
	d.must(syscall.Statfs(d.home, &disk))
	return int64(disk.Bavail) * disk.Bsize
}

// fill leaves so many bytes free.
func (d smallDisk) fill(room int64) {
	filler, err := os.Create(filepath.Join(d.home, "filler"))
	d.must(err)
	defer filler.Close()
	// The host may take some room meanwhile.
	d.await("the disk to fill", func() bool { return syscall.Fallocate(int(filler.Fd()), 0, 0, d.room()-room) == nil })
}

func (d smallDisk) makeRoom() { d.must(os.Remove(filepath.Join(d.home, "filler"))) }

var namesFullDisk = regexp.MustCompile(`(?i)is full|no space left`)

// expectFull runs a command that has to fail, and say why in few words.
func (d smallDisk) expectFull(input string, args ...string) {
	d.t.Helper()
	p := d.run(input, args...)
	_, said, _ := strings.Cut(p.stderr.String(), "agentdesk: ")
	d.t.Logf("%.40q: %.400s", args, said)
	if p.ProcessState.ExitCode() != 1 || !namesFullDisk.MatchString(said) || len(said) > 400 {
		d.t.Errorf("%.40q: %v\n%.1000s", args, p.ProcessState, &p.stderr)
	}
}

// converse runs a turn, and returns its conversation.
func (u *user) converse(args ...string) string {
	u.succeed("", append([]string{"ask"}, args...)...)
	return u.conversations()[0].ID
}

// conversations lists the newest first.
func (u *user) conversations() (list []agent.Summary) {
	u.must(json.Unmarshal([]byte(u.succeed("", "list", "--json")), &list))
	return list
}

func (u *user) expectIn(conversation, text string) {
	u.t.Helper()
	if exported := u.succeed("", "export", conversation); !strings.Contains(exported, text) {
		u.t.Errorf("%.80q is not in the conversation: %.1000s", text, exported)
	}
}

// noise is text that does not compress.
func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text() + "\n")
	}
	return text.String()
}

func TestAFullDiskRefusesAPrompt(t *testing.T) {
	d := newSmallDisk(t)
	conv := d.converse("earlier")
	d.fill(0)
	d.expectFull("", "ask", "--conversation", conv, "refused")
	d.signalHost(syscall.SIGKILL)
	d.expectFull("", "ask", "--conversation", conv, "refused")
	d.makeRoom()
	if heard := d.succeed("", "ask", "--conversation", conv, "recall"); heard != "earlier\nrecall\n" {
		t.Errorf("the agent has heard %q", heard)
	}
}

func TestAFullDiskKeepsWhatIsTypedInTheWindow(t *testing.T) {
	d := newSmallDisk(t)
	store := d.openStore()
	d.startScreen()
	window := d.openWindow(d.project, "--agent", "coder")
	d.typeText("apples")
	d.await("the draft", func() bool { return d.isStored(store, "apples") })
	d.fill(0)
	d.typeText(" and pears")
	d.press("Return")
	time.Sleep(10 * time.Second) // nothing can be stored to say that the write has failed
	if d.newestRun(store).ID != "" {
		t.Error("the prompt was sent")
	}
	d.makeRoom()
	d.await("the prompt", func() bool { return d.isStored(store, "apples and pears") })
	d.quit(window)
	if _, places := d.find(store, "apples"); places != 1 {
		t.Errorf("the prompt is stored %d times", places)
	}
}

func TestAFullDiskKeepsTheOldSettings(t *testing.T) {
	d := newSmallDisk(t)
	file, old := settings.File(filepath.Join(d.home, settingsFile)), d.read(settingsFile)
	darken := func(s *settings.Settings) error {
		s.Theme = "dark"
		return nil
	}
	d.fill(0)
	if err := file.Update(darken); !errors.Is(err, syscall.ENOSPC) || d.read(settingsFile) != old {
		t.Errorf("the save gave %v, and left %q", err, d.read(settingsFile))
	}
	d.makeRoom()
	d.must(file.Update(darken))
	if now := d.read(settingsFile); !strings.Contains(now, "dark") || !strings.Contains(now, "coder") {
		t.Errorf("the settings are now %q", now)
	}
}

func TestAFullDiskDelaysAStream(t *testing.T) {
	d := newSmallDisk(t)
	text := noise(2 << 20)
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) { r.Token(text) }})
	conv := d.converse("earlier")
	// The terminal leaves with its complaint, which would end a run that is not to be kept.
	d.write(settingsFile, savedAgent("reciter", server.Address())+"policy = 'keep'\n")
	d.fill(512 << 10)
	p := d.start("", "ask", "--agent", "reciter", "recite")
	d.await("the complaint", func() bool { return namesFullDisk.MatchString(p.stderr.String()) })
	t.Log(&p.stderr)
	d.makeRoom()
	store := d.openStore()
	d.await("the answer to be stored", func() bool { return d.newestRun(store).State == agent.Done })
	d.expectIn(d.newestRun(store).Conversation, text)
	d.expectIn(conv, acptest.Greeting)
}

func TestAFullDiskSkipsTheCheckpointBeforeATurn(t *testing.T) {
	d := newSmallDisk(t)
	conv := d.converse("earlier")
	d.write("shop/large", noise(12<<20))
	d.fill(4 << 20)
	p := d.run("", "ask", "--conversation", conv, "hello")
	t.Log(&p.stderr)
	if !p.ProcessState.Success() || !namesFullDisk.MatchString(p.stderr.String()) {
		t.Errorf("the turn ended with %v", p.ProcessState)
	}
	if room := d.room(); room < 3<<20 {
		t.Errorf("the failed checkpoint has left only %d bytes", room)
	}
	d.makeRoom()
	before := d.projectFiles()
	d.succeed("", "ask", "--conversation", conv, `raw write new "text"`)
	d.succeed("y\n", "rewind", conv)
	d.expectFiles("after a rewind", before)
}

func TestAFullDiskDelaysTheCheckpointAfterATurn(t *testing.T) {
	d := newSmallDisk(t)
	before, store := d.projectFiles(), d.openStore()
	gate := filepath.Join(t.TempDir(), "gate")
	p := d.start("", "ask", "wait "+gate)
	d.await("the turn", func() bool {
		answer, _ := store.Answer(d.newestRun(store)) // at first there is none
		return answer.Text() != ""
	})
	d.must(os.WriteFile(d.projectFile(0), []byte(noise(1<<20)), 0o600))
	d.fill(0)
	d.must(os.WriteFile(gate, nil, 0o600))
	d.await("the complaint", func() bool { return namesFullDisk.MatchString(p.stderr.String()) })
	time.Sleep(3 * time.Second)
	t.Log(&p.stderr)
	usersOwn := filepath.Join(d.project, "later")
	d.must(os.WriteFile(usersOwn, nil, 0o600))
	d.makeRoom()
	d.await("the answer to be stored", func() bool { return d.newestRun(store).State == agent.Done })
	d.succeed("y\n", "rewind", d.newestRun(store).Conversation)
	before[usersOwn] = ""
	d.expectFiles("after a rewind", before)
}

func TestAFullDiskLeavesARewindToBeFinishedOrUndone(t *testing.T) {
	for _, room := range []int64{0, 1 << 20, 3 << 20, 5 << 20} {
		t.Run(fmt.Sprint(room), func(t *testing.T) {
			d := newSmallDisk(t)
			var script []string
			for n := range 40 {
				d.must(os.WriteFile(d.projectFile(n), []byte(noise(150<<10)), 0o600))
				script = append(script, fmt.Sprintf(`write %s "short"`, d.projectFile(n)))
			}
			before := d.projectFiles()
			conv := d.converse("raw " + strings.Join(script, "\n"))
			after := d.projectFiles()
			d.fill(room)
			d.expectFull("y\n", "rewind", conv)
			if wrong := d.projectFiles().differences(before, after); len(wrong) > 0 {
				t.Errorf("neither as before nor as after: %v", wrong)
			}
			d.makeRoom()
			d.succeed("y\n", "rewind", conv)
			d.expectFiles("after a rewind", before)
			d.succeed("y\n", "rewind", conv, "--undo")
			d.expectFiles("after an undo", after)
		})
	}
}

func TestAFullDiskStopsAnImportAndABackup(t *testing.T) {
	source := newUser(t)
	source.write(settingsFile, savedAgent("imported", "stream:http://127.0.0.1:9"))
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) { r.Token(noise(700<<10), r.Prompt) }})
	var last string
	for n := range 4 {
		last = source.converse("--agent", server.Address(), fmt.Sprint("number ", n))
	}
	archive := filepath.Join(source.home, "backup.zip")
	source.succeed("", "backup", archive)

	d := newSmallDisk(t)
	d.converse("earlier")
	old := d.read(settingsFile)
	for _, room := range []int64{0, 1 << 20} {
		d.fill(room)
		d.expectFull("", "import", archive)
		if now := d.read(settingsFile); !strings.Contains(now, "coder") || room == 0 && now != old {
			t.Errorf("the settings are now %q", now)
		}
		d.makeRoom()
	}
	d.succeed("", "import", archive)
	if list := d.succeed("", "list"); strings.Count(list, "number ") != 4 || strings.Count(d.read(settingsFile), "imported") != 1 {
		t.Errorf("after the import:\n%s\n%s", list, d.read(settingsFile))
	}

	older := d.write("backup.zip", "an older backup")
	d.fill(256 << 10)
	d.expectFull("", "backup", older)
	if d.read("backup.zip") != "an older backup" || d.room() < 128<<10 {
		t.Errorf("the failed backup has replaced the older one, or left only %d bytes", d.room())
	}
	export := d.command("export", last)
	out, err := os.Create(filepath.Join(d.home, "export.md"))
	d.must(err)
	export.Stdout = out
	if err := errors.Join(export.Run(), out.Close()); err == nil || !namesFullDisk.MatchString(export.stderr.String()) {
		t.Errorf("an export ended with %v: %s", err, &export.stderr)
	}
	d.makeRoom()
	d.succeed("", "backup", older)
}
