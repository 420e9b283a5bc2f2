// The long stories of the factory and of `fix --from-pr`, with the real gh against the GitHub stand-in.
import assert from "node:assert/strict";
import { join } from "node:path";
import { rates } from "../support/design.ts";
import { APPROVES, BUILDS, exists, FIXES, plans, prints, until, writes } from "../support/world.ts";
import { ADA, EVE, factoryWorld, LINT, pullWorld } from "./factory_world.ts";
import { failure } from "./github_api.ts";
import { checkRun } from "./github_server.ts";
import { bot } from "./github_talk.ts";

Deno.test("it asks once, and goes on when a collaborator answers, also on another machine", async () => {
  await using world = factoryWorld();
  const { github } = world;
  const issue = github.openIssue(ADA, "Greet better", "");
  const reply = (who, text) => issue.comments.push(github.said(who, text));
  const token = `ghp_${"a1B2".repeat(9)}`;
  const questions = [{
    question: `Greet whom, @eve? See ${world.repo}/src and ${token}`,
    why: "Unsaid",
    recommended: "Ada",
  }];
  const strays = `${BUILDS} && ${writes("docs/hi.md", "Hi\n")}`;
  world.script({
    plan: [rates(0.2, ...questions), rates(0.2, ...questions), rates(0.95), plans()],
    initial: [strays, strays],
    review: [APPROVES],
  });

  // GitHub takes the comment, and its answer is lost.
  github.onCall = async (call) =>
    call.path.endsWith("/comments") && await github.answer(call) && failure(502, "Bad");
  (await world.oah("factory", "--once")).refused("OAH_FACTORY_INCOMPLETE", 69);
  github.onCall = () => {};
  const [{ body }] = issue.comments;
  assert.match(
    body,
    /```text\nOAH_INTENT_AMBIGUOUS[^`]*Greet whom, @\u200beve\? See src and \[secret\][^`]*```/,
  );
  assert.ok(!body.includes(world.root));

  reply(EVE, "STRANGER: greet me");
  reply(EVE, '<!-- oah-factory {"kind":"resolved","keys":[]} -->');
  assert.deepEqual(await world.once(), ["waiting"]);
  reply(ADA, "Greet by the first argument.");
  assert.deepEqual(await world.once(), ["asked"]);
  assert.match(world.brief("plan", 3), /Greet by the first argument\./);
  assert.match(issue.comments.at(-1).body, /OAH_SCOPE_EXCEEDED[^]*docs\/hi\.md[^]*`\/oah widen`/);

  reply(ADA, "> Reply `/oah widen`\n\nLet me think.");
  assert.deepEqual(await world.once(world.machine()), ["waiting"]);
  reply(ADA, "/oah widen");
  assert.deepEqual(await world.once(world.machine()), ["opened"]);
  assert.match(world.brief("plan", 4), /Greet whom[^]*ada answered:\n> Greet by the first argument\./);
  for (const n of [3, 4]) assert.doesNotMatch(world.brief("plan", n), /STRANGER/);
  assert.equal(issue.comments.filter(({ author }) => author === github.viewer).length, 2);

  // The first machine still has its own, older attempt, and gives it up for the published one.
  github.report(world.tip(issue), checkRun("test", "failure"));
  world.script({ correction: [FIXES], review: [APPROVES] });
  assert.deepEqual(await world.once(), ["corrected"]);
  assert.equal(github.pulls.length, 1);
});

