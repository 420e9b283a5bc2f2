// One turn of `deno task fuzz` for one parser. It runs apart, so that it can be ended if the parser hangs.
import { cpuUsage } from "node:process";
import * as fc from "fast-check";
import { refusalOf } from "../support/unit.ts";
import { brokenFrom, grown, shapesFrom } from "./cases.ts";
import { PARSERS } from "./parsers.ts";

const [BROKEN, SHAPES] = [200, 12];
/** Below this, compiling and collecting garbage weigh as much as the work, so the input grows on. */
const MEASURABLE_MS = 600;
/** For four times the input. Linear work takes 4 times as long, and quadratic work 16 times. */
const MAX_GROWTH = 10;

async function cpuMs(read, text) {
  const before = cpuUsage();
  await refusalOf(() => read(text));
  return cpuUsage(before).user / 1000;
}

async function checkGrowth({ read, max = 1 << 20, slackMs = 0 }, shape) {
  const timeAt = (size) => cpuMs(read, grown(shape, size));
  const measurable = MEASURABLE_MS + 2 * slackMs;
  for (let size = Math.min(max, 4096); size <= max; size *= 4) {
    const first = await timeAt(size);
    if (first < measurable) continue;
    const small = Math.min(await timeAt(size / 4), await timeAt(size / 4));
    const large = first > 2000 || first < MAX_GROWTH * small ? first : Math.min(first, await timeAt(size));
    if (large < Math.max(measurable, MAX_GROWTH * small)) return;
    throw new Error(
      `time grows faster than the input: ${Math.round(small)} ms, then ${Math.round(large)} ms at ${size}`,
    );
  }
}

self.onmessage = async ({ data: { name, seed } }) => {
  const parser = PARSERS[name];
  const attempt = async (input, act) => {
    postMessage({ input });
    await act().catch((error) => postMessage({ fault: String(error).split("\n")[0].slice(0, 200) }));
  };
  for (const text of await fc.sample(brokenFrom(parser.samples), { seed, numRuns: BROKEN })) {
    await attempt(text, () => refusalOf(() => parser.read(text)));
  }
  for (const shape of await fc.sample(shapesFrom(parser.samples), { seed, numRuns: SHAPES })) {
    await attempt(shape, () => checkGrowth(parser, shape));
  }
  postMessage({ isDone: true });
};
postMessage({ isReady: true });
