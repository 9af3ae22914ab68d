name=Claude
install claude @agentclientprotocol/claude-agent-acp@0.117.1
