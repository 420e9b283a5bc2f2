import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bodyOf } from "../../src/worktree/commit_message.ts";
import { setUpSubject } from "../../src/worktree/commit_style.ts";
import { forAll } from "../support/unit.ts";
import { edits, program, readyTask, scriptedWorld } from "../support/landing.ts";
import { APPROVES, BUILDS, finding, FIXES, makeWorld, plans, prints, reviews } from "../support/world.ts";

const log = (world, format) => world.sh(`git log --reverse --format='${format}' origin/main..oah/t`);
const changed = (world) => world.sh("git diff --name-only origin/main oah/t").split("\n");

Deno.test("corrections amend the one commit, also after a sync, and each round's commit outlives git gc", async () => {
  await using world = scriptedWorld({
    review: [reviews(finding()), APPROVES, APPROVES, APPROVES],
    correction: [FIXES, edits("polite")],
  });
  program(world, ".git/hooks/commit-msg", `grep -q ^Change-Id: "$1" || echo "Change-Id: I$$" >>"$1"`);
  (await world.run()).ok();
  const id = log(world, "%(trailers:key=Change-Id)");
  world.pushAsTeammate({ "theirs.txt": "theirs\n" });
  (await world.oah("sync", "t")).ok();
  const { rounds } = (await world.oah("fix", "t", "ugh, say it nicely", "--json")).ok().json;

  assert.equal(
    log(world, "%B"),
    "Greet by name\n\nThe greeting has no name in it.\n\nThe greeting names the person.\n\n" +
      `Oah-Task: t\nAgent-Engine: builder\nAgent-Engine: critic\n${id}`,
  );
  assert.deepEqual(changed(world), ["src/hi.sh"]);
  assert.doesNotMatch(world.brief("correction", 2), /Subject:/);
  (await world.land()).ok();
  world.sh("git reflog expire --expire=now --all && git gc -q --prune=now");
  assert.equal(new Set(rounds.map(({ head }) => head)).size, 4);
  for (const { head } of rounds) world.sh(`git cat-file -e ${head}:src/hi.sh`);
});

Deno.test("a commit that is pushed, tagged, amended or a person's stays, and the next one says what it corrects", async () => {
  const ways = {
    pushed: "git push -q origin oah/t",
    tagged: "git tag seen",
    reworded: "git commit -q --amend -m 'My own words' -m 'Oah-Task: t'",
    amended: "echo '# mine' >>src/hi.sh && git commit -qa --amend --no-edit",
    "a person's": "echo '# mine' >>src/hi.sh && git commit -qam 'Add my line'",
  };
  for (const [way, command] of Object.entries(ways)) {
    const reply = way === "a person's" ? prints("Subject: Greet the world\nNo name gave a blank.") : ":";
    await using world = scriptedWorld({
      review: [reviews(finding()), APPROVES],
      correction: [`${FIXES}; ${reply}`],
    });
    const { worktree } = (await world.run("--max-calls", "2", "--json")).refused("OAH_BUDGET_EXHAUSTED").json;
    const theirs = world.sh(`${command} && git rev-parse HEAD`, worktree);
    const { rounds } = (await world.oah("resume", "t", "--max-calls", "9", "--json")).ok().json;
    assert.equal(rounds[0].authors.includes("human"), command.includes("mine"), way);

    assert.equal(world.sh("git rev-parse oah/t^"), theirs, way);
    const message = world.sh("git log -1 --format=%B oah/t").replace(/\n\nOah-Task[^]*/, "");
    if (way === "a person's") {
      assert.match(world.brief("correction"), /a commit of its own/);
      assert.equal(message, "Greet the world\n\nNo name gave a blank.");
    } else assert.equal(message, "Greet by name\n\nThis corrects:\n\n- An empty name is greeted", way);
  }
});

Deno.test("a revised plan rewords the commit, though no file changes", async () => {
  await using world = await readyTask();
  const packet = `${world.ready.worktree}/.oah/tasks/t/PACKET.md`;
  world.write(
    packet,
    world.read(packet).replace("# Greet by name", "# Name the visitor").replace("Revision: 1", "Revision: 2")
      .replace("names the person", "is personal"),
  );
  world.script({ review: [APPROVES] });
  (await world.oah("intent", "accept", "t")).ok();
  (await world.oah("resume", "t")).ok();
  assert.match(
    log(world, "%B"),
    /^Name the visitor\n\n.*\n\nThe greeting is personal\.\n\nOah-Task: t\n[^\n]*$/,
  );
});

Deno.test("a commit is signed off only for a user who signs theirs off there", async () => {
  for (
    const [author, expected] of [["Ada <ada@example.invalid>", ""], [
      "Tester",
      "Tester <tester@example.invalid>",
    ]]
  ) {
    await using world = scriptedWorld({ review: [reviews(finding()), APPROVES], correction: [FIXES] });
    world.sh(`git commit -q --allow-empty -s -m More --author='${author}' && git push -q`);
    (await world.run()).ok();
    assert.equal(log(world, "%(trailers:key=Signed-off-by,valueonly)"), expected);
  }
});

