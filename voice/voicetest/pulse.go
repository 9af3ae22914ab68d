package voicetest

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"agentdesk/agent/agenttest"
	"agentdesk/voice/pcm"
)

// A Room is a private PulseAudio with a speaker and a microphone, which are its defaults.
type Room struct {
	// Server is the value of PULSE_SERVER that leads to it.
	Server string

	t       testing.TB
	environ []string
	modules map[string]string
}

// NewRoom starts a room that lasts as long as the test, and makes it this process's.
func NewRoom(t testing.TB) *Room {
	t.Helper()
	Needs(t, "pulseaudio", "pactl", "pacat")
	folder, err := os.MkdirTemp("", "pulse") //nolint:usetesting // a socket's path has to be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	socket := filepath.Join(folder, "socket")
	r := &Room{t: t, Server: "unix:" + socket, modules: map[string]string{}}
	r.environ = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "XDG_RUNTIME_DIR=" + folder, "PULSE_SERVER=" + r.Server,
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(folder, "no-bus")}
	t.Setenv("PULSE_SERVER", r.Server)
	r.start(r.command("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm",
		"-L", "module-native-protocol-unix auth-anonymous=1 socket="+socket))
	agenttest.Eventually(t, "PulseAudio", func() bool { return r.command("pactl", "info").Run() == nil })
	for _, name := range []string{"speaker", "mouth"} {
		r.modules[name] = r.control("load-module", "module-null-sink", "sink_name="+name, "rate=24000", "channels=1", "norewinds=1")
	}
	r.control("set-default-sink", "speaker")
	r.control("set-default-source", "mouth.monitor")
	return r
}

func (r *Room) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = r.environ
	return cmd
}

func (r *Room) start(cmd *exec.Cmd) {
	r.t.Helper()
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	})
}

func (r *Room) control(args ...string) string {
	r.t.Helper()
	out, err := r.command("pactl", args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("pactl %v: %v: %s", args, err, out)
	}
	return string(bytes.TrimSpace(out))
}

func (r *Room) raw(args ...string) *exec.Cmd {
	return r.command("pacat", append(args, "--raw", "--format=s16le", "--rate=24000", "--channels=1")...)
}

// Echo makes the microphone hear the speaker, at full volume.
func (r *Room) Echo() {
	r.control("load-module", "module-loopback", "source=speaker.monitor", "sink=mouth", "latency_msec=60", "adjust_time=0")
}

// Hiss adds the steady noise of a fan to the microphone, for a minute.
func (r *Room) Hiss() {
	random, noise := rand.New(rand.NewPCG(1, 2)), make([]int16, 60*pcm.Rate)
	for i := range noise {
		noise[i] = pcm.Clip(400 * random.NormFloat64())
	}
	cmd := r.raw("--playback", "--device=mouth", "--latency-msec=500")
	cmd.Stdin = bytes.NewReader(pcm.Bytes(noise))
	heard := r.record("mouth")
	r.start(cmd)
	agenttest.Eventually(r.t, "the noise to start", func() bool { return heard.Heard().Sound > 0 })
}

// Unplug takes the microphone away.
func (r *Room) Unplug() { r.control("unload-module", r.modules["mouth"]) }

// Say speaks into the microphone, and returns when that is over.
func (r *Room) Say(text string) {
	r.t.Helper()
	cmd := r.raw("--playback", "--device=mouth", "--latency-msec=200")
	cmd.Stdin = bytes.NewReader(Speech(r.t, Person, text))
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("pacat: %v: %s", err, out)
	}
}

// A Recording measures what the speaker plays, in slices of 5 ms.
type Recording struct {
	mu   sync.Mutex
	held []byte
	Tally
}

// A Tally is what a Recording has heard.
type Tally struct {
	Sound time.Duration // from the first loud slice to the last
	Loud  time.Duration // the loud slices alone, to which a pause or a dropout adds nothing
	Gaps  int           // quiet stretches within that
	Last  time.Time     // when the last loud slice arrived
	quiet time.Duration
}

// Record starts to listen at the speaker's monitor.
func (r *Room) Record() *Recording { return r.record("speaker") }

func (r *Room) record(sink string) *Recording {
	rec, cmd := &Recording{}, r.raw("--record", "--device="+sink+".monitor", "--latency-msec=10")
	cmd.Stdout = rec
	r.start(cmd)
	agenttest.Eventually(r.t, "the recording to start", func() bool { return rec.Heard().quiet > 0 })
	return rec
}

func (r *Recording) Write(sound []byte) (int, error) {
	const slice = 5 * time.Millisecond
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.held = append(r.held, sound...); len(r.held) >= pcm.Size(slice); r.held = r.held[pcm.Size(slice):] {
		if !Loud(r.held[:pcm.Size(slice)]) {
			r.quiet += slice
			continue
		}
		if r.Sound > 0 && r.quiet > 0 {
			r.Sound, r.Gaps = r.Sound+r.quiet, r.Gaps+1
		}
		r.Sound, r.Loud, r.Last, r.quiet = r.Sound+slice, r.Loud+slice, time.Now(), 0
	}
	return len(sound), nil
}

// LoudTime is the Loud of the tally that a sound would give.
func LoudTime(sound []byte) time.Duration {
	var r Recording
	_, _ = r.Write(sound) // it cannot fail
	return r.Loud
}

// Heard returns the tally so far.
func (r *Recording) Heard() Tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Tally
}

// Over waits until the speaker has sounded and then been quiet for a while, and returns the tally.
func (r *Recording) Over(t testing.TB) Tally {
	t.Helper()
	agenttest.Eventually(t, "the speaker to fall silent", func() bool {
		heard := r.Heard()
		return heard.Sound > 0 && heard.quiet > time.Second
	})
	return r.Heard()
}