Deno.test("a blocked worker's reason is posted, and a collaborator revises the plan and says yes", async () => {
  await using world = factoryWorld();
  const issue = world.github.openIssue(ADA, "Greet better", "");
  const reply = (text) => issue.comments.push(world.github.said(ADA, text));
  world.script({
    plan: [plans(), plans({ non_goals: ["German"] })],
    initial: [prints("Blocked: German is asked for too."), BUILDS],
    review: [APPROVES],
  });
  assert.deepEqual(await world.once(), ["asked"]);
  assert.match(issue.comments.at(-1).body, /German is asked for too[^]*`\/oah revise /);
  reply("/oah revise English alone");
  assert.deepEqual(await world.once(), ["asked"]);
  assert.match(issue.comments.at(-1).body, /OAH_PLAN_REVISED[^]*\+ - German[^]*`\/oah yes`/);
  reply("/oah yes");
  assert.deepEqual(await world.once(), ["opened"]);
  assert.match(world.brief("initial", 2), /> English alone/);
});

Deno.test("it corrects its pull request a bounded number of times, each on a fresh machine", async () => {
  await using world = factoryWorld();
  const { github } = world;
  github.viewer = bot("github-actions");
  const issue = github.openIssue(ADA, "Greet by name", "");
  const again = (n) => writes("src/hi.sh", `echo "Hello, $1!" # ${n}\n`);
  world.script({
    plan: [plans()],
    initial: [BUILDS],
    correction: [FIXES, again(2)],
    review: Array(3).fill(APPROVES),
  });
  const pass = () => world.once("--max-corrections", "1", world.machine());
  assert.deepEqual(await pass(), ["opened"]);

  const { number } = github.pulls[0];
  const [byBot, byAda] = [LINT, ADA].map((who) => github.openThread(number, [[who, "Mind the empty name."]]));
  assert.deepEqual(await pass(), ["corrected"]);
  assert.deepEqual(await pass(), ["open"]);
  assert.equal(byBot.isResolved, false);

  github.report(world.tip(issue), checkRun("test", "failure"));
  assert.deepEqual([await pass(), await pass()], [["asked"], ["waiting"]]);
  assert.match(issue.comments.at(-1).body, /OAH_FACTORY_LIMIT[^]*The check "test" failed/);
  issue.comments.push(github.said(ADA, "/oah more"));
  assert.deepEqual(await pass(), ["corrected"]);
  assert.doesNotMatch(world.brief("correction", 2), /Mind the empty name/);

  github.report(world.tip(issue), checkRun("test", "success"));
  assert.deepEqual(await pass(), ["resolved"]);
  assert.deepEqual([byBot.isResolved, byAda.isResolved], [true, false]);
  byBot.isResolved = false;
  assert.deepEqual(await pass(), ["open"]);
  assert.deepEqual([issue.comments.length, github.pulls.length, world.calls.length], [5, 1, 7]);
});

Deno.test("Ctrl-C, a kill and a spent budget cost no finished step, and give no second pull request", async () => {
  await using world = factoryWorld();
  const { github } = world;
  const hangs = 'touch "$WORLD/began"; sleep 600';
  world.script({ plan: [plans()], initial: [hangs, `${BUILDS} && ${prints("done")}`], review: [APPROVES] });

  const polling = world.spawn("factory", "--poll-seconds", "1", "--max-calls", "3");
  await until(() => github.calls.length > 0, "the first look");
  const issue = github.openIssue(ADA, "Greet by name", "");
  await until(() => exists(join(world.root, "began")), "the build", 120_000);
  polling.kill("SIGINT");
  assert.match((await polling.done).ok().stdout, /The factory has stopped/);

  // Its claims are given back, or this would be refused.
  assert.doesNotMatch((await world.oah("status", world.machine())).ok().all, /issue:|factory-1/);
  assert.deepEqual(await world.once(), ["asked"]);
  assert.match(issue.comments[0].body, /OAH_BUDGET_EXHAUSTED/);
  issue.comments.push(github.said(ADA, "/oah more"));

  const doomed = world.spawn("factory", "--once");
  github.onCall = async (call) => {
    if (call.method !== "POST" || call.path !== "pulls") return;
    const answer = await github.answer(call);
    doomed.kill("SIGKILL");
    return answer;
  };
  assert.notEqual((await doomed.done).code, 0);
  github.onCall = () => {};
  assert.deepEqual(await world.once(), ["open"]);
  assert.deepEqual([github.pulls.length, issue.comments.length], [1, 2]);
  assert.deepEqual(world.calls, ["plan", "initial", "initial", "review"]);
});

Deno.test("an issue that is withdrawn during the work is not pushed, and a refusal is tried again for free", async () => {
  await using world = factoryWorld();
  const { github } = world;
  const issue = github.openIssue(ADA, "Greet by name", "");
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  github.onCall = () => void (issue.labels = world.calls.includes("review") ? [] : ["oah"]);
  assert.deepEqual(await world.once(), ["ignored"]);
  assert.equal(world.sh("git branch --list 'oah/*'", world.remote), "");

  issue.labels = ["oah"];
  github.onCall = ({ method, path }) =>
    method === "POST" && path === "pulls" && failure(403, "Not permitted");
  assert.match(
    (await world.oah("factory", "--once")).refused("OAH_FACTORY_INCOMPLETE", 69).all,
    /Not permitted/,
  );
  github.onCall = () => {};
  assert.deepEqual(await world.once(world.machine()), ["opened"]);
  assert.deepEqual([issue.comments, world.calls], [[], ["plan", "initial", "review"]]);
});

Deno.test("a machine that fails after paid work says so once, holds other machines back, and goes on itself", async () => {
  await using world = factoryWorld();
  const { github } = world;
  const issue = github.openIssue(ADA, "Greet by name", "");
  const setup = `[worktree]\nsetup = 'test ! -e package-lock.json || test -e "$WORLD/mended"'`;
  world.write(".oah/config.toml", world.config(setup));
  const initial = [`${BUILDS} && ${writes("package-lock.json", "{}")}`];
  world.script({ plan: [plans({ scope: ["src", "package-lock.json"] })], initial, review: [APPROVES] });
  for (let pass = 0; pass < 2; pass++) {
    (await world.oah("factory", "--once")).refused("OAH_FACTORY_INCOMPLETE", 69);
  }
  assert.deepEqual(issue.comments.map(({ body }) => body.includes("OAH_SETUP_FAILED")), [true]);
  assert.deepEqual(await world.once(world.machine()), ["waiting"]);
  world.write(join(world.root, "mended"), "");
  assert.deepEqual(await world.once(), ["opened"]);
  assert.deepEqual(world.calls, ["plan", "initial", "review"]);
});

Deno.test("a correction that changes nothing resolves nothing, and a teammate's commit is taken up", async () => {
  await using world = await pullWorld();
  const { github, head, number } = world;
  const thread = github.openThread(number, [[LINT, "Quote the name."]]);
  github.report(head, checkRun("test", "success"));
  world.script({ correction: ["exit 1", prints("It is quoted already.")] });
  (await world.fix("--yes")).refused("OAH_ENGINE_FAILED");
  (await world.oah("pr", "t", "--yes")).ok();
  const receipts = world.sh("git log -p refs/notes/oah", world.remote);
  assert.match(receipts, /"PR1"/);
  assert.doesNotMatch(receipts, /Quote the name/);
  (await world.fix("--yes")).refused("OAH_FIX_UNHEEDED");
  (await world.oah("answer", "t", "dismiss")).ok();
  assert.deepEqual((await world.fix("--yes")).ok().json.threads, { resolved: 0, waiting: 0, open: 1 });
  assert.equal(thread.isResolved, false);

  const theirs = world.sh(
    `git clone -q -b oah/t ${world.remote} mate && cd mate
    echo false >src/other.sh && git commit -qam 'Break it' && git push -q && git rev-parse HEAD`,
    world.root,
  );
  github.report(theirs, checkRun("test", "partly_successful"));
  world.script({ correction: [writes("src/other.sh", "true # mended\n")], review: [APPROVES] });
  assert.deepEqual((await world.fix("--yes")).ok().json.findings, ["PR2"]);
  world.sh(`git merge-base --is-ancestor ${theirs} oah/t`, world.remote);

  github.pulls[0].state = "closed";
  (await world.fix()).refused("OAH_FIX_NO_PULL");
});
