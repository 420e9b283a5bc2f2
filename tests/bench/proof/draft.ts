// A checkout of the real history, in which a replay's change is put together where oah does not see it.
import { join } from "node:path";

export const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Unlike `world.sh`, this lets other replays go on meanwhile. */
async function attempt(script, cwd, env) {
  const args = ["-ec", `exec 2>&1\n${script}`];
  const { success, stdout } = await new Deno.Command("/bin/sh", { args, cwd, env, clearEnv: true }).output();
  return { success, output: new TextDecoder().decode(stdout) };
}

export async function shell(script, cwd, env) {
  const { success, output } = await attempt(script, cwd, env);
  if (!success) throw new Error(`${script}\n${output}`);
  return output;
}

export async function draftAt(world, { mirror, suite }, commit) {
  const folder = join(world.root, "draft");
  const sh = (script) => shell(script, folder, world.env);
  Deno.mkdirSync(folder);
  await sh(`git clone -qn --shared ${quote(mirror)} . && git checkout -q --detach ${commit}`);
  return {
    folder,
    sh,
    /** Makes the paths as `source` has them, which may be not at all. */
    async take(source, paths) {
      if (paths.length === 0) return;
      await sh(`git --literal-pathspecs restore -SW --source ${source} -- ${paths.map(quote).join(" ")}`);
    },
    runSuite: () => attempt(suite, folder, world.env),
    read: (path) => Deno.readTextFileSync(join(folder, path)),
    write: (path, text) => Deno.writeTextFileSync(join(folder, path), text),
  };
}
