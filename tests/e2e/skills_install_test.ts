import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, makeWorld } from "../support/world.ts";
import { commitTo, skillText } from "../support/skills.ts";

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
