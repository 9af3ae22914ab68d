//go:build linux

package stress

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/storage"
)

var (
	kills = flag.Int("kills", 1000, "how many processes are killed")
	seed  = flag.Uint64("seed", 1, "of the moments at which they are")
)

const (
	projectSize     = 90
	cyclesOfOneUser = 20
)

// files has the content of a project's files by their paths.
type files map[string]string

func (u *user) projectFiles() files {
	found := files{}
	u.must(filepath.WalkDir(u.project, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		content, err := os.ReadFile(path)
		found[path] = string(content)
		return err
	}))
	return found
}

// differences names the files that are in none of the wanted states.
func (f files) differences(wanted ...files) (paths []string) {
	all := maps.Clone(f)
	for _, state := range wanted {
		maps.Copy(all, state)
	}
	for path := range all {
		content, exists := f[path]
		if !slices.ContainsFunc(wanted, func(state files) bool {
			other, ok := state[path]
			return ok == exists && other == content
		}) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (u *user) expectFiles(when string, wanted files) {
	u.t.Helper()
	if wrong := u.projectFiles().differences(wanted); len(wrong) > 0 {
		u.t.Fatalf("%s, %d files are wrong, such as %s", when, len(wrong), wrong[0])
	}
}

func (u *user) projectFile(n int) string {
	return filepath.Join(u.project, fmt.Sprintf("part%d/file%02d", n/10, n))
}

func (u *user) fillProject() {
	for n := range projectSize {
		u.write(strings.TrimPrefix(u.projectFile(n), u.home), fmt.Sprintln("the user's", n))
	}
	u.commitProject()
}

// A killTrial is one user whose windows, terminals and hosts are killed.
type killTrial struct {
	*user
	store    *storage.Store
	random   *rand.Rand
	sessions string // the folder in which the agent notes its prompts
	tally    map[string]int
}

// strike kills the face, the host or both, once the moment has come or the face has ended.
func (k *killTrial) strike(during, faceName string, face *process, moment func() bool) {
	k.await("the moment", func() bool { return moment() || face.hasEnded() })
	victims := k.random.IntN(4)
	if victims > 0 && k.signalHost(syscall.SIGKILL) {
		k.tally["kills"]++
		k.tally["the host, during "+during]++
	}
	if victims == 1 && faceName == "terminal" { // it goes on with another host
		k.await("the terminal", face.hasEnded)
	} else if face.kill() {
		k.tally["kills"]++
		k.tally["a "+faceName+", during "+during]++
	}
}

// soonAfter holds from a random time after an event.
func (k *killTrial) soonAfter(event func() bool) func() bool {
	delay := time.Duration(k.random.IntN(20)) * time.Millisecond
	return func() bool {
		if !event() {
			return false
		}
		time.Sleep(delay)
		return true
	}
}

// hasChanged holds once a file is no longer as it is now.
func hasChanged(path string) func() bool {
	was, _ := os.ReadFile(path) // it may not exist
	return func() bool {
		is, _ := os.ReadFile(path)
		return string(is) != string(was)
	}
}

// script has the agent ask for something that nobody approves, and then change every file.
func (k *killTrial) script(cycle int) (prompt string) {
	lines := []string{say("Editing. "), acptest.Request("r", "session/request_permission",
		`"toolCall":{"toolCallId":"c","kind":"execute","rawInput":{"command":"make deploy"}},"options":[`+
			`{"optionId":"granted","name":"Allow","kind":"allow_once"},{"optionId":"no","name":"Reject","kind":"reject_once"}]`)}
	for n := range projectSize {
		if n > 0 && n < projectSize-1 && k.random.IntN(5) == 0 {
			lines = append(lines, "remove "+k.projectFile(n))
		} else {
			lines = append(lines, fmt.Sprintf("write %s %q", k.projectFile(n), fmt.Sprintln("cycle", cycle, "file", n)))
		}
	}
	name := fmt.Sprintf("%dend", cycle)
	k.write(name, strings.Join(lines, "\n"))
	return "play ../" + name
}

// find returns the conversation that has a prompt, and in how many places the store has it.
func (u *user) find(store *storage.Store, prompt string) (found agent.Whole, places int) {
	list, err := store.Conversations(-1)
	u.must(err)
	for _, summary := range list {
		whole, err := store.Whole(summary.ID)
		u.must(err)
		n := strings.Count(whole.Draft, prompt)
		for _, m := range whole.Messages {
			n += strings.Count(m.Text(), prompt)
		}
		for _, unsent := range whole.Unsent {
			n += strings.Count(unsent.Prompt, prompt)
		}
		if n > 0 {
			found, places = whole, places+n
		}
	}
	return found, places
}

func (u *user) isStored(store *storage.Store, prompt string) bool {
	_, places := u.find(store, prompt)
	return places > 0
}

// timesHeard counts how often the agent got a prompt.
func (k *killTrial) timesHeard(prompt string) (n int) {
	logs, _ := filepath.Glob(filepath.Join(k.sessions, "*.updates"))
	for _, log := range logs {
		text, _ := os.ReadFile(log)
		n += strings.Count(string(text), prompt)
	}
	return n
}

func (k *killTrial) killTurn(prompt string) {
	previous := k.newestRun(k.store).ID
	moments := []struct {
		during string
		event  func() bool
	}{
		{"the start", func() bool { return true }},
		{"the checkpoint before a turn", func() bool { return k.newestRun(k.store).ID != previous }},
		{"a turn", hasChanged(k.projectFile(0))},
		{"the checkpoint after a turn", hasChanged(k.projectFile(projectSize - 1))},
	}
	moment := moments[k.random.IntN(len(moments))]
	k.strike(moment.during, "terminal", k.start("", "ask", prompt), k.soonAfter(moment.event))
}

func (k *killTrial) killTurnInWindow(prompt string) {
	window := k.openWindow(k.project, "--agent", "coder")
	k.typeText(prompt)
	k.await("the draft", func() bool { return k.isStored(k.store, prompt) })
	moment := hasChanged(k.projectFile(0))
	if k.random.IntN(2) == 0 {
		moment = func() bool { return true }
	}
	k.press("Return")
	k.strike("a turn", "window", window, k.soonAfter(moment))

	k.quit(k.openWindow()) // it stores what the last one could not
	if !k.isStored(k.store, prompt) {
		k.t.Fatalf("%q was typed, and is lost", prompt)
	}
}

// settle lets a turn end, checks what is stored of it, and returns its conversation.
func (k *killTrial) settle(prompt string) string {
	k.succeed("", "list")
	conv, _ := k.find(k.store, prompt)
	if conv.ID != "" {
		k.run("", "resume", conv.ID) // it denies what waits
	}
	k.await("all runs to end", func() bool {
		unfinished, err := k.store.Runs(0)
		k.must(err)
		return len(unfinished) == 0
	})
	conv, places := k.find(k.store, prompt)
	if heard := k.timesHeard(prompt); places > 1 || heard > places {
		k.t.Fatalf("%q is stored %d times, and was heard %d times", prompt, places, heard)
	}
	if k.timesHeard("granted") > 0 {
		k.t.Fatalf("the request of %q was approved", prompt)
	}
	return conv.ID
}

// killRestore kills a rewind or an undo while files change. Each must then be in one of the two states.
func (k *killTrial) killRestore(during string, from, to files, args ...string) (changed bool) {
	pending := from.differences(to)
	moment := hasChanged(pending[k.random.IntN(1+len(pending)/4)])
	k.strike(during, "terminal", k.start("y\n", args...), moment)
	k.run("", args...) // a preview waits for a restore that is going on

	now := k.projectFiles()
	for _, path := range now.differences(from, to) {
		if filepath.Base(path) != ".agentdesk-restoring" { // the next restore clears that away
			k.t.Fatalf("after a kill during %s, %s is neither as before nor as after", during, path)
		}
	}
	if !maps.Equal(now, from) && !maps.Equal(now, to) {
		k.tally["left half done: "+during]++
	}
	return !maps.Equal(now, from)
}

// cycle kills a turn, its rewind and the undoing of that.
func (k *killTrial) cycle(n int) {
	before, prompt := k.projectFiles(), k.script(n)
	if n%10 == 5 {
		k.killTurnInWindow(prompt)
	} else {
		k.killTurn(prompt)
	}
	conv := k.settle(prompt)
	after := k.projectFiles()
	if maps.Equal(before, after) {
		return
	}
	rewind, undo := []string{"rewind", conv, "--turn", "1", "--all"}, []string{"rewind", conv, "--undo"}
	for range 2 {
		if !k.killRestore("a rewind", after, before, rewind...) {
			k.t.Fatalf("%q cannot be rewound: %s", prompt, &k.run("", rewind...).stderr)
		}
		if k.random.IntN(2) == 0 {
			k.run("y\n", rewind...) // it may have been finished
			k.expectFiles("after a rewind", before)
			k.killRestore("an undo", before, after, undo...)
		}
		k.run("y\n", undo...) // so may this
		k.expectFiles("after an undo", after)
	}
}

func TestAThousandKillsLoseNothingDoubleNothingAndApproveNothing(t *testing.T) {
	tally := map[string]int{}
	for n := uint64(0); tally["kills"] < *kills && !t.Failed(); n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			u := newUser(t)
			k := &killTrial{user: u, store: u.openStore(), random: rand.New(rand.NewPCG(*seed, n)), sessions: t.TempDir(), tally: tally}
			u.write(settingsFile, savedAgent("coder", "acp:"+acptest.Target(t, acptest.Options{Folder: k.sessions})))
			u.fillProject()
			u.startScreen()
			for cycle := range cyclesOfOneUser {
				k.cycle(cycle)
			}
			t.Logf("%d kills so far", tally["kills"])
		})
	}
	for _, what := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%s: %d", what, tally[what])
	}
}
