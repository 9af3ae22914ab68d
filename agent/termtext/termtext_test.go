package termtext

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyTextSurvives(t *testing.T) {
	for raw, want := range map[string]string{
		"a\tb\n":                                     "a\tb\n",
		"\x1b[1;31mFAIL\x1b[0m é\r\nnext":            "FAIL é\nnext",
		"10%\r55%\r\x1b[Kdone\n":                     "done\n",
		"10%\x1b[1Gdone":                             "done",
		"\x1b]0;title\a\x1b[2Jok\a":                  "ok",
		"\x1b]8;;https://a.example\x1b\\x\x1b]8;;\a": "x",
		"\x1b]0;never ended\nnext":                   "\nnext",
		"cut \x1b[3":                                 "cut ",
	} {
		if got := Plain(raw); got != want {
			t.Errorf("%q reads %q, want %q", raw, got, want)
		}
	}
}

func TestColoursBecomeHues(t *testing.T) {
	_, runs := Line("a\x1b[1;91mb\x1b[22;38;5;28mc\x1b[38;2;40;40;200;43md\x1b[38;5;244;49me\x1b[mf", Style{Ink: Cyan})
	want := []Run{{1, Style{Ink: Cyan}}, {2, Style{Ink: Red, Bold: true}}, {3, Style{Ink: Green}}, {4, Style{Ink: Blue, Paper: Yellow}}, {6, Style{}}}
	if !slices.Equal(runs, want) {
		t.Errorf("got %v, want %v", runs, want)
	}
	if got := StyleAfter("\x1b[31mone\n\x1b[32mtwo\nthree\n"); got.Ink != Green {
		t.Errorf("the next line starts in %v", got)
	}
}

func FuzzLine(f *testing.F) {
	for _, seed := range []string{"\x1b[38;2m\xffa", "\x1b[" + strings.Repeat("1;", 99) + "mx\r", "\x1b[38:2::1:2:3m\u009b\x1bPq", "\x1b]\x1b\\\x1b]12\a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		text, runs := Line(raw, Style{})
		if strings.ContainsFunc(text, isControl) || text != "" && runs[len(runs)-1].End != len(text) {
			t.Errorf("%q gives %q, with %v", raw, text, runs)
		}
	})
}
