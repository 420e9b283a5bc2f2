import assert from "node:assert/strict";
import { join } from "node:path";
import { commitTo, skillText } from "../support/skills.ts";
import { exists, makeWorld, put } from "../support/world.ts";

Deno.test("a third party's skill keeps its licence, and its pin moves only when it is named", async () => {
  await using world = makeWorld({ remote: false });
  const source = join(world.root, "their skills");
  const first = commitTo(
    world,
    source,
    {
      "LICENSE.txt": "Their licence\n",
      "NOTICE": "Their notice\n",
      "skills/jam/SKILL.md": skillText("Make jam."),
      "skills/jam/old.md": "Old\n",
      "skills/tea/SKILL.md": skillText("Make tea."),
    },
    "cd skills/jam && echo : >stir.sh && chmod +x stir.sh && ln -s ../../NOTICE link && printf '\\0' >logo.png",
  );
  const installed = (await world.oah("skills", "install", "jam", "--from", source)).ok().stdout;
  assert.match(
    installed,
    new RegExp(`pinned to ${first.slice(0, 10)}[^]*Left out.*: link, logo\\.png[^]*programs: stir\\.sh`),
  );
  for (const engine of [".claude", ".agents"]) {
    assert.equal(
      world.sh(`cd ${engine}/skills && test -x jam/stir.sh && ls -A * | tr '\\n' ' ' && cat jam/LICENSE.txt`),
      ".oah-source.json LICENSE.txt NOTICE SKILL.md old.md stir.sh Their licence",
    );
  }

  // A teammate's clone has the files and the pin, and no other record.
  const clone = join(world.root, "clone");
  world.sh(`git add -A && git commit -qm Jam && git clone -q -c core.autocrlf=true . ${clone}`);
  const there = (...words) => world.oah("skills", ...words, { cwd: clone });
  const second = commitTo(
    world,
    source,
    { "skills/jam/SKILL.md": skillText("Make better jam.") },
    "rm skills/jam/old.md",
  );
  const { skills: [offer], next } = (await there("update", "--json")).ok().json;
  assert.deepEqual([offer.result, offer.from, offer.to, offer.changed, next], ["available", first, second, [
    "SKILL.md",
    "old.md",
  ], "oah skills update jam"]);
  world.sh("echo mine >>.agents/skills/jam/old.md", clone);
  (await there("update", "jam")).refused("OAH_SKILL_EDITED");
  assert.equal(world.sh("git status --porcelain && git checkout -q .", clone), "M .agents/skills/jam/old.md");
  (await there("update", "jam")).ok();
  const [jam] = (await there("list", "--json")).ok().json.skills;
  assert.deepEqual([jam.description, jam.source.commit, jam.source.licence], [
    "Make better jam.",
    second,
    "LICENSE.txt",
  ]);
  assert.ok(!exists(join(clone, ".claude/skills/jam/old.md")));

  (await world.oah("skills", "remove", "jam")).ok();
  assert.ok(!exists(join(world.repo, ".claude")) && !exists(join(world.repo, ".agents")));
});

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
