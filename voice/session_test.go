package voice_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/host/hosttest"
	"agentdesk/storage/settings"
	"agentdesk/voice"
	"agentdesk/voice/live"
	"agentdesk/voice/pcm"
	"agentdesk/voice/voicetest"
)

const longAnswer = "The weather today is mild and dry, with a light wind from the west. Tomorrow will bring rain in the morning, " +
	"clearing by the afternoon. The rest of the week stays cool, with sunny spells and the odd shower. Do take a coat if you go out in the evening."

// A sitting is a session on a real controller.
type sitting struct {
	*voice.Session
	*hosttest.Desk
	t        testing.TB
	id       string
	dictated chan string
	failed   chan error
}

func sit(t testing.TB, address string, settings settings.Voice) *sitting {
	s := &sitting{t: t, dictated: make(chan string, 8), failed: make(chan error, 8),
		Desk: hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{live.Protocol(), agenttest.Scripted(nil)}})}
	s.id = s.Chat(address)
	s.Session = voice.Start(voice.Options{Controller: s.Desk.Controller, Launcher: s.Desk.Settings.Launcher, Conversation: s.id, Calls: s.View(s.id).Abilities.Calls, Settings: settings,
		Dictated: func(text string) { s.dictated <- text }, Failed: func(err error) { s.failed <- err }})
	t.Cleanup(s.Session.Close)
	return s
}

func next[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	agenttest.Eventually(t, fmt.Sprintf("a value of the type %T", &value), func() bool { return len(from) > 0 })
	return <-from
}

func (s *sitting) untilPlayed(speaker *voicetest.Recording, length time.Duration) {
	s.t.Helper()
	agenttest.Eventually(s.t, "the answer to play", func() bool { return speaker.Heard().Sound > length })
}

// cut waits for the stored mark of an interruption.
func (s *sitting) cut() (m agent.Message) {
	s.t.Helper()
	agenttest.Eventually(s.t, "an answer that is cut off", func() bool {
		messages, _ := s.Store().Transcript(s.id)
		for _, m = range messages {
			if m.Parts[len(m.Parts)-1].Kind == agent.Unheard {
				return true
			}
		}
		return false
	})
	return m
}

func TestAWholeTurnAndAnInterruptionWithAnEcho(t *testing.T) {
	// It is said twice, so that it still plays when a busy machine is late with the interruption.
	sound := voicetest.Speech(t, voicetest.Agent, longAnswer+" "+longAnswer)
	for _, dialect := range []voicetest.Dialect{voicetest.Guide, voicetest.Recipe, voicetest.Realtime} {
		t.Run(string(dialect), func(t *testing.T) {
			room := voicetest.NewRoom(t)
			if dialect != voicetest.Guide {
				room.Echo()
			}
			server := voicetest.Start(t, dialect, func(s *voicetest.Server, turn int) {
				if turn == 1 {
					s.Speak("answer", longAnswer, sound)
				}
			})
			s, speaker := sit(t, server.Address(), settings.Voice{HandsFree: true}), room.Record()
			s.Must(s.Listen(true))
			room.Say("What is the weather like?")
			if s.untilPlayed(speaker, 4*time.Second); server.Turns() != 1 {
				t.Fatalf("its own echo was taken for %d more turns", server.Turns()-1)
			}

			room.Say("Wait a moment, please stop there.")
			frame, played := server.Await(t, 1, voicetest.Cuts), speaker.Over(t).Loud
			server.Speak("answer", "", sound[:pcm.Size(4*time.Second)]) // late
			// Only loud sound is counted, since a busy machine adds silences. How close these are is for the benchmark.
			heard := voicetest.LoudTime(sound[:pcm.Size(time.Duration(*frame.HeardMS)*time.Millisecond)])
			if whole := voicetest.LoudTime(sound); frame.Item != "answer" || (heard-played).Abs() > time.Second || played > whole-2*time.Second {
				t.Errorf("%v of %v was played, and the server was told of %v: %s", played, whole, heard, frame.Raw)
			}
			m := s.cut()
			if mark := m.Parts[len(m.Parts)-1]; mark.HeardMS != *frame.HeardMS ||
				dialect != voicetest.Guide && (m.Text()+" "+mark.Text != longAnswer || !strings.HasPrefix(m.Text(), "The weather today")) {
				t.Errorf("the answer is stored as %+v", m.Parts)
			}
			if after := speaker.Over(t).Loud; after != played {
				t.Errorf("%v of late sound was played", after-played)
			}
			if conv, _ := s.Store().Conversation(s.id); dialect != voicetest.Guide && conv.Title != voicetest.Heard {
				t.Errorf("the conversation is titled %q", conv.Title)
			}
		})
	}
}

