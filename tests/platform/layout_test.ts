import assert from "node:assert/strict";
import { cornerAround, cornerNamed, nestOf, workFolder } from "../../src/platform/layout.ts";

const linux = (env) => ({ env: { HOME: "/home/a.b", ...env }, platform: "linux" });

Deno.test("the work folder has no dot folder, unless OAH_DATA_DIR asks for one", () => {
  assert.equal(workFolder(linux({})), "/home/a.b/oah-work");
  assert.equal(workFolder(linux({ XDG_DATA_HOME: "/home/a.b/.data" })), "/home/a.b/oah-work");
  assert.equal(workFolder(linux({ XDG_DATA_HOME: "/big/disk.2/" })), "/big/disk.2/oah");
  assert.equal(workFolder(linux({ OAH_DATA_DIR: "/big/.oah", XDG_DATA_HOME: "/data" })), "/big/.oah");
  const env = { HOME: "H:\\", USERPROFILE: "C:\\Users\\a", LOCALAPPDATA: "C:\\Users\\a\\AppData\\Local" };
  assert.equal(workFolder({ env, platform: "windows" }), "C:/Users/a/oah-work");
});

Deno.test("a corner's name is short, starts with no dot and keeps what tells it from others", () => {
  for (
    const [name, short] of [
      ["shop-0a1b2c3d", "shop-0a1b2c3d"],
      [".dotfiles-0a1b2c3d", "dotfiles-0a1b2c3d"],
      ["a-project-of-many-words-0a1b2c3d-9f9f", "a-project-of-0a1b2c3d-9f9f"],
    ]
  ) assert.equal(cornerNamed(linux({}), name), `/home/a.b/oah-work/${short}`);
});

Deno.test("a worktree's path tells its nest and its corner, also in the place that earlier versions used", () => {
  for (const corner of ["/home/a/oah-work/shop-0a1b2c3d", "C:/a/.local/share/oah/shop-0a1b2c3d-9f9f"]) {
    for (const inner of ["", "/shop", "/worktrees/shop"]) {
      assert.equal(nestOf(`${corner}/worktrees/t${inner}`), `${corner}/worktrees/t`);
      assert.equal(cornerAround(`${corner}/worktrees/t${inner}`), corner);
    }
  }
  assert.equal(nestOf("/home/a/worktrees/mine/shop"), "/home/a/worktrees/mine/shop");
});
