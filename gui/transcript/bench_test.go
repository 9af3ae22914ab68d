package transcript

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
)

// A writer invents words from syllables: a few common ones, and a long tail that no cache has seen.
type writer struct {
	*rand.Rand
	rank *rand.Zipf
}

func newWriter(seed uint64) writer {
	r := rand.New(rand.NewPCG(seed, 1))
	return writer{r, rand.NewZipf(r, 1.1, 2, 50_000)}
}

func (w writer) word() string {
	const onsets, vowels = "tnsrlhdcmfpgwbvk", "eaoiu"
	word := ""
	for n := w.rank.Uint64() + 1; n > 0; n /= 40 {
		word += string(onsets[n%16]) + string(vowels[n%5]) + "nrst"[:n%3%2]
	}
	return word
}

func (w writer) phrase(words int) string {
	parts := make([]string, words)
	for i := range parts {
		forms := []string{"**%s**", "*%s*", "`%s()`", "[%s](https://example.com)", "%s,", "%s —", "“%s”", "%s"}
		parts[i] = fmt.Sprintf(forms[min(w.IntN(60), len(forms)-1)], w.word())
	}
	return strings.Join(parts, " ")
}

func (w writer) code(lines int) string {
	var code strings.Builder
	for range lines {
		fmt.Fprintf(&code, "%s%s = %s(%q, %d)  # %s\n", strings.Repeat("    ", w.IntN(3)), w.word(), w.word(), w.word(), w.IntN(999), w.word())
	}
	return code.String()
}

const tableHeader = "| Name | Size | Remark |\n|---|--:|---|\n"

func (w writer) rows(n int) string {
	var rows strings.Builder
	for range n {
		fmt.Fprintf(&rows, "| %s | %d | %s |\n", w.word(), w.IntN(99_999), w.phrase(1+w.IntN(6)))
	}
	return rows.String()
}

