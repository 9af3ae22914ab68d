name=Claude
need_node 22
install claude @agentclientprotocol/claude-agent-acp@0.117.1
