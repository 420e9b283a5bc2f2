// Runs the built oah, and all that it starts, under caps that the kernel enforces. Only Linux enforces the one on memory.
import { join } from "node:path";
import { OAH, put } from "./world.ts";

export const MIB = 1 << 20;
/** Far more than any case needs, and far less than work that grows with the square of its input would. */
const CPU_SECONDS = 60;
/** V8 sets this aside for compiled code before it starts, and the kernel counts it although it is not used. */
const RESERVED_MIB = 512;

export const capsOf = (mib) => `ulimit -d ${(mib + RESERVED_MIB) << 10} && ulimit -t ${CPU_SECONDS}`;

/** From now on the world's oah has `mib` of memory. With the option `{ env: { FEED } }`, that command feeds it. */
export function capped(world, mib) {
  const script = `#!/bin/sh\n${capsOf(mib)} && sh -c "$FEED" 2>/dev/null | '${OAH}' "$@"\n`;
  world.program = put(join(world.root, "capped"), script, 0o755);
  return world;
}

/** The option that gives oah `input`, text or a value, on its standard input. */
export function fed(world, input) {
  const file = put(join(world.root, "input"), typeof input === "string" ? input : JSON.stringify(input));
  return { env: { FEED: `cat '${file}'` } };
}

export const numbered = (times, line) =>
  Array.from({ length: times }, (_, index) => line(index + 1)).join("");
