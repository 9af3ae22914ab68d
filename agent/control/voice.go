package control

import (
	"context"
	"errors"
	"os"

	"agentdesk/agent"
	"agentdesk/storage"
)

// Call holds a spoken conversation with a conversation's agent, as agent.Caller does.
func (c *Controller) Call(ctx context.Context, id string, h agent.Handset) error {
	return c.withBackend(id, func(b agent.Backend) error {
		caller, ok := b.(agent.Caller)
		if !ok {
			return errors.New("this agent holds no spoken conversations")
		}
		conv, err := c.store.Conversation(id)
		if err != nil {
			return err
		}
		return caller.Call(ctx, conv.Chosen, h)
	})
}

// SpeechAccess fills in a speech service's secrets. environ is for one that is a command.
func (c *Controller) SpeechAccess(service storage.SpeechService) (access agent.Access, environ []string, err error) {
	settings, err := c.settings.Load()
	if err != nil {
		return access, nil, err
	}
	service = siftService(service)
	access, err = c.secrets.Access(service.Headers, service.Query, service.Env)
	access.Network = agent.NetworkIn(os.Environ())
	return access, append(environWithout(settings), access.Env...), err
}

// SaveVoice changes the settings for speech. Secrets in them go to the keyring.
func (c *Controller) SaveVoice(change func(*storage.Voice)) error {
	return c.updateSettings(func(s *storage.Settings) error {
		change(&s.Voice)
		s.Voice.Dictation, s.Voice.Reading = siftService(s.Voice.Dictation), siftService(s.Voice.Reading)
		return nil
	})
}

func siftService(s storage.SpeechService) storage.SpeechService {
	sifted := siftServer(agent.Server{URL: s.URL, Headers: s.Headers, Query: s.Query, Env: s.Env})
	s.URL, s.Headers, s.Query, s.Env = sifted.URL, sifted.Headers, sifted.Query, sifted.Env
	return s
}
