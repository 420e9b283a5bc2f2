import assert from "node:assert/strict";
import { join } from "node:path";
import { learnProject } from "../../src/setup/learn/project.ts";
import { scratch } from "./unit.ts";
import { put } from "./world.ts";

/** Writes a project's files. An object is written as JSON, which is YAML too. */
export function writeProject(root, files) {
  for (const [path, content] of Object.entries(files)) {
    put(join(root, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}

export function learnt(files, platform = "linux") {
  using folder = scratch();
  writeProject(folder.path, files);
  const found = learnProject(folder.path, Object.keys(files), platform);
  const whys = Object.fromEntries(found.passedOver.map(({ command, why }) => [command, why]));
  return { ...found, checks: found.gates.map(({ check }) => check), whys };
}

/** Each case is a project's files, and then the checks of its gates. */
export function assertChecks(cases) {
  for (const [files, ...checks] of cases) {
    assert.deepEqual(learnt(files).checks, checks, JSON.stringify(files));
  }
}

export function assertSetup(cases) {
  for (const [files, ...lines] of cases) assert.deepEqual(learnt(files).setup, lines, JSON.stringify(files));
}

export const scripts = (all, more = {}, folder = "") => ({
  [`${folder}package.json`]: { scripts: all, ...more },
});

export const WORKFLOW = ".github/workflows/ci.yml";

/** A job on Linux. A text is a step that runs it. */
export const job = (steps, more = {}) => (
  {
    "runs-on": "ubuntu-latest",
    steps: steps.map((step) => typeof step === "string" ? { run: step } : step),
    ...more,
  }
);

export const workflow = (jobs, more = {}) => ({ [WORKFLOW]: { on: ["pull_request"], jobs, ...more } });
export const ci = (...steps) => workflow({ main: job(steps) });

export const PYTEST = { "tests/test_a.py": "def test_a():\n    pass\n" };
export const ACTIVE = ". .venv/bin/activate && ";
export const VENV = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
export const PIP = ".venv/bin/python -m pip install";
