import assert from "node:assert/strict";
import { join } from "node:path";
import { eventsOf, failed, fire } from "../support/hooks.ts";
import { assertBlocked, landAt, linesIn, program } from "../support/landing.ts";
import {
  APPROVES,
  BUILDS,
  finding,
  FIXES,
  makeWorld,
  OAH,
  PLAN,
  plans,
  prints,
  reviews,
  writes,
} from "../support/world.ts";

const [IN_FILE, IN_FOLDER, IN_VARIABLE] = ["fi1e-7731/pw&x", "f0lder-5528-key", "var1able-0417"];
/** The parts that every spelling of each has. */
const TRACES = ["fi1e-7731", IN_FOLDER, IN_VARIABLE];
const DOT_ENV =
  `PORT=3000\r\nNODE_ENV=development\r\nPOSTGRES_PASSWORD=postgres\r\nexport JWT_SECRET="${IN_FILE}"\r\n`;

function secretWorld(files = {}) {
  const world = makeWorld({
    files: { ".gitignore": ".env\nkeys/\n", ...files },
    config: '[worktree]\ncopy = [".env", "keys/*"]',
  });
  world.write(".env", DOT_ENV);
  world.write("keys/app.yml", `api:\n  token: ${IN_FOLDER}\n`);
  world.env.DB_PASS = IN_VARIABLE;
  return world;
}

function assertClean(text, what) {
  assert.deepEqual(TRACES.filter((trace) => text.includes(trace)), [], what);
}

function assertNothingKept(world) {
  const patterns = TRACES.map((trace) => `-e ${trace}`).join(" ");
  assert.equal(world.sh(`grep -rla ${patterns} .git/oah "$WORLD"/turns/*.brief || true`), "");
  assertClean(world.sh("git log --all -p --text", world.remote), "the remote");
}

Deno.test("what people, engines and checks say of a secret is masked everywhere, and the task lands", async () => {
  const all = `${IN_FILE} ${encodeURIComponent(IN_FILE)} ${IN_FOLDER} ${IN_VARIABLE}`;
  const gate = (check) => [{ ...PLAN.gates[0], check }];
  await using world = secretWorld().script({
    plan: [
      plans({ gates: gate(`DB_PASS=${IN_VARIABLE} sh src/hi.sh Ada`) }),
      plans({
        title: `Greet ${IN_FOLDER}`,
        problem: all,
        gates: gate("cat .env keys/*; echo $DB_PASS; sh src/hi.sh Ada"),
      }),
    ],
    initial: [
      `cat .env >&2; ${writes("src/hi.sh", "exit 1\n")}; ${prints(`Decision: use ${all}, because it works`)}`,
    ],
    correction: [BUILDS, FIXES],
    review: [reviews(finding({ title: all, detail: all })), APPROVES],
  });
  const ran = (await world.oah("run", `${IN_FOLDER} greets with ${all}`, "--yes", "--json")).ok();
  const { task } = ran.json;
  assert.match(world.brief("plan", 2), /A check holds a secret/);
  assert.match(
    world.brief("correction"),
    /PORT=3000\s[^]*=development\s[^]*=postgres\s[^]*JWT_SECRET="\[secret\]"/,
  );
  const said = [
    ran,
    await world.oah("log", task, "--message", all),
    await world.oah("status", task),
    await world.oah("log", task),
    await world.oah("report", task),
    await world.land(task),
  ];
  assertClean(said.map((result) => result.ok().all).join("\n"), "the output");
  assert.match(world.sh("git log -p main", world.remote), /^ +Greet \[secret\]$[^]*^\+.*use \\\[secret\]/m);

  // A hook has no time to search for the files that a pattern names.
  const edit = eventsOf("claude", world.repo).edit(`${world.repo}/src/hi.sh`);
  await fire(world, failed(edit, `String to replace not found in file: ${IN_FOLDER}`));
  assert.match((await world.oah("lessons", "export")).ok().stdout, /in file: \[secret\]/);
  assertNothingKept(world);
});

Deno.test("a commit that would add a secret goes to a correction, then to the user, and none is ever made", async () => {
  const harmless = writes("src/env.example", "PORT=3000\nNODE_ENV=development\nPOSTGRES_PASSWORD=postgres\n");
  await using world = secretWorld().script({
    plan: [plans()],
    initial: [`${BUILDS}; cp .env src/env.example`],
    correction: [`${harmless}; cp keys/app.yml src`, "echo '# mine' >>src/app.yml", "rm src/app.yml"],
    review: [APPROVES],
  });
  const stopped = (await world.run()).refused("OAH_COMMIT_FAILED");
  assert.match(world.brief("correction"), /src\/env\.example:4 JWT_SECRET of \.env/);
  assert.match(stopped.stderr, /src\/app\.yml:2 token of keys\/app\.yml/);
  assertClean(stopped.all, "the stop");
  assert.deepEqual(world.calls, ["plan", "initial", "correction", "correction"]);
  (await world.oah("answer", "t", "fix")).ok();
  (await world.land()).ok();
  assertNothingKept(world);
});

Deno.test("a secret in a file's name is not committed, and is in no log or cache", async () => {
  await using world = secretWorld().script({
    plan: [plans()],
    initial: [`${BUILDS}; : >src/$DB_PASS.js`],
    correction: ["echo '# more' >>src/hi.sh", "rm src/$DB_PASS.js"],
    review: [APPROVES],
  });
  assertClean((await world.run()).ok().all + (await world.land()).ok().all, "the output");
  // The store must name a file exactly, to tell it from what a check has left.
  world.sh("rm .git/oah/state.db*");
  assertNothingKept(world);
});

