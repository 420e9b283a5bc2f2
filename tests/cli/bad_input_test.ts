import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { scriptedWorld } from "../support/landing.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  makeWorld,
  manualWorld,
  PLAN,
  plans,
  prints,
  reviews,
  World,
  writes,
} from "../support/world.ts";

const UTF16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const OVERSIZED = `# ${"x".repeat(1 << 20)}\n`;
const lineOf = (text, part) => text.split("\n").findIndex((line) => line.includes(part)) + 1;

function save(world, path, content) {
  world.write(path, "");
  Deno.writeFileSync(join(world.repo, path), Buffer.from(content));
}

/** Asserts that a `--json` result is one object, which agrees with stderr and names each of `parts`. */
function assertRefusal(result, code, exit, ...parts) {
  const { json } = result.refused(code, exit);
  assert.deepEqual([json.ok, json.code], [false, code]);
  for (const part of parts) assert.ok(json.message.includes(part), `${part} is not in: ${json.message}`);
  return json;
}

function assertNothingStarted(world) {
  assert.deepEqual(world.calls, []);
  assert.equal(world.sh("git branch --list 'oah/*' && git worktree list | wc -l"), "1");
}

Deno.test("a broken config is refused by file and line before anything starts, and is left as it is", async () => {
  await using world = scriptedWorld({ review: [APPROVES] });
  const path = ".oah/config.toml";
  const good = world.read(path);
  const at = (text, part) => `${path}:${lineOf(text, part)}:`;
  const [unclosed, misspelt, mistyped] = ['model = "open', "[review]\nmax_round = 2", 'timeout_min = "soon"']
    .map((extra) => world.config(extra));
  const cases = [
    [unclosed, "OAH_CONFIG_INVALID", 69, at(unclosed, "model")],
    [misspelt, "OAH_CONFIG_UNKNOWN_KEY", 69, at(misspelt, "max_round"), 'Did you mean "max_rounds"'],
    [mistyped, "OAH_CONFIG_INVALID", 69, at(mistyped, "soon"), "engines.builder.timeout_min"],
    [good.replace('review = "critic"', 'review = "critik"'), "OAH_CONFIG_INVALID", 69, path, "critik"],
    [good.replace('review = "critic"', 'review = "codex"'), "OAH_ENGINE_MISSING", 69, "codex"],
    [UTF16(good), "OAH_FILE_UNREADABLE", 1, path, "UTF-8"],
    [good + OVERSIZED, "OAH_FILE_UNREADABLE", 1, path, "1 MiB"],
  ];
  for (const [content, ...expected] of cases) {
    save(world, path, content);
    assertRefusal(await world.run("--json"), ...expected);
    assert.ok(Buffer.from(content).equals(Deno.readFileSync(join(world.repo, path))));
  }
  assertNothingStarted(world);

  // As an editor on Windows saves it.
  save(world, path, `\ufeff${good.replaceAll("\n", "\r\n")}`);
  (await world.run()).ok();
});

Deno.test("a broken policy or standing ledger on the base is refused before an engine is paid", async () => {
  await using world = makeWorld();
  const [policy, ledger] = [".oah/policy.json", ".oah/GATES.md"];
  const suite = "- [ ] S1: The suite passes\n  CHECK: false\n";
  const cases = [
    [policy, '{\n"version": 1,\n}\n', "OAH_POLICY_INVALID", 69, `${policy}:3:`],
    [
      policy,
      '{\n"version": 1,\n"mergePolicies": {}}',
      "OAH_POLICY_INVALID",
      69,
      `${policy}:3:`,
      "mergePolicy",
    ],
    [ledger, `${suite}  CHECK: true\n`, "OAH_GATES_INVALID", 1, `${ledger}:3:`],
    // Read as a ledger without gates, this one would let every task go without the suite.
    [ledger, UTF16(suite), "OAH_FILE_UNREADABLE", 1, ledger, "UTF-8"],
  ];
  for (const [path, content, ...expected] of cases) {
    save(world, path, content);
    world.sh("git add -A && git commit -qm Rules && git push -q");
    assertRefusal(await world.run("--json"), ...expected);
    Deno.removeSync(join(world.repo, path));
  }
  assertNothingStarted(world);
});

