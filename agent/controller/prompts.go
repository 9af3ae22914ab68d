package controller

import (
	"agentdesk/agent"
	"agentdesk/agent/link"
	"agentdesk/agent/mention"
)

// MaxListed is how many of a project's files and folders are offered for mentions.
const MaxListed = 200_000

// Commands that help to write a prompt.
type (
	// ListFiles gives, in pages, the paths that a prompt can mention. It runs nothing from the folder.
	ListFiles struct {
		link.Returns[[]string]
		Conversation string
	}
	// PreviewMentions lists the files that a prompt would send. Folder is as in Send.
	PreviewMentions struct {
		link.Returns[[]mention.Preview]
		Conversation, Prompt, Folder string
	}
	// ListCommands lists the agent's slash commands. It starts the program as Warm does.
	ListCommands struct {
		link.Returns[[]agent.Command]
		Conversation string
	}
	// ListPrompts lists the prompts of the MCP servers that the conversation's agent has, and starts those
	// servers. One that does not work is left out.
	ListPrompts struct {
		link.Returns[[]agent.Command]
		Conversation string
	}
	// GetPrompt gives the text of such a prompt. Arguments is what was typed after its name.
	GetPrompt struct {
		link.Returns[string]
		Conversation, Name, Arguments string
	}
)
