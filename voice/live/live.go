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
	// redialWindow is for how long servers keep a conversation after a drop.
	redialWindow = 30 * time.Second
	// maxEarlyCloses is how many connections in a row may end early, with nothing said, before that counts as a refusal.
	maxEarlyCloses = 3
	closeTakenOver = 4409
)

type backend struct {
	config agent.Config
	client agent.Client
	// expected is the dialect that the address suggests, until the server has shown its own.
	expected dialect
	// namesSession says that the address needs the conversation's id.
	namesSession bool
}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	b := &backend{config: config, client: client}
	if address, err := url.Parse(config.Target); err == nil {
		if strings.HasSuffix(strings.TrimRight(address.Path, "/"), "/realtime") {
			b.expected = realtime
		} else {
			b.namesSession = !address.Query().Has("session")
		}
	}
	if _, err := b.dialer(nil); err != nil {
		return nil, err
	}
	return b, nil
}

// dialer asks for the model that the user has chosen, or else for the agent's own.
func (b *backend) dialer(chosen map[string]string) (*wire.Dialer, error) {
	access := b.config.Access
	access.Query = url.Values{}
	if b.namesSession {
		access.Query.Set("session", b.config.Conversation)
	}
	if model := b.config.Profile.Model; model != "" {
		access.Query.Set("model", model)
	}
	maps.Copy(access.Query, b.config.Access.Query)
	if model := chosen[agent.ModelChoice]; model != "" {
		access.Query.Set("model", model)
	}
	dialer, err := wire.NewDialer(b.config.Target, access)
	if err == nil {
		dialer.SendBuffer = sendBuffer
	}
	return dialer, err
}

func (b *backend) dial(ctx context.Context, chosen map[string]string) (*wire.Conn, error) {
	dialer, err := b.dialer(chosen)
	if err != nil {
		return nil, err
	}
	return dialer.Dial(ctx)
}

func (b *backend) Check(ctx context.Context) (string, error) {
	conn, err := b.dial(ctx, nil)
	if err != nil {
		return "", err
	}
	conn.Leave()
	return "The server takes the connection. Only a call can show that it speaks.", nil
}

func (*backend) Close() error { return nil }

func (b *backend) Call(ctx context.Context, chosen map[string]string, h agent.Handset) (err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	words := newTranscript(b.config.Copy, hangUp)
	var lastUp time.Time
	var earlyCloses int
	wire.Link{
		Dial: func(ctx context.Context) (*wire.Conn, error) { return b.dial(ctx, chosen) },
		Serve: func(conn *wire.Conn) error {
			h.Note("")
			c, opened := b.newCall(conn, h, words), time.Now()
			lost := c.serve(ctx)
			lastUp, earlyCloses = time.Now(), earlyCloses+1
			if len(c.recent) > 0 || lastUp.Sub(opened) > redialWindow {
				earlyCloses = 0
			}
			return lost
		},
		Lost: func(lost error) bool {
			switch closed, _ := errors.AsType[*wire.ClosedError](lost); {
			case closed != nil && closed.Code == closeTakenOver:
				err = agent.Failf(agent.Cut, "Another client has taken the call over.")
			case wire.Final(lost) || earlyCloses == maxEarlyCloses || time.Since(lastUp) > redialWindow:
				err = lost
			default:
				h.Note(lost.Error() + " Reconnecting…")
			}
			return err == nil
		},
	}.Run(ctx)
	return errors.Join(err, words.close())
}
