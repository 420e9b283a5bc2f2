import { join } from "node:path";
import { OAH, put, resultOf } from "./world.ts";

/** The rev of a reply's text, and the anchor of each line that it shows. */
export const shownIn = (text) => ({
  rev: /^rev:(\w+)/.exec(text)[1],
  anchor: (line) => text.match(new RegExp(`^${line}#..`, "m"))[0],
});

export const read = async (world, path) => shownIn((await world.oah("read", path)).ok().stdout);

/** Runs `oah edit` with `edits`, an array or text, on its standard input. */
export async function edit(world, path, rev, edits, ...flags) {
  const input = put(
    join(world.root, crypto.randomUUID()),
    typeof edits === "string" ? edits : JSON.stringify(edits),
  );
  const args = ["edit", path, "--rev", rev, ...flags];
  const options = { cwd: world.repo, env: world.env, clearEnv: true };
  return resultOf(
    args,
    await new Deno.Command("/bin/sh", { args: ["-c", 'exec "$@" <"$0"', input, OAH, ...args], ...options })
      .output(),
  );
}
