//go:build unix

package cli

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/agent/backends/stream/streamtest"
	"agentdesk/storage"
)

func counting(from, to int) (words []string) {
	for i := from; i < to; i++ {
		words = append(words, fmt.Sprint(i, " "))
	}
	return words
}

// storedText is the answer to a prompt, as far as the store has it.
func storedText(h *home, store *storage.Store, prompt string) string {
	runs, err := store.Runs(1000)
	h.must(err)
	for _, run := range runs {
		if run.Title == prompt {
			answer, err := store.Answer(run)
			h.must(err)
			return answer.Text()
		}
	}
	return ""
}

func recite(words []string, say func(...string), wait func(<-chan struct{}) bool) {
	for _, word := range words {
		pace := make(chan struct{})
		time.AfterFunc(20*time.Millisecond, func() { close(pace) })
		say(word)
		if !wait(pace) {
			return
		}
	}
}

// A killTrial is one user whose terminals and hosts are killed.
type killTrial struct {
	*home
	store  *storage.Store
	agents []string
	before map[string]string // by prompt, what was stored of its answer before the kill
	kept   []string          // the prompts whose terminal was left alive
}

// kill asks, and kills the terminal or the host at a random moment.
func (k *killTrial) kill(random *rand.Rand, prompt string) {
	p := k.start("ask", "--agent", k.agents[random.IntN(len(k.agents))], prompt)
	if random.IntN(3) > 0 { // or else it is hit as it starts
		agenttest.Eventually(k.t, "the prompt", func() bool { return k.has(prompt) })
	}
	time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
	k.before[prompt] = storedText(k.home, k.store, prompt)
	if random.IntN(2) == 0 {
		k.signalHost(syscall.SIGKILL)
		agenttest.Eventually(k.t, "the terminal to go on with another host", func() bool { return k.has(prompt) })
		k.kept = append(k.kept, prompt)
	}
	p.kill()
}

func (k *killTrial) has(prompt string) bool {
	list, err := k.store.Conversations(-1)
	k.must(err)
	return slices.ContainsFunc(list, func(c agent.Summary) bool { return c.Title == agent.TitleOf(prompt) })
}

// prompts denies what still waits, and then counts each stored prompt.
func (k *killTrial) prompts() map[string]int {
	k.run("", "list")
	list, err := k.store.Conversations(-1)
	k.must(err)
	count := map[string]int{}
	for _, conv := range list {
		k.run("", "resume", conv.ID)
		whole, err := k.store.Whole(conv.ID)
		k.must(err)
		for _, m := range whole.Messages {
			if m.Role == agent.User {
				count[m.Text()]++
			}
		}
		for _, unsent := range whole.Unsent {
			count[unsent.Prompt]++
		}
	}
	return count
}

// In half of the rounds the host is killed too.
func TestRandomKillsLoseNothingDoubleNothingAndApproveNothing(t *testing.T) {
	agenttest.Long(t)
	const users = 5
	words := counting(0, 20)
	whole := strings.Join(words, "")
	var heard sync.Map
	hear := func(prompt string) {
		if _, again := heard.LoadOrStore(prompt, true); again {
			t.Errorf("%q was sent twice", prompt)
		}
	}
	stream := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) {
		hear(r.Prompt)
		recite(words, r.Token, r.Wait)
	}})
	socket := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) {
		hear(r.Prompt)
		recite(words, r.Text, r.Wait)
		if r.Approve("Go on?") {
			t.Errorf("%q was approved", r.Prompt)
		}
	}})
	for user := range users {
		t.Run(fmt.Sprint(user), func(t *testing.T) {
			t.Parallel()
			h, random, made := newHome(t), rand.New(rand.NewPCG(7, uint64(user))), t.TempDir()
			k := &killTrial{home: h, store: h.store(), before: map[string]string{},
				agents: []string{stream.Address(), socket.Address(), "acp:" + acptest.Target(t, acptest.Options{})}}
			h.folder = made
			for round := range agenttest.Rounds(20) {
				k.kill(random, fmt.Sprintf("touch %d-%d", user, round))
			}
			count := k.prompts()
			for prompt, before := range k.before {
				_, sent := heard.Load(prompt)
				text := storedText(h, k.store, prompt)
				if count[prompt] > 1 || count[prompt] == 0 && (sent || slices.Contains(k.kept, prompt)) ||
					!strings.HasPrefix(text, before) || sent && !strings.HasPrefix(whole, text) {
					t.Errorf("%q is stored %d times, with the answer %q; before the kill that was %q", prompt, count[prompt], text, before)
				}
			}
			if files, err := os.ReadDir(made); len(files) > 0 || err != nil {
				t.Errorf("commands ran: %v, %v", files, err)
			}
		})
	}
}

