//go:build linux

package stress

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/storage"
)

var minutes = flag.Int("minutes", 60, "how long the window is used")

const (
	turnInterval  = 12 * time.Second
	chunkInterval = 100 * time.Millisecond
	chunkSize     = 150
	turnsInAChat  = 12
)

// A sample is what a process holds at one time.
type sample struct{ megabytes, threads, files int }

func (u *user) sample(pid int) (s sample) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	u.must(err)
	for line := range strings.Lines(string(status)) {
		_, _ = fmt.Sscanf(line, "RssAnon: %d", &s.megabytes) // most lines are neither
		_, _ = fmt.Sscanf(line, "Threads: %d", &s.threads)
	}
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	u.must(err)
	s.megabytes /= 1024 // it was in kilobytes
	s.files = len(files)
	return s
}

func median(samples []sample, figure func(sample) int) int {
	var figures []int
	for _, s := range samples {
		figures = append(figures, figure(s))
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

// checkFlat compares the second quarter of the samples with the last. Caches fill during the first.
func checkFlat(t *testing.T, name string, samples []sample) {
	quarter := max(len(samples)/4, 1)
	for what, figure := range map[string]func(sample) int{
		"MB":         func(s sample) int { return s.megabytes },
		"threads":    func(s sample) int { return s.threads },
		"open files": func(s sample) int { return s.files },
	} {
		early, late := median(samples[quarter:2*quarter], figure), median(samples[len(samples)-quarter:], figure)
		t.Logf("the %s: %d %s, and later %d", name, early, what, late)
		if late > early+early/10+4 {
			t.Errorf("the %s grew from %d %s to %d", name, early, what, late)
		}
	}
}

// richAnswer is Markdown that differs each time, so that no cache can hold all of it.
func richAnswer() (chunks []string) {
	word := func() string { return fmt.Sprintf("%x", rand.Uint32()) }
	var b strings.Builder
	fmt.Fprintf(&b, "## The total of %s\n\n", word())
	for range 4 {
		fmt.Fprintf(&b, "The **cart** adds `%s` to %s before it rounds, so [the receipt](https://example.com/%s) is off by $x_{%d}^2$ cents.\n\n", word(), word(), word(), rand.IntN(1000))
	}
	fmt.Fprintf(&b, "```%s\n", []string{"go", "js", "python", "sh"}[rand.IntN(4)])
	for range 12 {
		fmt.Fprintf(&b, "total_%s = round(price * %d, \"%s\")\n", word(), rand.IntN(1000), word())
	}
	b.WriteString("```\n\n| Item | Price | Note |\n|---|--:|---|\n")
	for range 6 {
		fmt.Fprintf(&b, "| %s | %d | *%s* |\n", word(), rand.IntN(1000), word())
	}
	fmt.Fprintf(&b, "\n$$\\sum_{i=1}^{%d} \\frac{\\sqrt{p_i}}{%d}$$\n\n- Check %s\n- Round once\n", rand.IntN(1000), rand.IntN(1000), word())
	for chunk := range slices.Chunk([]byte(b.String()), chunkSize) {
		chunks = append(chunks, string(chunk))
	}
	return chunks
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func say(text string) string {
	return acptest.Update(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":` + quote(text) + `}}`)
}

// editScript makes the scripted agent ask leave for an edit, make it, and explain it.
func editScript(turn int, path string) string {
	id, content := fmt.Sprint("edit", turn), strings.Join(richAnswer(), "")
	call := fmt.Sprintf(`"toolCallId":%q,"kind":"edit","title":"Edit","content":[{"type":"diff","path":%q,"oldText":"old","newText":%s}]`, id, path, quote(content))
	lines := []string{
		acptest.Update(`{"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"Let me look."}}`),
		acptest.Update(`{"sessionUpdate":"tool_call",` + call + `}`),
		acptest.Request(id, "session/request_permission", `"toolCall":{`+call+`},"options":[`+
			`{"optionId":"yes","name":"Allow","kind":"allow_once"},{"optionId":"no","name":"Reject","kind":"reject_once"}]`),
		"await",
		"write " + path + " " + quote(content),
		acptest.Update(`{"sessionUpdate":"tool_call_update","toolCallId":"` + id + `","status":"completed"}`),
	}
	for _, chunk := range richAnswer() {
		lines = append(lines, say(chunk), "pause "+chunkInterval.String())
	}
	return strings.Join(lines, "\n")
}

// takeTurn sends a prompt in the conversation on screen, and approves what it asks.
func (u *user) takeTurn(store *storage.Store, turn int) {
	u.write("turn", editScript(turn, filepath.Join(u.project, fmt.Sprintf("part%d.md", turn%10))))
	previous := u.newestRun(store).ID
	u.press("Escape", "ctrl+l")
	u.typeText("play ../turn")
	u.press("Return")
	u.await("the run", func() bool { return u.newestRun(store).ID != previous })
	u.await("the answer", func() bool {
		time.Sleep(time.Second)
		u.press("ctrl+shift+y")
		return u.newestRun(store).State != agent.Running
	})
	if run := u.newestRun(store); run.State != agent.Done {
		u.t.Errorf("turn %d is %s: %v", turn, run.State, run.Failure)
	}
}

// lookAround opens one of the window's other views, and leaves it again.
func (u *user) lookAround(turn int) {
	tours := [][]string{
		{"ctrl+shift+d", "n", "Down", "Escape"},
		{"ctrl+f", "c", "a", "r", "t", "Return", "Escape"},
		{"ctrl+shift+f", "r", "o", "u", "n", "d", "ctrl+a", "BackSpace"},
		{"ctrl+comma", "Escape", "F1", "Escape"},
		{"ctrl+Next", "ctrl+Next", "Prior", "Prior", "ctrl+End"},
		{"ctrl+k", "t", "h", "Escape", "ctrl+r", "Escape"},
		{"ctrl+Prior", "ctrl+shift+d", "Escape"},
	}
	for _, key := range tours[turn%len(tours)] {
		u.press(key)
		time.Sleep(400 * time.Millisecond)
	}
}

func TestMemoryIsFlatThroughAnHourOfMixedUse(t *testing.T) {
	model := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) {
		r.Think("Let me look.")
		for _, chunk := range richAnswer() {
			r.Text(chunk)
			time.Sleep(chunkInterval)
		}
	}})
	u := newUser(t)
	u.write(settingsFile, savedAgent("coder", "acp:"+acptest.Target(t, acptest.Options{}))+savedAgent("model", model.Address()))
	for i := range 200 {
		u.write(fmt.Sprintf("shop/src/file%d.md", i), strings.Join(richAnswer(), ""))
	}
	u.commitProject()
	u.startScreen()
	store := u.openStore()
	window := u.openWindow(u.project, "--agent", "coder")
	time.Sleep(turnInterval)

	var ofWindow, ofHost []sample
	start, host := time.Now(), u.hostPID()
	pace := time.NewTicker(turnInterval)
	defer pace.Stop()
	for turn := 1; len(ofWindow) < *minutes; turn++ {
		u.takeTurn(store, turn)
		u.lookAround(turn)
		if turn%turnsInAChat == 0 {
			u.succeed("", u.project, "--agent", []string{"coder", "model"}[turn/turnsInAChat%2])
			time.Sleep(turnInterval / 4)
		}
		<-pace.C
		for len(ofWindow) < int(time.Since(start).Minutes()) {
			ofWindow, ofHost = append(ofWindow, u.sample(window.Process.Pid)), append(ofHost, u.sample(host))
			t.Logf("minute %d, turn %d: window %+v, host %+v", len(ofWindow), turn, ofWindow[len(ofWindow)-1], ofHost[len(ofHost)-1])
		}
	}
	checkFlat(t, "window", ofWindow)
	checkFlat(t, "host", ofHost)
}
