package acp

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"agentdesk/agent/child"
)

//go:embed opencode.js
var pluginSource string

// A plugin is a private folder with the script that makes opencode ask.
type plugin string

// installPlugin returns the variables that load the plugin. It uses both of opencode's ways
// in where it can, since the user, or a wrapper script, may have taken either.
func installPlugin(environ []string) (p plugin, variables []string, err error) {
	folder, err := os.MkdirTemp(child.TempDir(environ), "agentdesk-opencode-")
	if err != nil {
		return "", nil, err
	}
	script, file := filepath.Join(folder, "ask.js"), filepath.Join(folder, "opencode.json")
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(script), "/")}).String()
	if child.Getenv(environ, "OPENCODE_CONFIG") == "" {
		variables = append(variables, "OPENCODE_CONFIG="+file)
	}
	if content, ok := withPlugin(child.Getenv(environ, "OPENCODE_CONFIG_CONTENT"), address); ok {
		variables = append(variables, "OPENCODE_CONFIG_CONTENT="+content)
	}
	// opencode fetches a library before it loads any plugin, and offline would retry for a minute.
	if child.Getenv(environ, "npm_config_fetch_retries") == "" {
		variables = append(variables, "npm_config_fetch_retries=00")
	}
	alone, _ := withPlugin("", address)
	return plugin(folder), variables, errors.Join(os.WriteFile(script, []byte(pluginSource), 0o600), os.WriteFile(file, []byte(alone), 0o600))
}

// withPlugin adds a plugin to a configuration. Nested values stay as written, because the
// order of permission rules matters. It reports false for one that is not plain JSON.
func withPlugin(config, address string) (string, bool) {
	settings := map[string]json.RawMessage{}
	if config != "" && json.Unmarshal([]byte(config), &settings) != nil || settings == nil {
		return "", false
	}
	var plugins []json.RawMessage
	decode(settings["plugin"], &plugins)
	settings["plugin"] = encode(append(plugins, encode(address)))
	return string(encode(settings)), true
}

// applied reports whether opencode has run the plugin.
func (p plugin) applied() bool {
	_, err := os.Stat(filepath.Join(string(p), "applied"))
	return p != "" && err == nil
}

func (p plugin) remove() { _ = os.RemoveAll(string(p)) }

// releaseLocks removes the locks that an opencode took since a time, and held as it ended. It installs
// packages in the background under one, for which its next start would wait a minute.
func releaseLocks(environ []string, since time.Time) {
	state := cmp.Or(child.Getenv(environ, "XDG_STATE_HOME"), filepath.Join(child.Home(environ), ".local", "state"))
	folder := filepath.Join(state, "opencode", "locks")
	locks, _ := os.ReadDir(folder) // there may be none
	for _, lock := range locks {
		path := filepath.Join(folder, lock.Name())
		if info, err := lock.Info(); err == nil && info.ModTime().After(since) && isAbandoned(path) {
			_ = os.RemoveAll(path) // or else it expires
		}
	}
}

// isAbandoned reports whether a lock's owner has ended. That may have been before it could name
// itself, which a live one does at once.
func isAbandoned(lock string) bool {
	const timeout, pause = time.Second, 50 * time.Millisecond
	hostname, _ := os.Hostname()
	for range timeout / pause {
		var owner struct {
			PID      int
			Hostname string
		}
		data, _ := os.ReadFile(filepath.Join(lock, "meta.json"))
		decode(data, &owner)
		if owner.PID > 0 {
			return owner.Hostname == hostname && hasEnded(owner.PID)
		}
		if _, err := os.Stat(lock); err != nil {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

func hasEnded(pid int) bool {
	process, err := os.FindProcess(pid) // on Windows this is the test, and elsewhere the signal
	if err != nil {
		return true
	}
	defer func() { _ = process.Release() }()
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
