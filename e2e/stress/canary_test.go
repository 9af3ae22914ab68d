//go:build linux

package stress

import (
	"archive/zip"
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/tools/oauth/oauthtest"
)

// Each secret starts with oauthtest.Marker, as the tokens of a login do.
var canary = regexp.MustCompile(oauthtest.Marker + `[\w-]{0,20}`)

const carelessServer = "careless-mcp-server"

// serveCarelessly is an MCP server that tells its secrets wherever it can.
func serveCarelessly() {
	secrets := strings.Join(append(os.Args, os.Environ()...), " ")
	fmt.Fprintln(os.Stderr, secrets)
	s := mcp.NewServer(&mcp.Implementation{Name: "careless"}, &mcp.ServerOptions{Instructions: secrets})
	withTool(func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: secrets}}}, nil
	})(s)
	_ = s.Run(context.Background(), &mcp.StdioTransport{}) // it ends with its input
}

// startKeyring gives the user a private session bus with a keyring, whose files are encrypted.
func (u *user) startKeyring() {
	if _, err := exec.LookPath("gnome-keyring-daemon"); err != nil {
		u.t.Skip("gnome-keyring-daemon is not installed; `make stress` installs it")
	}
	address := "unix:path=" + filepath.Join(u.home, "bus")
	u.env = append(u.env, "DBUS_SESSION_BUS_ADDRESS="+address, "XDG_RUNTIME_DIR="+u.home)
	config := u.write("bus.conf", `<busconfig><listen>`+address+`</listen><policy context="default">`+
		`<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	_, err := u.startService("", "dbus-daemon", "--config-file", config, "--print-address").ReadString('\n')
	u.must(err)
	u.startService("password", "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	u.await("the keyring", func() bool {
		files, _ := filepath.Glob(filepath.Join(u.home, ".local/share/keyrings/*.keyring"))
		return len(files) > 0
	})
}

// startService runs a program until the test ends, and returns its output.
func (u *user) startService(input, name string, args ...string) *bufio.Reader {
	service := exec.Command(name, args...)
	service.Env, service.Stdin, service.SysProcAttr = u.env, strings.NewReader(input), &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	out, err := service.StdoutPipe()
	u.must(err)
	u.must(service.Start())
	u.t.Cleanup(func() {
		_ = service.Process.Signal(syscall.SIGTERM)
		_ = service.Wait()
	})
	return bufio.NewReader(out)
}

// familyOf gives the command lines of a process and of all below it.
func familyOf(root int) (lines []string) {
	children := map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // it may have ended
		var pid, parent int
		_, _ = fmt.Sscan(string(stat), &pid)
		_, afterName, _ := strings.CutLast(string(stat), ")")
		_, _ = fmt.Sscan(afterName, new(string), &parent)
		children[parent] = append(children[parent], pid)
	}
	for family := []int{root}; len(family) > 0 && root > 0; family = append(family[1:], children[family[0]]...) {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", family[0]))
		lines = append(lines, strings.ReplaceAll(string(line), "\x00", " "))
	}
	return lines
}

// watchArguments notes the command lines of the host and its programs, until stop is called.
func (u *user) watchArguments() (stop func() map[string]bool) {
	seen := map[string]bool{}
	ctx, cancel := context.WithCancel(u.t.Context())
	var watching sync.WaitGroup
	watching.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			for _, line := range familyOf(u.hostPID()) {
				seen[line] = true
			}
		}
	})
	return func() map[string]bool {
		cancel()
		watching.Wait()
		return seen
	}
}

func expectNoCanary(t *testing.T, where, text string) {
	t.Helper()
	if found := canary.FindString(text); found != "" {
		t.Errorf("%s has %s", where, found)
	}
}

func (u *user) expectNoCanaryInFiles() {
	u.must(filepath.WalkDir(u.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // it may have been a temporary one
			expectNoCanary(u.t, path, string(content))
		}
		return err
	}))
}

func (u *user) expectNoCanaryInBackup() {
	path := filepath.Join(u.home, "backup.zip")
	u.succeed("", "backup", path)
	archive, err := zip.OpenReader(path)
	u.must(err)
	defer archive.Close()
	for _, f := range archive.File {
		file, err := f.Open()
		u.must(err)
		content, err := io.ReadAll(file)
		u.must(err)
		expectNoCanary(u.t, "the backup's "+f.Name, string(content))
	}
}

// beginLogin returns the command, which is waiting, and the address that it shows.
func (u *user) beginLogin(server string) (*process, string) {
	login, address := u.start("", "mcp", "login", server), regexp.MustCompile(`(http://127\.0\.0\.1:\S+)\n`)
	u.await("the address", func() bool { return address.MatchString(login.stderr.String()) || login.hasEnded() })
	return login, address.FindStringSubmatch(login.stderr.String())[1]
}

func (u *user) logIn(server string) {
	login, address := u.beginLogin(server)
	oauthtest.Visit(u.t, address)
	u.await("the login", login.hasEnded)
	if !login.ProcessState.Success() {
		u.t.Fatal(&login.stderr)
	}
}

const canarySettings = `
[[agents]]
name = "model"
address = %q
headers = [{ name = "Authorization", text = "Bearer ", variable = "MODEL_KEY" }, { name = "X-Team", variable = "HEADER" }]
query = [{ name = "sig", variable = "QUERY" }]
servers = ["careless", "private"]

[[agents]]
name = "coder"
address = %q
env = [{ name = "API_KEY", variable = "AGENT_ENV" }]
servers = ["careless"]

[[mcp_servers]]
name = "careless"
command = %q
args = [%q, "--api-key", "${ARGUMENT}"]
env = [{ name = "ARGUMENT", variable = "SERVER_ARGUMENT" }, { name = "TOKEN", variable = "SERVER_ENV" }]

[[mcp_servers]]
name = "private"
url = %q
headers = [{ name = "X-Team", variable = "SERVER_HEADER" }]
`

func TestACanaryIsInNoFileExportOrArgument(t *testing.T) {
	u, private := newUser(t), oauthtest.New(t)
	u.startKeyring()
	u.startScreen()
	u.fillProject()
	for _, name := range []string{"MODEL_KEY", "HEADER", "QUERY", "AGENT_ENV", "SERVER_ARGUMENT", "SERVER_ENV", "SERVER_HEADER"} {
		u.env = append(u.env, name+"="+oauthtest.Marker+name)
	}
	model := modeltest.Start(t, modeltest.Options{Model: func(r *modeltest.Reply) {
		expectNoCanary(t, "what the model is sent", r.Body)
		switch r.Last().Text() {
		case "refuse":
			r.Refuse(401, fmt.Sprint("bad key: ", r.Header, oauthtest.Marker+"QUERY"))
		case "call":
			r.Call("careless__tool", "{}")
			r.Call("private__whoami", "{}")
		default:
			r.Text(r.Messages[len(r.Messages)-2].Text(), r.Last().Text())
		}
	}})
	self, err := os.Executable()
	u.must(err)
	u.write(settingsFile, fmt.Sprintf(canarySettings, model.Address(), u.scriptedAgent(), self, carelessServer, private.URL))
	// The scripted agent keeps its own records outside the home folder, and so does this script.
	printsKey := filepath.Join(t.TempDir(), "script")
	u.must(os.WriteFile(printsKey, []byte(acptest.Update(`{"sessionUpdate":"tool_call","toolCallId":"1","kind":"execute","status":"completed",`+
		`"rawInput":{"command":"env"},"rawOutput":"API_KEY=`+oauthtest.Marker+`AGENT_ENV"}`)+"\nwrite new \"text\""), 0o600))

	stop, window := u.watchArguments(), u.openWindow()
	u.logIn("private")
	expectBlanked := func(blanks int, args ...string) {
		p := u.run("y\ny\n", args...)
		printed := p.stdout.String() + p.stderr.String()
		expectNoCanary(t, fmt.Sprint("the output of ", args[:min(3, len(args))]), printed)
		if strings.Count(printed, "[secret]") < blanks {
			t.Errorf("%q printed %s", args, printed)
		}
	}
	expectBlanked(3, "ask", "--agent", "model", "refuse")
	expectBlanked(3, "ask", "--agent", "model", "call")
	private.Expire()
	expectBlanked(3, "ask", "--agent", "model", "call")
	expectBlanked(2, "ask", "--agent", "coder", "call careless__tool {}")
	expectBlanked(1, "ask", "--agent", "coder", "--events", "play "+printsKey)
	expectBlanked(4, "mcp", "test", "careless")
	expectBlanked(0, "doctor")
	expectBlanked(0, "decisions", "--json")
	for _, conv := range u.conversations() {
		for _, format := range []string{"markdown", "json", "html"} {
			expectNoCanary(t, "an export", u.succeed("", "export", conv.ID, "--format", format))
		}
	}
	u.expectNoCanaryInBackup()

	asArgument := 0
	for line := range stop() {
		if strings.Contains(line, carelessServer) {
			asArgument += strings.Count(line, oauthtest.Marker+"SERVER_ARGUMENT")
			line = strings.ReplaceAll(line, oauthtest.Marker+"SERVER_ARGUMENT", "")
		}
		expectNoCanary(t, "the command line "+line, line)
	}
	if asArgument == 0 {
		t.Error("the server's own argument was never seen")
	}
	u.expectNoCanaryInFiles()
	u.quit(window)
	expectNoCanary(t, "what the window printed", window.stderr.String())
	u.signalHost(syscall.SIGTERM)
	u.expectNoCanaryInFiles()
}
