// Package voicetest is what tests of voice need: a private PulseAudio with a speaker and a
// microphone, synthetic speech, and a scripted server for each live protocol.
package voicetest

import (
	"math"
	"os/exec"
	"testing"
	"time"

	"agentdesk/voice/pcm"

	"agentdesk/agent/agenttest"
)

// Two of espeak-ng's voices.
const (
	Agent  = "en-us"
	Person = "en+f3"
)

// Needs skips the test unless the programs are installed.
func Needs(t testing.TB, programs ...string) {
	t.Helper()
	agenttest.Long(t) // sound plays in real time
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("%s is not installed", name)
		}
	}
}

// Speech is text as espeak-ng says it.
func Speech(t testing.TB, voice, text string) []byte {
	t.Helper()
	Needs(t, "espeak-ng")
	file, err := exec.Command("espeak-ng", "--stdout", "-v", voice, text).Output()
	if err != nil {
		t.Fatal("espeak-ng:", err)
	}
	sound, err := pcm.FromWAV(file)
	if err != nil {
		t.Fatal(err)
	}
	return sound
}

// Tone is a sound that is never quiet, so that each gap in it shows.
func Tone(length time.Duration) []byte {
	samples := make([]int16, pcm.Size(length)/2)
	for i := range samples {
		samples[i] = pcm.Clip(8000 * math.Sin(2*math.Pi*500*float64(i)/pcm.Rate))
	}
	return pcm.Bytes(samples)
}

// Loud reports whether a voice server would take sound for speech.
func Loud(sound []byte) bool { return pcm.Power(pcm.Samples(sound)) > 300*300 }