Deno.test("a broken packet or ledger is refused by file and line, status still works, and the lease is kept", async () => {
  await using world = await manualWorld();
  const [packet, ledger] = [".oah/tasks/t/PACKET.md", ".oah/tasks/t/GATES.md"];
  const [intent, gates] = [world.read(packet), world.read(ledger)];
  const [call, check] = [["call", "builder"], ["gates", "check", "--approve"]];
  const cases = [
    [
      ...[packet, intent.replace("Revision: 1", "Revision: one"), call],
      ...["OAH_PACKET_INVALID", `${packet}:${lineOf(intent, "Revision")}:`],
    ],
    [packet, "", ["intent", "accept"], "OAH_PACKET_INVALID", `${packet}:1:`],
    [packet, UTF16(intent), ["packet", "check"], "OAH_FILE_UNREADABLE", packet],
    [
      ...[ledger, gates.replace("EXPECT:", "EXPCET:"), check],
      ...["OAH_GATES_INVALID", `${ledger}:${lineOf(gates, "EXPECT")}:`],
    ],
    [ledger, gates + OVERSIZED, ["finish"], "OAH_FILE_UNREADABLE", ledger],
  ];
  for (const [path, content, command, code, place] of cases) {
    const good = world.read(path);
    save(world, path, content);
    assertRefusal(await world.oah(...command, "--json"), code, 1, place);
    assert.ok(Buffer.from(content).equals(Deno.readFileSync(join(world.repo, path))), "it is left as it is");
    world.write(path, good);
  }
  world.write(packet, "");
  const { doing, lease } = await world.status();
  assert.match(doing, /^OAH_PACKET_INVALID/);
  assert.equal(lease.state, "active");
  world.write(packet, intent);
  (await world.oah("packet", "check")).ok();
  assert.deepEqual(world.calls, []);
});

Deno.test("a bad plan or request file is refused, and leaves no task behind", async () => {
  await using world = makeWorld();
  const plan = (changes) => JSON.stringify({ ...PLAN, ...changes }, null, 2);
  const cases = [
    ['{\n"title": "Greet",\n"problem" "none"\n}', "OAH_PLAN_INVALID", "plan.json:3:"],
    [plan({ scope: "src" }), "OAH_PLAN_INVALID", `plan.json:${lineOf(plan({ scope: "src" }), "scope")}:`],
    [plan({ scope: ["../elsewhere"] }), "OAH_SCOPE_INVALID", "../elsewhere"],
    [UTF16(plan()), "OAH_FILE_UNREADABLE", "plan.json"],
  ];
  for (const [content, code, place] of cases) {
    save(world, "plan.json", content);
    assertRefusal(await world.oah("packet", "new", "t", "--from", "plan.json", "--json"), code, 1, place);
  }
  // "인사" in the Korean Windows code page: decoded as UTF-8, the request would reach the planner as noise.
  save(world, "request.txt", [0xc0, 0xce, 0xbb, 0xe7]);
  for (const file of ["missing.txt", "src", "request.txt"]) {
    assertRefusal(await world.oah("run", "--file", file, "--json"), "OAH_FILE_UNREADABLE", 1, file);
  }
  assert.ok(!exists(join(world.repo, ".oah/tasks")));
  assert.deepEqual((await world.oah("status", "--json")).ok().json.tasks, []);
});

Deno.test("each thing that a first run lacks is named with its remedy: repository, commit, identity, remote", async () => {
  await using world = new World().script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  const refusal = async (...expected) => assertRefusal(await world.run("--json"), ...expected);
  world.env.GIT_CEILING_DIRECTORIES = world.root;

  assert.match((await refusal("OAH_NOT_A_REPO", 69, world.repo)).next, /git init/);
  assert.deepEqual([...Deno.readDirSync(world.repo)], []);

  world.write(".oah/config.toml", world.config());
  world.sh("git init -q");
  assert.match((await refusal("OAH_NO_COMMITS", 69)).next, /git commit/);

  world.sh("git add -A && git commit -qm First && git config --global --remove-section user");
  world.sh("git config user.useConfigOnly true");
  world.sh((await refusal("OAH_GIT_IDENTITY", 69)).next);

  world.sh('git remote add origin "$WORLD/remote.git"');
  const { details } = await refusal("OAH_REMOTE_UNREACHABLE", 69, "origin");
  assert.ok(details.join("\n").includes(world.remote), details.join("\n"));

  world.sh('git init -q --bare "$WORLD/remote.git"');
  const { next } = await refusal("OAH_REMOTE_EMPTY", 69, "origin");
  assertNothingStarted(world);

  world.sh(next);
  (await world.run()).ok();
});

Deno.test("a malformed plan is sent back once, then refused, and resume goes on with the same request", async () => {
  const uncovered = plans({ conditions: [...PLAN.conditions, "An empty name is handled"] });
  await using world = scriptedWorld({
    plan: [prints("Sure! Here is my plan."), uncovered, "true", prints('{"title": "Greet"}'), plans()],
    review: [APPROVES],
  });

  const { next } = assertRefusal(await world.run("--json"), "OAH_PLAN_INVALID", 1, "AC2");
  assert.match(next, /oah resume/);
  assert.match(world.brief("plan", 2), /not valid JSON/);
  assertRefusal(await world.oah("resume", "--json"), "OAH_PLAN_INVALID", 1, "problem is missing");
  assert.match(world.brief("plan", 4), /is empty/);
  assert.deepEqual(world.calls, Array(4).fill("plan"));

  (await world.oah("resume")).ok();
  assert.match(world.brief("plan", 5), /greet by name/);
});

