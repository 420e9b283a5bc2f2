// Worlds in which the built oah chooses among the made-up models of the stand-ins for `claude` and `codex`.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { indexCsv, installLister } from "./catalogues.ts";
import { claudeSays, codexSays } from "./engine_stand_ins.ts";
import { exists, makeWorld, OAH, PLAN, put } from "./world.ts";

export const EPOCH = "https://epoch.ai/data/eci_scores.csv";
export const JEV = "https://api.typesafe.ai/v1/systemone";

/** The default stages: Claude plans and builds, and Codex reviews and corrects. */
export function routedWorld(config = "", files = {}) {
  const world = makeWorld({ config: null, files: { ".oah/config.toml": config, ...files } });
  for (const name of ["claude", "codex"]) installLister(world, name);
  return world;
}

export async function importScores(world, scores = undefined) {
  (await world.oah("models", "import", put(join(world.root, "scores.csv"), indexCsv(scores)))).ok();
}

export const claudePlans = (changes = {}) => claudeSays({ ...PLAN, ...changes });
export const claudeDoes = (turn) => `${turn}; ${claudeSays("Done.")}`;
export const codexDoes = (turn) => `${turn}; ${codexSays("Done.")}`;

const LIB = join(dirname(OAH), "../lib");
/** A compiled binary cannot be given another `fetch`. */
export const canInjectFetch = exists(join(LIB, "main.js"));

/**
 * Has `world.oah` run the built bundle with a stand-in for `fetch`, and with no permission to use the network. The
 * world gains `answer({ [url]: { status, body } or { hangs } })` and `requests()`.
 */
export function withInjectedFetch(world) {
  const launcher = Deno.readTextFileSync(OAH);
  const preload = `--preload='${join(import.meta.dirname, "injected_fetch.js")}'`;
  const offline = launcher.replace(/--allow-net=\S+/, preload);
  assert.doesNotMatch(offline, /--allow-(net|all)/);
  // Its children lack the switch too, so such a world must start no other oah, as a background run would.
  world.program = put(
    join(world.root, "offline/bin/oah"),
    offline.replace("\n", "\nunset OAH_NO_FETCH\n"),
    0o755,
  );
  Deno.symlinkSync(LIB, join(world.root, "offline/lib"));
  const log = join(world.root, "requests");
  world.answer = (answers) => put(join(world.root, "answers.json"), JSON.stringify(answers));
  world.requests = () =>
    exists(log) ? world.read(log).trim().split("\n").map((line) => JSON.parse(line)) : [];
  world.answer({});
  return world;
}
