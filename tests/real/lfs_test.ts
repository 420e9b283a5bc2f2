import assert from "node:assert/strict";
import { join } from "node:path";
import { reclone, wholeLoop } from "../support/repositories.ts";
import { makeWorld, writes } from "../support/world.ts";
import { findLfs } from "./lfs_tools.ts";

Deno.test("with the real Git LFS, gates see the content, commits hold pointers, and landing uploads", async () => {
  await using world = makeWorld({ standing: "grep -q picture src/old.bin" });
  Deno.symlinkSync(findLfs(), join(world.bin, "git-lfs"));
  world.sh(`git lfs install && git lfs track '*.bin' && echo picture >src/old.bin
    git add -A && git commit -qm Picture && git push -q`);
  reclone(world, "");
  await wholeLoop(world, { builds: writes("src/new.bin", "another picture\n") });
  assert.match(world.sh("git show HEAD:src/new.bin", world.remote), /^version https:\/\/git-lfs/);
  reclone(world, "", "afterwards");
  assert.equal(world.read("src/new.bin"), "another picture\n");
});
