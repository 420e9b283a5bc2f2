import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { engineSettings, parseConfig, readConfig } from "../../src/platform/config.ts";
import { AS_SAVED, damaged, forAll, lineWith, refusalOf, refuses, scratch } from "../support/unit.ts";
import { put } from "../support/world.ts";

// `review`, `check_timeout` and `model` each stand twice, so that a line cannot be found by its key alone.
const CONFIG = `# model = "none"
[stages]
review = "mine"

[engines.claude]
model = "opus"

[engines."mine"] # a script
command = [
  "agent",
  "--mode=a",
]
model = "big"

[gates]
check_timeout = 60
jobs = 2

[review]
max_rounds = 3

[preflight]
check_timeout = 5
`;

Deno.test("no config gives the documented defaults", () => {
  const config = parseConfig(null);
  assert.deepEqual(config.stages, {
    plan: "claude",
    initial: "claude",
    review: "codex",
    correction: "codex",
  });
  assert.deepEqual(config.gates, { runner: "builtin", check_timeout: 1800, input_env: [], jobs: 1 });
  assert.deepEqual(config.review, { round_attempts: 2, bots: [], panel: [] });
  assert.deepEqual(engineSettings(config, "constructor"), engineSettings(config, "claude"));
});

Deno.test("a config keeps the defaults of what it leaves out, however it was saved", () => {
  using folder = scratch();
  const config = parseConfig(CONFIG);
  assert.deepEqual([config.stages.plan, config.stages.review, config.gates.jobs], ["claude", "mine", 2]);
  assert.deepEqual(engineSettings(config, "mine").command, ["agent", "--mode=a"]);
  for (
    const [name, change] of Object.entries({
      ...AS_SAVED,
      "byte order mark": (text) => `\ufeff${text}`,
    })
  ) {
    put(`${folder.path}/.oah/config.toml`, change(CONFIG));
    assert.deepEqual(readConfig({ cwd: folder.path }), config, name);
  }
  assert.deepEqual(parseConfig('worktree.setup = "npm ci"').worktree.setup, ["npm ci"]);
});

Deno.test("a config that is UTF-16, huge or a folder is refused as unreadable", async () => {
  using folder = scratch();
  const file = put(`${folder.path}/.oah/config.toml`, "#".repeat(2 << 20));
  await refuses(() => readConfig({ cwd: folder.path }), "OAH_FILE_UNREADABLE", /1 MiB/);
  Deno.writeFileSync(file, Buffer.from(`\ufeff${CONFIG}`, "utf16le"));
  await refuses(() => readConfig({ cwd: folder.path }), "OAH_FILE_UNREADABLE", /UTF-8/);
  Deno.removeSync(file);
  Deno.mkdirSync(file);
  await refuses(() => readConfig({ cwd: folder.path }), "OAH_FILE_UNREADABLE", /regular file/);
});

const refusedAt = (right, wrong, code, ending = "") =>
  refuses(
    () => parseConfig(AS_SAVED.CRLF(CONFIG.replace(right, wrong))),
    code,
    new RegExp(`^\\.oah/config\\.toml:${lineWith(CONFIG, right)}: .*${ending}$`),
    wrong,
  );

Deno.test("a mistyped key is refused at its line, with the key that was meant", async () => {
  const slips = [
    ["[stages]", "[stage]", "stages"],
    ["[gates]", "[GATES]", "gates"],
    ["jobs", "jbos", "jobs"],
    ["max_rounds", "max-rounds", "max_rounds"],
    ["max_rounds", "maxRounds", "max_rounds"],
    ['model = "big"', 'modle = "big"', "model"],
    ["check_timeout = 5", "CHECK_TIMEOUT = 5", "check_timeout"],
  ];
  for (const [right, wrong, meant] of slips) {
    await refusedAt(right, wrong, "OAH_CONFIG_UNKNOWN_KEY", `Did you mean "${meant}"\\?`);
  }
  await refusedAt("max_rounds", "jobs", "OAH_CONFIG_UNKNOWN_KEY", "unknown key review\\.jobs\\.");
  await refusedAt("max_rounds", "toString", "OAH_CONFIG_UNKNOWN_KEY", "unknown key review\\.toString\\.");
});

Deno.test("a wrong value, and text that is not TOML, is refused at its line", async () => {
  const faults = [
    ...['"2"', "0", "1.5", "nan", "two", "2,5"].map((value) => ["jobs = 2", `jobs = ${value}`]),
    ["jobs = 2", 'runner = "other"'],
    ["jobs = 2", "check_timeout = 61"],
    ["jobs = 2", "jobs: 2"],
    ["check_timeout = 5", "check_timeout = -5"],
    ['model = "big"', "model = 4"],
    ['model = "big"', "model = “big”"],
    ['model = "opus"', "command = []"],
    ['review = "mine"', 'review = "../mine"'],
    ["[review]", "[[review]]"],
  ];
  for (const [right, wrong] of faults) await refusedAt(right, wrong, "OAH_CONFIG_INVALID");
});

Deno.test("a damaged config is read, or refused with a code and a line", async () => {
  const words = [...CONFIG.split(/(?<=\s)/), "{", "'''", "__proto__", "1979-05-27", "9".repeat(20)];
  await forAll(400, damaged(CONFIG, words), async (text) => {
    const refusal = await refusalOf(() => parseConfig(text));
    if (refusal) assert.match(refusal.message, /^\.oah\/config\.toml:[1-9]\d*: /);
  });
});
