//go:build linux

package gui

import (
	"testing"

	"agentdesk/gui/chat"
	"agentdesk/voice/voicetest"
)

func TestTheMicrophoneDoesNotWaitForOtherWork(t *testing.T) {
	voicetest.NewRoom(t)
	s := sit(t, home(t, "[voice]\nhands_free = true\ndictation = { command = 'true' }\n"), "")
	defer s.chat.EndVoice()
	unlocked := make(chan struct{})
	defer close(unlocked)
	s.ui.Do(func() error { <-unlocked; return nil }, nil) // as a send does while the keyring is locked
	for _, open := range []bool{true, false} {
		s.chat.Held(chat.TalkKey, true)
		s.chat.Held(chat.TalkKey, false)
		s.ui.Until("the microphone to follow the key", func() bool { return s.listening == open })
	}
}
