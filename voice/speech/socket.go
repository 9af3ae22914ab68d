package speech

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/url"
	"strconv"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

type utterance struct {
	Type  string      `json:"type"`
	ID    json.Number `json:"id"`
	Text  string      `json:"text,omitempty"`
	Voice string      `json:"voice,omitempty"`
	Audio []byte      `json:"audio,omitempty"`
	Error string      `json:"error,omitempty"`
}

// dialer names a session, unless the user has.
func (s Service) dialer() (*wire.Dialer, error) {
	access := s.Access
	access.Query = url.Values{}
	if address, err := url.Parse(s.URL); err == nil && !address.Query().Has("session") {
		access.Query.Set("session", cmp.Or(s.Session, agent.NewID()))
	}
	maps.Copy(access.Query, s.Access.Query)
	return wire.NewDialer(s.URL, access)
}

func (s Service) speakOnSocket(ctx context.Context, text string, play func([]byte) error) error {
	dialer, err := s.dialer()
	if err != nil {
		return err
	}
	conn, err := dialer.Dial(ctx)
	if err != nil {
		return err
	}
	// Speech goes to the session's newest connection, so the id must differ from the last sentence's.
	id := json.Number(strconv.Itoa(1 + rand.N(math.MaxInt32)))
	send := func(u utterance) { _ = conn.SendJSON(u) } // its strings and its number always encode
	defer conn.Leave()
	defer context.AfterFunc(ctx, func() {
		send(utterance{Type: "stop-speaking", ID: id})
		conn.Close()
	})()
	send(utterance{Type: "speak", ID: id, Text: text, Voice: cmp.Or(s.Voice, usualVoice)})
	var sound []byte
	for err == nil {
		m, lost := conn.Read()
		if lost != nil {
			return lost
		}
		var u utterance
		switch unreadable := json.Unmarshal(m.Data, &u); {
		case u.ID != id:
		case unreadable != nil:
			err = fmt.Errorf("The server sent speech that cannot be read: %w.", unreadable)
		case u.Type == "speech-end":
			return nil
		case u.Type == "speech-failed":
			err = fmt.Errorf("The server could not speak: %s", wire.Excerpt(u.Error, s.Access.Secrets))
		case u.Type == "speech":
			sound = append(sound, u.Audio...)
			whole := len(sound) &^ 1 // a piece may end in the middle of a sample
			err, sound = play(sound[:whole:whole]), sound[whole:]
		}
	}
	return err
}
