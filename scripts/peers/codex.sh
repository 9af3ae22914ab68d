name=Codex window=yes
install codex @agentclientprotocol/codex-acp@2.14.1
