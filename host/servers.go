package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/agent/mention"
	"agentdesk/agent/tools"
)

// serverCommands are the commands on MCP servers.
type serverCommands struct{ *session }

func (s serverCommands) register(conn *link.Conn) {
	conn.HandleGet(func(ctx context.Context, c controller.CheckServer) ([]string, error) {
		return tools.CheckServer(ctx, c.Server, tools.Options{Environ: c.Environ, Token: s.host.serverToken, Monitor: &s.host.servers})
	})
	conn.HandleGet(func(context.Context, controller.ListServerStates) (map[string]agent.ServerState, error) {
		return s.host.servers.States(), nil
	})
	conn.HandleGet(func(ctx context.Context, list controller.ListResources) (names []string, err error) {
		err = s.withServers(ctx, list.Conversation, func(b *openBackend) error {
			names = b.tools.Resources(ctx)
			return nil
		})
		return names, err
	})
}

// serverToken asks each face until one has a login. They share a keyring, but where there is none only the
// face that logged in has it.
func (h *Host) serverToken(ctx context.Context, server agent.Server, refused string) (string, error) {
	const timeout = time.Minute // for a keyring that the user must unlock, and a renewal
	h.mu.Lock()
	faces := slices.Collect(maps.Keys(h.sessions))
	h.mu.Unlock()
	if len(faces) == 0 {
		return "", errors.New("it can be read and renewed only while AgentDesk's window or one of its commands is open")
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var failure error
	for _, face := range faces {
		token, err := face.conn.Get(ctx, controller.ServerToken{Server: server.Name, URL: server.URL, Refused: refused})
		if token != "" {
			return token, nil
		}
		failure = cmp.Or(failure, err)
	}
	return "", failure
}

var errNoServers = errors.New("this agent has no MCP servers")

// withServers uses the MCP servers of the conversation's own backend, which its next turn finds started.
func (s *session) withServers(ctx context.Context, id string, use func(*openBackend) error) error {
	conv, launch, err := s.launch(ctx, id)
	if err != nil {
		return err
	}
	if len(launch.Servers) == 0 {
		return errNoServers
	}
	b, err := s.host.conversation(id).useBackend(conv, launch, s.ifTiedTo(launch))
	if err == nil {
		err = use(b)
		b.release()
	}
	return redacted(err, launch)
}

// mentionedResources reads the resources that a prompt mentions.
func (s *session) mentionedResources(ctx context.Context, id, prompt string, can agent.Abilities) (files []agent.File, err error) {
	resources := mention.Resources(prompt)
	if resources == nil {
		return nil, nil
	}
	if len(resources) > mention.Max {
		return nil, fmt.Errorf("a prompt can mention at most %d resources", mention.Max)
	}
	err = s.withServers(ctx, id, func(b *openBackend) error {
		for _, r := range resources {
			read, err := b.tools.ReadResource(ctx, r, can)
			if err != nil {
				return err
			}
			files = append(files, read...)
		}
		return nil
	})
	if errors.Is(err, errNoServers) {
		return nil, nil
	}
	return files, err
}
