import assert from "node:assert/strict";
import { join } from "node:path";
import { assertBlocked, EXCEPT_CI, linesIn, program, readyTask, scriptedWorld } from "../support/landing.ts";
import { APPROVES, BUILDS, writes } from "../support/world.ts";

const DIGITS = "3f9a1c7e5b2d8046".repeat(2);
const SECRET = ["shp", "at_", DIGITS].join("");
const LEAK = `token = "${SECRET}"\n`;
const SCANNERS = ["secretlint", "gitleaks"];

function useScanner(world, scanner) {
  const path = join(world.bin, "gitleaks");
  program(world, path, `exec node "${join(import.meta.dirname, "../support/gitleaks_stand_in.mjs")}" "$@"`);
  if (scanner !== "gitleaks") Deno.removeSync(path);
}

/** Where the scanner finds secrets, as `commit path:line`. It must be the only thing that stops the landing. */
async function placesFound(world, head, scanner) {
  useScanner(world, scanner);
  const result = await assertBlocked(world, head, "OAH_LAND_SCAN_FAILED", ["secret scan"]);
  assert.match(result.json.message, new RegExp(`^${scanner} found`));
  assert.ok(!result.all.includes(DIGITS), result.all);
  return result.json.details.map((line) => line.replace(/ \S+$/, "")).sort();
}

Deno.test("the scan covers every commit, with secretlint and with a stand-in for gitleaks, and prints no secret", async () => {
  await using world = await readyTask({ files: { "src/old.txt": LEAK.replace("3f", "00") } });
  const { worktree, base } = world.ready;
  const commit = (script, message = "Work") =>
    world.sh(
      `${script} && git add -A && git commit -qm '${message}' && git rev-parse --short=10 HEAD`,
      worktree,
    );

  const added = commit(writes("src/설정 file.txt", `one\n++ two\n${LEAK}`));
  commit("rm src/설정*");
  const hidden = commit(`${writes("src/.gitattributes", "*.dat binary\n")} && ${writes("src/a.dat", LEAK)}`);
  const binary = commit(`printf '\\0\\1\\n%s\\0' '${SECRET}' >src/b.bin`);
  const message = commit("echo more >>src/old.txt", `Work\n\nUse ${SECRET} to try it`);
  const side = commit(`git switch -qc side && ${writes("src/side.txt", LEAK)}`);
  commit("rm src/side.txt");
  const merge = commit(
    `git switch -q oah/t && git merge -q --no-ff --no-commit side && ${writes("src/merged.txt", LEAK)}`,
  );
  commit("rm src/a.dat src/b.bin src/merged.txt");
  world.script({ review: [APPROVES, APPROVES] });
  const { head } = (await world.oah("resume", "t", "--json")).ok().json;
  // The user's own settings change what `git log` prints, and so what a scanner can read.
  world.sh(`git config color.ui always && git config format.pretty oneline && git config diff.noprefix true
git replace ${added} ${added}^`);

  const expected = [
    `${added} src/설정 file.txt:3`,
    `${hidden} src/a.dat:1`,
    `${binary} src/b.bin:2`,
    `${message} (commit message):3`,
    `${side} src/side.txt:1`,
    `${merge} src/merged.txt:1`,
  ].sort();
  for (const scanner of SCANNERS) {
    assert.deepEqual(await placesFound(world, head, scanner), expected, scanner);
  }
  const refused = (await world.oah("land", "--check", ...EXCEPT_CI)).refused("OAH_LAND_SCAN_FAILED");
  assert.ok(!refused.all.includes(DIGITS), refused.all);

  // The advice works: the files are clean by now, and only the history is not.
  const [advice, to] = /git -C \S+ reset --soft (\w+)/.exec(refused.stderr);
  assert.ok(base.startsWith(to));
  world.sh(advice);
  (await world.oah("resume", "t")).ok();
  assert.match(
    linesIn((await world.land("t", "--json")).ok())["secret scan"].note,
    /^gitleaks found nothing/,
  );
  const landed = world.sh(`git log -p -U0 --text ${base}..main | grep -av '^@@'`, world.remote);
  assert.ok(landed.includes("Hello, $1!") && !landed.includes(DIGITS), landed);
});

