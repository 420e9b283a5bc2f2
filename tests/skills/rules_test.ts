import assert from "node:assert/strict";
import { parseConfig } from "../../src/platform/config.ts";
import { findSkills } from "../../src/skills/find.ts";
import { OWN_SKILLS } from "../../src/skills/own.ts";
import { ROLES, rolesIn } from "../../src/skills/roles.ts";
import { pickSkills } from "../../src/skills/rules.ts";
import { parseSkill } from "../../src/skills/skill.ts";
import { AS_SAVED, damaged, forAll, refusalOf, refuses, scratch } from "../support/unit.ts";
import { put } from "../support/world.ts";

const skillText = (head = "") => `---\nname: x\ndescription: Does x.\n${head}---\n\nBody.\n`;
const skill = (name, text = skillText()) => parseSkill({ name, origin: "project", folder: null, text }, "f");
const own = await Promise.all([...OWN_SKILLS].map(([name, text]) => skill(name, text)));

async function picked(now, { others = [], config = null, files = {} } = {}) {
  const situation = {
    ...{ stage: "initial", purpose: "build", kind: "implementation", risk: "normal", text: "", ...now },
    fileMatching: (globs) => Promise.resolve(globs.map((glob) => files[glob]).find(Boolean)),
  };
  const skills = [...others, ...own.filter(({ name }) => others.every((other) => other.name !== name))];
  const choices = await pickSkills(skills, parseConfig(config).skills, situation);
  return choices.map(({ skill, reason }) => `${skill.name}: ${reason}`);
}

Deno.test("oah's skills are picked by stage, kind and risk, each with its reason", async () => {
  const usual = ["test-first: stage initial, kind implementation", "verifying: stage initial"];
  const cases = [
    [{ stage: "plan", purpose: "plan" }, ["planning: stage plan", "writing-gates: stage plan"]],
    [{}, usual],
    [{ kind: "docs" }, [usual[1]]],
    [{ risk: "high" }, ["planning: stage initial, risk high", ...usual]],
    [{ stage: "correction", purpose: "repair" }, ["debugging: stage repair", "verifying: stage correction"]],
    [{ stage: "correction", purpose: "fix" }, ["taking-a-review: stage fix", "verifying: stage correction"]],
    [{ stage: "review", purpose: "review" }, ["reviewing: stage review"]],
  ];
  for (const [now, expected] of cases) assert.deepEqual(await picked(now), expected);
});

Deno.test("other skills are picked by the request, the config, their front matter or their name", async () => {
  const others = await Promise.all([
    skill("deploy"),
    skill("house-style"),
    skill("react-habits"),
    skill("schemas", skillText("paths: db/**, *.{sql,ddl}\n")),
    skill("audit", skillText("metadata:\n  oah-stages: [review]\n  oah-risks: High, critical\n")),
    skill("python-release", skillText("disable-model-invocation: true\n")),
    skill("verifying", skillText("metadata: { oah-stages: review }\n")),
    skill("oah", skillText("paths: db/**\n")),
  ]);
  const files = { "*.{sql,ddl}": "a.sql", "*.{jsx,tsx}": "a.tsx", "*.py": "a.py", "db/**": "db/a" };
  const config =
    '[skills]\nexclude = ["Test-First"]\nextra_rules = [{ skill = "house-style" }, { skill = "gone" }]';
  assert.deepEqual(
    await picked({ text: "Then deploy it to /deploy, for $deployer" }, { others, files, config }),
    [
      "house-style: always",
      "react-habits: file a.tsx",
      "schemas: file db/a",
    ],
  );
  assert.deepEqual(
    await picked({ stage: "review", risk: "high", text: "Use the `deploy` skill, $python-release." }, {
      others,
    }),
    [
      "deploy: the request names it",
      "python-release: the request names it",
      "reviewing: stage review",
      "audit: stage review, risk high",
      "verifying: stage review",
    ],
  );
});