Deno.test("only a decision gives the wiki a page, in the same commit and without the user's remarks", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [BUILDS],
    review: [APPROVES, APPROVES, APPROVES],
    correction: [
      edits("one"),
      `${edits("two")}; ${prints("Decision: Greetings stay in English, because few read them")}`,
    ],
  });
  (await world.run()).ok();
  (await world.oah("fix", "t", "ugh, my boss hates this")).ok();
  assert.deepEqual(changed(world), ["src/hi.sh"]);

  (await world.oah("fix", "t", "meh, once more")).ok();
  assert.equal(log(world, "%s"), "Greet by name");
  assert.match(changed(world).join(" "), /^docs\/wiki\/task-records\/\S+-t\.md src\/hi\.sh$/);
  const all = world.sh("git show oah/t");
  assert.match(all, /Decided by critic: Greetings stay in English/);
  assert.doesNotMatch(all, /boss|meh/);
});

Deno.test("a task whose packet is committed still syncs and lands once the project ignores that folder", async () => {
  await using world = await readyTask({ commitsPackets: true });
  world.pushAsTeammate({ ".gitignore": ".oah/tasks/\n" });
  world.script({ review: [APPROVES] });
  (await world.oah("sync", "t")).ok();
  assert.deepEqual(changed(world), [".oah/tasks/t/GATES.md", ".oah/tasks/t/PACKET.md", "src/hi.sh"]);
  (await world.land()).ok();
});

Deno.test("work that drops the ignore line does not commit its own packet", async () => {
  await using world = makeWorld({ commitsPackets: true, files: { ".gitignore": ".oah/tasks/\n" } }).script({
    plan: [plans({ scope: ["src", ".gitignore"] })],
    initial: [`${BUILDS}; echo dist >.gitignore`],
    review: [APPROVES],
  });
  (await world.run()).ok();
  assert.deepEqual(changed(world), [".gitignore", "src/hi.sh"]);
  (await world.land()).ok();
  (await world.oah("clean")).ok();
  assert.equal(world.sh("git worktree list | wc -l"), "1");
});

Deno.test("a body fits git's width, keeps every word, and has no line that git or GitHub obeys", async () => {
  const word = fc.constantFrom(
    "a",
    "greeting",
    "인사말을",
    "#12",
    "fixes",
    "---",
    "Signed-off-by:",
    "[skip",
    "ci]",
    "\n",
    "\n\n",
    "\n- ",
  );
  await forAll(200, fc.array(word, { maxLength: 60, size: "max" }), (words) => {
    const body = bodyOf(words.join(" "));
    for (const line of body.split("\n")) {
      assert.ok(line.length + (line.match(/[가-힣]/g)?.length ?? 0) <= 72, line);
      assert.doesNotMatch(line, /^(#|---|Signed-off-by:)/);
    }
    assert.doesNotMatch(body, /\[skip\s?ci\]|fixes +#12/);
  });
  assert.equal(
    bodyOf(`It ${"drops ".repeat(12)}names:\n- ${"one ".repeat(18)}\n- two`, "It fixes #3."),
    `It ${"drops ".repeat(11).trim()}\ndrops names:\n\n- ${
      "one ".repeat(17).trim()
    }\n  one\n- two\n\nIt fixes (#3).`,
  );
});

Deno.test("the commit of init's files is worded as the project's are", () => {
  assert.equal(setUpSubject([]), "Set up oah");
  assert.equal(setUpSubject(["fix(a): b", "Merge it", "feat!: c"]), "chore: set up oah");
  assert.equal(setUpSubject(["add a", "drop b"], "greet"), "set up oah");
  assert.equal(setUpSubject(["[APP-1] Add a"], "[APP-7] Greet"), "[APP-7] Set up oah");
  assert.equal(setUpSubject(["[Fix] a", "[meta] b"], "[New] c"), "[meta] set up oah");
  assert.equal(setUpSubject(["First"], "feat: greet"), "chore: set up oah");
});

Deno.test("a request that the user took out of the packet is not put back", async () => {
  await using world = makeWorld({ commitsPackets: true }).script({
    plan: [plans()],
    initial: [BUILDS],
    review: [APPROVES],
  });
  await world.oah("run", "greet them, since my boss whines", "--task", "t");
  world.sh("sed -i '/^> /d' .oah/tasks/t/PACKET.md", (await world.status()).worktree);
  (await world.oah("resume", "t", "--yes")).ok();
  assert.match(world.brief("review"), /boss/);
  assert.doesNotMatch(world.sh("git show oah/t"), /boss/);
});
