import assert from "node:assert/strict";
import { callsAt, edits, scriptedWorld } from "../support/landing.ts";
import { APPROVES, finding, FIXES, prints, reviews } from "../support/world.ts";

const DECIDE = "OAH_REVIEW_NEEDS_DECISION";

Deno.test("a finding out of scope, or about the design or a stored format, waits for the user's ruling", async () => {
  await using world = scriptedWorld({
    review: [
      reviews(finding({ title: "The docs are wrong", in_scope: false }), finding()),
      reviews(finding({ title: "It should be a library", fix_kind: "design" })),
      reviews(finding({ title: "Saved names need a version", fix_kind: "stored-format" })),
      APPROVES,
    ],
    correction: [FIXES, edits("a function")],
  });

  const outside = (await world.run()).refused(DECIDE).stderr;
  assert.match(outside, /R1-F1 needs you because it lies outside the task's scope/);
  for (const way of ["oah answer t fix", "oah answer t dismiss", "oah review t --decision"]) {
    assert.ok(outside.includes(way), `${way} is offered in\n${outside}`);
  }
  const status = await world.status();
  assert.deepEqual([status.state, status.lease.state], ["needs you", "active"]);
  assert.match(status.doing, /^OAH_REVIEW_NEEDS_DECISION/);
  for (const command of [["resume", "t", "--yes"], ["fix", "t"]]) {
    (await world.oah(...command)).refused(DECIDE);
  }
  (await world.oah("review", "t", "--decision", " ")).refused("OAH_USAGE", 2);
  (await world.oah("answer", "t", "dismiss")).refused("OAH_USAGE", 2);
  assert.deepEqual(world.calls, ["plan", "initial", "review"], "nothing goes on without the ruling");

  const design = (await world.oah("answer", "t", "fix", "leave the docs, fix the name")).refused(DECIDE);
  assert.match(design.stderr, /R2-F1 needs you because its fix changes the design/);
  assert.match(world.brief("correction"), /R1-F1[^]*leave the docs, fix the name[^]*R1-F2/);

  const format = (await world.oah("fix", "t", "one function is enough")).refused(DECIDE);
  assert.match(format.stderr, /R3-F1 needs you because its fix changes a stored format/);
  assert.match(world.brief("correction", 2), /R2-F1 P1 It should be a library[^]*one function is enough/);

  const ruled = (await world.oah("review", "t", "--decision", "nothing is saved yet")).ok();
  assert.match(ruled.stdout, /^OAH_REVIEW_CONVERGED: /m);
  assert.match(
    world.brief("review", 4),
    /R1-F1[^]*leave the docs[^]*R2-F1[^]*one function is enough[^]*R3-F1[^]*nothing is saved yet/,
  );
  assert.match((await world.oah("resume", "t")).ok().stdout, /^OAH_READY: /m);
  (await world.oah("review", "t", "--decision", "again")).refused("OAH_NOTHING_ASKED");
  assert.deepEqual([callsAt(world, "review"), callsAt(world, "correction")], [4, 2]);
});

Deno.test("review that never settles goes to the user: a repeat stops it, named or not, corrected or dismissed", async () => {
  await using world = scriptedWorld({
    review: [
      reviews(finding()),
      reviews(finding({ title: "Blank names still pass", repeats: "R1-F1" })),
      reviews(finding({ title: "blank names STILL pass!" })),
      reviews(finding({ title: "Blank names still pass" })),
      APPROVES,
    ],
    correction: [FIXES, edits("trimmed")],
  });

  const named = (await world.run()).refused(DECIDE);
  assert.match(named.stderr, /R2-F1 needs you because it repeats R1-F1, which was already corrected/);
  assert.equal(callsAt(world, "correction"), 1);

  const unnamed = (await world.oah("answer", "t", "fix", "trim it")).refused(DECIDE);
  assert.match(unnamed.stderr, /R3-F1 needs you because it repeats R2-F1/);

  const reversed = (await world.oah("answer", "t", "dismiss", "blank names are fine")).refused(DECIDE);
  assert.match(reversed.stderr, /R4-F1 needs you because it repeats R3-F1, which you dismissed/);
  assert.match(world.brief("review", 4), /R3-F1[^]*blank names are fine/);

  const { stdout } = (await world.oah("answer", "t", "dismiss", "they really are")).ok();
  assert.match(stdout, /R4-F1 .*: dismissed by you[^]*^OAH_READY: /m);
  assert.deepEqual([callsAt(world, "review"), callsAt(world, "correction")], [5, 2]);
});

Deno.test("a correction that changes nothing is not reviewed again, and its reply goes to the user", async () => {
  await using world = scriptedWorld({
    review: [reviews(finding()), reviews(finding({ repeats: "R1-F1" })), APPROVES],
    correction: [prints("All fixed, trust me."), FIXES],
  });

  const { stderr } = (await world.run()).refused(DECIDE);
  assert.match(stderr, /The correction changed nothing[^]*R1-F1[^]*All fixed, trust me\./);
  (await world.oah("review", "t")).refused(DECIDE);
  assert.deepEqual(world.calls, ["plan", "initial", "review", "correction"]);

  // The reviewer has read the ruling and stands by the finding, so it is now an ordinary one.
  (await world.oah("review", "t", "--decision", "it does need fixing")).refused(
    "OAH_REVIEW_CHANGES_REQUESTED",
  );
  assert.match((await world.oah("resume", "t")).ok().stdout, /^OAH_READY: /m);
  assert.deepEqual(world.calls.slice(4), ["review", "correction", "review"]);
});

Deno.test("max_rounds stops the review, and each extra round is the user's to give", async () => {
  await using world = scriptedWorld({
    review: [reviews(finding()), reviews(finding({ title: "Quotes are dropped" })), APPROVES],
    correction: [FIXES, edits("quotes")],
  }, { config: "[review]\nmax_rounds = 1" });
  const EXHAUSTED = "OAH_REVIEW_ROUNDS_EXHAUSTED";

  assert.match((await world.run()).refused(EXHAUSTED).stderr, /oah review t --extra-round/);
  (await world.oah("review", "t", "--extra-attempt")).refused(EXHAUSTED);
  assert.equal(callsAt(world, "review"), 1);

  (await world.oah("review", "t", "--extra-round")).refused("OAH_REVIEW_CHANGES_REQUESTED");
  (await world.oah("resume", "t")).refused(EXHAUSTED);
  assert.deepEqual([callsAt(world, "review"), callsAt(world, "correction")], [2, 2]);

  assert.match((await world.oah("answer", "t", "more")).ok().stdout, /^OAH_READY: /m);
});
