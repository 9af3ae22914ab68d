name=Codex
need_node 22
install codex @agentclientprotocol/codex-acp@2.14.1