func sampleAnswer(seed uint64, size int) string {
	w := newWriter(seed)
	var text strings.Builder
	for text.Len() < size {
		switch w.IntN(10) {
		case 0:
			text.WriteString("### " + w.phrase(4) + "\n")
		case 1:
			text.WriteString("```python\n" + w.code(3+w.IntN(15)) + "```\n")
		case 2:
			text.WriteString(tableHeader + w.rows(2+w.IntN(6)))
		case 3:
			fmt.Fprintf(&text, "1. %s\n   - %s\n2. %s\n", w.phrase(12), w.phrase(8), w.phrase(20))
		case 4:
			text.WriteString("> " + w.phrase(25) + "\n")
		default:
			text.WriteString(w.phrase(20+w.IntN(70)) + ".\n")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func conversation(count int) messages {
	answers := make([]string, 20)
	for i := range answers {
		answers[i] = sampleAnswer(uint64(i), 1500)
	}
	return messages{count: count, items: func(n int) []Item {
		if n%2 == 0 {
			return []Item{{Kind: Prompt, Text: "And what about this?"}}
		}
		return []Item{{Text: answers[n/2%len(answers)]}}
	}}
}

// A stage is a view the size of a window's, which paints what Fyne would ask it to.
type stage struct {
	reader
	painted map[*strip]uint64
}

func newStage(b *testing.B, v *View) stage {
	s := stage{open(b, v, 1000, 700), map[*strip]uint64{}}
	s.answer(sampleAnswer(99, 3000), false) // loads the fonts
	return s
}

func (s stage) paintFrame() {
	for _, st := range s.screen.shown {
		if s.painted[st] != st.fingerprint {
			s.painted[st] = st.fingerprint
			s.paint(st.want)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	var diff strings.Builder
	for i, line := range strings.SplitAfter(newWriter(1).code(5000), "\n") {
		diff.WriteString(" +-"[i%3:][:1] + line)
	}
	for _, c := range []struct {
		name string
		view func() *View
		src  Source
	}{
		{"100_messages", New, conversation(100)},
		{"100000_messages", New, conversation(100_000)},
		{"1MB_answer", New, Items{{Text: sampleAnswer(1, 1<<20)}}},
		{"5000_line_diff", NewPane, Items{{Kind: Diff, Text: "@@ -1 +1 @@\n" + diff.String()}}},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newStage(b, c.view())
			for i := 0; b.Loop(); i++ {
				clear(s.painted)
				s.Display(fmt.Sprint(i%2), c.src)
				s.paintFrame()
			}
		})
	}
}

// Each pair of cases streams the same tokens, after next to nothing and after a great deal.
func BenchmarkToken(b *testing.B) {
	w := newWriter(2)
	prose, code, rows := sampleAnswer(3, 2000), w.code(40), w.rows(40)
	wideRows, hebrew := strings.TrimPrefix(wideTable(20), wideTable(0)), strings.Repeat("- שלום עולם, מה שלומך היום\n", 40)
	for _, c := range []struct {
		name, before, tokens string
		messages             int
	}{
		{"empty_answer", "", prose, 1},
		{"1MB_answer", sampleAnswer(4, 1<<20), prose, 1},
		{"10_messages", "", prose, 10},
		{"5000_messages", "", prose, 5000},
		{"empty_code", "```python\n", code, 1},
		{"10000_line_code", "```python\n" + w.code(10_000), code, 1},
		{"empty_table", tableHeader, rows, 1},
		{"2000_row_table", tableHeader + w.rows(2000), rows, 1},
		{"empty_wide_table", wideTable(0), wideRows, 1},
		{"2000_row_wide_table", wideTable(2000), wideRows, 1},
		{"empty_details", "<details open>\n\n", prose, 1},
		{"1MB_details", "<details open>\n\n" + sampleAnswer(4, 1<<20), prose, 1},
		{"empty_Hebrew_list", "", hebrew, 1},
		{"20000_item_Hebrew_list", strings.Repeat(hebrew, 500), hebrew, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, whole, end := newStage(b, New()), c.before+c.tokens, 1<<30
			src, earlier := conversation(c.messages), conversation(c.messages).items
			src.items = func(n int) []Item {
				if n < c.messages-1 {
					return earlier(n)
				}
				return []Item{{Text: whole[:end], Growing: true}}
			}
			for b.Loop() {
				if end >= len(whole)-4 {
					b.StopTimer()
					end = len(c.before)
					s.Display("test", src)
					s.paintFrame()
					runtime.GC()
					b.StartTimer()
				}
				end += 4
				s.Display("test", src)
				s.paintFrame()
			}
		})
	}
}

func BenchmarkFrame(b *testing.B) {
	w := newWriter(5)
	for _, c := range []struct {
		name string
		src  Source
	}{
		{"100000_messages", conversation(100_000)},
		{"1MB_answer", Items{{Text: sampleAnswer(6, 1<<20)}}},
		{"10000_line_code", Items{{Text: "```python\n" + w.code(10_000), Growing: true}}}, // so that it is not folded
		{"2000_row_table", Items{{Text: tableHeader + w.rows(2000)}}},
	} {
		scroll := func(by func(stage)) func(stage, int) {
			return func(s stage, _ int) {
				if by(s); s.atStart() {
					s.ScrollToEnd()
				}
			}
		}
		for _, act := range []struct {
			name string
			do   func(s stage, frame int)
		}{
			{"wheel", scroll(func(s stage) { s.wheel(1) })},
			{"page", scroll(func(s stage) { s.ScrollKey(fyne.KeyPageUp) })},
			{"resize", func(s stage, frame int) { s.Resize(fyne.NewSize(float32(500+frame*7%250), 700)) }},
		} {
			b.Run(act.name+"/"+c.name, func(b *testing.B) {
				s := newStage(b, New())
				s.show(c.src)
				for i := 0; b.Loop(); i++ {
					act.do(s, i)
					s.paintFrame()
				}
			})
		}
	}
}

// BenchmarkHostile reports the longest that any one frame takes, as text arrives and is scrolled.
func BenchmarkHostile(b *testing.B) {
	for _, c := range []struct{ name, text string }{
		{"10000_nested_quotes", strings.Repeat("> ", 10_000) + "deep"},
		{"10000_nested_lists", strings.Repeat("- ", 10_000) + "deep"},
		{"5MB_line", strings.Repeat("x", 5<<20)},
		{"5MB_line_of_code", "```js\n" + strings.Repeat(`f("\"`, 1<<20)},
		{"100000_open_brackets", strings.Repeat("[", 100_000)},
		{"100000_open_links", strings.Repeat("[a](", 100_000)},
		{"100000_stars", strings.Repeat("*a **b ", 50_000)},
		{"100000_open_formulas", strings.Repeat(`\(\sqrt[`, 100_000)},
		{"20000_formulas", strings.Repeat(`$\frac{a}{b}$ `, 20_000)},
		{"100000_dollars", strings.Repeat("$a{", 100_000)},
		{"unclosed_text_in_formulas", strings.Repeat("|a|\n|-|\n"+strings.Repeat(`$\text{`, 500)+"\n\n", 500)},
		{"displays_within_paragraphs", strings.Repeat("a $$x^2\n$$\n", 100_000)},
		{"formulas_at_their_limits", strings.Repeat(`$$\def\a{xxxxxxxxxx}\def\b{\a\a\a\a\a\a\a\a\a\a\\}`+strings.Repeat(`\b`, 60)+"$$\n", 1000)},
		{"endless_macros", strings.Repeat(`$\def\a{\a\a}\a$ `, 20_000)},
		{"100000_open_tags", strings.Repeat("a <!-- <b c='", 100_000)},
		{"100000_nested_details", strings.Repeat("<details open>", 100_000)},
		{"100000_closed_details", strings.Repeat("<details>a</details>\n", 100_000)},
		{"100000_open_keys", strings.Repeat("<kbd><sub>a", 100_000)},
		{"100000_footnotes", strings.Repeat("[^1]", 100_000) + "\n\n" + strings.Repeat("[^1]: [^1]\n", 100_000)},
		{"100000_empty_alerts", strings.Repeat("> [!NOTE]\n\n", 100_000)},
		{"100000_definitions", strings.Repeat("[a]: b\n\n", 100_000)},
		{"pages_of_definitions", strings.Repeat("[a]: b\n", 500_000)},
		{"5MB_of_newlines", "```\n" + strings.Repeat("\n", 5<<20)},
		{"5MB_of_marks", "e" + strings.Repeat("\u0301", 5<<19)},
		{"1000_columns", strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + "\n" + strings.Repeat(strings.Repeat("|*b*", 1000)+"\n", 1000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, frames := newStage(b, New()), []time.Duration{}
			timed := func(do func()) {
				began := time.Now()
				do()
				s.paintFrame()
				frames = append(frames, time.Since(began))
			}
			for i := 0; b.Loop(); i++ {
				timed(func() { s.Display(fmt.Sprint(i), Items{{Text: c.text, Growing: true}}) })
				for s.content.behind {
					timed(s.tick)
				}
				timed(func() { s.ScrollKey(fyne.KeyPageUp) })
				timed(func() { s.ScrollKey(fyne.KeyHome) })
			}
			b.ReportMetric(slices.Max(frames).Seconds()*1000, "worst-ms")
		})
	}
}

// BenchmarkHour streams an hour of tokens, 200 a second in 30 frames, and reports the heap
// every ten minutes. The text itself is made first, and is not counted.
func BenchmarkHour(b *testing.B) {
	const answerSize, bytesPerFrame, turns = 8000, 200 * 4 / 30, 360
	answers := make([]string, turns)
	for i := range answers {
		answers[i] = sampleAnswer(uint64(100+i), answerSize)
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	for b.Loop() {
		s := newStage(b, New())
		before := heap()
		for turn, answer := range answers {
			for end := 0; end < len(answer); end += bytesPerFrame {
				s.Display("test", messages{count: turn + 1, items: func(n int) []Item {
					if n < turn {
						return []Item{{Text: answers[n]}}
					}
					return []Item{{Text: answer[:end], Growing: true}}
				}})
				s.paintFrame()
			}
			if minute := (turn + 1) * 60 / turns; (turn+1)%(turns/6) == 0 {
				b.ReportMetric(heap()-before, fmt.Sprintf("MB-at-%dmin", minute))
			}
		}
	}
}
