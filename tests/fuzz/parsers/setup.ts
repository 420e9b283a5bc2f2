// Files that oah finds in a project or on a machine, and what the programs there print.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertJson } from "../../../src/gates/assertions.ts";
import { hasTools } from "../../../src/guard/hashline_mode.ts";
import { instrumentOf } from "../../../src/modes/optimize/instrument.ts";
import { gistOf } from "../../../src/modes/team/follow.ts";
import { envForGit } from "../../../src/platform/service_keys.ts";
import { readJournal } from "../../../src/platform/settings_edit/journal.ts";
import { leaksIn } from "../../../src/scan/gitleaks.ts";
import { detectToolchains } from "../../../src/setup/ci/toolchains.ts";
import { earlierChoices } from "../../../src/setup/ci/workflow.ts";
import { detectSetup, detectTestCommand } from "../../../src/setup/detect.ts";
import { entryIn } from "../../../src/setup/engine_hooks.ts";
import { versionIn } from "../../../src/setup/tools.ts";
import { readPin } from "../../../src/skills/pin.ts";
import { scratch } from "../../support/unit.ts";
import { put } from "../../support/world.ts";

/** The text is the one file of a project. */
const asFile = (path, read, ...samples) => ({
  read(text) {
    using folder = scratch();
    put(join(folder.path, path), text);
    return read(folder.path);
  },
  samples,
});

function detect(root) {
  const commands = [detectTestCommand(root, "linux") ?? "", ...detectSetup(root)];
  for (const command of commands) assert.match(command, /^[\w =./*"-]*$/);
  return detectToolchains(root, commands);
}

const PACKAGE = {
  scripts: { test: "craco test", bench: "node a.js" },
  workspaces: ["a"],
  dependencies: { b: "1", c: "2" },
};
const PROJECTS = {
  "package.json": PACKAGE,
  "deno.json": '{ "tasks": { "a": "b", "test": { "description": "c", "command": "d" } }, "test": {} }',
  "composer.json": { scripts: { test: ["phpunit"] } },
  "Makefile": "a := b\ntest : c\n\td\n",
  "pyproject.toml": '[project]\nname = "a"\n[tool.pytest]\n',
  "tests/test_a.py": "import unittest\nasync def test_a(): pass\n",
};
const tools = (engine) => (root) => hasTools({ engine, env: {}, site: { root } }, "edit");
const WORKFLOW = `jobs:
  oah-preflight:
    steps:
      - env: &a { OAH_RELEASE: "https://a.invalid/v1", OAH_VERSION: 1 }
      - env: *a
  test:
    steps:
      - { name: Test, run: b }
`;

export const FROM_SETUP = {
  ...Object.fromEntries(
    Object.entries(PROJECTS).map((
      [path, sample],
    ) => [`init's reading of ${path}`, asFile(path, detect, sample)]),
  ),
  "a skill's pin": asFile(".oah-source.json", readPin, {
    url: "a",
    ref: "b",
    commit: "c".repeat(40),
    licence: "d",
    files: { "e/f.md": "0" },
  }),
  "init's journal": asFile("changes.json", readJournal, {
    changes: [{ path: "a" }],
    mends: [{ path: "b" }],
    folders: ["c"],
  }),
  "a measure's scripts": asFile(
    "package.json",
    (root) => instrumentOf(root, "npm run bench"),
    PACKAGE,
  ),
  "Claude Code's servers": asFile(".mcp.json", tools("claude"), {
    mcpServers: { oah: { args: ["mcp", "--tools", "edit"] } },
  }),
  "Codex's servers": asFile(
    ".codex/config.toml",
    tools("codex"),
    '[a]\n [mcp_servers.oah]\nenabled = true\nargs = ["mcp"]\n[b]\n',
  ),
  "installed hooks": asFile(
    "hooks.json",
    (root) => entryIn({ root }, "hooks.json", "Stop"),
    { hooks: { Stop: [{ matcher: "a", hooks: [{ command: "b" }, { command: "oah hook" }] }] } },
  ),
  "a file for oah check": asFile(
    "a.json",
    (root) => assertJson(root, "a.json", "a.b", '{"d":[1],"c":2}'),
    { a: { b: { c: 2, d: [1] } } },
  ),
  "the name of a key": {
    read: (text) => envForGit({}, "/nowhere", text),
    samples: ['# a\n[rerank]\ntypesafe = { key_name = "A_KEY" }\n'],
  },
  "an earlier workflow": { read: earlierChoices, samples: [WORKFLOW] },
  "a program's version": {
    read: (stdout) => versionIn({ ok: true, stdout }),
    samples: ["git version 2.39.5-rc.1 (a)\n"],
  },
  "events for a pane": {
    read: (text) => gistOf(text, "claude"),
    samples: [
      {
        type: "assistant",
        message: { content: [{ text: "a\nb" }, { type: "tool_use", name: "c", input: { command: "d" } }] },
      },
      { type: "item.completed", item: { type: "file_change", changes: [{ path: "a" }] } },
    ],
  },
  "gitleaks' report": {
    read: leaksIn,
    samples: [[1, 2].map((StartLine) => ({ RuleID: "a", File: "b", StartLine, Commit: "c".repeat(40) }))],
  },
};
