package acp

import (
	_ "embed"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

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
