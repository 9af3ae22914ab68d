//go:build unix

package cli

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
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
			answer, _, err := store.Answer(run.ID)
			h.must(err)
			return answer.Text()
		}
	}
	return ""
}

func recite(r *streamtest.Run, words []string) {
	for _, word := range words {
		pace := make(chan struct{})
		time.AfterFunc(10*time.Millisecond, func() { close(pace) })
		if r.Token(word); !r.Wait(pace) {
			return
		}
	}
}

// With -count=10 this is a thousand kills.
func TestAHundredKillsLoseNoConversationAndNoStoredText(t *testing.T) {
	const conversations, workers, kills = 50, 5, 20
	words := counting(0, 10_000)
	var begun sync.Map
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) {
		begun.Store(r.Prompt, true)
		recite(r, words)
	}})
	h := newHome(t)
	store := h.store()
	for i := range conversations {
		h.must(store.Create(fmt.Sprint(i), "demo", ""))
		h.must(store.Append(fmt.Sprint(i), "earlier", agent.Message{ID: fmt.Sprint(i), Parts: []agent.Part{{Kind: agent.Text, Text: "kept"}}}))
	}
	var seen sync.Map // by prompt, what was stored before the kill
	var all sync.WaitGroup
	for worker := range workers {
		all.Go(func() {
			random := rand.New(rand.NewPCG(7, uint64(worker)))
			for kill := range kills {
				prompt := fmt.Sprint(worker, "-", kill)
				p := h.start("ask", "--agent", server.Address(), prompt)
				agenttest.Eventually(t, "the prompt", func() bool { _, ok := begun.Load(prompt); return ok })
				time.Sleep(time.Duration(random.IntN(450)) * time.Millisecond) // the random moment
				seen.Store(prompt, storedText(h, store, prompt))
				p.kill()
			}
		})
	}
	all.Wait()

	h.run("", "list") // the next launch
	list, err := store.Conversations(-1)
	h.must(err)
	partial := 0
	for _, conv := range list {
		messages, err := store.Transcript(conv.ID)
		h.must(err)
		if before, killed := seen.Load(conv.Title); killed {
			text := storedText(h, store, conv.Title)
			if conv.State != agent.Interrupted || messages[0].Text() != conv.Title || !strings.HasPrefix(text, before.(string)) || !strings.HasPrefix(strings.Join(words, ""), text) {
				t.Errorf("%s is %s with %q; before the kill it had %q", conv.Title, conv.State, text, before)
			}
			partial += min(len(text), 1)
		} else if len(messages) != 1 || messages[0].Text() != "kept" {
			t.Errorf("an earlier conversation has %v", messages)
		}
	}
	if len(list) != conversations+workers*kills || partial == 0 || len(server.Requests()) != workers*kills {
		t.Errorf("%d conversations, %d partial answers, %d prompts sent", len(list), partial, len(server.Requests()))
	}
}

func TestKillsOfAResumableRunDoubleNothing(t *testing.T) {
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
		p.kill()
		resumes := len(server.Received("resume"))
		p = h.start("resume")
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
	agenttest.Eventually(t, "the text to be stored", func() bool { return strings.Contains(storedText(h, store, "again"), "either way") })
	h.signalHost(syscall.SIGKILL)
	if status, doc := p.wait(), h.newest(); status != 1 || doc.State != agent.Interrupted || !strings.Contains(doc.Messages[1].Text, "either way") {
		t.Errorf("status %d, state %s, stderr %q", status, doc.State, p.stderr.String())
	}
}

func TestAFullDiskIsReportedAndLosesNothingStored(t *testing.T) {
	server := streamtest.Start(t, streamtest.Options{Agent: func(r *streamtest.Run) { r.Token(strings.Repeat(r.Prompt, 1<<20)) }})
	h := newHome(t)
	h.run("", "ask", "--agent", streamtest.Start(t, streamtest.Options{}).Address(), "earlier")
	earlier := h.newest().ID

	p := h.command("ask", "--agent", server.Address(), "x")
	p.Path, p.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 1000; exec "$@"`, "sh"}, p.Args...)
	h.must(p.Start())
	if status := p.wait(); status != 1 || !strings.Contains(p.stderr.String(), "save the answer") || p.stdout.String() == "" {
		t.Errorf("status %d, stderr %q", status, p.stderr.String())
	}
	if stdout, _, _ := h.run("", "export", earlier); !strings.Contains(stdout, "You said: earlier") || h.newest().State != agent.Interrupted {
		t.Errorf("afterwards: %q", stdout)
	}
}
