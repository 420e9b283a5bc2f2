import assert from "node:assert/strict";
import { exists, OAH, readyWorld } from "../support/world.ts";

const FILL = `import os, sys
files, each = map(int, sys.argv[1:])
for n in range(files):
    folder = f"node_modules/package-{n // each // 20}/lib-{n // each % 20}"
    if n % each == 0: os.makedirs(folder)
    os.close(os.open(f"{folder}/file-{n}.js", os.O_CREAT))
`;
const PEAK =
  "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); " +
  "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)";

/** The peak memory of `oah clean`, for a worktree with so many installed files, `each` to a folder. */
async function peakFor(files, each) {
  await using world = await readyWorld({
    files: { ".gitignore": "node_modules\n", "fill.py": FILL },
    config: `[worktree]\nsetup = 'case $PWD in */worktrees/*) python3 fill.py ${files} ${each};; esac'`,
  });
  const { worktree } = await world.status();
  (await world.landAndKeep()).ok();
  const peak = Number(world.sh(`python3 -c '${PEAK}' '${OAH}' clean`));
  assert.ok(!exists(worktree));
  return peak;
}

Deno.test("clean needs little more memory for 200,000 files than for 20,000, also in one folder", async () => {
  const small = await peakFor(20_000, 10);
  for (const each of [10, 200_000]) {
    const large = await peakFor(200_000, each);
    assert.ok(large < 1.3 * small, `${large} against ${small}, with ${each} to a folder`);
  }
});
