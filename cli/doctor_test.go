//go:build linux

package cli

import (
	"crypto/sha256"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentdesk/cli/doctor"
	"agentdesk/storage/folders"
)

// newPatient is a home with no programs, keyring, sound or model server in reach.
func newPatient(t *testing.T) *home {
	h := newHome(t)
	outside := t.TempDir()
	h.env = append(h.env, "PATH="+h.folder, "XDG_CONFIG_HOME="+h.dir, "XDG_RUNTIME_DIR="+outside, "AGENTDESK_MODEL_PORTS=",
		"DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(outside, "no-bus"), "PULSE_SERVER=unix:"+filepath.Join(outside, "no-sound"))
	return h
}

func (h *home) writeOwn(name, content string) {
	h.must(folders.WriteFile(filepath.Join(h.dir, "agentdesk", name), []byte(content)))
}

// contents has a hash of each file in the home, and each folder.
func (h *home) contents() map[string][sha256.Size]byte {
	all := map[string][sha256.Size]byte{}
	h.must(filepath.WalkDir(h.dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		all[path] = sha256.Sum256(content)
		return err
	}))
	return all
}

// examine runs the doctor, which has to say these things and to change nothing.
func (h *home) examine(wantStatus int, phrases ...string) (printed string) {
	h.t.Helper()
	before := h.contents()
	stdout, stderr, status := h.run("", "doctor")
	for _, phrase := range phrases {
		if !strings.Contains(stdout, phrase) || status != wantStatus {
			h.t.Fatalf("status %d; wanted %d and %q in:\n%s%s", status, wantStatus, phrase, stdout, stderr)
		}
	}
	if after := h.contents(); !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(path string, sum [sha256.Size]byte) bool { return before[path] == sum })
		h.t.Errorf("it changed %x", after)
	}
	return stdout + stderr
}

func TestDoctorSaysWhatToDoAboutEachGap(t *testing.T) {
	h := newPatient(t)
	h.examine(0, "git is not on the PATH", "npm install -g opencode-ai", "No keyring", "It is not running", "There is none yet")

	h.must(os.WriteFile(filepath.Join(h.folder, "git"), []byte("#!/bin/sh\necho git version 2.50.1"), 0o700))
	h.must(os.WriteFile(filepath.Join(h.folder, "opencode"), []byte("#!/bin/sh\n: >\"$HOME/started\""), 0o700))
	h.examine(0, "Version 2.50.1", `agentdesk --agent "acp:opencode acp"`)

	var findings []doctor.Finding
	stdout, _, _ := h.run("", "doctor", "--json")
	h.must(json.Unmarshal([]byte(stdout), &findings))
	topics := map[string]bool{}
	for _, f := range findings {
		topics[f.Topic] = true
		if (f.State == doctor.OK) != (f.Advice == "") {
			t.Errorf("%+v", f)
		}
	}
	for _, topic := range []string{"agents", "git", "keyring", "sound", "host", "store"} {
		if !topics[topic] {
			t.Errorf("nothing is said of %s", topic)
		}
	}
}

func TestDoctorLeavesTheHostAndTheStoreAsTheyAre(t *testing.T) {
	h := newPatient(t)
	h.must(os.CopyFS(filepath.Join(h.dir, "agentdesk"), os.DirFS("../storage/testdata/format-1")))
	h.examine(0, "5 conversations", "format 1, which becomes")

	h.run("", "list")
	if stdout, _, _ := h.run("", "doctor"); !strings.Contains(stdout, "It is running, and answers") || !strings.Contains(stdout, "5 conversations") {
		t.Errorf("beside a host:\n%s", stdout)
	}
	h.signalHost(syscall.SIGKILL) // which leaves its log and its address
	h.examine(0, "It is not running", "5 conversations")

	h = newPatient(t)
	store, err := os.ReadFile("../storage/testdata/format-1/agentdesk.db")
	h.must(err)
	for damaged, phrase := range map[string]string{
		"no database": "is damaged",
		string(store[:len(store)-8192]) + strings.Repeat("?", 8192): "is damaged",
		string(store[:63]) + "\x63" + string(store[64:]):            "has format 99",
	} {
		h.writeOwn("agentdesk.db", damaged)
		h.examine(1, phrase)
	}
}

func TestDoctorShowsNoSecret(t *testing.T) {
	const canary = "canary5d1e09"
	h := newPatient(t)
	h.env = append(h.env, "SET_KEY="+canary, "OPENAI_API_KEY="+canary, "HTTPS_PROXY=http://u:"+canary+"@127.0.0.1:1")
	var printed string
	for settings, phrases := range map[string][]string{
		`agents = [
			{name = 'web', address = 'openai:https://u:@@.invalid/@?key=@', headers = [{name = 'X-A', text = '@'}, {name = 'X-B', variable = 'SET_KEY'}]},
			{name = 'kept', address = 'stream:http://127.0.0.1:1', query = [{name = '@', keyring = '@'}]},
			{name = 'unset', address = 'stream:http://127.0.0.1:1', headers = [{name = 'X', variable = 'UNSET_KEY'}]},
			{name = 'pasted', address = 'stream:http://127.0.0.1:1', headers = [{name = 'X', variable = '@'}]},
			{name = 'program', address = 'acp:absent --key @', env = [{name = 'A', text = '@'}]},
			{name = 'variable', address = 'acp:KEY=@ absent'},
			{name = 'quote', address = 'acp:absent "@'},
			{name = 'kind', address = '@:@'},
		]
		mcp_servers = [
			{name = 'found', command = '/bin/sh', args = ['@']},
			{name = 'joined', command = 'npx server @'},
			{name = 'https://u:@@.invalid', url = 'https://@.invalid', oauth = {client_id = '@'}},
		]`: {"unset: its variable UNSET_KEY is not set", "program: its program absent was not found", "found: its program was found", "1 secret", "Number 3"},
		"\ntheme = '@'": {"line 2"},
		"@ = 1":         {"line 1"},
	} {
		h.writeOwn("settings.toml", strings.NewReplacer("@@", canary+"@"+canary, "@", canary).Replace(settings))
		stdout, stderr, _ := h.run("", "doctor", "--json")
		printed += stdout + stderr + h.examine(1, phrases...)
	}
	if strings.Contains(printed, canary) || strings.Contains(printed, h.dir) {
		t.Errorf("it printed:\n%s", printed)
	}
}