Deno.test("a branch cannot exempt itself by config, ignore file or comment, while the base's exemptions hold", async () => {
  const fingerprint = (path) => `${path}:shopify-access-token:1\n`;
  const onBase = {
    ".secretlintignore": "# Samples\n/src/samples/\n*.example\n!live.example\n",
    ".gitleaks.toml": '[extend]\npath = "ci/shared.toml"\n',
    "ci/shared.toml": "[extend]\nuseDefault = true\n[allowlist]\npaths = ['''^src/samples/''']\n",
    ".gitleaksignore": fingerprint("src/deep/env.example"),
  };
  const onBranch = {
    ".secretlintignore": "**\n",
    ".secretlintrc.json": '{"rules": []}\n',
    ".gitleaks.toml": 'title = "no rules"\n',
    "ci/shared.toml": 'title = "no rules"\n',
    ".gitleaksignore": fingerprint("src/plain.txt"),
    "src/samples/a/key.txt": LEAK,
    "src/deep/env.example": LEAK,
    "src/live.example": LEAK,
    "src/plain.txt": LEAK,
    "src/commented.js": `// secretlint-disable\n${LEAK.trim()} // secretlint-disable-line gitleaks:allow\n`,
  };
  await using world = await readyTask({ files: onBase });
  const { worktree } = world.ready;
  // The checkout gets them too, as it has when the work is done there.
  for (const [path, text] of Object.entries(onBranch)) {
    for (const folder of [worktree, world.repo]) world.write(join(folder, path), text);
  }
  world.env.GITLEAKS_CONFIG = join(worktree, ".gitleaks.toml");
  world.script({ review: [APPROVES] });
  (await world.oah("resume", "t")).refused("OAH_SCOPE_EXCEEDED");
  const { head } = (await world.oah("answer", "t", "widen", "--json")).ok().json;

  const expected = ["src/commented.js:2", "src/live.example:1", "src/plain.txt:1"];
  for (const scanner of SCANNERS) {
    assert.deepEqual(
      await placesFound(world, head, scanner),
      expected.map((place) => `${head.slice(0, 10)} ${place}`),
      scanner,
    );
  }
});

Deno.test("a gitleaks that could not scan is not a clean scan, even where it exits 0 (stand-in)", async () => {
  await using world = await readyTask();
  const { head } = world.ready;
  useScanner(world, "gitleaks");
  for (const [fault, cause] of [["git", /ERR \[git\]/], ["crash", /out of memory/], ["no-report", /./]]) {
    const env = { STAND_IN_FAULT: fault };
    const { json } = await assertBlocked(world, head, "OAH_LAND_SCAN_FAILED", ["secret scan"], { env });
    assert.match(json.message, /could not scan/);
    assert.match(json.details.join("\n"), cause);
    assert.doesNotMatch(json.next, /history/, "there is no secret to take out");
  }
  program(
    world,
    join(world.bin, "gitleaks"),
    `echo 'Error: unknown command "git" for "gitleaks"' >&2; exit 1`,
  );
  const old = await assertBlocked(world, head, "OAH_LAND_SCAN_FAILED", ["secret scan"]);
  assert.match(old.json.next, /^Upgrade .*gitleaks to 8\.19/);
});

Deno.test("the built-in scan finds the usual kinds of secret in the files where they usually are", async () => {
  const body = `MIIEvQIBADANBgkqhkiG9w0BAQEFAASC${"q7Lm2Zx9Rt4Kp8Vw".repeat(2)}\n`.repeat(12);
  const key = ["-----BEGIN PRIV", `ATE KEY-----\n${body}-----END PRIV`, "ATE KEY-----\n"].join("");
  const files = {
    "src/.npmrc": ["//registry.example.invalid/:_auth", `Token=${DIGITS}\n`].join(""),
    "src/account.json": JSON.stringify({ private_key_id: DIGITS, private_key: key }),
    "src/aws.ini": ["id = AK", "IA", "Q7LM2ZX5RT4KP6VW\n"].join(""),
    "src/github.txt": ["gh", "p_", DIGITS, "Zx9R\r\n"].join(""),
    "src/server.key": key,
  };
  const utf16 =
    `node -e 'fs.writeFileSync("src/wide.txt", "\\ufeff" + process.argv[1], "utf16le")' '${LEAK}'`;
  await using world = scriptedWorld({
    initial: [[BUILDS, ...Object.entries(files).map((file) => writes(...file)), utf16].join("\n")],
    review: [APPROVES],
  });
  const { head } = (await world.run("--json")).ok().json;
  assert.deepEqual(
    await placesFound(world, head, "secretlint"),
    [...Object.keys(files), "src/wide.txt"].map((path) => `${head.slice(0, 10)} ${path}:1`),
  );
});

Deno.test("a change of 2,000 files is scanned to its end, with a short report, and does not hang", async () => {
  const generate = `const fs = require("node:fs");
for (let n = 0; n < 2000; n++) {
  const name = String(n).padStart(4, "0");
  const filler = ("export const value = compute(" + n + ", 'some ordinary text');\\n").repeat(20);
  fs.mkdirSync("src/" + name.slice(0, 2), { recursive: true });
  fs.writeFileSync("src/" + name.slice(0, 2) + "/" + name + ".js", filler + ${JSON.stringify(LEAK)});
}`;
  await using world = scriptedWorld({
    initial: [`${BUILDS}; node "$WORLD/generate.cjs"`],
    review: [APPROVES],
  });
  world.write("../generate.cjs", generate);
  const { head } = (await world.run("--json")).ok().json;

  const scanning = world.spawn("land", "--confirm", head, ...EXCEPT_CI, "--json");
  const guard = setTimeout(() => scanning.kill("SIGKILL"), 60_000);
  const { json } = (await scanning.done.finally(() => clearTimeout(guard))).refused("OAH_LAND_SCAN_FAILED");
  assert.match(json.message, /found 2000 possible secrets/);
  assert.match(json.details[0], / src\/00\/0000\.js:21 /);
  assert.ok(json.details.length < 20);
});