Deno.test("a known value blocks the landing in any commit, file or message, unless the base has it", async () => {
  const [old, key] = ["pub1ished-3306", ["shp", "at_", "3f9a1c7e5b2d8046".repeat(2)].join("")];
  await using world = secretWorld({
    "compose.yml": `password: ${old}\ntoken: ${key}\n`,
    ".secretlintignore": "*.bin\n",
  });
  world.env.OLD_PASSWORD = old;
  world.script({ plan: [plans()], initial: [`${BUILDS}; cp compose.yml src`], review: [APPROVES, APPROVES] });
  const { worktree } = (await world.run("--json")).ok().json;
  const commit = (script, message = "Work") =>
    world.sh(
      `${script} && git add -A && git commit -qm '${message}' && git rev-parse --short=10 HEAD`,
      worktree,
    );
  const wide = `node -e 'fs.writeFileSync("src/wide.txt", "\\ufeff${IN_FOLDER}", "utf16le")'`;
  const first = commit(`printf '\\0\\377\\n%s\\0' '${encodeURIComponent(IN_FILE)}' >src/a.bin && ${wide}`);
  const second = commit(`rm src/a.bin src/wide.txt && : >src/${IN_FOLDER}`, `Try\n\nwith ${IN_VARIABLE}`);
  commit(`rm src/${IN_FOLDER} && echo '# more' >>src/hi.sh`);
  const { head } = (await world.oah("resume", "t", "--json")).ok().json;
  const expected = [
    `${first} src/a.bin:2 JWT_SECRET of .env`,
    `${first} src/wide.txt:1 token of keys/app.yml`,
    `${second} (a new file's name):1 token of keys/app.yml`,
    `${second} (commit message):3 the variable DB_PASS`,
  ].sort();
  for (const scanner of ["secretlint", "gitleaks"]) {
    const standIn = join(import.meta.dirname, "../support/gitleaks_stand_in.mjs");
    if (scanner === "gitleaks") program(world, join(world.bin, scanner), `exec node "${standIn}" "$@"`);
    const { json, all } = await assertBlocked(world, head, "OAH_LAND_SCAN_FAILED", ["secret scan"]);
    assert.deepEqual(json.details.sort(), expected, scanner);
    assertClean(all, scanner);
  }
  (await world.oah("report", "t")).ok();
  // The worktree's copy still has the value that the user has corrected.
  world.write(".env", "JWT_SECRET=c0rrected-9914\n");
  assert.match(linesIn(await landAt(world, head, "--json"))["secret scan"].note, /found 4 possible/);
  assertNothingKept(world);
});

Deno.test("the pre-push hook knows the values too, also on a first push and behind a pointer of Git LFS", async () => {
  await using world = secretWorld();
  Deno.symlinkSync(OAH, join(world.bin, "oah"));
  (await world.oah("hooks", "install")).ok();
  // A stand-in for Git LFS: its pointer, and the file where it keeps the content.
  const id = "ab12".repeat(16);
  world.write(`.git/lfs/objects/ab/12/${id}`, `one\n${IN_VARIABLE}\n`);
  world.write("big.dat", `oid sha256:${id}\nsize 18\n`);
  const store = Uint8Array.from({ length: 200 }, (_, index) => 14 + index * 37 % 241);
  for (const path of ["keys/app.p12", "app.dat"]) Deno.writeFileSync(join(world.repo, path), store);
  world.sh("cp .env sample && git add sample big.dat app.dat && git commit -qm Sample");
  const places =
    /app\.dat:1 the content of keys\/app\.p12[^]*big\.dat:2 the variable DB_PASS[^]*sample:4 JWT_SECRET of \.env/;
  assert.match(world.sh("! git push 2>&1"), places);
  world.sh("git remote remove origin");
  assert.match(world.sh(`! git push '${world.remote}' HEAD:refs/heads/new 2>&1`), places);
  assertNothingKept(world);
});

Deno.test("a secret is refused in what is kept exactly: a name, a command, a packet and its gates", async () => {
  await using world = secretWorld();
  const refused = async (pattern, ...words) => {
    const result = (await world.oah(...words)).refused("OAH_SECRET_IN_TASK");
    assert.match(result.stderr, pattern);
    assertClean(result.all, words[0]);
  };
  await refused(/name holds a secret: the variable DB_PASS/, "run", "greet", "--task", IN_VARIABLE);
  await refused(
    /command holds a secret/,
    "gap",
    "add",
    "it fails",
    "--check",
    `sh a.sh ${IN_FOLDER}`,
    "--expect",
    "ok",
  );
  world.sh("git switch -qc work");
  const plan = world.write("../plan.json", JSON.stringify({ ...PLAN, outcome: `It takes ${IN_FILE}` }));
  (await world.oah("packet", "new", "t", "--from", plan)).ok();
  for (
    const [file, word, command] of [["PACKET", "takes", ["intent", "accept"]], ["GATES", "Ada", [
      "gates",
      "check",
      "--approve",
    ]]]
  ) {
    const path = `.oah/tasks/t/${file}.md`;
    const text = world.read(path);
    assertClean(text, path);
    world.write(path, text.replace(word, IN_FOLDER));
    await refused(new RegExp(`${file}\\.md:\\d+ holds a secret: token of keys/app\\.yml`), ...command);
    world.write(path, text);
    (await world.oah("intent", "accept")).ok();
  }
  assertNothingKept(world);
});
