// Each limit of docs/limits.md, from above. tests/soak/large_input_test.ts comes from below.
import assert from "node:assert/strict";
import { join } from "node:path";
import { capped, capsOf, fed, MIB, numbered } from "../support/capped.ts";
import { after, eventsOf, fire, meaningOf } from "../support/hooks.ts";
import { scriptedWorld } from "../support/landing.ts";
import { BUILDS, finding, makeWorld, manualWorld, PLAN, plans, prints, reviews } from "../support/world.ts";

const CAP_MIB = 512;
const [PACKET, LEDGER] = [".oah/tasks/t/PACKET.md", ".oah/tasks/t/GATES.md"];
const test = (name, body) => Deno.test({ name, ignore: Deno.build.os !== "linux" }, body);

function assertRefused(result, code, words, exit = 1) {
  assert.match(result.refused(code, exit).stderr, words);
  assert.ok(result.all.length < 5000, "the refusal does not quote the input");
}

test("the cap on memory binds", async () => {
  await using world = makeWorld({ remote: false });
  const allocates = (mib) =>
    world.sh(
      `${capsOf(CAP_MIB)}; '${Deno.execPath()}' eval 'new Uint8Array(${mib * MIB}).fill(1)' || echo died`,
    );
  assert.deepEqual([allocates(10), allocates(CAP_MIB)], ["", "died"]);
});

test("a file of 4 GiB, or input without end, is refused in 512 MiB of memory", async () => {
  await using world = capped(await manualWorld(), CAP_MIB);
  const cases = [
    [".oah/config.toml", ["run", "greet"], /larger than 1 MiB/],
    [".oah/policy.json", ["policy", "check"], /larger than 1 MiB/],
    [PACKET, ["intent", "show"], /PACKET\.md is larger than 1 MiB/],
    [LEDGER, ["gates", "lint"], /GATES\.md is larger than 1 MiB/],
    ["big", ["packet", "new", "u", "--from", "big"], /larger than 1 MiB/],
    ["big", ["run", "--file", "big"], /larger than 1 MiB/],
    ["big", ["read", "big"], /larger than 16 MiB/],
    ["big", ["check", "contains", "big", "a"], /larger than 64 MiB/],
    ["big", ["models", "import", "big"], /larger than 16 MiB/, "OAH_SCORES_INVALID"],
  ];
  world.sh("git add -Af .oah && git commit -qm Task");
  for (const [path, command, words, code = "OAH_FILE_UNREADABLE"] of cases) {
    // A sparse file takes no room on disk.
    Deno.truncateSync(world.write(path, ""), 4096 * MIB);
    assertRefused(await world.oah(...command), code, words);
    world.sh(`rm ${path} && git checkout -q .`);
  }

  const endless = { env: { FEED: "yes | tr -d '\\n'" } };
  assertRefused(await world.oah("edit", "src/hi.sh", "--rev", "a", endless), "OAH_EDIT_INVALID", /4 MiB/);
  assertRefused(await world.oah("mcp", endless), "OAH_TOOL_INPUT", /16 MiB/, 2);
  assert.match(meaningOf((await world.oah("hook", endless)).ok().json).text, /^OAH_HOOK_UNCHECKED: .*64 MiB/);
});

test("a payload past its limit is read to its end, and denied only before a tool while a task is open", async () => {
  await using world = await manualWorld();
  const write = eventsOf("codex", world.repo).patch("*** Add File: a", `+${"a".repeat(65 * MIB)}`);
  const outcome = async (event) => Object.values(await fire(world, event)).join(" ");
  assert.match(await outcome(write), /^deny OAH_HOOK_UNCHECKED: .*64 MiB.*\nNext: .*smaller/);
  assert.match(await outcome(after(write, "")), /^none OAH_HOOK_FAILED: .*64 MiB/);
  (await world.oah("release", "--abandon")).ok();
  assert.match(await outcome(write), /^none OAH_HOOK_FAILED: .*64 MiB/);
});

