// A real Socket.IO server that passes on each line of its input as an agent_event. Argument: HOST:PORT.
const http = require("http");
const readline = require("readline");
const { Server } = require("socket.io");

const [host, port] = process.argv[2].split(":");
let joins = 0;
const server = http.createServer((_, response) => response.end(`${joins} joined, ${io.of("/").sockets.size} here`));
const io = new Server(server, { pingInterval: 100, pingTimeout: 1000 });
io.on("connection", (socket) => {
  // The first client is dismissed, as one with a stale token is.
  if (++joins === 1 || !socket.handshake.query.token) socket.disconnect();
});
readline.createInterface({ input: process.stdin }).on("line", (line) => io.emit("agent_event", JSON.parse(line)));
server.listen(Number(port), host);
