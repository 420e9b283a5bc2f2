import assert from "node:assert/strict";
import { join } from "node:path";
import { commitTo, skillText } from "../support/skills.ts";
import { exists, makeWorld, put } from "../support/world.ts";

Deno.test("a skill that cannot be installed is refused with a code, and leaves nothing behind", async () => {
  await using world = makeWorld({
    remote: false,
    files: { ".agents/skills/taken/SKILL.md": skillText("Mine.") },
  });
  const source = join(world.root, "source");
  const licensed = skillText("Fine.", "license: MIT\n");
  commitTo(world, source, {
    "fine/SKILL.md": licensed,
    "taken/SKILL.md": licensed,
    "bare/SKILL.md": skillText("No licence."),
    "mute/SKILL.md": "# No front matter\n",
    "huge/SKILL.md": licensed,
    "huge/data.txt": "x".repeat(5 << 20),
  });
  const from = ["--from", source];
  const cases = [
    [["fine", "bare", ...from], "OAH_SKILL_UNLICENSED"],
    [["fine", "taken", ...from], "OAH_SKILL_EDITED"],
    [["mute", ...from], "OAH_SKILL_INVALID"],
    [["huge", ...from], "OAH_SKILL_INVALID"],
    [["../fine", ...from], "OAH_SKILL_NOT_FOUND"],
    [from, "OAH_SKILL_NOT_FOUND"],
    [["debuging"], "OAH_SKILL_NOT_FOUND"],
    [["fine", ...from, "--ref", "gone"], "OAH_SKILL_UNREACHABLE", 69],
    [["fine", "--from", join(world.root, "nowhere")], "OAH_SKILL_UNREACHABLE", 69],
    [["fine", ...from, "--ref", "a:b"], "OAH_USAGE", 2],
    [["fine", "--from", `file://me:hunter2@${source}`], "OAH_USAGE", 2],
    [[], "OAH_USAGE", 2],
    [["--all", { env: { OAH_WORKER: "1" } }], "OAH_WORKER_REFUSED"],
  ];
  for (const [words, code, exit] of cases) {
    assert.doesNotMatch((await world.oah("skills", "install", ...words)).refused(code, exit).all, /hunter2/);
  }
  (await world.oah("skills", "install", "fine", ...from, "--dry-run")).ok();
  (await world.oah("skills", "remove", "taken")).refused("OAH_SKILL_NOT_FOUND");
  assert.equal(world.sh("git status --porcelain --ignored"), "");

  const outside = put(join(world.root, "outside.txt"), "Mine\n");
  const pin = {
    url: source,
    ref: "HEAD",
    commit: "0".repeat(40),
    licence: "MIT",
    files: { "../../../../outside.txt": "" },
  };
  world.write(".agents/skills/taken/.oah-source.json", JSON.stringify(pin));
  (await world.oah("skills", "remove", "taken", "--force")).refused("OAH_SKILL_INVALID");
  assert.ok(exists(outside));
});

Deno.test("a skill at a repository's top installs for the user, and one asked for by commit stays there", async () => {
  await using world = makeWorld({ remote: false });
  const source = join(world.root, "source");
  const first = commitTo(world, source, {
    "SKILL.md": skillText("First.", "name: solo\nallowed-tools: Bash\n"),
    "COPYING": "Terms\n",
  });
  commitTo(world, source, { "SKILL.md": skillText("Second.", "name: solo\n") });
  const outside = (...words) => world.oah("skills", ...words, "--global", { cwd: world.env.TMPDIR });
  assert.match(
    (await outside("install", "--all", "--from", source, "--ref", first, "--target", "codex")).ok().stdout,
    /asks Claude Code to/,
  );
  assert.match((await outside("update", "solo")).ok().stdout, /solo: up to date/);
  assert.match(
    world.sh("cat ~/.agents/skills/solo/SKILL.md ~/.agents/skills/solo/COPYING"),
    /First\.[^]*Terms/,
  );
  assert.ok(!exists(join(world.env.HOME, ".claude")));
  assert.match((await world.oah("skills", { cwd: world.env.TMPDIR })).ok().stdout, /^solo \(user\): First\./);
});

Deno.test("oah's own skills install twice without a change, and an edited one is kept", async () => {
  await using world = makeWorld({ remote: false });
  (await world.oah("skills", "install", "--all")).ok();
  assert.equal(world.sh("git add -A && git commit -qm Skills && git ls-files .claude .agents | wc -l"), "14");
  (await world.oah("skills", "install", "--all")).ok();
  assert.equal(world.sh("git status --porcelain"), "");
  world.sh("echo Mine >>.claude/skills/debugging/SKILL.md");
  assert.match(
    (await world.oah("skills", "update")).ok().stdout,
    /Kept \.claude\/skills\/debugging\/SKILL\.md, which differs/,
  );
  (await world.oah("skills", "update", "debugging", "--force")).ok();
  assert.equal(world.sh("git status --porcelain"), "");
});
