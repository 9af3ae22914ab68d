// Times Novu's own fold of a file of envelopes, one to a line, and prints the nanoseconds for
// parsing and folding, and for folding alone. The package does not export its fold.
const fs = require("fs");
const path = require("path");
const { createRequire } = require("module");

const folder = path.dirname(require.resolve("@novu/js"));
const file = path.join(folder, fs.readdirSync(folder).find((name) => name.startsWith("bind-web-chat")));
const fold = new Function("require", "exports", fs.readFileSync(file, "utf8") + "\nreturn applyEnvelopes;")(createRequire(file), {});

const lines = fs.readFileSync(process.argv[2], "utf8").trim().split("\n");
const began = process.hrtime.bigint();
const envelopes = lines.map((line) => JSON.parse(line));
const parsed = process.hrtime.bigint();
const state = fold(undefined, envelopes);
const ended = process.hrtime.bigint();
console.log(`${ended - began} ${ended - parsed} ${state.messages.length}`);
