import { CLAUDE, listBytes, rpc } from "../support/mcp_client.ts";
import { makeWorld, OAH } from "../support/world.ts";
import { median } from "./measure.ts";
import { OMC, OMX, peerCommand } from "./peers.ts";
import { inside, row, timeEmpty, verdict } from "./rows.ts";

const ROUNDS = 20;
/** Oh My Codex starts a process for each group that oah serves from one. */
const PEERS = [
  { ...OMC, label: "", script: "bridge/mcp-server.cjs" },
  ...["state", "memory", "code-intel", "trace"].map((group) => (
    { ...OMX, label: group, script: `dist/mcp/${group}-server.js` }
  )),
];

/** From the start of the process to the arrival of its list, by the handshake that the engines make. */
async function start(world, argv) {
  const startedAt = performance.now();
  await using server = rpc(argv, inside(world));
  await server.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: CLAUDE });
  server.notify("notifications/initialized");
  const { result, error } = await server.request("tools/list");
  if (!result?.tools.length) throw new Error(`${argv.join(" ")} listed nothing: ${error?.message}`);
  return { ms: performance.now() - startedAt, tools: result.tools };
}

export const BENCHES = {
  mcp: async () => {
    await using world = makeWorld();
    const servers = [{ argv: [OAH, "mcp"], times: [] }];
    for (const peer of PEERS) {
      servers.push({
        name: `  ${peer.name} ${peer.version} ${peer.label}`,
        argv: await peerCommand(peer),
        times: [],
      });
    }
    const empties = [];
    // The first two rounds only warm the caches.
    for (let round = 0; round < ROUNDS + 2; round++) {
      empties.push(timeEmpty());
      for (const server of servers) {
        const { ms, tools } = await start(world, server.argv);
        server.times.push(ms);
        server.size = `${tools.length} tools, ${listBytes(tools)} B`;
        server.isSmall = tools.length <= 16 && listBytes(tools) <= 8000;
      }
    }
    const e = median(empties.slice(2));
    const [own, ...peers] = servers.map((server) => ({ ...server, ms: median(server.times.slice(2)) }));
    row("mcp, start to tools/list", own.ms, e, 5.3 * e, `<= 5.3 E (E = ${e.toFixed(1)} ms)`);
    verdict("mcp, size of the list", own.size, "<= 16 tools, 8000 B", own.isSmall);
    for (const { name, ms, size } of peers) {
      console.log(
        `${name.padEnd(50)} ${
          `${ms.toFixed(1)} ms ${(ms / e).toFixed(2).padStart(6)} E`.padStart(20)
        }   ${size}`,
      );
    }
  },
};