func TestKillsOfAResumableRunDoubleNothing(t *testing.T) {
	agenttest.Long(t)
	server := sockettest.Start(t, sockettest.Options{Agent: func(r *sockettest.Run) { r.Wait(nil) }})
	h, random := newHome(t), rand.New(rand.NewPCG(8, 9))
	p := h.start("ask", "--agent", server.Address(), "count")
	agenttest.Eventually(t, "the run", func() bool { return len(server.Runs()) == 1 })
	run := server.Runs()[0]
	for round := range 10 {
		for _, word := range counting(10*round, 10*round+10) {
			run.Text(word)
			time.Sleep(time.Duration(random.IntN(50)) * time.Millisecond) // the random moment
		}
		resumes := len(server.Received("resume"))
		h.signalHost(syscall.SIGKILL)
		if round%2 == 0 { // or else the same terminal goes on
			p.kill()
			p = h.start("resume")
		}
		server.Await(t, "resume", resumes+1)
	}
	run.Done("")
	if status := p.wait(); status != 0 || p.stdout.String() != run.Answer()+"\n" || len(server.Received("run")) != 1 {
		t.Errorf("status %d, got %q, want %q", status, p.stdout.String(), run.Answer())
	}
}

func TestAHostedRunSurvivesItsLauncherButNotItsHost(t *testing.T) {
	h := newHome(t)
	p := h.start("ask", "hi")
	p.says("Thinking:")
	p.kill()
	if stdout, stderr, status := h.run("y\n\n", "resume"); status != 0 || strings.Count(stdout, "a scripted tour") != 1 || !strings.Contains(stdout, "You approved") {
		t.Errorf("status %d, stdout %q, stderr %q", status, stdout, stderr)
	}

	p = h.start("ask", "again")
	p.says("Approve?")
	store := h.store()
	agenttest.Eventually(t, "the text to be stored", func() bool { return strings.Contains(storedText(h, store, "again"), "only for show") })
	h.signalHost(syscall.SIGKILL)
	if status, doc := p.wait(), h.newest(); status != 1 || doc.State != agent.Interrupted || !strings.Contains(doc.Messages[1].Text, "only for show") {
		t.Errorf("status %d, state %s, stderr %q", status, doc.State, p.stderr.String())
	}
}

func TestAFullDiskIsReportedAndLosesNothingStored(t *testing.T) {
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) { r.Token(strings.Repeat(r.Prompt, 1<<20)) }})
	h := newHome(t)
	h.run("", "ask", "--agent", streamtest.Start(t, streamtest.Options{}).Address(), "earlier")
	earlier := h.newest().ID
	h.signalHost(syscall.SIGTERM) // the next one inherits the limit

	p := h.command("ask", "--agent", server.Address(), "x")
	p.Path, p.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 1000; exec "$@"`, "sh"}, p.Args...)
	h.must(p.Start())
	if status := p.wait(); status != 1 || !strings.Contains(p.stderr.String(), "save the answer") || p.stdout.String() == "" {
		t.Errorf("status %d, stderr %q", status, p.stderr.String())
	}
	h.signalHost(syscall.SIGTERM)
	if stdout, _, _ := h.run("", "export", earlier); !strings.Contains(stdout, "You said: earlier") || h.newest().State != agent.Interrupted {
		t.Errorf("afterwards: %q", stdout)
	}
}

func TestAHostThatCannotStartSaysWhy(t *testing.T) {
	h := newHome(t)
	// No folder can be made there. A second try may outlast the command, so it must have nothing of the test's to write in.
	h.env = append(h.env, "XDG_DATA_HOME="+os.DevNull, "XDG_STATE_HOME="+os.DevNull)
	if _, stderr, status := h.run("", "ask", "hi"); status != 1 || !strings.Contains(stderr, "cannot start: open the data folder") {
		t.Errorf("status %d, stderr %q", status, stderr)
	}
}

func TestEachPromptBringsItsOwnCertificates(t *testing.T) {
	plain, err := url.Parse(strings.TrimPrefix(streamtest.Start(t, streamtest.Options{}).Address(), "stream:"))
	h := newHome(t)
	h.must(err)
	secure := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(plain))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	if _, stderr, status := h.run("", "ask", "--agent", "stream:"+secure.URL, "hi"); status != 1 || !strings.Contains(stderr, "certificate") {
		t.Errorf("status %d, stderr %q", status, stderr)
	}
	first, trusted := h.newest().ID, filepath.Join(h.dir, "ca.pem")
	h.must(os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	h.env = append(h.env, "SSL_CERT_FILE="+trusted)
	if stdout, stderr, _ := h.run("", "ask", "--conversation", first, "again"); stdout != "You said: again\n" {
		t.Errorf("stdout %q, stderr %q", stdout, stderr)
	}
}
