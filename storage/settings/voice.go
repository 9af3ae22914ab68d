package settings

import (
	"agentdesk/agent"
	"agentdesk/storage/secrets"
)

// Voice is the part of the settings that is about speech.
type Voice struct {
	// HandsFree keeps the microphone open until it is muted, in place of push-to-talk.
	HandsFree bool `toml:"hands_free,omitempty"`
	ReadAloud bool `toml:"read_aloud,omitempty"`
	// Microphone and Speaker name devices. Empty means the system's default.
	Microphone string `toml:"microphone,omitempty"`
	Speaker    string `toml:"speaker,omitempty"`

	Dictation SpeechService `toml:"dictation,omitempty"`
	Reading   SpeechService `toml:"reading,omitempty"`
}

// A SpeechService turns speech into text, or text into speech. It is a Command or a URL.
type SpeechService struct {
	Command  string `toml:"command,omitempty"`
	URL      string `toml:"url,omitempty"`
	Model    string `toml:"model,omitempty"`
	Voice    string `toml:"voice,omitempty"`
	Language string `toml:"language,omitempty"`

	Headers []agent.Value `toml:"headers,omitempty"`
	Query   []agent.Value `toml:"query,omitempty"`
	Env     []agent.Value `toml:"env,omitempty"`
}

// Target is the command or the URL, or "" for a service that is not set up.
func (s SpeechService) Target() string {
	if s.Command != "" {
		return s.Command
	}
	return s.URL
}

func (s SpeechService) withSecretsExtracted() SpeechService {
	server := secrets.ExtractFromServer(agent.Server{URL: s.URL, Headers: s.Headers, Query: s.Query, Env: s.Env})
	s.URL, s.Headers, s.Query, s.Env = server.URL, server.Headers, server.Query, server.Env
	return s
}
