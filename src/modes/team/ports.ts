import type { Context, Env } from "../../platform/context.ts";
import { lockAny } from "../../platform/locks.ts";
import { dataFolder } from "../../platform/paths.ts";

/** The ranges end below 32768, where Linux begins to hand out ports by itself. */
const FIRST_PORT = 20_000;
const PORTS = 100;
const RANGES = 120;

/** A range that no other worker of this user has, in any team or repository, until it is disposed of. */
export async function takePorts(context: Context): Promise<Disposable & { env: Env }> {
  const files = Array.from({ length: RANGES }, (_, range) => `${dataFolder(context)}/ports/${range}.lock`);
  const lock = await lockAny(files, context.signal);
  const first = FIRST_PORT + PORTS * files.indexOf(lock.path);
  return {
    env: { PORT: String(first), OAH_PORTS: `${first}-${first + PORTS - 1}` },
    [Symbol.dispose]: () => lock[Symbol.dispose](),
  };
}
