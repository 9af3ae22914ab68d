// AgentDesk loads this plugin into opencode so that it asks before it acts.
//
// In opencode the last matching rule wins, so a blanket "ask" from the environment would
// override the user's own "deny". This hook sees the merged configuration instead: it puts
// the blanket rule first, turns each "allow" into "ask", and leaves each "deny" in its place.
import { writeFileSync } from "node:fs"

const looksOnly = ["read", "glob", "grep", "list", "lsp", "skill", "todoread", "todowrite"]

// The blanket rule comes after opencode's built-in ones, so these restate what it would undo.
const first = {
  "**": "ask",
  ...Object.fromEntries(looksOnly.map((name) => [name, "allow"])),
  read: { "*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
  question: "deny",
  plan_enter: "deny",
  plan_exit: "deny",
}
const firstForAgent = { plan: { edit: "deny" } }

// opencode does not pass on a subagent's requests over ACP, so one would wait for ever.
const last = { task: "deny" }

const mapValues = (object, f) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]))
const without = (object, other) => Object.fromEntries(Object.entries(object).filter(([key]) => !(key in other)))
const ask = (rule) => (typeof rule === "object" ? mapValues(rule, ask) : rule === "deny" ? "deny" : "ask")

function tighten(rules, before) {
  const own = typeof rules === "string" ? { "*": rules } : (rules ?? {})
  const asking = mapValues(own, (rule, name) => (looksOnly.includes(name) ? rule : ask(rule)))
  return { ...without(before, own), ...without(asking, last), ...last }
}

export const AgentDeskAsks = async () => ({
  config: async (config) => {
    config.permission = tighten(config.permission, first)
    config.agent = mapValues({ plan: {}, ...config.agent }, (agent, name) => ({
      ...agent,
      permission: tighten(agent.permission, firstForAgent[name] ?? {}),
    }))
    writeFileSync(new URL("applied", import.meta.url), "")
  },
  // AgentDesk sets this, spelt so, for opencode's start; the agent's own npm commands should not inherit it.
  "shell.env": async (_, { env }) => {
    if (process.env.npm_config_fetch_retries === "00") env.npm_config_fetch_retries = ""
  },
})