Deno.test("a skill reads the same however it was saved, and a damaged one is refused with a code", async () => {
  const text = "---\nname: x\ndescription: >\n  Two\n  lines.\npaths:\n  - '*.{a,b}'\n---\n\nBody.\n";
  const meaning = async (saved) =>
    (({ description, rule }) => [description, rule?.files])(await skill("x", saved));
  const { tabs: _, ...ways } = { ...AS_SAVED, BOM: (plain) => `\ufeff${plain}` };
  for (const [how, save] of Object.entries(ways)) {
    assert.deepEqual(await meaning(save(text)), ["Two lines.", ["*.{a,b}"]], how);
  }
  assert.deepEqual(await meaning("---\ndescription: Use when: asked\npaths: *.py\n---"), ["Use when: asked", [
    "*.py",
  ]]);
  await refuses(() => skill("x", "# No front matter"), "OAH_SKILL_INVALID", /f:1: .*no description/);
  await refuses(() => skill("two words"), "OAH_SKILL_INVALID", /named with/);
  await forAll(
    150,
    damaged(text, ["---", ": ", "&a ", "*a", "metadata:", "[", "!!binary "]),
    (each) => refusalOf(() => skill("x", each)),
  );
});

Deno.test("the project's skill goes before the user's, the user's before oah's, and a broken one before none", async () => {
  using top = scratch();
  const places = [
    ...["repo/.claude/skills/debugging", "home/.agents/skills/debugging", "home/codex/skills/planning"],
    ...["repo/.agents/skills/배포", "home/.claude/skills/mine", "home/.codex/skills/not-in-use"],
  ];
  for (const place of places) put(`${top.path}/${place}/SKILL.md`, skillText());
  put(`${top.path}/repo/.claude/skills/reviewing/SKILL.md`, "x".repeat(300_000));
  Deno.symlinkSync("loop", `${top.path}/repo/.claude/skills/loop`);
  put(`${top.path}/repo/.codex/skills`, "a file");
  const env = { HOME: `${top.path}/home`, CODEX_HOME: `${top.path}/home/codex` };
  const { skills, skipped } = await findSkills(env, [`${top.path}/repo`]);
  assert.deepEqual(
    skills.filter(({ origin }) => origin !== "oah").map(({ name, origin }) => `${name} ${origin}`),
    ["debugging project", "배포 project", "mine user", "planning user"],
  );
  assert.equal(skills.find(({ name }) => name === "reviewing").origin, "oah");
  assert.match(skipped.join("\n"), /^\S+reviewing\/SKILL\.md is larger than 256 KiB\.$/);
});

Deno.test("every skill in skills/ is built in under its own name, and is short", () => {
  const folders = [...Deno.readDirSync(`${import.meta.dirname}/../../skills`)].map(({ name }) => name);
  assert.deepEqual([...OWN_SKILLS.keys()].sort(), folders.filter((name) => name !== "oah").sort());
  for (const { name, text, description } of own) {
    assert.ok(
      text.startsWith(`---\nname: ${name}\n`) && text.length < 1300 && description.length <= 140,
      name,
    );
  }
});

Deno.test("a project's role file replaces or extends a prompt, and a misnamed one is pointed out", async () => {
  using top = scratch();
  const write = (name, text) => put(`${top.path}/.oah/roles/${name}`, text);
  write("Reviewer.md", "\ufeff{{default}}\r\nMind $& and {{intent}}.\r\n");
  write("builder.md", "Use tabs.\n");
  write("planner.md", " \n");
  write("corector.md", "x");
  const { roles, skipped } = rolesIn(top.path);
  const prompts = Object.fromEntries(roles.map(({ name, prompt }) => [name, prompt]));
  assert.equal(prompts.reviewer, `${ROLES.reviewer}Mind $& and {{intent}}.`);
  assert.deepEqual([prompts.builder, prompts.planner], ["Use tabs.", ROLES.planner.trim()]);
  assert.match(skipped.join(), /corector\.md is named after no role.*corrector/);
  write("builder.md", "x".repeat(9000));
  await refuses(() => rolesIn(top.path), "OAH_ROLE_INVALID", /builder\.md is larger than 8 KiB/);
});
