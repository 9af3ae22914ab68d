package host

import (
	"context"

	"agentdesk/agent"
)

// prepare makes a turn into what the backend sends: with its documents as text, and with a recap for an
// agent that has not seen the conversation.
func (b *openBackend) prepare(ctx context.Context, asked agent.Turn, conv agent.Conversation) (agent.Turn, error) {
	var err error
	for i, f := range asked.Files {
		if asked.Files[i], err = b.conv.host.store.WithData(conv.ID, f); err != nil {
			return asked, err
		}
	}
	can := b.launch.Abilities.In(conv)
	if asked, err = b.files.Turn(ctx, asked, can); err != nil {
		return asked, err
	}
	if conv.Carried && asked.Earlier != nil && !can.Branches && !asked.Resume {
		earlier, err := asked.Earlier()
		asked.Prompt = agent.Recap(earlier, asked.Prompt)
		return asked, err
	}
	return asked, nil
}
