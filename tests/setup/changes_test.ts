import assert from "node:assert/strict";
import { openSession } from "../../src/platform/repository.ts";
import { Git } from "../../src/platform/git.ts";
import {
  applyChanges,
  describeChanges,
  planChanges,
  recordedChanges,
  undoChanges,
} from "../../src/setup/changes.ts";
import { refuses, scratch } from "../support/unit.ts";
import { treeOf, writeAll } from "./support.ts";

const about = "for the test";
const BLOCK = {
  kind: "block",
  path: "AGENTS.md",
  begin: "<!-- B -->",
  end: "<!-- E -->",
  text: "rule",
  about,
};
const HOOK = {
  kind: "item",
  path: ".x/s.json",
  at: ["hooks", "Stop"],
  value: { c: "oah" },
  local: true,
  about,
};
const ALLOW = { kind: "item", path: ".x/s.json", at: ["permissions", "allow"], value: "mcp__oah", about };
const SERVER = { kind: "entry", path: "c.toml", at: ["servers", "oah"], value: { command: "oah" }, about };
const SCRIPT = { kind: "file", path: "a/b/run", text: "#!/bin/sh\n", executable: true, about };
const ALL = [BLOCK, HOOK, ALLOW, SERVER, SCRIPT];

async function project(folder, files = {}) {
  const cwd = `${folder.path}/project`;
  const env = { PATH: Deno.env.get("PATH"), HOME: `${folder.path}/home` };
  await new Git(folder.path, env).run(["init", "--quiet", "--template=", cwd]);
  writeAll(cwd, files);
  const session = await openSession({ cwd, env, platform: Deno.build.os, report() {} });
  return { session, root: cwd, read: (path) => Deno.readTextFileSync(`${cwd}/${path}`) };
}

const STARTS = {
  "no files": {},
  "empty files": { "AGENTS.md": "", ".x/s.json": "", "c.toml": "" },
  "empty containers": {
    ".x/s.json": '{ "hooks": { "Stop": [ ] },\n "permissions": {} }',
    "c.toml": "[servers]",
  },
  "as Windows saves them": {
    "AGENTS.md": "\ufeff# Mine\r\nno line end",
    ".x/s.json": '\ufeff{\r\n\t"env": {"KEY": "hunter2", "n": 1.0}\r\n}',
    "c.toml": "\ufeffa = 1\r\nb = 2",
  },
};

for (const [name, files] of Object.entries(STARTS)) {
  Deno.test(`applying twice changes no more than once, and undoing restores every byte: ${name}`, async () => {
    using folder = scratch();
    const { session, root, read } = await project(folder, files);
    const before = treeOf(root);
    await planChanges(session, ALL);
    assert.deepEqual(treeOf(root), before);
    await applyChanges(session, ALL);
    const applied = treeOf(root);
    assert.deepEqual((await applyChanges(session, ALL)).map(({ state }) => state), ALL.map(() => "current"));
    assert.deepEqual(treeOf(root), applied);
    assert.equal(await session.git.ask(["check-ignore", HOOK.path]), HOOK.path);
    assert.doesNotMatch(read(".git/oah/changes.json"), /hunter2/);
    await applyChanges(session, [{ ...BLOCK, text: "a newer rule" }]);
    await undoChanges(session, recordedChanges(session));
    assert.deepEqual(treeOf(root), before);
  });
}

Deno.test("undoing keeps what the user has written since, and an edited file stays unless forced", async () => {
  using folder = scratch();
  const { session, root, read } = await project(folder);
  await applyChanges(session, ALL);
  const newer = { ...SCRIPT, text: "#!/bin/sh\n# 2\n" };
  assert.equal((await applyChanges(session, [newer]))[0].action, "update");
  writeAll(root, {
    "AGENTS.md": `above\n${read("AGENTS.md")}below\n`,
    ".x/s.json": read(".x/s.json").replace('"mcp__oah"', '"mcp__oah", "Bash"'),
    "a/b/run": "mine\n",
  });
  assert.deepEqual(describeChanges(session, await applyChanges(session, [SCRIPT]), "Did"), [
    "Kept a/b/run, which differs from oah's",
  ]);
  await undoChanges(session, ALL);
  assert.equal(read("AGENTS.md"), "above\nbelow\n");
  assert.deepEqual(JSON.parse(read(".x/s.json")), { permissions: { allow: ["Bash"] } });
  assert.equal(read("a/b/run"), "mine\n");
  await applyChanges(session, [SCRIPT], { force: true });
  assert.equal(read("a/b/run"), SCRIPT.text);
  await undoChanges(session, [SCRIPT]);
  assert.equal(read("a/b/run"), "mine\n", "a file that was not oah's comes back");
  await applyChanges(session, [{ ...SCRIPT, keep: true }], { force: true });
  await undoChanges(session, [{ ...SCRIPT, keep: true }], { force: true });
  assert.equal(read("a/b/run"), "mine\n");
});

Deno.test("links and modes stay, and one refusal writes nothing", async () => {
  using folder = scratch();
  const { session, root, read } = await project(folder, { "real.md": "mine\n", "twin.toml": "a = 1\n" });
  Deno.symlinkSync("real.md", `${root}/AGENTS.md`);
  Deno.symlinkSync("../outside.md", `${root}/OUT.md`);
  Deno.linkSync(`${root}/twin.toml`, `${root}/c.toml`);
  Deno.chmodSync(`${root}/real.md`, 0o662);
  const before = treeOf(root);
  await refuses(() => applyChanges(session, [...ALL, { ...BLOCK, path: "OUT.md" }]), "OAH_LINK_OUTSIDE");
  await session.git.run(["add", "twin.toml"]);
  const local = { ...SERVER, path: "twin.toml", local: true };
  await refuses(() => applyChanges(session, [BLOCK, local]), "OAH_LOCAL_FILE_TRACKED");
  await assert.rejects(applyChanges(session, [BLOCK, { ...SCRIPT, path: "real.md/below" }]));
  assert.deepEqual([treeOf(root), recordedChanges(session)], [before, []]);
  const global = { ...SERVER, path: `${folder.path}/home/.tool/c.toml` };
  assert.match(
    describeChanges(session, await applyChanges(session, [...ALL, global]), "Did").at(-1),
    /^Added to \[global\] /,
  );
  assert.match(read("real.md") + read("twin.toml"), /rule[^]*servers\.oah/);
  await undoChanges(session, [...ALL, ...recordedChanges(session, true)]);
  assert.deepEqual(treeOf(root), before);
  assert.throws(() => Deno.statSync(`${folder.path}/home/.tool`));
});