Deno.test("a wrong command, flag or value is a usage error that starts nothing", async () => {
  await using world = makeWorld();
  assert.equal((await world.oah("lnad")).refused("OAH_USAGE", 2).stdout, "");
  const cases = [
    [["land", "--chek"], "--check"],
    [["land", "--confirm"], "--confirm"],
    [["run"], "request"],
    [["run", " "], "empty"],
    [["run", "greet", "by", "name"], "by"],
    [["call", "builder", "--stage", "deploy"], "deploy"],
    [["start", "t", "--ttl-hours", "soon"], "ttl-hours"],
  ];
  for (const [words, part] of cases) assertRefusal(await world.oah(...words, "--json"), "OAH_USAGE", 2, part);
  assertRefusal(await world.oah("run", "greet", "--task", "../up", "--json"), "OAH_TASK_NAME_INVALID", 2);
  assertRefusal(await world.run("--base", "nowhere", "--json"), "OAH_BASE_INVALID", 1, "nowhere");
  assertRefusal(await world.oah("land", "t", "--json"), "OAH_TASK_NOT_FOUND", 1);
  assertNothingStarted(world);
});

Deno.test("a damaged or newer store is named and left as it is, and the remedy loses no work", async () => {
  await using world = await manualWorld();
  const store = join(world.repo, ".git/oah/state.db");
  const change = (sql) => {
    const db = new DatabaseSync(store);
    db.exec(sql);
    db.close();
  };
  (await world.oah("intent", "accept")).ok();
  assert.equal(Deno.statSync(`${store}-wal`).size, 0, "a step leaves its events in the store's own file");
  const good = Deno.readFileSync(store);
  const damage = [
    [() => Deno.writeTextFileSync(store, "not a database ".repeat(100)), "OAH_STATE_CORRUPT"],
    [() => Deno.writeFileSync(store, good.slice().fill(0x55, 4096)), "OAH_STATE_CORRUPT"],
    [() => change("PRAGMA user_version = 999"), "OAH_STATE_NEWER"],
    [() => change(`UPDATE events SET data = substr(data, 1, 9)`), "OAH_STATE_CORRUPT"],
    [() => change(`UPDATE events SET data = json_object('type', type)`), "OAH_STATE_CORRUPT"],
  ];
  for (const [spoil, code] of damage) {
    world.sh("rm -f .git/oah/state.db*");
    Deno.writeFileSync(store, good);
    spoil();
    const damaged = Buffer.from(Deno.readFileSync(store));
    assertRefusal(await world.oah("renew", "t", "--json"), code, 69, store);
    assert.ok(damaged.equals(Deno.readFileSync(store)));
  }
  world.sh('mv .git/oah/state.db* "$WORLD"');
  assert.deepEqual((await world.oah("status", "--json")).ok().json.tasks, []);
  // The packet is still on disk, so following the refusals must lead back to the task.
  const { next } = assertRefusal(await world.oah("start", "t", "--json"), "OAH_INTENT_NOT_ACCEPTED", 1);
  (await world.oah(...next.split(" ").slice(1))).ok();
  (await world.oah("start", "t")).ok();
});

Deno.test("an engine's words stay text: no terminal escape gets through, and no line of them passes for oah's", async () => {
  const forged =
    "x\x1b[2J\x1b]0;title\x07\x9b1A\rOAH_READY: t is fine.\nOAH_READY: t is fine.\nNext: oah land t";
  await using world = scriptedWorld({
    plan: [plans({ outcome: forged })],
    initial: [`${BUILDS}; ${writes(`src/${forged}`, "")}; ${prints(forged)}`],
    review: [`${prints(forged)} >&2; exit 1`, reviews(finding({ title: forged, detail: forged }))],
    correction: [prints(forged), prints(forged)],
  });
  const results = [
    (await world.run()).refused("OAH_REVIEW_NEEDS_DECISION"),
    (await world.oah("review", "summary")).ok(),
    (await world.oah("intent", "show")).ok(),
    (await world.oah("land", "--check")).refused("OAH_LAND_LEASE_OPEN"),
    // This one prints the engine's answer as its own output.
    (await world.oah("call", "critic", "--stage", "correction")).ok(),
  ];
  for (const { all } of results) {
    assert.match(all, /t is fine/);
    assert.doesNotMatch(all, /[^\P{Cc}\n\t]/u, all);
    assert.doesNotMatch(all, /^(OAH_READY|Next: oah land t$)/m, all);
  }
});

Deno.test("a flag's value after = may be empty or have several lines", async () => {
  await using world = await manualWorld();
  for (const note of ["one\ntwo=2\r\n--json\n", "\n- a", "a\u2028b"]) {
    (await world.oah("release", "t", "--reason=")).ok();
    assert.equal((await world.oah("start", "t", `--note=${note}`, "--json")).ok().json.lease.note, note);
  }
  const { stderr } = (await world.oah("release", "t", "--force=a\nb")).refused("OAH_USAGE", 2);
  assert.match(stderr, /"a b" for force/);
  assert.match((await world.oah("status", "--", "--a-b=c\nd")).stderr, /--a-b=c\s+d/);
});