func TestUnmutingDuringAnAnswerDoesNotInterruptIt(t *testing.T) {
	room, server := voicetest.NewRoom(t), voicetest.Start(t, voicetest.Recipe, nil)
	room.Echo()
	s, speaker := sit(t, server.Address(), settings.Voice{HandsFree: true}), room.Record()
	s.Must(s.Listen(true))
	server.Await(t, 1, voicetest.OfType("connected"))
	server.Speak("answer", longAnswer, voicetest.Speech(t, voicetest.Agent, longAnswer))
	for n := range time.Duration(4) {
		s.Must(s.Listen(false))
		s.untilPlayed(speaker, (1500*n+500)*time.Millisecond)
		s.Must(s.Listen(true))
		if s.untilPlayed(speaker, (1500*n+1500)*time.Millisecond); server.Turns() > 0 {
			t.Fatal("its own echo was taken for a turn")
		}
	}
}

func TestPushToTalkEndsTheTurnAndStopInterrupts(t *testing.T) {
	room := voicetest.NewRoom(t)
	server := voicetest.Start(t, voicetest.Recipe, func(s *voicetest.Server, _ int) { s.Speak("answer", "la la la", voicetest.Tone(time.Minute)) })
	s, speaker := sit(t, server.Address(), settings.Voice{}), room.Record()
	s.Must(s.Listen(true))
	room.Say("Sing a song.")
	s.Must(s.Listen(false))
	if s.untilPlayed(speaker, time.Second/2); s.State().Listening || !s.State().Speaking {
		t.Errorf("the state is %+v", s.State())
	}
	s.Interrupt()
	server.Await(t, 1, voicetest.Cuts)
	speaker.Over(t)
}

func TestTroubleWithDevicesIsNamed(t *testing.T) {
	room := voicetest.NewRoom(t)
	address := voicetest.Start(t, voicetest.Recipe, nil).Address()
	if err := sit(t, address, settings.Voice{Microphone: "Headset"}).Listen(true); err == nil || !strings.Contains(err.Error(), `"Headset" was not found`) {
		t.Errorf("a missing microphone gives %v", err)
	}
	s := sit(t, address, settings.Voice{})
	s.Must(s.Listen(true))
	room.Unplug()
	if err := next(t, s.failed); !strings.Contains(err.Error(), "unplugged") || s.State().Listening {
		t.Errorf("an unplugged microphone gives %v, and the state %+v", err, s.State())
	}
	s = sit(t, "voice:"+strings.Replace(address, "voice:ws://", "wss://", 1), settings.Voice{})
	s.Must(s.Listen(true))
	if err := next(t, s.failed); !strings.Contains(err.Error(), "127.0.0.1") || s.State().Listening {
		t.Errorf("a call that cannot be made gives %v, and the state %+v", err, s.State())
	}
}

