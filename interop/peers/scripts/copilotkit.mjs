// A CopilotKit runtime with one agent, whose shell tool is an interrupt. Arguments: HOST:PORT, and the model's URL.
import http from "node:http";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { BuiltInAgent, CopilotRuntime, defineTool } from "@copilotkit/runtime/v2";
import { createCopilotNodeListener } from "@copilotkit/runtime/v2/node";
import { z } from "zod";

const [host, port] = process.argv[2].split(":");
const model = createOpenAICompatible({ name: "scripted", baseURL: process.argv[3], includeUsage: true })("small");
const shell = defineTool({ name: "shell", description: "Runs a command", parameters: z.object({ command: z.string() }), interrupt: true });
const runtime = new CopilotRuntime({ agents: { default: new BuiltInAgent({ model, maxSteps: 5, tools: [shell] }) } });
http.createServer(createCopilotNodeListener({ runtime, basePath: "/api" })).listen(Number(port), host);
