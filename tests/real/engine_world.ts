// A world in which `claude` and `codex` are the real programs, talking to the scripted model server.
import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, makeWorld, put } from "../support/world.ts";
import { ModelServer } from "./model_server.ts";
import { ENGINES } from "./tools.ts";

assert.ok(
  Deno.env.has("OAH_REAL_TESTS"),
  "Start these tests with `deno task test:real`, which isolates them.",
);

export const otherThan = (engine) => engine === "claude" ? "codex" : "claude";

/** The `[stages]` table in which one engine plans and builds, and one reviews and corrects. */
export const stages = (builder, reviewer = otherThan(builder)) =>
  `[stages]\nplan = "${builder}"\ninitial = "${builder}"\nreview = "${reviewer}"\ncorrection = "${reviewer}"\n`;

// Retries are off in both, or each scripted failure would take minutes.
const CLAUDE_ENV = {
  ANTHROPIC_API_KEY: "dummy",
  CLAUDE_CODE_MAX_RETRIES: "0",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
};

const codexConfig = (url) =>
  `model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
apps = false
plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`;

/** Has `world` close `server` when it is itself disposed of. */
export function closeWith(world, server) {
  const dispose = world[Symbol.asyncDispose].bind(world);
  world[Symbol.asyncDispose] = async () => {
    await using _server = server;
    await dispose();
  };
  return server;
}

/** Puts the real CLIs on a world's PATH. It gains `model`, `commandLines()` and `callRecords()`. */
export function withEngines(world, installed = Object.keys(ENGINES)) {
  const model = closeWith(world, new ModelServer());
  const log = join(world.root, "command-lines");
  for (const name of installed) {
    const notes = `printf '%s\\n' "${name} $*" >>'${log}'`;
    put(join(world.bin, name), `#!/bin/sh\n${notes}\nexec '${ENGINES[name]}' "$@"\n`, 0o755);
  }
  world.withBarrier();
  put(join(world.env.HOME, ".codex/config.toml"), codexConfig(model.url));
  Object.assign(world.env, CLAUDE_ENV, {
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_TMPDIR: world.env.TMPDIR,
    SCRIPTED_API_KEY: "dummy",
    SHELL: "/bin/bash",
  });
  return Object.assign(world, {
    model,
    commandLines: () => exists(log) ? world.read(log).trim().split("\n") : [],
    /** What oah kept of each call, in order. */
    callRecords(task = "t") {
      const runs = join(world.repo, ".git/oah/runs", task);
      return [...Deno.readDirSync(runs)].map(({ name }) => join(runs, name, "result.json")).filter(exists)
        .sort()
        .map((path) => JSON.parse(world.read(path)));
    },
  });
}

/** `config` is the whole of .oah/config.toml, or null for none. The other options are those of `makeWorld`. */
export function engineWorld({ config = stages("claude"), installed, files = {}, ...options } = {}) {
  const own = config === null ? {} : { ".oah/config.toml": config };
  return withEngines(makeWorld({ ...options, config: null, files: { ...own, ...files } }), installed);
}
