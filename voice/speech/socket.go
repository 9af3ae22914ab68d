package speech

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"

	"agentdesk/agent/wire"
)

type utterance struct {
	Type  string `json:"type"`
	ID    string `json:"id"`
	Text  string `json:"text,omitempty"`
	Voice string `json:"voice,omitempty"`
	Audio []byte `json:"audio,omitempty"`
	Error string `json:"error,omitempty"`
}

func (s Service) speakOnSocket(ctx context.Context, text string, play func([]byte) error) error {
	dialer, err := wire.NewDialer(s.URL, s.Access)
	if err != nil {
		return err
	}
	conn, err := dialer.Dial(ctx)
	if err != nil {
		return err
	}
	id := uuid.NewString()
	send := func(u utterance) {
		encoded, _ := json.Marshal(u) // strings always encode
		conn.Send(wire.Message{Data: encoded})
	}
	defer conn.Leave()
	defer context.AfterFunc(ctx, func() {
		send(utterance{Type: "stop-speaking", ID: id})
		conn.Close()
	})()
	send(utterance{Type: "speak", ID: id, Text: text, Voice: s.Voice})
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