test("too many items, or too deep a nesting, is refused by its line", async () => {
  await using world = capped(await manualWorld(), CAP_MIB);
  const packet = world.read(PACKET);
  const deep = (open, close) => open.repeat(100_000) + close.repeat(100_000);
  const cases = [
    [
      LEDGER,
      numbered(60_000, (n) => `- [ ] G${n}: a\n`),
      ["gates", "lint"],
      "OAH_GATES_INVALID",
      /:1001: .*1000 gates/,
    ],
    [
      ...[PACKET, packet.replace(/- AC1.*\n/, numbered(100_000, (n) => `AC${n}:a\n`)), ["intent", "show"]],
      ...["OAH_PACKET_INVALID", /:\d+: .*1000 conditions/],
    ],
    [PACKET, `${packet}- ${"a/".repeat(500_000)}`, ["intent", "show"], "OAH_SCOPE_INVALID", /:\d+: .*1024/],
    [".oah/policy.json", deep("[", "]"), ["policy", "check"], "OAH_POLICY_INVALID", /:1: .*200 levels/, 69],
    [".oah/config.toml", `a = ${deep("[", "]")}`, ["models"], "OAH_CONFIG_INVALID", /:1: .*nested/, 69],
    [
      ".oah/config.toml",
      `${"a".repeat(MIB - 9)} = 1`,
      ["models"],
      "OAH_CONFIG_UNKNOWN_KEY",
      /:1: unknown key a/,
      69,
    ],
    [
      "a.csv",
      `model,eci\n${"a,1\n".repeat(4e6)}`,
      ["models", "import", "a.csv"],
      "OAH_SCORES_INVALID",
      /500,000/,
    ],
  ];
  world.sh("git add -Af .oah && git commit -qm Task");
  for (const [path, content, command, ...expected] of cases) {
    world.write(path, content);
    assertRefused(await world.oah(...command), ...expected);
    world.sh(`rm ${path} && git checkout -q .`);
  }

  const { shell } = eventsOf("claude", world.repo);
  const { json } = (await world.oah("hook", fed(world, shell("a;".repeat(4 * MIB))))).ok();
  assert.match(meaningOf(json).text, /^OAH_HOOK_UNCHECKED: .*256 KiB/);
});

test("a committed ledger past its limit is refused before an engine is paid", async () => {
  await using world = capped(makeWorld({ files: { ".oah/GATES.md": "가".repeat(MIB / 2) } }), CAP_MIB);
  assertRefused(await world.run(), "OAH_FILE_UNREADABLE", /\w{10}:\.oah\/GATES\.md is larger than 1 MiB/);
  assert.deepEqual(world.calls, []);
});

test("an answer past its limits is sent back once, and then refused", async () => {
  const flood = `yes | head -c ${5 * MIB}`;
  const many = reviews(...Array(201).fill(finding()));
  await using world = capped(scriptedWorld({ plan: [flood, flood, plans()], review: [many, many] }), CAP_MIB);
  assertRefused(await world.run(), "OAH_PLAN_INVALID", /larger than 4 MiB/);
  assertRefused(
    await world.oah("resume"),
    "OAH_REVIEW_ATTEMPTS_EXHAUSTED",
    /findings: has more than 200 items/,
  );
});

test("a diff past its limit is not reviewed", async () => {
  const big = `yes 'all work and no play' | head -c ${17 * MIB} >src/big.txt`;
  await using world = capped(scriptedWorld({ initial: [`${BUILDS}; ${big}`] }), CAP_MIB);
  assertRefused(await world.run(), "OAH_DIFF_TOO_LARGE", /16 MiB/);
  assert.deepEqual(world.calls, ["plan", "initial"]);
});

test("an EXPECT that would match for years gives up, and is no verdict", async () => {
  const gates = [{ ...PLAN.gates[0], check: prints(`${"a".repeat(60)}!`), expect: "/^(a+)+$/" }];
  await using world = capped(await manualWorld({}, { gates }), CAP_MIB);
  const result = await world.oah("gates", "check", "--approve", "--json");
  assert.equal(result.refused("OAH_GATES_UNRUNNABLE").json.gates[0].state, "unrunnable");
  assert.match(result.all, /EXPECT took over 1\.0s to match/);
});

test("GitHub's event and a browser report past their limits are refused", async () => {
  await using world = capped(await manualWorld(), CAP_MIB);
  const big = world.write(join(world.root, "big.json"), "");
  Deno.truncateSync(big, 4096 * MIB);
  const env = { GITHUB_EVENT_PATH: big };
  assertRefused(await world.oah("ci", "check", { env }), "OAH_CI_EVENT_INVALID", /25 MiB/, 2);
  assertRefused(await world.oah("evidence", "record", big), "OAH_EVIDENCE_INVALID", /32 MiB/);
});
