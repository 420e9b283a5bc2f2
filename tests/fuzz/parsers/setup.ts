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

import { entryIn } from "../../../src/setup/engine_hooks.ts";
import { treeOf } from "../../../src/setup/learn/base/tree.ts";
import { learnProject } from "../../../src/setup/learn/project.ts";
import { layoutOf, proseLayoutOf } from "../../../src/setup/layout.ts";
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

const learns = (path) => (root) => {
  // Only CI leads to pre-commit's file.
  const files = [path, ".github/workflows/own.yml"];
  put(join(root, files[1]), "on: push\njobs: {a: {steps: [{run: pre-commit run}]}}");
  const { setup, gates } = learnProject(root, files, "linux");
  const lines = [...setup, ...gates.flatMap(({ title, check }) => [title, check])];
  for (const line of lines) assert.match(line, /^[^\r\n]+$/);
  return detectToolchains(treeOf(root, files), lines);
};

const PACKAGE = {
  scripts: { test: "craco test", bench: "node a.js" },
  workspaces: ["a"],
  dependencies: { b: "1", c: "2" },
};
const PROJECTS = {
  "package.json": PACKAGE,
  "deno.json": '{ "tasks": { "a": "b", "test": { "description": "c", "command": "d" } }, "test": {} }',
  "composer.json": { scripts: { test: ["phpunit"] } },
  "Makefile":
    "a := b $(c)\nifeq ($(a),b)\ninclude d\nendif\ntest : c\n\t@go test $(a) && e\nc:\n\t-$(MAKE) test\n",
  "justfile": 'a := "b"\ntest c="d" *e: (f "g")\n  cargo test {{a}} {{c}}\nf h:\n  npm publish\n',
  "tox.ini":
    "[testenv]\ndeps =\n  a: b\n  -rc\nsetenv = D = {env:E:f}\ncommands = pytest {posargs:g}\n  {[testenv]deps}\n",
  ".pre-commit-config.yaml": { repos: [{ rev: "v1.2", hooks: [{ id: "ruff", args: ["--fix"] }] }] },
  ".github/workflows/ci.yml": {
    on: { push: { branches: ["a"] } },
    env: { A: "${{ secrets.B || 'c' }}" },
    jobs: {
      d: {
        strategy: { matrix: { e: [1, 2], include: [{ e: 1, f: "g" }] } },
        steps: [{ if: "!contains(matrix.f, 'h') && env.A", run: "cd . && I=j go vet ${{ matrix.e }} | k" }],
      },
    },
  },
  ".gitlab-ci.yml": {
    include: ["*.yml"],
    ".a": { variables: { B: "$C" }, before_script: ["pip install -r d .[e] f"] },
    g: {
      extends: [".a"],
      rules: [{ if: '$B =~ /h/ || $I == "j"' }],
      script: ["pytest $B", [".a", "before_script"]],
    },
  },
  "pyproject.toml": '[project]\nname = "a"\n[tool.pytest]\n',
  "tests/test_a.py": "import unittest\nasync def test_a(): pass\n",
};
const FORMATTERS = {
  ".editorconfig": "[*.{json,md}]\nindent_style = tab\nindent_size = 4\nmax_line_length = 90\n",
  ".prettierrc": { tabWidth: 4, overrides: [{ files: ["*.md"], options: { proseWrap: "always" } }] },
  "prettier.config.js": "// a\nexport default { useTabs: true, proseWrap: 'never' };\n",
  "biome.json": { formatter: { indentWidth: 4 }, overrides: [{ includes: ["**"], json: { formatter: {} } }] },
  "dprint.json": { lineWidth: 100, markdown: { textWrap: "always" } },
};

function layouts(root) {
  const { indent, width } = layoutOf(root, ".mcp.json");
  assert.match(indent ?? "\t", /^(\t| {1,16})$/);
  assert.ok(width >= 20 && proseLayoutOf(root, "AGENTS.md").width >= 20);
}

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
    ) => [`init's reading of ${path}`, asFile(path, learns(path), sample)]),
  ),
  ...Object.fromEntries(
    Object.entries(FORMATTERS).map((
      [path, sample],
    ) => [`a formatter's ${path}`, asFile(path, layouts, sample)]),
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
