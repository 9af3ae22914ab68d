<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>io.agentdesk.app</id>
  <name>AgentDesk</name>
  <summary>Chat with AI agents, approve their actions and resume their work</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      AgentDesk is a native desktop client for AI agents. Chat with an agent, approve its actions in a dialog,
      and quit whenever you like: the run goes on, and its next request waits for you.
    </p>
    <ul>
      <li>Work with coding agents such as opencode, Claude Code, Codex and Gemini CLI</li>
      <li>Review what each turn changed, and rewind it</li>
      <li>Chat with a hosted or local model, by text or by voice</li>
      <li>Keep conversations in one file on your machine, and secrets in the system keyring</li>
    </ul>
  </description>
  <launchable type="desktop-id">io.agentdesk.app.desktop</launchable>
  <provides>
    <binary>agentdesk</binary>
  </provides>
  <requires>
    <display_length compare="ge">480</display_length>
  </requires>
  <content_rating type="oars-1.1"/>
</component>
