package pcm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// wavFormat is the body of a WAV file's "fmt " chunk.
type wavFormat struct {
	Encoding, Channels   uint16
	Rate, BytesPerSecond uint32
	BlockSize, Bits      uint16
}

const plainEncoding, extensibleEncoding = 1, 0xfffe

// ToWAV makes a WAV file of sound, at the given rate.
func ToWAV(sound []byte, rate int) []byte {
	data := Bytes(resample(Samples(sound), Rate, rate))
	le := binary.LittleEndian
	file := le.AppendUint32([]byte("RIFF"), uint32(36+len(data)))
	file = le.AppendUint32(append(file, "WAVEfmt "...), 16)
	file, _ = binary.Append(file, le, wavFormat{plainEncoding, 1, uint32(rate), uint32(2 * rate), 2, 16}) // its size is fixed
	file = le.AppendUint32(append(file, "data"...), uint32(len(data)))
	return append(file, data...)
}

// FromWAV reads a 16-bit WAV file. The length of its data may be wrong, as it is in any that was
// written to a pipe.
func FromWAV(file []byte) ([]byte, error) {
	if len(file) < 12 || !bytes.HasPrefix(file, []byte("RIFF")) || string(file[8:12]) != "WAVE" {
		return nil, errors.New("it is not a WAV file")
	}
	var format wavFormat
	for rest := file[12:]; len(rest) >= 8; {
		name, size := string(rest[:4]), int(min(int64(binary.LittleEndian.Uint32(rest[4:])), int64(len(rest)-8)))
		rest = rest[8:]
		switch {
		case name == "data" && size == 0:
			return format.convert(rest)
		case name == "data":
			return format.convert(rest[:size])
		case name == "fmt ":
			_, _ = binary.Decode(rest[:size], binary.LittleEndian, &format) // a short one stays zero, and is refused
		}
		rest = rest[min(size+size%2, len(rest)):]
	}
	return nil, errors.New("the WAV file holds no sound")
}

func (f wavFormat) convert(data []byte) ([]byte, error) {
	const lowest, highest = 8000, 192000
	if f.Encoding != plainEncoding && f.Encoding != extensibleEncoding || f.Bits != 16 || f.Channels == 0 || f.Rate < lowest || f.Rate > highest {
		return nil, fmt.Errorf("the WAV file must hold 16-bit PCM at 8 to 192 kHz, but has %d bits at %d Hz in encoding %d", f.Bits, f.Rate, f.Encoding)
	}
	all, channels := Samples(data), int(f.Channels)
	mono := make([]int16, len(all)/channels)
	for i := range mono {
		sum := 0
		for _, s := range all[i*channels:][:channels] {
			sum += int(s)
		}
		mono[i] = int16(sum / channels)
	}
	return Bytes(resample(mono, int(f.Rate), Rate)), nil
}
