// Package pcm is the one format that sound has inside AgentDesk: 24 kHz, mono, signed 16-bit
// little-endian samples with no header. It converts from and to WAV.
package pcm

import (
	"encoding/binary"
	"math"
	"time"
)

// The format.
const (
	Rate       = 24000
	FrameTime  = 20 * time.Millisecond // how much of the microphone travels at once
	FrameBytes = 960
)

// Duration is how long n bytes sound.
func Duration(n int) time.Duration { return time.Duration(n/2) * time.Second / Rate }

// Size is the number of bytes that sound for d.
func Size(d time.Duration) int { return 2 * int(d*Rate/time.Second) }

// Samples decodes sound.
func Samples(sound []byte) []int16 {
	samples := make([]int16, len(sound)/2)
	for i := range samples {
		samples[i] = int16(binary.LittleEndian.Uint16(sound[2*i:]))
	}
	return samples
}

// Bytes encodes samples.
func Bytes(samples []int16) []byte {
	sound := make([]byte, 0, 2*len(samples))
	for _, s := range samples {
		sound = binary.LittleEndian.AppendUint16(sound, uint16(s))
	}
	return sound
}

// Power is the mean square of samples.
func Power(samples []int16) float64 {
	var sum float64
	for _, s := range samples {
		sum += float64(s) * float64(s)
	}
	return sum / float64(max(len(samples), 1))
}

// Clip rounds a value to the nearest sample.
func Clip(value float64) int16 {
	return int16(min(max(math.Round(value), math.MinInt16), math.MaxInt16))
}

// resample converts between rates with a Lanczos filter.
func resample(in []int16, from, to int) []int16 {
	if from == to {
		return in
	}
	const lobes, steps = 6, 256
	var kernel [lobes*steps + 1]float64
	kernel[0] = 1
	for i := 1; i < len(kernel); i++ {
		x := math.Pi * float64(i) / steps
		kernel[i] = lobes * math.Sin(x) * math.Sin(x/lobes) / (x * x)
	}
	stride := float64(from) / float64(to)
	widen := max(stride, 1) // to keep out what the lower rate cannot hold
	out := make([]int16, int64(len(in))*int64(to)/int64(from))
	for i := range out {
		at, sum := float64(i)*stride, 0.0
		for j := max(0, int(math.Ceil(at-lobes*widen))); j <= min(len(in)-1, int(at+lobes*widen)); j++ {
			sum += float64(in[j]) * kernel[int(math.Abs(float64(j)-at)/widen*steps+0.5)]
		}
		out[i] = Clip(sum / widen)
	}
	return out
}
