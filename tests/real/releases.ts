// Small releases for the installers, and a loopback server that lays them out as GitHub does.
import { join } from "node:path";
import { sha256 } from "../../src/platform/text.ts";
import { put } from "../support/world.ts";

export const ROOT = join(import.meta.dirname, "../..");
const NOTICES = { "LICENSE": "MIT", "THIRD_PARTY_NOTICES.md": "None" };

/** Stands in for a compiled oah: it knows its version, and notes how else it was called. */
export const standIn = (version) =>
  `#!/bin/sh\nif [ "$1" = --version ]; then echo "oah ${version}"; else echo "$*" >>"$WORLD/asked"; fi\n`;

/** `archives` gives the files in each archive, by its name. Returns the folder. */
export async function makeRelease(world, name, archives) {
  const folder = join(world.root, "releases", name);
  let sums = "";
  for (const [archive, files] of Object.entries(archives)) {
    for (const [path, text] of Object.entries({ ...NOTICES, ...files })) {
      put(join(folder, "oah", path), text, 0o755);
    }
    world.sh(`tar -czf ${archive}.tar.gz oah && rm -r oah`, folder);
    sums += `${await sha256(Deno.readFileSync(join(folder, `${archive}.tar.gz`)))}  ${archive}.tar.gz\n`;
  }
  put(join(folder, "SHA256SUMS"), sums);
  return folder;
}

/** `/releases/download/vX/FILE` is `releases/X/FILE`. With `cut` set, an archive's connection breaks halfway. */
export function serveReleases(world, latest) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const server = {
    url: `http://127.0.0.1:${listener.addr.port}`,
    latest,
    cut: false,
    [Symbol.dispose]: () => listener.close(),
  };
  const answer = async (connection) => {
    const buffer = new Uint8Array(8192);
    const request = new TextDecoder().decode(buffer.subarray(0, await connection.read(buffer)));
    const [, version = server.latest, file = "none"] =
      /^GET \/releases\/(?:latest\/download|download\/v([\w.-]+))\/([\w.-]+) /.exec(request) ?? [];
    const body = await Deno.readFile(join(world.root, "releases", version, file)).catch(() => null);
    const head = `HTTP/1.1 ${body ? "200 OK" : "404 Not Found"}\r\nContent-Length: ${
      body?.length ?? 0
    }\r\nConnection: close\r\n\r\n`;
    const sent = body?.subarray(0, server.cut && file.endsWith(".gz") ? body.length >> 1 : undefined) ?? "";
    await new Blob([head, sent]).stream().pipeTo(connection.writable);
  };
  (async () => {
    for await (const connection of listener) answer(connection).catch(() => {});
  })();
  return server;
}

/** Runs a program with the world's environment and no terminal. */
export async function start(world, [program, ...args], { env = {}, cwd = world.root } = {}) {
  const options = { args, cwd, env: { ...world.env, ...env }, clearEnv: true, stdin: "null", detached: true };
  const child = new Deno.Command(program, { ...options, stdout: "piped", stderr: "piped" }).spawn();
  const { code, stdout, stderr } = await child.output();
  return { code, all: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
}

/** The world's PATH has only what most tests need. */
export function addTools(world, ...names) {
  for (const name of names) world.sh(`ln -sf "$(PATH=/usr/bin:/bin command -v ${name})" '${world.bin}/'`);
}

/** For pwsh. */
export const QUIET = {
  POWERSHELL_TELEMETRY_OPTOUT: "1",
  POWERSHELL_UPDATECHECK: "Off",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
};
