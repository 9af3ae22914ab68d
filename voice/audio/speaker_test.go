package audio

import (
	"bytes"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"agentdesk/voice/pcm"
)

func TestSoundSentAtThePaceOfSpeechHasNoGap(t *testing.T) {
	const ms, period, length = time.Millisecond, 110 * time.Millisecond, 2 * time.Second
	for _, piece := range []time.Duration{10 * ms, 20 * ms, 100 * ms, 200 * ms, 500 * ms, 1000 * ms} {
		for opened := time.Duration(0); opened < 3*period; opened += 30 * ms { // before the first piece
			t.Run(fmt.Sprint(piece, " at a time, ", opened, " after opening"), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s := &Speaker{stream: &stream{}, heardBy: time.Now()}
					var played []byte
					for at := time.Duration(0); at < 2*length; at += 10 * ms {
						if sent := at - opened; sent >= 0 && sent < length && sent%piece == 0 {
							if err := s.Play(bytes.Repeat([]byte{1}, pcm.Size(piece))); err != nil {
								t.Fatal(err)
							}
						}
						if at == 0 || at%period == 20*ms { // as PulseAudio asks
							out := make([]byte, pcm.Size(period))
							s.render(s.stream, out)
							played = append(played, out...)
						}
						time.Sleep(10 * ms)
					}
					if got := pcm.Duration(len(bytes.Trim(played, "\x00"))); got != length {
						t.Errorf("%v of sound lasted %v", length, got)
					}
				})
			})
		}
	}
}

func TestASilenceInTheDeviceIsNotCountedAsUnheard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		s := &Speaker{stream: &stream{latency: 180 * ms}, filled: true}
		for _, length := range []time.Duration{110 * ms, 10 * ms} {
			if err := s.Play(make([]byte, pcm.Size(length))); err != nil {
				t.Fatal(err)
			}
			time.Sleep(runUp + length) // so that each ends with its period
			s.render(s.stream, make([]byte, pcm.Size(110*ms)))
		}
		if time.Sleep(70 * ms); s.Left() != 10*ms {
			t.Errorf("%v is left when all but the last 10 ms have been heard", s.Left())
		}
	})
}
