package audio

import (
	"math"
	"math/bits"
	"math/cmplx"

	"agentdesk/voice/pcm"
)

const (
	frameSamples = pcm.FrameBytes / 2
	fftBits      = 10
	fftSize      = 1 << fftBits
	// Bands are two bins wide, which tells the harmonics of two voices apart, and span 94 Hz to 4 kHz.
	firstBin, bands = 4, 84
)

// A spectrum is the power in each band. Its sum is about the mean square of the samples.
type spectrum [bands]float64

func (s *spectrum) sum() (total float64) {
	for _, power := range s {
		total += power
	}
	return total
}

// An analyser takes the spectrum of each frame together with the one before it.
type analyser struct {
	window   [2 * frameSamples]float64
	twiddles [fftSize / 2]complex128
	before   []int16
}

func newAnalyser() *analyser {
	a := &analyser{before: make([]int16, frameSamples)}
	for i := range a.window {
		a.window[i] = (1 - math.Cos(2*math.Pi*float64(i)/float64(len(a.window)))) / 2
	}
	for i := range a.twiddles {
		a.twiddles[i] = cmplx.Rect(1, -2*math.Pi*float64(i)/fftSize)
	}
	return a
}

// next takes each pair of samples as one complex number, which halves the size of the transform.
func (a *analyser) next(frame []int16) (s spectrum) {
	var pairs [fftSize / 2]complex128
	for half, samples := range [][]int16{a.before, frame} {
		window := a.window[half*frameSamples:]
		for i := 0; i < frameSamples; i += 2 {
			reversed := bits.Reverse16(uint16(half*frameSamples+i)) >> (16 - fftBits)
			pairs[reversed] = complex(float64(samples[i])*window[i], float64(samples[i+1])*window[i+1])
		}
	}
	a.before = frame
	a.transform(pairs[:])
	const scale = 2 / (fftSize * 2 * frameSamples * 0.375) // 0.375 is the window's mean square
	for k := firstBin; k < firstBin+2*bands; k++ {
		mirrored := cmplx.Conj(pairs[len(pairs)-k])
		even, odd := (pairs[k]+mirrored)*0.5, (pairs[k]-mirrored)*-0.5i
		bin := even + odd*a.twiddles[k]
		s[(k-firstBin)/2] += scale * (real(bin)*real(bin) + imag(bin)*imag(bin))
	}
	return s
}

// transform is a fast Fourier transform in place, of values that are in bit-reversed order.
func (a *analyser) transform(x []complex128) {
	for span := 1; span < len(x); span *= 2 {
		for i := range span {
			twiddle := a.twiddles[i*fftSize/(2*span)]
			for j := i; j < len(x); j += 2 * span {
				kept, turned := x[j], x[j+span]*twiddle
				x[j], x[j+span] = kept+turned, kept-turned
			}
		}
	}
}
