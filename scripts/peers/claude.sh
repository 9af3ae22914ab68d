name=Claude window=yes
install claude @agentclientprotocol/claude-agent-acp@0.117.1
