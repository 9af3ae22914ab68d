//go:build unix

package cli

import (
	"strings"
	"syscall"
	"testing"

	"agentdesk/voice/voicetest"
)

func TestTalkPrintsAndStoresBothSides(t *testing.T) {
	room, sound := voicetest.NewRoom(t), voicetest.Speech(t, voicetest.Agent, "It is mild.")
	server := voicetest.Start(t, voicetest.Recipe, func(s *voicetest.Server, _ int) { s.Speak("answer", "It is mild.", sound) })
	h, speaker := newHome(t), room.Record()
	h.env = append(h.env, "PULSE_SERVER="+room.Server)
	p := h.start("talk", "--voice", server.URL)
	p.says("The microphone is on")
	room.Say("What is the weather like?")
	p.says("Agent: It is mild.")
	speaker.Over(t)
	h.must(p.Process.Signal(syscall.SIGINT))
	if status := p.wait(); status != 0 || !strings.Contains(p.stdout.String(), "You: "+voicetest.Heard) {
		t.Errorf("status %d, stdout %q, stderr %q", status, p.stdout.String(), p.stderr.String())
	}
	if stored := h.newest().Messages; len(stored) != 2 || stored[0].Text != voicetest.Heard || stored[1].Text != "It is mild." {
		t.Errorf("stored: %+v", stored)
	}
}