func TestDictation(t *testing.T) {
	room := voicetest.NewRoom(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, _, err := r.FormFile("file")
		if err != nil || r.URL.Path != "/v1/audio/transcriptions" {
			http.Error(w, "no file", http.StatusBadRequest)
			return
		}
		wav, _ := io.ReadAll(file)
		sound, _ := pcm.FromWAV(wav)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"text":" %s heard speech: %v"}`, r.FormValue("model"), voicetest.Loud(sound))
	}))
	defer server.Close()
	for want, settings := range map[string]settings.Voice{
		"ears heard speech: true": {Dictation: settings.SpeechService{URL: server.URL + "/v1", Model: "ears"}},
		"RIFF":                    {Dictation: settings.SpeechService{Command: `sh -c 'head -c 4; cat >/dev/null; echo " [BLANK_AUDIO]"'`}, HandsFree: true},
	} {
		s := sit(t, "script", settings)
		s.Must(s.Listen(true))
		if room.Say("Write this down."); !settings.HandsFree {
			s.Must(s.Listen(false))
		}
		if got := next(t, s.dictated); got != want {
			t.Errorf("%q was dictated, not %q", got, want)
		}
		s.Session.Close()
	}
}

func TestTheNoiseOfARoomIsNotSpeech(t *testing.T) {
	voicetest.NewRoom(t).Hiss()
	s := sit(t, "script", settings.Voice{Dictation: settings.SpeechService{Command: `sh -c 'cat >/dev/null; echo words'`}})
	s.Must(s.Listen(true))
	agenttest.Eventually(t, "the meter to rise", func() bool { return s.State().Level > 0 })
	time.Sleep(time.Second) // of noise
	s.Must(s.Listen(false))
	if len(s.failed) == 0 || !strings.Contains((<-s.failed).Error(), "No speech") {
		t.Error("the noise was sent to be written down")
	}
}

func TestAnAnswerIsReadAsItComesUntilItIsInterrupted(t *testing.T) {
	room := voicetest.NewRoom(t)
	s, speaker := sit(t, "script", settings.Voice{Reading: settings.SpeechService{Command: "espeak-ng --stdout"}}), room.Record()
	s.Read("a", longAnswer[:80], false)
	s.untilPlayed(speaker, time.Second)
	s.Interrupt()
	s.Read("a", longAnswer, true)
	if played := speaker.Over(t).Sound; played > 5*time.Second || len(s.failed) > 0 || s.State().Speaking {
		t.Errorf("%v was played, and the state is %+v", played, s.State())
	}
}

func TestAReaderKeepsOneSessionOnAVoiceSocket(t *testing.T) {
	server := voicetest.Start(t, voicetest.Recipe, nil)
	s := sit(t, "script", settings.Voice{Reading: settings.SpeechService{URL: server.URL}})
	s.Read("a", "One. Two.", true)
	var asked struct{ ID int }
	_ = json.Unmarshal([]byte(server.Await(t, 1, voicetest.OfType("speak")).Raw), &asked) // the server has checked it
	server.Send(voicetest.Fields{"type": "speech-end", "id": asked.ID})
	connected := voicetest.OfType("connected")
	if first, second := server.Await(t, 1, connected).Raw, server.Await(t, 2, connected).Raw; first != second {
		t.Errorf("it came as %s, and then as %s", first, second)
	}
}

// BenchmarkInterruption measures at the speaker's monitor, from the server's word that the user speaks.
func BenchmarkInterruption(b *testing.B) {
	room, server := voicetest.NewRoom(b), voicetest.Start(b, voicetest.Recipe, nil)
	s := sit(b, server.Address(), settings.Voice{HandsFree: true})
	s.Must(s.Listen(true))
	server.Await(b, 1, voicetest.OfType("connected"))
	var slowest, furthest time.Duration
	for n := 1; b.Loop(); n++ {
		speaker := room.Record()
		server.Speak(fmt.Sprint(n), "", voicetest.Tone(10*time.Second))
		s.untilPlayed(speaker, time.Duration(700+37*n)*time.Millisecond)
		began := time.Now()
		server.BargeIn("user")
		reported, heard := time.Duration(*server.Await(b, n, voicetest.Cuts).HeardMS)*time.Millisecond, speaker.Over(b)
		slowest, furthest = max(slowest, heard.Last.Sub(began)), max(furthest, (reported-heard.Sound).Abs())
	}
	b.ReportMetric(float64(slowest.Milliseconds()), "worst-ms-to-silence")
	b.ReportMetric(float64(furthest.Milliseconds()), "worst-ms-misreported")
}

// BenchmarkFirstSound measures from a server's sending an answer to its start at the speaker's monitor.
func BenchmarkFirstSound(b *testing.B) {
	room, server := voicetest.NewRoom(b), voicetest.Start(b, voicetest.Recipe, nil)
	s := sit(b, server.Address(), settings.Voice{HandsFree: true})
	s.Must(s.Listen(true))
	server.Await(b, 1, voicetest.OfType("connected"))
	var waited time.Duration
	for n := 1; b.Loop(); n++ {
		speaker, began := room.Record(), time.Now()
		server.Speak(fmt.Sprint(n), "", voicetest.Tone(time.Duration(500+37*n)*time.Millisecond))
		heard := speaker.Over(b)
		waited += heard.Last.Sub(began) - heard.Sound
	}
	b.ReportMetric(float64(waited.Milliseconds())/float64(b.N), "ms-to-sound")
}
