// Package live is the backend for spoken conversations: the voice socket in both of its dialects,
// and OpenAI Realtime. It touches no sound device; an agent.Handset stands for those.
package live

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/voice/pcm"
)

// Kind is what a spoken agent's address starts with.
const Kind = "voice"

// Protocol describes the voice: backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind: Kind, Label: "Voice socket or OpenAI Realtime", Example: "wss://api.openai.com/v1/realtime",
		Policy:    agent.Cancel,
		Settings:  []agent.Setting{agent.SetModel, agent.SetSystem, agent.SetVoice, agent.SetTranscriber},
		Abilities: func(agent.Profile) agent.Abilities { return agent.Abilities{Calls: true, Tools: true} },
		Open:      open,
	}
}

const (
	// sendBuffer and mostQueued bound what waits on a slow link to about two seconds of sound.
	sendBuffer, mostQueued = 16 << 10, 64<<10 - pcm.FrameBytes
	// redialPatience is for how long servers keep a conversation after a drop.
	redialPatience = 30 * time.Second
	closeTakenOver = 4409
)

type backend struct {
	config agent.Config
	client agent.Client
	dialer *wire.Dialer
	// expected is the dialect that the address suggests, until the server has shown its own.
	expected dialect
}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	b, access := &backend{config: config, client: client}, config.Access
	access.Query = url.Values{}
	if address, err := url.Parse(config.Target); err == nil {
		if strings.HasSuffix(strings.TrimRight(address.Path, "/"), "/realtime") {
			b.expected = realtime
		} else if !address.Query().Has("session") {
			access.Query.Set("session", config.Conversation)
		}
	}
	if config.Profile.Model != "" {
		access.Query.Set("model", config.Profile.Model)
	}
	maps.Copy(access.Query, config.Access.Query)
	var err error
	if b.dialer, err = wire.NewDialer(config.Target, access); err != nil {
		return nil, err
	}
	b.dialer.SendBuffer = sendBuffer
	return b, nil
}

func (b *backend) Check(ctx context.Context) (string, error) {
	conn, err := b.dialer.Dial(ctx)
	if err != nil {
		return "", err
	}
	conn.Leave()
	return "The server takes the connection. Only a call can show that it speaks.", nil
}

func (*backend) Close() error { return nil }

func (b *backend) Call(ctx context.Context, h agent.Handset) (err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	m := newMinutes(b.config.Copy, hangUp)
	var lastUp time.Time
	wire.Link{
		Dial: b.dialer.Dial,
		Serve: func(conn *wire.Conn) error {
			defer func() { lastUp = time.Now() }()
			h.Note("")
			return b.newCall(conn, h, m).serve(ctx)
		},
		Lost: func(lost error) bool {
			switch closed, _ := errors.AsType[*wire.ClosedError](lost); {
			case closed != nil && closed.Code == closeTakenOver:
				err = agent.Failf(agent.Cut, "Another client has taken the call over.")
			case wire.Final(lost) || time.Since(lastUp) > redialPatience:
				err = lost
			default:
				h.Note(lost.Error() + " Reconnecting…")
			}
			return err == nil
		},
	}.Run(ctx)
	return errors.Join(err, m.close())
}
