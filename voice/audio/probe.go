package audio

import (
	"errors"
	"path/filepath"
	"runtime"
)

// Probe returns nil if there is a sound system to use. It opens no device.
func Probe() error {
	s, err := connect()
	if err != nil {
		return err
	}
	defer s.close()
	// ALSA lists its plug-ins as devices, also on a machine with no sound card.
	if cards, _ := filepath.Glob("/dev/snd/pcm*"); runtime.GOOS == "linux" && !s.pulse && len(cards) == 0 {
		return errors.New("No sound system is running, and there is no sound card.")
	}
	return nil
}
