package audio

/*
#include <stdint.h>

static void *echo_init(uintptr_t f, int frame, int tail) { return ((void *(*)(int, int))f)(frame, tail); }
static void echo_ctl(uintptr_t f, void *state, int request, int value) { ((int (*)(void *, int, void *))f)(state, request, &value); }
static void echo_destroy(uintptr_t f, void *state) { ((void (*)(void *))f)(state); }
static void echo_cancel(uintptr_t f, void *state, int16_t *caught, int16_t *played, int16_t *out) {
	((void (*)(void *, int16_t *, int16_t *, int16_t *))f)(state, caught, played, out);
}
*/
import "C"

import (
	"sync"
	"unsafe"

	"agentdesk/voice/pcm"
)

// speex holds the functions of speexdsp, which is looked for at run time so that nobody needs it
// to build or to start AgentDesk.
type speex struct{ init, ctl, cancel, destroy C.uintptr_t }

var loadSpeex = sync.OnceValue(func() *speex {
	find := func(name string) C.uintptr_t { return C.uintptr_t(speexFunction("speex_echo_" + name)) }
	s := &speex{find("state_init"), find("ctl"), find("cancellation"), find("state_destroy")}
	if s.init == 0 || s.ctl == 0 || s.cancel == 0 || s.destroy == 0 {
		return nil
	}
	return s
})

// CancelsEcho reports whether speexdsp is installed.
func CancelsEcho() bool { return loadSpeex() != nil }

// A canceller subtracts the speaker's echo from the microphone. A nil one changes nothing.
type canceller struct {
	*speex
	state unsafe.Pointer
}

func newCanceller() *canceller {
	const setSamplingRate, tailFrames = 24, 12
	s := loadSpeex()
	if s == nil {
		return nil
	}
	c := &canceller{s, C.echo_init(s.init, frameSamples, tailFrames*frameSamples)}
	C.echo_ctl(s.ctl, c.state, setSamplingRate, pcm.Rate)
	return c
}

func (c *canceller) clean(near, far []int16) []int16 {
	if c == nil {
		return near
	}
	out := make([]int16, frameSamples)
	C.echo_cancel(c.cancel, c.state, (*C.int16_t)(&near[0]), (*C.int16_t)(&far[0]), (*C.int16_t)(&out[0]))
	return out
}

func (c *canceller) close() {
	if c != nil {
		C.echo_destroy(c.destroy, c.state)
	}
}
