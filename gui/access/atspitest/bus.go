//go:build linux

package atspitest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"
)

// config is a session bus that can start no service, such as a keyring or a portal.
const config = `<busconfig><type>session</type><listen>unix:dir=FOLDER</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// A Bus is a desktop's two buses, with at-spi2-core's own launcher and registry.
type Bus struct {
	// Address is the session bus's. Give it to the program as DBUS_SESSION_BUS_ADDRESS.
	Address string

	t       testing.TB
	session *dbus.Conn
	conn    *dbus.Conn // to the accessibility bus
	heard   heard
}

// Start returns buses that last as long as the test, with accessibility switched on. It skips the test
// where the programs are not installed. A display, which may be "", lets a real reader's keys work.
func Start(t testing.TB, display string) *Bus {
	t.Helper()
	daemon, launcher, registry := find(t, "dbus-daemon"), find(t, "at-spi-bus-launcher"), find(t, "at-spi2-registryd")
	// A socket's path has to be short, and t.TempDir's holds the name of the test.
	folder, err := os.MkdirTemp("", "bus") //nolint:usetesting // see above
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	configPath := filepath.Join(folder, "bus.conf")
	must(t, os.WriteFile(configPath, []byte(strings.Replace(config, "FOLDER", folder, 1)), 0o600))

	b := &Bus{t: t}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "XDG_RUNTIME_DIR=" + folder, "GSETTINGS_BACKEND=memory"}
	printed := b.run(env, daemon, "--config-file", configPath, "--nofork", "--print-address")
	address, err := printed.ReadString('\n')
	must(t, err)
	b.Address = strings.TrimSpace(address)
	b.session = b.connect(b.Address)

	env = append(env, "DBUS_SESSION_BUS_ADDRESS="+b.Address)
	b.run(env, launcher, "--launch-immediately")
	b.awaitName(b.session, launcherName)
	must(t, b.session.Object(launcherName, launcherPath).Call(launcherName+".GetAddress", 0).Store(&address))
	b.conn = b.connect(address)
	if display != "" {
		env = append(env, "DISPLAY="+display)
	}
	b.run(env, registry)
	b.awaitName(b.conn, registryName)
	b.listen()
	b.Switch(true)
	return b
}

// Switch turns the desktop's accessibility on or off, as a screen reader does when it starts.
func (b *Bus) Switch(on bool) {
	b.t.Helper()
	must(b.t, b.session.Object(launcherName, launcherPath).SetProperty("org.a11y.Status.IsEnabled", dbus.MakeVariant(on)))
}

// find looks where the distributions keep these programs.
func find(t testing.TB, program string) string {
	t.Helper()
	for _, folder := range []string{"", "/usr/libexec", "/usr/lib", "/usr/lib/at-spi2-core"} {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil {
			return path
		}
	}
	t.Skipf("%s is not installed; `make test` installs it", program)
	return ""
}

// run starts a program that ends with the test, together with its children, and returns what it prints.
func (b *Bus) run(env []string, program string, args ...string) *bufio.Reader {
	b.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.SysProcAttr = env, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	out, err := cmd.StdoutPipe()
	must(b.t, err)
	must(b.t, cmd.Start())
	b.t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it may have ended with its bus
		_ = cmd.Wait()
	})
	return bufio.NewReader(out)
}

func (b *Bus) connect(address string) *dbus.Conn {
	b.t.Helper()
	conn, err := dbus.Connect(address, dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	must(b.t, err)
	b.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (b *Bus) awaitName(conn *dbus.Conn, name string) {
	b.t.Helper()
	appeared := poll(func() (owned bool) {
		return conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned) == nil && owned
	})
	if !appeared {
		b.t.Fatalf("%s did not start", name)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
