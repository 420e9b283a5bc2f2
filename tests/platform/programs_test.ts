// The Windows rules run here with "windows" as a value, on this machine's file system.
import assert from "node:assert/strict";
import { findProgram, findShell } from "../../src/platform/programs.ts";
import { refuses, scratch } from "../support/unit.ts";
import { put } from "../support/world.ts";

Deno.test("a program is the first executable file on PATH, and a path is taken from the working folder", () => {
  using folder = scratch();
  const cwd = folder.path;
  put(`${cwd}/plain/tool`, "", 0o644);
  put(`${cwd}/folder/tool/inside`, "");
  for (const path of ["first/tool", "second/tool", "local"]) put(`${cwd}/${path}`, "", 0o755);
  const env = { PATH: `${cwd}/none:${cwd}/plain::${cwd}/folder:first:${cwd}/second` };
  const find = (name) => findProgram(name, { cwd, env, platform: "linux" });
  assert.deepEqual(["tool", "./local", `${cwd}/second/tool`].map(find), [
    `${cwd}/first/tool`,
    `${cwd}/local`,
    `${cwd}/second/tool`,
  ]);
  assert.deepEqual(["local", "./tool", "", "a\0b"].map(find), [null, null, null, null]);
});

Deno.test("on Windows npm's .cmd shim is found, not the sh script beside it, in PATHEXT's order", () => {
  using folder = scratch();
  const npm = `${folder.path}/Program Files/npm`;
  for (const name of ["codex", "codex.js", "codex.ps1", "codex.cmd", "gh.cmd", "gh.exe", "script"]) {
    put(`${npm}/${name}`, "");
  }
  const find = (name, more = {}) =>
    findProgram(name, { cwd: folder.path, env: { PATH: `/none;"${npm}";`, ...more }, platform: "windows" });
  assert.deepEqual(
    ["codex", "codex.cmd", "Program Files\\npm\\codex"].map((name) => find(name)),
    Array(3).fill(`${npm}/codex.cmd`),
  );
  assert.equal(find("codex", { PATHEXT: ".JS;.PS1;.CMD" }), `${npm}/codex.cmd`);
  assert.deepEqual([find("gh"), find("gh", { PATHEXT: ".CMD;.EXE" })], [`${npm}/gh.exe`, `${npm}/gh.cmd`]);
  assert.equal(find("script"), null);
});

Deno.test("on Windows the shell is Git's own, before any other sh on PATH", async () => {
  using folder = scratch();
  const root = folder.path;
  for (const path of ["Git/cmd/git", "Git/mingw64/bin/git", "Git/bin/sh", "other/sh"]) {
    put(`${root}/${path}.exe`, "");
  }
  const shell = (...entries) =>
    findShell({
      cwd: root,
      env: { PATH: entries.map((each) => `${root}/${each}`).join(";") },
      platform: "windows",
    });
  for (const git of ["Git/cmd", "Git/mingw64/bin"]) {
    assert.equal(shell("other", git), `${root}/Git/bin/sh.exe`);
  }
  assert.equal(shell("other"), `${root}/other/sh.exe`);
  await refuses(() => shell("none"), "OAH_SHELL_MISSING");
});
