import { join } from "node:path";
import { OAH, put } from "../../support/world.ts";
import { median } from "../measure.ts";

const decoder = new TextDecoder();
const AGAIN = 3;

/** Times oah in one world. Each row has the first run, and for what changes nothing also the median of the next. */
export class Stopwatch {
  /** Name to `{ first, again, mib }`. */
  rows = new Map();

  constructor(world) {
    this.world = world;
  }

  async #run(words, { input = "", exit = 0, cwd = this.world.repo, env = {} }) {
    const { root } = this.world;
    const [fed, peak] = [put(join(root, "input"), input), join(root, "peak")];
    const args = ["-c", 'exec "$@" <"$0"', fed, "/usr/bin/time", "-qf", "%M", "-o", peak, OAH, ...words];
    const startedAt = performance.now();
    const { code, stdout, stderr } = await new Deno.Command("/bin/sh", {
      ...{ args, cwd, env: { ...this.world.env, ...env }, clearEnv: true },
    }).output();
    const ms = performance.now() - startedAt;
    const out = decoder.decode(stdout);
    // A fast refusal is no result.
    if (code !== exit) {
      console.log(`MISSED: oah ${words.join(" ")} exited ${code}\n${out}${decoder.decode(stderr)}`);
      Deno.exitCode = 1;
    }
    return { ms, out, mib: Number(Deno.readTextFileSync(peak)) / 1024 };
  }

  async time(name, measure, repeats) {
    const first = await measure();
    const later = [];
    while (later.length < repeats) later.push((await measure()).ms);
    while (this.rows.has(name)) name += " ";
    this.rows.set(name, { first: first.ms, again: median(later), mib: first.mib });
    return first.out;
  }

  #command(repeats, line, rest) {
    const options = typeof rest.at(-1) === "object" ? rest.pop() : {};
    return this.time(options.as ?? line, () => this.#run([...line.split(" "), ...rest], options), repeats);
  }

  /** `line` names the row and starts the command. The last argument may be `{ input, exit, cwd, env, as }`. */
  does = (line, ...rest) => this.#command(0, line, rest);
  looks = (line, ...rest) => this.#command(AGAIN, line, rest);

  tool(client, name, input = {}, repeats = AGAIN) {
    return this.time(`mcp ${name}`, async () => {
      const startedAt = performance.now();
      const { text, isError } = await client.call(name, input);
      if (isError) throw new Error(`${name}: ${text}`);
      const ms = performance.now() - startedAt;
      // The server stays, so this is its peak up to now.
      const [, kib] = /^VmHWM:\s*(\d+)/m.exec(Deno.readTextFileSync(`/proc/${client.pid}/status`));
      return { ms, out: text, mib: kib / 1024 };
    }, repeats);
  }
}
