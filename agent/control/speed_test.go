package control_test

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
	"agentdesk/agent/control"
	"agentdesk/agent/control/controltest"
	"agentdesk/storage"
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

func (p prose) conversation(id string, messages int) storage.Whole {
	w := storage.Whole{Conversation: storage.Conversation{ID: id, Title: p.text(6), Agent: "script", Created: time.Now(), Updated: time.Now()}}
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

func add(d *controltest.Desk, batch ...storage.Whole) {
	_, err := d.Store().Merge(batch, nil)
	d.Must(err)
}

// fill makes the large store, unless an earlier run has.
func (p prose) fill(b *testing.B, d *controltest.Desk) {
	if _, err := d.Store().Conversation("short"); err != nil {
		var batch []storage.Whole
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
	small := control.Options{Paths: newPaths(b), Protocols: protocols}
	large := control.Options{Paths: storage.PathsIn(cmp.Or(os.Getenv("AGENTDESK_BENCH_STORE"), b.TempDir())), Protocols: protocols}
	add(controltest.Open(b, small), p.conversation("short", 100))
	d := controltest.Open(b, large)
	p.fill(b, d)

	for _, c := range []struct {
		name string
		opts control.Options
	}{{"small", small}, {"large", large}} {
		b.Run("launch/"+c.name, func(b *testing.B) {
			for b.Loop() {
				d := controltest.Open(b, c.opts)
				last, err := d.Store().LastVisited("")
				d.Must(cmp.Or(err, d.Load(last.ID)))
				d.Quit()
			}
		})
		b.Run("answer/"+c.name, func(b *testing.B) {
			d, before := controltest.Open(b, c.opts), written()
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
				d := controltest.Open(b, large)
				b.StartTimer()
				d.Must(d.Load(id))
				b.StopTimer()
				d.Quit()
				b.StartTimer()
			}
		})
	}
	w := p.words
	for _, c := range [][2]string{{"one letter", "t"}, {"a common word", w[0]}, {"a rare word", w[40_000]}, {"three common words", w[3] + " " + w[30] + " " + w[90]},
		{"two rare words", w[20_000] + " " + w[30_000]}, {"a common word mistyped", w[25] + "q"}, {"no such word", "zzzz"}} {
		b.Run("search/"+c[0], func(b *testing.B) {
			for b.Loop() {
				_, err := d.Store().Search(b.Context(), c[1], 50)
				d.Must(err)
			}
		})
	}
}
