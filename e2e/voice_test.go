//go:build linux

package e2e

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentdesk/voice/voicetest"
)

func TestPushToTalk(t *testing.T) {
	const answer = "The weather today is mild and dry, with a light wind from the west. Tomorrow will bring rain in the morning, " +
		"clearing by the afternoon. The rest of the week stays cool, with sunny spells and the odd shower."
	u := newUser(t)
	room, sound := voicetest.NewRoom(t), voicetest.Speech(t, voicetest.Agent, answer)
	server := voicetest.Start(t, voicetest.Recipe, func(s *voicetest.Server, _ int) { s.Speak("answer", answer, sound) })
	u.env = append(u.env, "PULSE_SERVER="+room.Server)
	w, speaker := u.launch("--agent", server.Address()), room.Record()
	w.see("Hold F8")
	w.click(middle(w.see("Search"))) // the key works wherever the focus is
	w.xdotool("keydown", "F8")
	w.see("Microphone on")
	room.Say("What is the weather like?")
	w.xdotool("keyup", "F8")
	await(t, "the answer to play", func() bool { return speaker.Heard().Sound > 0 })
	w.press("ctrl+period")
	if cut := server.Await(t, 1, voicetest.Cuts); cut.Item != "answer" {
		t.Errorf("the server was told %s", cut.Raw)
	}
	w.seeNo("Microphone on")
	w.see(voicetest.Heard)
}

func TestTheMicrophoneClosesWhenAMenuTakesTheTalkKeysRelease(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "PULSE_SERVER="+voicetest.NewRoom(t).Server)
	w := u.launch("--agent", voicetest.Start(t, voicetest.Recipe, nil).Address())
	w.see("Hold F8")
	w.click(middle(w.see("Search")))
	w.xdotool("keydown", "F8")
	w.see("Microphone on")
	w.xdotool("click", "3")
	w.see("Paste")
	w.xdotool("keyup", "F8")
	w.tree.See("Microphone off") // under the menu
}

// BenchmarkHandsFreeCall plays and listens, in a room with an echo, for as long as -benchtime says.
func BenchmarkHandsFreeCall(b *testing.B) {
	b.Run("terminal", func(b *testing.B) {
		timeCall(b, 0, func(u *user, server *voicetest.Server) {
			talk := u.command("talk", "--voice", server.URL)
			if _, err := talk.StdinPipe(); err != nil { // the end of its input would end the call
				b.Fatal(err)
			}
			if err := talk.Start(); err != nil {
				b.Fatal(err)
			}
		})
	})
	inWindow := func(u *user, server *voicetest.Server) {
		u.write(".config/agentdesk/settings.toml", "[voice]\nhands_free = true\n")
		w := u.start("--agent", server.Address())
		w.read("to talk")
		w.press("F8")
	}
	b.Run("window", func(b *testing.B) { timeCall(b, 0, inWindow) })
	b.Run("captions", func(b *testing.B) { timeCall(b, 20, inWindow) })
}

// timeCall also streams that many words a second.
func timeCall(b *testing.B, words int, dial func(*user, *voicetest.Server)) {
	const stretch = 10 * time.Second
	u, room, server := newUser(b), voicetest.NewRoom(b), voicetest.Start(b, voicetest.Recipe, nil)
	u.env = append(u.env, "PULSE_SERVER="+room.Server)
	room.Echo()
	dial(u, server)
	speaker := room.Record()
	server.Await(b, 1, voicetest.OfType("connected"))
	server.Speak("0", "An answer.", voicetest.Tone(stretch))
	await(b, "the call to settle", func() bool { return speaker.Heard().Sound > stretch/2 })
	before := u.cpuTime()
	for b.Loop() {
		server.Speak("0", " It goes on.", voicetest.Tone(stretch))
		over := time.After(stretch)
		for i := range words * int(stretch.Seconds()) {
			server.Speak("0", fmt.Sprint(" word", i), nil)
			time.Sleep(time.Second * 19 / 20 / time.Duration(words))
		}
		<-over
	}
	b.ReportMetric(100*float64(u.cpuTime()-before)/float64(b.Elapsed()), "%-of-a-core")
	b.ReportMetric(float64(speaker.Heard().Gaps), "gaps")
	if server.Turns() > 0 {
		b.Error("the call interrupted itself")
	}
}

// cpuTime is what the user's processes, the host included, have used so far.
func (u *user) cpuTime() (total time.Duration) {
	u.t.Helper()
	for _, pid := range u.processes() {
		var used unix.Timespec
		const scheduled = 2 // the kind of clock that clock_getcpuclockid(3) gives
		if err := unix.ClockGettime(int32(^pid<<3|scheduled), &used); err != nil {
			u.t.Fatal(err)
		}
		total += time.Duration(used.Nano())
	}
	return total
}
