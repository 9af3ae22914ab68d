//go:build linux

package gui

import (
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/gui/chat"
	"agentdesk/gui/kit"
	"agentdesk/host/hosttest"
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

func TestTheTalkKeyDoesNothingUntilTheConversationIsKnown(t *testing.T) {
	desk := hosttest.Open(t, hosttest.Options{Paths: home(t, ""), Protocols: agent.Protocols{demo.Protocol()}})
	s := sitAt(t, desk, "")
	s.chat.Held(chat.TalkKey, true)
	s.ui.Until("the conversation", func() bool { return s.chat.Conversation().ID != "" })
	if s.settle(); kit.Covered(s.native.Canvas()) || s.listening {
		t.Error("it opened the settings for dictation, or the microphone")
	}
}
