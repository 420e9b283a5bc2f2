import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import project from "../deno.json" with { type: "json" };
import { TARGETS } from "../scripts/assets.ts";
import { stamped } from "../scripts/stamp.ts";
import { CODES } from "../src/platform/codes.ts";

const ROOT = join(import.meta.dirname, "..");
const read = (path) => Deno.readTextFileSync(join(ROOT, path));
const [ci, release] = ["ci", "release"].map((name) => parse(read(`.github/workflows/${name}.yml`)));

Deno.test("the workflows pin each action, write only to publish, and put no expression in a shell", () => {
  for (const { permissions, jobs } of [ci, release]) {
    assert.deepEqual(permissions, { contents: "read" });
    for (const [name, job] of Object.entries(jobs)) {
      assert.equal("permissions" in job, name === "publish", name);
      for (const { uses, run } of job.steps) {
        if (uses) assert.match(uses, /@[0-9a-f]{40}$/);
        else assert.ok(!run.includes("${{"), run);
      }
    }
  }
  assert.deepEqual(
    release.jobs.build.strategy.matrix.include.map(({ target }) => target),
    Object.keys(TARGETS),
  );
});

Deno.test("a release is refused without every signing secret, unless it is to be unsigned, and on another tag", () => {
  const step = release.jobs.check.steps.find(({ id }) => id === "refuse");
  const used = new Set(JSON.stringify(release.jobs.build).match(/(?<=secrets\.)\w+/g));
  assert.deepEqual(new Set(Object.keys(step.env).map((name) => name.slice("HAS_".length))), used);
  const all = Object.fromEntries(Object.keys(step.env).map((name) => [name, "true"]));
  const passes = (changes) => {
    const env = {
      PATH: "/usr/bin:/bin",
      GITHUB_REF: `refs/tags/v${project.version}`,
      UNSIGNED: "false",
      ...all,
      ...changes,
    };
    return new Deno.Command("bash", {
      args: ["-eo", "pipefail", "-c", step.run],
      cwd: ROOT,
      env,
      clearEnv: true,
    }).outputSync().success;
  };
  const lacking = { HAS_NOTARY_KEY: "false" };
  assert.deepEqual(
    [{}, lacking, { ...lacking, UNSIGNED: "true" }, { GITHUB_REF: "refs/heads/main" }].map(passes),
    [true, false, true, false],
  );
});

Deno.test("the installers name no address of their own, use the table's codes, and build with the pinned Deno", () => {
  const [pinned] = read("README.md").match(/(?<=deno@)[\d.]+/);
  for (const text of ["install.sh", "install.ps1"].map(read)) {
    assert.doesNotMatch(text, /https:\/\/\w/);
    assert.match(text, /^[\n -~]+$/, "Windows PowerShell reads a file without a BOM in the local code page");
    assert.ok(text.includes(pinned));
    const refusals = [...text.matchAll(/(?:fail|Stop-Install) (\d+) (OAH_\w+)/g)];
    assert.ok(refusals.length > 5);
    for (const [, exit, code] of refusals) assert.equal(CODES[code]?.exit, Number(exit), code);
  }
  assert.throws(() => stamped("", "https://host/it's"), /not a plain address/);
});
