// Branches for Windows and macOS that have no test beside their own module's. The platform is given as a value.
import assert from "node:assert/strict";
import { join } from "node:path";
import { environmentFrom, interruptSignals } from "../../src/cli/terminal/environment.ts";
import { codex } from "../../src/engines/codex.ts";
import { hookGroup } from "../../src/engines/hooks.ts";
import { workerHookCommand } from "../../src/engines/kit.ts";
import { lockForWriting } from "../../src/hashline/disk.ts";
import { snapshotFolder } from "../../src/hashline/snapshots.ts";
import { rename } from "../../src/platform/files.ts";
import { isLocked } from "../../src/platform/locks.ts";
import { dataFolder } from "../../src/platform/paths.ts";
import { ownExecutable } from "../../src/platform/programs.ts";
import { writeExactly } from "../../src/platform/settings_edit/user_file.ts";
import { scratch } from "../support/unit.ts";
import { put } from "../support/world.ts";

Deno.test("no source file branches on the system that it runs on", () => {
  const sources = (folder) =>
    [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
      isDirectory ? sources(join(folder, name)) : join(folder, name)
    );
  const uses = sources(join(import.meta.dirname, "../../src")).flatMap((path) =>
    Deno.readTextFileSync(path).split("\n").filter((line) => /Deno\.build\.os|process\.platform/.test(line))
  );
  assert.ok(uses.length > 0);
  const handsItOn = /(platform(: Platform)? =|typeof) Deno\.build\.os[;,)]/;
  assert.deepEqual(uses.filter((line) => !handsItOn.test(line)), []);
});

Deno.test("on Windows a rename waits for a file that is held open, and for nothing else", () => {
  using folder = scratch();
  const [from, to] = [put(`${folder.path}/new`, "new"), put(`${folder.path}/file`, "old")];
  const real = Deno.renameSync;
  let refusals = [];
  // A stand-in for Windows, which refuses with these numbers.
  Deno.renameSync = (...paths) => {
    if (refusals.length > 0) throw new Error(`Refused. (os error ${refusals.shift()}): rename`);
    real(...paths);
  };
  try {
    for (const [platform, number] of [["linux", 5], ["darwin", 32], ["windows", 2], ["windows", 53]]) {
      refusals = [number];
      assert.throws(() => rename(from, to, platform), /Refused/, `${platform} ${number}`);
    }
    refusals = [5, 32, 33];
    rename(from, to, "windows");
  } finally {
    Deno.renameSync = real;
  }
  assert.equal(Deno.readTextFileSync(to), "new");
});

Deno.test("Windows has its own variables, signals and data folder", () => {
  const shim = { DENO_NODE_SHIM_ACTIVE: "1" };
  assert.deepEqual(environmentFrom({ Path: "C:\\d\\node_compat_bin;C:\\Git", ...shim }, "windows"), {
    PATH: "C:\\Git",
  });
  assert.deepEqual(environmentFrom({ PATH: "/d/node_compat_bin:/bin", no_proxy: "a", ...shim }, "darwin"), {
    PATH: "/bin",
    no_proxy: "a",
  });
  assert.deepEqual(interruptSignals("windows"), ["SIGINT", "SIGBREAK"]);
  assert.ok(interruptSignals("darwin").includes("SIGHUP"));
  const env = { USERPROFILE: "C:\\Users\\민 수", LOCALAPPDATA: "C:\\Users\\민 수\\AppData\\Local" };
  assert.equal(dataFolder({ env, platform: "windows" }), "C:/Users/민 수/AppData/Local/oah");
  assert.equal(dataFolder({ env: { HOME: "/Users/a" }, platform: "darwin" }), "/Users/a/.local/share/oah");
});

Deno.test("oah knows its own path on Windows, and after an upgrade has replaced it on Linux", () => {
  assert.equal(ownExecutable("C:\\My Tools\\bin\\oah.exe"), "C:/My Tools/bin/oah.exe");
  assert.equal(ownExecutable("/opt/bin/oah (deleted)"), "/opt/bin/oah");
});

Deno.test("on Windows a worker's hook needs no quoting, and Codex is given the trust key that it uses there", async () => {
  assert.equal(workerHookCommand("C:/My Tools/oah.exe", "windows"), "oah hook worker");
  assert.equal(workerHookCommand("/My Tools/oah", "darwin"), "'/My Tools/'oah hook worker");
  const kit = { server: {}, variables: [], withheld: new Set(), hooks: [["Stop", hookGroup("Stop", "x")]] };
  const launch = { settings: {}, cwd: ".", access: "write", writes: [], unknownSettings: [] };
  const trust = async (platform) =>
    (await codex.args({ ...launch, kit, host: { platform, env: {} } })).find((word) =>
      word.startsWith("hooks.state=")
    );
  assert.ok((await trust("windows")).includes("C:\\\\<session-flags>\\\\config.toml:stop:0:0"));
  assert.ok((await trust("darwin")).includes("/<session-flags>/config.toml:stop:0:0"));
});

Deno.test("on Windows no mode is set, and a writer locks another file than the one that readers want", async () => {
  using folder = scratch();
  const real = put(`${folder.path}/script`, "a");
  const env = { TEMP: folder.path };
  for (const [platform, isWindows] of [["windows", true], ["darwin", false]]) {
    writeExactly(real, "b", true, platform);
    assert.equal(Boolean(Deno.statSync(real).mode & 0o100), !isWindows);
    using _lock = await lockForWriting({ real, name: "script" }, { env, platform });
    assert.equal(isLocked(real), !isWindows);
    assert.equal(isLocked(`${snapshotFolder(env)}/lock`), isWindows);
  }
});
