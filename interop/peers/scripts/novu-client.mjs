// Novu's own client holds a conversation with an approval in it, and prints what it folded.
// Arguments: the server's URL, and "cloud" or "self-hosted".
import WebSocket from "ws";

globalThis.WebSocket = WebSocket; // Node.js 20 has none, and the client looks for it as it loads
const { Novu } = await import("@novu/js");

const [apiUrl, socketType] = process.argv.slice(2);
const pause = () => new Promise((resume) => setTimeout(resume, 20));

setTimeout(() => process.exit(1), 20000);

const novu = new Novu({ applicationIdentifier: "app", subscriber: "user-1", apiUrl, socketUrl: apiUrl.replace("http", "ws"), socketOptions: { socketType } });
await novu.loadWebChat();
const chat = novu.webChat.conversation({ agentId: "support" });
novu.webChat.subscribe();
const until = async (holds) => {
  while (!holds(chat.getSnapshot())) await pause();
};
const check = ({ error }) => {
  if (error) throw error;
};
const outline = (state) => state.messages.flatMap((m) => m.parts.map((p) => p.text ?? `[${p.type} ${p.state}]`)).join("|");

check(await chat.sendMessage("Refund it"));
await until((state) => state.pendingActions.length > 0 && !state.run.isRunning);
check(await chat.respondToAction({ approvalId: chat.getSnapshot().pendingActions[0].approvalId, decision: "approved" }));
await until((state) => outline(state).endsWith("Refunded.") && !state.run.isRunning);
const listed = await novu.webChat.listConversations();
check(listed);
// The order depends on whether the socket or the history brought the first text.
console.log(outline(chat.getSnapshot()).split("|").sort().join("|"), JSON.stringify(listed.data).includes("Refund it"));
process.exit(0);
