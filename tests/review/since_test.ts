import assert from "node:assert/strict";
import { bytesOfTwoReviews } from "../bench/fixtures.ts";
import { APPROVES, BUILDS, finding, FIXES, makeWorld, plans, reviews, writes } from "../support/world.ts";

const numbered = (word) => Array.from({ length: 80 }, (_, n) => `${word}_${n}=${n}\n`).join("");
const LARGE = `${BUILDS}; ${writes("src/large.sh", numbered("new"))}`;
const keeps = (turn) =>
  `cp "$OAH_DIFF" "$WORLD/diff$OAH_SEAT"; cat "$(dirname "$OAH_DIFF")/whole.diff" >"$WORLD/whole" 2>&1; ${turn}`;

Deno.test("after a one-line correction to 1,000 lines, the review gets a fifth of the bytes at most", async () => {
  const [first, second] = await bytesOfTwoReviews();
  assert.ok(second <= 0.2 * first, `${second} of ${first}`);
});

Deno.test("a later round reads all since the last one that counted, and a panel reads the whole", async () => {
  const unsure = APPROVES.replace('"confidence":0.9', '"confidence":0.5');
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [LARGE],
    correction: [FIXES],
    review: [reviews(finding()), "echo nonsense", keeps(unsure)],
  }).repeat("review", keeps(APPROVES));
  (await world.run()).ok();
  const diff = world.read("../diff");
  assert.match(diff, /^-echo "Hello, \$1!"\n\+echo "Hello, \$\{1:-world\}!"$[^]*\noah-token: \S+\n$/m);
  assert.doesNotMatch(diff, /new_40/);
  assert.match(
    world.brief("review", 3),
    /new since round 1[^]*whole\.diff/,
  );
  for (const seat of [1, 2, 3]) assert.match(world.read(`../diff${seat}`), /^\+new_40=40$/m);
});

Deno.test("the whole diff is at hand, and is read again where the earlier commit is gone", async () => {
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [LARGE],
    correction: [FIXES, "echo '# more' >>src/hi.sh"],
    review: [reviews(finding()), keeps(APPROVES)],
  });
  const { head } = (await world.run("--json")).ok().json;
  assert.match(world.read("../whole"), /:-world[^]*^\+new_40=40$/m);
  assert.doesNotMatch(world.read("../whole"), /oah-token/);

  // An attempt that fails gives the moment between the new commit and its review.
  const loses =
    `cd "$WORLD/repo" && git for-each-ref --points-at ${head} --format="delete %(refname)" | git update-ref --stdin; rm -f .git/objects/${
      head.slice(0, 2)
    }/${head.slice(2)}`;
  world.script({ review: [loses, keeps(APPROVES)] });
  (await world.oah("fix", "t", "add a comment")).ok();
  assert.match(world.read("../diff"), /^\+new_40=40$/m);
});

Deno.test("after a rebase it reads what the base changed nearby, a tier lower while the patch is the same", async () => {
  const old = numbered("old");
  await using world = makeWorld({ files: { "src/shared.sh": old } }).script({
    plan: [plans()],
    initial: [`${LARGE}; ${writes("src/shared.sh", old.replace("old_70=70", "mine=1"))}`],
    review: [APPROVES, keeps(APPROVES), keeps(APPROVES)],
    correction: [writes("src/shared.sh", `top=1\n${old.replace("old_70=70", "mine=1")}`)],
  });
  (await world.run()).ok();
  const lastWhy = async () => {
    const session = await world.session();
    return session.store.history("t").findLast(({ type }) => type === "call-started").call.route.why.join();
  };
  world.pushAsTeammate({
    "src/shared.sh": `top=1\n${old}`,
    "src/beside.sh": "beside=1\n",
    "far/x": "far=1\n",
  });
  (await world.oah("sync")).ok();
  assert.match(
    world.read("../diff"),
    /same patch[^]*not under review[^]*^\+top=1$[^]*^\+beside=1$[^]*"far\/x"/m,
  );
  assert.doesNotMatch(world.read("../diff"), /new_40|far=1/);
  assert.match(await lastWhy(), /approved on another base/);

  // The resolution drops the teammate's line, so the task's own files are as they were.
  world.pushAsTeammate({ "src/shared.sh": `top=1\n${old.replace("old_70=70", "theirs=1")}` });
  (await world.oah("sync")).ok();
  assert.match(world.read("../diff"), /^--old_70=70\n\+-theirs=1$/m);
  assert.doesNotMatch(world.read("../diff"), /new_40/);
  assert.doesNotMatch(await lastWhy(), /approved on another base/);
});
