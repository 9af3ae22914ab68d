package host

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/agent/mention"
	"agentdesk/host/projectfiles"
)

// listTime is how long a folder is searched, after which what was found will do.
const listTime = 10 * time.Second

// promptCommands are the commands that help to write a prompt.
type promptCommands struct{ *session }

func (s promptCommands) register(conn *link.Conn) {
	conn.HandleStream(s.listFiles)
	conn.HandleGet(s.previewMentions)
	conn.HandleGet(s.listCommands)
	conn.HandleGet(func(ctx context.Context, list controller.ListPrompts) (prompts []agent.Command, err error) {
		err = s.withServers(ctx, list.Conversation, func(b *openBackend) error {
			prompts = b.tools.Prompts(ctx)
			return nil
		})
		return prompts, err
	})
	conn.HandleGet(func(ctx context.Context, get controller.GetPrompt) (text string, err error) {
		err = s.withServers(ctx, get.Conversation, func(b *openBackend) (err error) {
			text, err = b.tools.Prompt(ctx, get.Name, get.Arguments)
			return err
		})
		return text, err
	})
}

func (s promptCommands) listFiles(ctx context.Context, list controller.ListFiles, yield func([]string) error) error {
	const page = 5000
	conv, err := s.store.Conversation(list.Conversation)
	if err != nil || conv.Folder == "" {
		return err
	}
	tree := projectfiles.Open(conv.Folder)
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	for paths := range slices.Chunk(tree.List(ctx, "", controller.MaxListed), page) {
		if err := yield(paths); err != nil {
			return err
		}
	}
	return nil
}

func (s promptCommands) listCommands(ctx context.Context, list controller.ListCommands) ([]agent.Command, error) {
	_, launch, err := s.launch(ctx, list.Conversation)
	if err != nil || !launch.Abilities.Warms {
		return nil, err
	}
	c := s.host.conversation(list.Conversation)
	if err := c.warm(launch, s.ifTiedTo(launch)); err != nil {
		return nil, redacted(err, launch)
	}
	b := c.currentBackend()
	if b == nil {
		return nil, nil
	}
	if commander, ok := b.Backend.(agent.Commander); ok {
		return commander.Commands(ctx), nil
	}
	return nil, nil
}

func (s promptCommands) previewMentions(ctx context.Context, preview controller.PreviewMentions) ([]mention.Preview, error) {
	conv, description, err := s.describe(ctx, preview.Conversation)
	folder := cmp.Or(conv.Folder, preview.Folder)
	if err != nil || folder == "" {
		return nil, err
	}
	return projectfiles.Preview(ctx, folder, preview.Prompt, description.Abilities.In(conv)), nil
}

// withMentions gives a turn the files and resources that its prompt mentions, in place of any that an earlier version did.
// folder serves a conversation that has none.
func (s *session) withMentions(ctx context.Context, conversation, folder string, q agent.Queued) (agent.Queued, error) {
	q.Files = slices.DeleteFunc(slices.Clone(q.Files), func(f agent.File) bool { return f.Link != "" })
	if !strings.Contains(q.Prompt, "@") || len(q.Prompt) > controller.MaxPrompt {
		return q, nil
	}
	// A sender that has gone cannot say what its agent is. Any agent takes text.
	conv, description, _ := s.describe(ctx, conversation)
	can := description.Abilities.In(conv)
	resources, err := s.mentionedResources(ctx, conversation, q.Prompt, can)
	q.Files = append(q.Files, resources...)
	folder = cmp.Or(conv.Folder, folder)
	if err != nil || folder == "" {
		return q, err
	}
	mentioned, err := projectfiles.Mentioned(ctx, folder, q.Prompt, can)
	q.Files = append(q.Files, mentioned...)
	return q, err
}
