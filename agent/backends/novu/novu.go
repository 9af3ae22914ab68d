// Package novu is the backend for Novu's agent chat. The server owns the conversation: prompts and
// answers to requests go by HTTP, and all that the agent does comes back as numbered envelopes,
// live on a socket and again in the history.
//
// Envelopes gather in an inbox. A timeline folds them into the server's messages, which go to the
// stored copy between runs, and into the answer during one.
package novu

import (
	"context"
	"sync"

	"agentdesk/agent"
)

// Protocol describes the novu: backend.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind: "novu", Label: "Novu agent chat", Example: "https://api.novu.co?app=APP&subscriber=ID&agent=AGENT",
		Policy: agent.Keep,
		Abilities: func(agent.Profile) agent.Abilities {
			return agent.Abilities{Resume: true, Mirror: true, Unstoppable: true}
		},
		Open: open,
	}
}

type backend struct {
	config agent.Config
	client agent.Client
	api    *api
	inbox  *inbox

	closing  context.Context
	quit     context.CancelFunc
	workers  sync.WaitGroup
	listener sync.Mutex // held while the socket is kept up
	// mustJoin says that the socket is Socket.IO, which delivers nothing before that. listener guards it.
	mustJoin bool
	tried    chan struct{} // closed once the socket has been up, or has failed to come up
	markTry  func()

	fetching sync.Mutex // one catch-up at a time
	paging   sync.Mutex // one older page at a time
	// raised holds the approvals that were put to the user in this launch. Run and Absorb take turns with it.
	raised map[string]bool
}

func open(config agent.Config, client agent.Client) (agent.Backend, error) {
	account, err := parseAddress(config.Target, config.Access)
	if err != nil {
		return nil, err
	}
	server, err := newAPI(account)
	if err != nil {
		return nil, err
	}
	b := &backend{config: config, client: client, api: server, inbox: newInbox(config.Handle, account.agent, config.Copy),
		tried: make(chan struct{}), raised: map[string]bool{}}
	b.markTry = sync.OnceFunc(func() { close(b.tried) })
	b.closing, b.quit = context.WithCancel(context.Background())
	return b, nil
}

func (b *backend) Check(ctx context.Context) (string, error) {
	if _, _, err := b.Chats(ctx, ""); err != nil {
		return "", err
	}
	conn, err := b.dial(ctx)
	if err != nil {
		return "", err
	}
	conn.Leave()
	return "Signed in as " + b.api.subscriber + ", and the socket answers.", nil
}

func (b *backend) Close() error {
	b.quit()
	b.workers.Wait()
	b.api.close()
	return nil
}
