import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bodyOf, inertSubject } from "../../src/worktree/commit_message.ts";
import { SMOOTH } from "../support/first_day.ts";
import { program } from "../support/landing.ts";
import { forAll } from "../support/unit.ts";
import { APPROVES, makeWorld } from "../support/world.ts";

const OBEYED = /\b(fixes|closed):? +([\w/]*#\d|GH-\d|https:\S*issues)|\[skip ci\]/i;

Deno.test("a subject gains nothing, and GitHub obeys neither it nor the body", async () => {
  const references = ["#12", "acme/hi#12", "GH-12", "https://github.com/acme/hi/issues/12"];
  const word = fc.constantFrom(
    "fixes",
    "Closed:",
    "인사",
    "[skip ci]",
    "[[skip ci]]",
    "[skip",
    ...references,
  );
  await forAll(300, fc.array(word, { maxLength: 8 }), (words) => {
    const title = words.join(" ");
    const subject = inertSubject(title);
    assert.ok(subject.length <= title.length, subject);
    assert.match(title, new RegExp([...subject.replaceAll(" ", "")].map(RegExp.escape).join(".*")));
    for (const text of [subject, bodyOf(title).replaceAll("\n", " ")]) assert.doesNotMatch(text, OBEYED);
  });
  assert.equal(inertSubject("fix: greet, fixes #12 [skip ci]"), "fix: greet, fixes 12 skip ci");
  for (const title of ["fix: greet by name (#12)", "Fix https://a.invalid/docs link", "Add the prefix #1"]) {
    assert.equal(inertSubject(title), title);
  }
});

for (const folder of [".git/hooks", "../hooks"]) {
  Deno.test(`a sync keeps each message as it is, and runs the other hooks in ${folder}`, async () => {
    await using world = makeWorld({ files: { "src/notes": "one\n" } }).script({
      ...SMOOTH,
      review: [APPROVES, APPROVES, APPROVES],
      correction: ["echo both >src/notes"],
    });
    if (folder === "../hooks") world.sh('git config core.hooksPath "$PWD/../hooks"');
    program(world, `${folder}/prepare-commit-msg`, `sed -i '1s/^/[ABC-1] /' "$1"`);
    program(world, `${folder}/post-rewrite`, `echo "$1" >>'${world.root}/rewritten'`);
    (await world.run()).ok();
    const { worktree } = (await world.oah("status", "t", "--json")).json;
    world.sh("echo mine >src/notes && git commit -qa -m Mine -m '#12 asks for it.'", worktree);
    const messages = () => world.sh("git log -2 --format=%B oah/t");
    const before = messages();
    assert.match(before, /^\[ABC-1\] Mine\n\n#12 asks[^]*^\[ABC-1\] Greet/m);

    for (const files of [{ other: "x\n" }, { "src/notes": "theirs\n" }]) {
      world.pushAsTeammate(files);
      (await world.oah("sync", "t")).ok();
      assert.equal(world.sh("git rev-parse oah/t~2"), world.remoteHead);
      assert.equal(messages(), before);
    }
    assert.equal(world.sh("git show oah/t:src/notes"), "both");
    assert.equal(world.read("../rewritten").match(/rebase/g).length, 2);
  });
}
