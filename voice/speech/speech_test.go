package speech_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"agentdesk/storage/settings"
	"agentdesk/voice/pcm"
	"agentdesk/voice/speech"
	"agentdesk/voice/voicetest"
)

func sentences(text string, step int) (all []string) {
	var s speech.Sentences
	for end := 0; end < len(text); {
		end = min(end+step, len(text))
		for {
			sentence, ok := s.Next(text[:end], end == len(text))
			if !ok {
				break
			}
			all = append(all, sentence)
		}
	}
	return all
}

func TestSentencesAreTheSameHoweverTheTextArrives(t *testing.T) {
	const text = "## Plan\n\nIt costs **$3.50**, e.g. on Mondays. See [the list](https://example.com/a)! Then:\n\n" +
		"````sh\nrm -r x\n```\nStill code. Yes.\n````\n\n1. First step\n- `go test` passes\n\n| a | b |\n|---|---|\n请先备份。再升级。"
	want := []string{"Plan", "It costs $3.50, e.g. on Mondays.", "See the list!", "Then:", "1. First step", "go test passes", "a, b", "请先备份。", "再升级。"}
	for _, step := range []int{1, 2, 7, len(text)} {
		if got := sentences(text, step); !slices.Equal(got, want) {
			t.Errorf("in steps of %d: %q", step, got)
		}
	}
}

func TestAReplacedTextIsReadLessWhatWasSaid(t *testing.T) {
	const streamed = "Let me check. It is cold. Take a coat"
	for final, want := range map[string][]string{
		"It snows.":                {"It snows."},
		"It is cold. Take a coat.": {"Take a coat."},
		"Do not take the coast road today, as it is closed. It is cold.": {"Do not take the coast road today, as it is closed."},
	} {
		var s speech.Sentences
		read := func(text string, final bool) (all []string) {
			for sentence, ok := s.Next(text, final); ok; sentence, ok = s.Next(text, final) {
				all = append(all, sentence)
			}
			return all
		}
		read(streamed, false)
		if got := read(final, true); !slices.Equal(got, want) {
			t.Errorf("of %q it reads %q", final, got)
		}
	}
}

func FuzzSentences(f *testing.F) {
	f.Add("One. Two\n```\nx\n```\n"+strings.Repeat("long ", 300), 5)
	f.Fuzz(func(t *testing.T, text string, step int) {
		for _, sentence := range sentences(text, max(step%64, 1)) {
			if sentence == "" || len(sentence) > 4096 {
				t.Errorf("a sentence has %d bytes", len(sentence))
			}
		}
	})
}

func spoken(t *testing.T, settings settings.SpeechService) (sound []byte, err error) {
	err = speech.Service{SpeechService: settings}.Speak(t.Context(), "Hello; $(there)", func(piece []byte) error {
		sound = append(sound, piece...)
		return nil
	})
	return sound, err
}

func TestSpeechComesFromAnAPIOrASocket(t *testing.T) {
	tone := voicetest.Tone(time.Second)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Model, Voice, Input string }
		if _ = json.NewDecoder(r.Body).Decode(&asked); r.URL.Path == "/v1/audio/speech" && asked.Model+asked.Voice+asked.Input == "mvHello; $(there)" {
			_, _ = w.Write(pcm.ToWAV(tone, pcm.Rate))
		}
	}))
	defer api.Close()
	if sound, err := spoken(t, settings.SpeechService{URL: api.URL + "/v1", Model: "m", Voice: "v"}); err != nil || !bytes.Equal(sound, tone) {
		t.Errorf("the API gave %d bytes, %v", len(sound), err)
	}

	socket := voicetest.Start(t, voicetest.Recipe, nil)
	go func() {
		var asked struct{ ID int }
		_ = json.Unmarshal([]byte(socket.Await(t, 1, voicetest.OfType("speak")).Raw), &asked)
		for piece := range slices.Chunk(tone, 4801) {
			socket.Send(voicetest.Fields{"type": "speech", "id": asked.ID, "audio": piece})
		}
		socket.Send(voicetest.Fields{"type": "speech-end", "id": asked.ID})
	}()
	if sound, err := spoken(t, settings.SpeechService{URL: socket.URL}); err != nil || !bytes.Equal(sound, tone) {
		t.Errorf("the socket gave %d bytes, %v", len(sound), err)
	}
}

func TestACommandThatFailsSaysWhy(t *testing.T) {
	voicetest.Needs(t, "sh", "cat")
	for command, want := range map[string]string{
		"no-such-program": "cannot be started", "sh -c 'echo no model >&2; exit 3'": "no model", "cat": "not a WAV", "cat | cat": "No shell runs",
	} {
		if _, err := spoken(t, settings.SpeechService{Command: command}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", command, err)
		}
	}
}
