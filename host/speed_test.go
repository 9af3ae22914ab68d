package host_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
)

// prose makes text from 50,000 made-up words, whose frequencies fall off as in a real language.
type prose struct {
	words []string
	rank  *rand.Zipf
}

func newProse() prose {
	random := rand.New(rand.NewPCG(13, 14))
	p := prose{words: make([]string, 50_000)}
	for i := range p.words {
		for range 1 + min(i/20, 1) + random.IntN(3) {
			p.words[i] += string("tnsrhldcmfpgwbvk"[random.IntN(16)]) + string("eaoiu"[random.IntN(5)])
		}
	}
	p.rank = rand.NewZipf(random, 1.1, 2, uint64(len(p.words)-1))
	return p
}

func (p prose) text(words int) string {
	var b strings.Builder
	for range words {
		b.WriteString(p.words[p.rank.Uint64()] + " ")
	}
	return b.String()
}

func (p prose) conversation(id string, messages int) agent.Whole {
	w := agent.Whole{ID: id, Title: p.text(6), Agent: "script", Created: time.Now(), Updated: time.Now()}
	for i := range messages {
		role, words := agent.User, 12
		if i%2 == 1 {
			role, words = agent.Assistant, 60
		}
		m := agent.Message{ID: fmt.Sprint(id, "-", i), Parent: w.Last, Role: role, State: agent.Done, Parts: []agent.Part{{Kind: agent.Text, Text: p.text(words)}}}
		w.Messages, w.Last = append(w.Messages, m), m.ID
	}
	return w
}

func add(d *hosttest.Desk, batch ...agent.Whole) {
	_, err := d.Store().Merge(batch)
	d.Must(err)
}

// fill makes the large store, unless an earlier run has.
func (p prose) fill(b *testing.B, d *hosttest.Desk) {
	if _, err := d.Store().Conversation("short"); err != nil {
		var batch []agent.Whole
		for i := range 9998 {
			if batch = append(batch, p.conversation(fmt.Sprint(i), 90)); len(batch) == 100 {
				add(d, batch...)
				batch = nil
			}
		}
		add(d, append(batch, p.conversation("long", 100_000), p.conversation("short", 100))...)
		d.Must(d.Store().Visit("short"))
	}
	due, err := d.Store().Unindexed()
	began := time.Now()
	d.Must(cmp.Or(err, d.Store().Index(b.Context(), nil)))
	b.Log("indexing", due, "messages took", time.Since(began))
}

// written counts the bytes that this process has written, on Linux.
func written() float64 {
	counters, _ := os.ReadFile("/proc/self/io")
	if m := regexp.MustCompile(`wchar: (\d+)`).FindSubmatch(counters); m != nil {
		n, _ := strconv.ParseFloat(string(m[1]), 64)
		return n
	}
	return 0
}

// BenchmarkStore compares a nearly empty store with one of 10,000 conversations and 1,000,000
// messages. Making that takes minutes; AGENTDESK_BENCH_STORE names a folder that keeps it.
func BenchmarkStore(b *testing.B) {
	p := newProse()
	protocols := agent.Protocols{agenttest.Scripted(func(play agenttest.Play) error {
		for range 2000 {
			play.Say("word ")
		}
		return nil
	})}
	small := hosttest.Options{Paths: newPaths(b), Protocols: protocols}
	large := hosttest.Options{Paths: folders.PathsIn(cmp.Or(os.Getenv("AGENTDESK_BENCH_STORE"), b.TempDir())), Protocols: protocols}
	d := hosttest.Open(b, small)
	add(d, p.conversation("short", 100))
	d.Quit()
	d = hosttest.Open(b, large)
	p.fill(b, d)
	d.Quit()

	for _, c := range []struct {
		name string
		opts hosttest.Options
	}{{"small", small}, {"large", large}} {
		b.Run("launch/"+c.name, func(b *testing.B) {
			for b.Loop() {
				d := hosttest.Open(b, c.opts)
				d.Open(d.Ask(controller.LastVisited{}).ID)
				d.Quit()
			}
		})
		b.Run("answer/"+c.name, func(b *testing.B) {
			d, before := hosttest.Open(b, c.opts), written()
			for id := d.Chat("script"); b.Loop(); {
				d.Ended(id, d.Say(id, "hi"))
			}
			b.ReportMetric((written()-before)/float64(b.N), "written-B/op")
		})
	}
	for _, id := range []string{"short", "long"} {
		b.Run("open/"+id, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				d := hosttest.Open(b, large)
				b.StartTimer()
				d.Open(id)
				b.StopTimer()
				d.Quit()
				b.StartTimer()
			}
		})
	}
	w, d := p.words, hosttest.Open(b, large)
	for _, c := range [][2]string{{"one letter", "t"}, {"a common word", w[0]}, {"a rare word", w[40_000]}, {"three common words", w[3] + " " + w[30] + " " + w[90]},
		{"two rare words", w[20_000] + " " + w[30_000]}, {"a common word mistyped", w[25] + "q"}, {"no such word", "zzzz"}} {
		b.Run("search/"+c[0], func(b *testing.B) {
			for b.Loop() {
				d.Ask(controller.Search{Text: c[1], Limit: 50})
			}
		})
	}
}
