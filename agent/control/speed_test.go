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

func (p prose) fill(d *controltest.Desk, id string, messages int) {
	d.Must(d.Store().Create(id, "script", ""))
	batch := make([]agent.Message, messages)
	for i := range batch {
		role, words := agent.User, 12
		if i%2 == 1 {
			role, words = agent.Assistant, 60
		}
		batch[i] = agent.Message{ID: fmt.Sprint(id, "-", i), Role: role, State: agent.Done, Parts: []agent.Part{{Kind: agent.Text, Text: p.text(words)}}}
	}
	d.Must(d.Store().Append(id, p.text(6), batch...))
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
	p.fill(controltest.Open(b, small), "short", 100)
	d := controltest.Open(b, large)
	if _, err := d.Store().Conversation("short"); err != nil {
		for i := range 9998 {
			p.fill(d, fmt.Sprint(i), 90)
		}
		p.fill(d, "long", 100_000)
		p.fill(d, "short", 100)
	}
	began := time.Now()
	d.Must(d.Store().Index(b.Context(), nil))
	b.Log("indexing took", time.Since(began))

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
