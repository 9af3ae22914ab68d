package runs

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/gui/look"
	"agentdesk/gui/typeset"
	"agentdesk/host/hosttest"
)

func show(t testing.TB, options Options) *View {
	test.NewTempApp(t).Settings().SetTheme(look.Theme{})
	v := New(options)
	test.NewTempWindow(t, v).Resize(fyne.NewSize(1030, 800))
	return v
}

// cardsInSight walks the view as a painter does.
func cardsInSight(v *View) (cards []*card) {
	for _, o := range test.LaidOutObjects(v.List) {
		if c, ok := o.(*card); ok && c.Visible() {
			cards = append(cards, c)
		}
	}
	return cards
}

func TestOnlyCardsNearTheScreenAreReadAndWatched(t *testing.T) {
	var watched []string
	var stopped string
	read := map[string]bool{}
	v := show(t, Options{
		Live:  func(id string) *agent.Message { read[id] = true; return nil },
		Watch: func(ids ...string) { watched = ids },
		Stop:  func(run agent.Run) { stopped = run.ID },
	})
	var o controller.Overview
	for i := range 501 {
		o.Runs = append(o.Runs, controller.Run{ID: "run " + strconv.Itoa(i), Conversation: strconv.Itoa(i), State: agent.Running})
	}
	o.Runs[500].State = agent.Done
	v.Update(o, 0, time.Now())
	if len(read) != 12 || len(watched) != 15 || watched[0] != "0" {
		t.Errorf("%d were read, and %v watched", len(read), watched)
	}
	v.List.ScrollToEnd()
	if len(watched) > 15 || !slices.Contains(watched, "499") || slices.Contains(watched, "500") {
		t.Errorf("at the end, %v are watched", watched)
	}
	cards := cardsInSight(v)
	if test.Tap(cards[len(cards)-2].act); stopped != "run 499" {
		t.Errorf("Stop on the last live card stopped %q", stopped)
	}
}

func TestGrowingTextKeepsItsLineBreaks(t *testing.T) {
	test.NewTempApp(t)
	e := newExcerpt(typeset.New())
	var answer string
	var before []float32
	for i := range 300 {
		answer += "word" + strconv.Itoa(i*i) + " "
		e.set("run", agent.Message{Parts: []agent.Part{{Kind: agent.Text, Text: answer}}}.Preview(), false, 0)
		var widths []float32
		for _, line := range e.lines(290, 1) {
			widths = append(widths, line.Width)
		}
		if len(before) == excerptLines && !slices.Equal(widths[:2], before[:2]) && widths[0] != before[1] {
			t.Fatalf("at word %d, the lines went from %v to %v", i, before, widths)
		}
		before = widths
	}
}

func TestAPreviewLosesItsMarkdownAndNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		"| a | b | |---|--:| | 1 | 2 | So":                       "a · b · 1 · 2 · So",
		"Done > [!WARNING] > It rounds. > > Twice":               "Done Warning: It rounds. Twice",
		"It says: > one > two":                                   "It says: one two",
		"# Plan --- - [x] *read* ~~it~~ ```go x := 1 ```":        "Plan - read it x := 1",
		"See [the docs](https://example.com) &amp; <kbd>K</kbd>": "See the docs & K",
		"… docs](https://example.com) are** here, `unfin":        "… docs are here, unfin",
		"<details><summary>Why</summary> $$ x $$":                "Why x",
		"`ls | wc` if a > b, in snake_case_name, 2 * 3":          "ls | wc if a > b, in snake_case_name, 2 * 3",
		"": "",
	} {
		if got := plain(text); got != want {
			t.Errorf("%q reads %q", text, got)
		}
	}
}

// BenchmarkFiveHundredLiveRuns times our own part of a frame, text painting included, at the
// window's pace while a real controller takes 10,000 tokens a second. Run it with -benchtime 1000x.
func BenchmarkFiveHundredLiveRuns(b *testing.B) {
	words := strings.SplitAfter("Revenue grew in three of the four regions, and the exception is the north. ", " ")
	talker := agenttest.Scripted(func(p agenttest.Play) error {
		ticks := time.Tick(time.Second / 20)
		for i := 0; ; i++ {
			select {
			case <-ticks:
				p.Say(words[i%len(words)])
			case <-p.Ctx.Done():
				return p.Wait(nil)
			}
		}
	})
	desk := hosttest.Open(b, hosttest.Options{Protocols: agent.Protocols{talker}})
	for range 500 {
		desk.Say(desk.Chat("script"), "Write the report")
	}
	agenttest.Eventually(b, "500 runs", func() bool { return len(desk.Overview().Unfinished()) == 500 })
	v := show(b, Options{Live: func(id string) *agent.Message { return desk.View(id).Live }, Watch: desk.Watch})
	v.Update(desk.Overview(), 0, time.Now())
	cards := cardsInSight(v)

	var frames []time.Duration
	heapBefore, began, pace := heapMB(), time.Now(), time.Tick(36*time.Millisecond)
	for b.Loop() {
		<-pace
		start := time.Now()
		v.Update(desk.Overview(), 0, start)
		for _, c := range cards {
			c.excerpt.paint(int(c.excerpt.Size().Width), excerptHeight)
		}
		frames = append(frames, time.Since(start))
	}
	slices.Sort(frames)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(frames[len(frames)/2].Seconds()*1000, "median-ms/frame")
	b.ReportMetric(frames[len(frames)*99/100].Seconds()*1000, "p99-ms/frame")
	b.ReportMetric(heapMB(), "heap-MB")
	b.ReportMetric((heapMB()-heapBefore)/time.Since(began).Minutes(), "heap-MB/min")
}

func heapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}
