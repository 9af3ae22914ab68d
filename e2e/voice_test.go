//go:build linux

package e2e

import (
	"testing"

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
	w.clickOn("Search") // the key works wherever the focus is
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
