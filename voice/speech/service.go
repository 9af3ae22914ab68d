// Package speech turns sound into text and text into sound, through an OpenAI-compatible server,
// a voice socket or a command on this machine. Sound goes by pipes and never into a file.
package speech

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/agent/pattern"
	"agentdesk/agent/wire"
	"agentdesk/storage/settings"
	"agentdesk/voice/pcm"
)

const (
	timeout = 2 * time.Minute
	// listeningRate is the one that every recogniser takes.
	listeningRate = 16000
	usualVoice    = "alloy"
)

// A Service is one as the user set it up, with its secrets.
type Service struct {
	settings.SpeechService
	Access  agent.Access
	Environ []string
	// Session is one reader's id on a voice socket, whose server holds a model open for each that it sees.
	Session string
}

// notWords are what whisper.cpp writes beside them: times, and the likes of [BLANK_AUDIO].
var notWords = pattern.Lazy(`\[[0-9:. >-]+\]|\[[A-Z_ ]+\]`)

// Transcribe writes down what is said in a sound.
func (s Service) Transcribe(ctx context.Context, sound []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	wav := pcm.ToWAV(sound, listeningRate)
	if s.Command != "" {
		text, err := s.run(ctx, wav)
		return strings.Join(strings.Fields(notWords().ReplaceAllString(string(text), "")), " "), err
	}
	server, request, err := s.request(ctx, "audio/transcriptions", nil)
	if err != nil {
		return "", err
	}
	defer server.Close()
	var body bytes.Buffer // which takes every write
	form := multipart.NewWriter(&body)
	_ = form.WriteField("model", cmp.Or(s.Model, "gpt-transcribe"))
	if s.Language != "" {
		_ = form.WriteField("language", s.Language)
	}
	file, _ := form.CreateFormFile("file", "speech.wav")
	_, _ = file.Write(wav)
	_ = form.Close()
	request.Header.Set("Content-Type", form.FormDataContentType())
	request.Body, request.GetBody, request.ContentLength = io.NopCloser(&body), nil, int64(body.Len())
	var result struct{ Text string }
	err = server.JSON(request, &result)
	return strings.TrimSpace(result.Text), err
}

// Speak gives play the sound of a text, in one piece or several.
func (s Service) Speak(ctx context.Context, text string, play func([]byte) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var wav []byte
	switch {
	case s.Command != "":
		wav, err = s.run(ctx, []byte(text+"\n"))
	case strings.HasPrefix(s.URL, "ws"):
		return s.speakOnSocket(ctx, text, play)
	default:
		wav, err = s.fetchSpeech(ctx, text)
	}
	if err != nil {
		return err
	}
	sound, err := pcm.FromWAV(wav)
	if err != nil {
		return fmt.Errorf("The speech cannot be played: %w.", err)
	}
	return play(sound)
}

func (s Service) fetchSpeech(ctx context.Context, text string) ([]byte, error) {
	server, request, err := s.request(ctx, "audio/speech", struct {
		Model  string `json:"model"`
		Voice  string `json:"voice"`
		Input  string `json:"input"`
		Format string `json:"response_format"`
	}{cmp.Or(s.Model, "gpt-4o-mini-tts"), cmp.Or(s.Voice, usualVoice), text, "wav"})
	if err != nil {
		return nil, err
	}
	defer server.Close()
	resp, err := server.Do(request)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, server.Refusal(request, resp, "speech")
	}
	return readAll(resp.Body)
}

// request takes the address of the API or of the route itself.
func (s Service) request(ctx context.Context, route string, body any) (*wire.HTTP, *http.Request, error) {
	server, err := wire.NewHTTP(strings.Replace(s.URL, "/"+route, "", 1), s.Access)
	if err != nil {
		return nil, nil, err
	}
	request, err := server.NewRequest(ctx, http.MethodPost, route, body)
	return server, request, err
}

func readAll(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, agent.MaxFrame+1))
	if len(content) > agent.MaxFrame {
		return nil, fmt.Errorf("The speech service sent more than the limit of %d MiB.", agent.MaxFrame>>20)
	}
	return content, err
}

// run gives the command its input on a pipe, so that no text ever becomes an argument.
func (s Service) run(ctx context.Context, input []byte) ([]byte, error) {
	argv, err := child.Split(s.Command)
	if err != nil {
		return nil, fmt.Errorf("The speech command cannot be used. %w", err)
	}
	if len(argv) == 0 {
		return nil, errors.New("The speech command names no program.")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var complaints tail
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = s.Environ, bytes.NewReader(input), &complaints, time.Second
	child.Prepare(cmd)
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("The speech command cannot be started: %w.", err)
	}
	output, err := readAll(pipe)
	if err != nil {
		cancel()
	}
	if ended := cmd.Wait(); err == nil && ended != nil {
		err = fmt.Errorf("%s failed (%w). %s", argv[0], ended, wire.Excerpt(string(complaints), s.Access.Secrets))
	}
	return output, err
}

// A tail keeps the end of what is written.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 280
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}
