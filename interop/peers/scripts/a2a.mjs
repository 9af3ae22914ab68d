// An agent on the official JavaScript SDK. Arguments: HOST:PORT, and the protocol version that its card offers.
// "book" asks a question. Any other new task says "one ", and "two" once /open has been fetched.
import { randomUUID } from "node:crypto";
import { Role, TaskState } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { UserBuilder, agentCardHandler, jsonRpcHandler } from "@a2a-js/sdk/server/express";
import express from "express";

const [address, version] = process.argv.slice(2);
const text = (value) => ({ content: { $case: "text", value }, filename: "", mediaType: "text/plain" });
const gates = new Map();
let cancelled = 0;

const executor = {
  async execute({ taskId, contextId, task, userMessage }, bus) {
    const status = (state, said) => {
      const message = said && { messageId: randomUUID(), taskId, contextId, role: Role.ROLE_AGENT, parts: [text(said)], extensions: [], referenceTaskIds: [] };
      bus.publish(AgentEvent.statusUpdate({ taskId, contextId, status: { state, message, timestamp: new Date().toISOString() } }));
    };
    const write = (part, append) =>
      bus.publish(AgentEvent.artifactUpdate({ taskId, contextId, append, lastChunk: false, artifact: { artifactId: "answer", name: "", description: "", parts: [part], extensions: [] } }));

    const prompt = userMessage.parts[0].content.value;
    bus.publish(AgentEvent.task(task ?? { id: taskId, contextId, status: { state: TaskState.TASK_STATE_SUBMITTED }, artifacts: [], history: [userMessage] }));
    status(TaskState.TASK_STATE_WORKING);
    if (task) {
      write(text("Booked for " + prompt), false);
      write({ content: { $case: "raw", value: Buffer.from("a ticket") }, filename: "ticket.txt", mediaType: "text/plain" }, true);
    } else if (prompt === "book") {
      return status(TaskState.TASK_STATE_INPUT_REQUIRED, "Which day?");
    } else {
      write(text("one "), false);
      if (!(await new Promise((open) => gates.set(taskId, open)))) return status(TaskState.TASK_STATE_CANCELED);
      write(text("two"), true);
    }
    status(TaskState.TASK_STATE_COMPLETED);
  },
  async cancelTask(taskId) {
    cancelled++;
    gates.get(taskId)?.(false);
  },
};

const card = {
  name: "Scripted", description: "It books trains.", version: "1", capabilities: { streaming: true, extensions: [] },
  supportedInterfaces: [{ url: `http://${address}/rpc`, protocolBinding: "JSONRPC", protocolVersion: version, tenant: "" }],
  defaultInputModes: ["text/plain"], defaultOutputModes: ["text/plain"], skills: [], securitySchemes: {}, securityRequirements: [], signatures: [],
};
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
const legacyCompat = { enabled: version === "0.3" };
const [host, port] = address.split(":");
express()
  .use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler, legacyCompat }))
  .use("/rpc", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication, legacyCompat }))
  .get("/open", (_, response) => response.end(String(gates.forEach((open) => open(true)))))
  .get("/cancelled", (_, response) => response.end(String(cancelled)))
  .listen(Number(port), host);
