export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The wall time of one command, which must end as expected: a fast refusal is no result. */
export function timeOnce([program, ...args], { cwd, env, exit = 0 }) {
  const startedAt = performance.now();
  const { code, stderr } = new Deno.Command(program, { args, cwd, env, clearEnv: true, stdin: "null" })
    .outputSync();
  const ms = performance.now() - startedAt;
  if (code !== exit) throw new Error(`${args.join(" ")} exited ${code}\n${new TextDecoder().decode(stderr)}`);
  return ms;
}

/** Medians of several measurements taken in turn, so that a slow spell of the machine hits them all alike. */
export function interleaved(rounds, measurements) {
  const samples = measurements.map(() => []);
  for (let round = -2; round < rounds; round++) {
    measurements.forEach((measure, index) => {
      const ms = measure();
      if (round >= 0) samples[index].push(ms);
    });
  }
  return samples.map(median);
}
