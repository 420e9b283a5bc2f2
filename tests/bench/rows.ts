// Each target is a multiple of E, the launcher's own start on an empty program, or of a peer's time. Either
// is measured in turn with the command.
import { dirname, join } from "node:path";
import { OAH, put, World } from "../support/world.ts";
import { interleaved, timeOnce } from "./measure.ts";

/** oah's launcher and runtime, around another `lib/main.js`. */
export function launcherIn(folder, program = "") {
  put(join(folder, "lib/main.js"), program);
  Deno.symlinkSync(join(dirname(OAH), "../lib/deno"), join(folder, "lib/deno"));
  return put(join(folder, "bin/oah"), Deno.readTextFileSync(OAH), 0o755);
}

export const bare = new World();
export const empty = launcherIn(join(bare.root, "empty"));

export const inside = (world, exit = 0) => ({ cwd: world.repo, env: world.env, exit });
export const timeEmpty = () => timeOnce([empty], inside(bare));

export function verdict(name, figures, target, met) {
  console.log(`${name.padEnd(50)} ${figures.padStart(20)}   ${target.padEnd(32)} ${met ? "met" : "MISSED"}`);
  if (!met) Deno.exitCode = 1;
}

export function row(name, ms, e, limit, target) {
  verdict(name, `${ms.toFixed(1)} ms ${(ms / e).toFixed(2).padStart(6)} E`, target, ms <= limit);
}

export function againstE(name, times, rounds, measure) {
  const [e, ms] = interleaved(rounds, [timeEmpty, measure]);
  row(name, ms, e, times * e, `<= ${times} E (E = ${e.toFixed(1)} ms)`);
}
