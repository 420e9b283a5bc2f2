import * as fc from "fast-check";
import assert from "node:assert/strict";
import { reviewStanding } from "../../src/review/standing.ts";
import { independence, judge } from "../../src/review/verdict.ts";
import { followUps, noReviews, updateReviews } from "../../src/task/review_state.ts";
import { forAll } from "../support/unit.ts";
import { finding } from "../support/world.ts";

/** One task's reviews, folded from the events that the workflow records. */
class Story {
  reviews = noReviews();
  now = { base: "base", head: "head", content: "content", intent: "intent" };

  constructor(limits = {}) {
    this.limits = { round_attempts: 2, ...limits };
  }

  record(event, purpose = null) {
    updateReviews(this.reviews, event, purpose && { engine: "critic", purpose });
  }

  review(...findings) {
    const round = { ...this.now, ...judge({ findings }, this.reviews) };
    this.record({ type: "call-finished", end: { failure: null } }, { kind: "review" });
    this.record({ type: "reviewed", round });
    return round;
  }

  fail(kind, purpose = { kind: "review" }) {
    this.record({ type: "call-finished", end: { failure: { kind, message: kind }, reply: "" } }, purpose);
  }

  fix({ findings = this.reviews.open, edits = true } = {}) {
    this.record({ type: "call-finished", end: { failure: null, reply: "Done." } }, { kind: "fix", findings });
    if (edits) this.edit();
  }

  edit() {
    this.now = { ...this.now, head: `${this.now.head}+`, content: `${this.now.content}+` };
  }

  decide(then) {
    this.record({ type: "decided", decision: { text: "It is meant so.", then } });
  }

  get standing() {
    return reviewStanding(this.reviews, this.now, this.limits);
  }
}

const anyFinding = fc.record({
  severity: fc.constantFrom("P0", "P1", "P2", "P3"),
  in_scope: fc.boolean(),
  fix_kind: fc.constantFrom("local", "local", "design", "stored-format"),
  title: fc.constantFrom("One", "Two", "Three"),
}).map(finding);
const anyFindings = fc.array(anyFinding, { maxLength: 3 });
const isSerious = ({ severity }) => severity <= "P1";

Deno.test("P0 and P1 block, and need the user when out of scope or not local; P2 and P3 never do", async () => {
  await forAll(200, anyFindings, (findings) => {
    const story = new Story();
    const round = story.review(...findings);
    const ids = (test) => findings.flatMap((each, index) => test(each) ? `R1-F${index + 1}` : []);
    const forUser = ids((each) => isSerious(each) && (!each.in_scope || each.fix_kind !== "local"));
    const expected = forUser.length > 0
      ? ["needs-decision", "undecided"]
      : findings.some(isSerious)
      ? ["changes-requested", "open"]
      : ["converged", "approved"];
    assert.deepEqual([round.outcome, story.standing], expected);
    assert.deepEqual(round.reasons.map((reason) => reason.split(" ")[0]), forUser);
    assert.deepEqual(story.reviews.open, ids(isSerious));
  });
});

Deno.test("a corrected finding that comes back goes to the user, named by its id or only by its title", () => {
  const again = [{ title: "Other words", repeats: " r1-f1 " }, { title: "an EMPTY name is greeted!" }];
  for (const changes of again) {
    const story = new Story();
    story.review(finding());
    story.fix();
    assert.equal(story.standing, "due");
    const { outcome, findings: [{ id, repeats }], reasons } = story.review(finding(changes));
    assert.deepEqual([outcome, id, repeats], ["needs-decision", "R2-F1", "R1-F1"]);
    assert.match(reasons[0], /R1-F1, which was already corrected/);
    assert.match(story.reviews.findings[0].history[0], /critic .*Done\./);
  }
});

Deno.test("a new finding after a correction is simply corrected", () => {
  for (
    const changes of [{ title: "Another" }, { path: "src/bye.sh" }, { title: "Another", repeats: "R9-F9" }]
  ) {
    const story = new Story();
    story.review(finding());
    story.fix();
    const { outcome, findings } = story.review(finding(changes));
    assert.deepEqual([outcome, findings[0].repeats], ["changes-requested", null]);
  }
});

Deno.test("a finding stays open until a correction for it has succeeded", () => {
  const story = new Story();
  story.review(finding(), finding({ title: "Another" }));
  story.fail("crash", { kind: "fix", findings: ["R1-F1", "R1-F2"] });
  story.fix({ findings: ["R1-F2"] });
  assert.deepEqual([story.reviews.open, story.standing, story.reviews.failures], [["R1-F1"], "open", []]);
});

Deno.test("a correction that changed nothing is not reviewed again unless the user says so", () => {
  const story = new Story();
  story.review(finding());
  story.fix({ edits: false });
  assert.equal(story.standing, "unchanged");
  story.now.head = "amended";
  assert.equal(story.standing, "unchanged");
  story.decide("review");
  assert.equal(story.standing, "due");
});

Deno.test("a decision leads to a correction or another round, and never approves by itself", () => {
  for (const [then, standing] of [["fix", "open"], ["dismiss", "due"], ["review", "due"]]) {
    const story = new Story();
    story.review(finding({ fix_kind: "design" }));
    story.decide(then);
    assert.equal(story.standing, standing, then);
    assert.match(story.reviews.findings[0].history.join(), /It is meant so\./);
  }
});

Deno.test("a dismissed finding that comes back goes to the user; one upheld after a ruling is corrected", () => {
  for (const [then, outcome] of [["dismiss", "needs-decision"], ["review", "changes-requested"]]) {
    const story = new Story();
    story.review(finding({ in_scope: false }));
    story.decide(then);
    assert.equal(story.review(finding()).outcome, outcome, then);
  }
});

Deno.test("a ruling on one finding does not let another corrected finding come back unasked", () => {
  const story = new Story();
  story.review(finding());
  story.fix();
  story.review(finding({ title: "The design is wrong", fix_kind: "design" }));
  story.decide("review");
  assert.equal(story.review(finding({ repeats: "R1-F1" })).outcome, "needs-decision");
});

Deno.test("an approval holds for one base, head, content and intent", () => {
  for (const part of ["base", "head", "content", "intent"]) {
    const story = new Story();
    story.review();
    story.now[part] = "other";
    assert.equal(story.standing, "due", part);
  }
});

Deno.test("the user's own finding reopens an approved task, and only a correction closes it", () => {
  const story = new Story();
  story.review();
  story.record({ type: "feedback", text: "Also greet nobody." });
  story.record({ type: "adopted" });
  story.review();
  story.decide("dismiss");
  assert.deepEqual([story.standing, story.reviews.open], ["open", ["U1"]]);
  story.fix();
  assert.equal(story.standing, "due");
});

Deno.test("an edit by hand answers the reviewer's findings, and is reviewed", () => {
  const story = new Story();
  story.review(finding({ fix_kind: "design" }));
  story.edit();
  story.record({ type: "adopted" });
  assert.equal(story.standing, "due");
  assert.match(story.reviews.findings[0].history.join(), /by hand/);
});

Deno.test("failed calls spend attempts and no round, and an interrupt or an outage spends neither", () => {
  const story = new Story({ max_rounds: 1 });
  for (const kind of ["interrupted", "limit", "overload", "auth", "budget", "answer"]) story.fail(kind);
  assert.equal(story.standing, "due");
  story.fail("crash");
  assert.equal(story.standing, "out-of-attempts");
  story.record({ type: "extended", what: "attempt" });
  assert.equal(story.standing, "due");
  assert.deepEqual([story.review().round, story.standing, story.reviews.failures], [1, "approved", []]);
});

Deno.test("reproduced rounds are limited only by max_rounds, which the user can raise and a new base does not", () => {
  const after = (rounds, limits) => {
    const story = new Story(limits);
    for (let round = 0; round < rounds; round++) {
      const [{ id }] = story.review(finding({ title: `Fault ${round}`, repro: { check: "false" } })).findings;
      const trial = (outcome, finding = id) => ({
        finding,
        on: story.now.content,
        outcome,
        why: "",
        output: "",
      });
      story.record({ type: "reproduced", trials: [trial("failed")] });
      story.fix();
      story.record({
        type: "reproduced",
        trials: story.reviews.findings.map(({ id }) => trial("passed", id)),
      });
    }
    return story;
  };
  assert.deepEqual([after(40, {}).standing, after(1, { max_rounds: 2 }).standing], ["due", "due"]);
  const [raised, rebased] = [after(2, { max_rounds: 2 }), after(2, { max_rounds: 2 })];
  assert.equal(raised.standing, "out-of-rounds");
  raised.record({ type: "extended", what: "round" });
  rebased.now.base = "newer";
  assert.deepEqual([raised.standing, rebased.standing], ["due", "out-of-rounds"]);
});

Deno.test("whatever happened, approval rests on a last round that saw this work and found nothing serious", async () => {
  const step = fc.oneof(
    anyFindings.map((findings) => ["review", ...findings]),
    fc.constantFrom(["edit"], ["fix", {}], ["fix", { edits: false }], ["fail", "crash"]),
    fc.constantFrom("fix", "dismiss", "review").map((then) => ["decide", then]),
    fc.constantFrom("adopted", "feedback", "extended").map((type) => ["record", { type, text: "More." }]),
  );
  await forAll(300, fc.array(step, { maxLength: 10 }), (steps) => {
    const story = new Story();
    let approved = null;
    for (const [name, ...values] of steps) {
      story[name](...values);
      if (name === "review") approved = values.some(isSerious) ? null : story.now;
      if (story.standing === "approved") assert.deepEqual(story.now, approved);
    }
    const ids = story.reviews.findings.map(({ id }) => id);
    assert.equal(new Set(ids).size, ids.length);
  });
});

Deno.test("minor findings of every round are follow-ups, each once, unless one became serious", () => {
  const story = new Story();
  const minor = (title) => finding({ severity: "P2", title });
  story.review(finding(), minor("Once"), minor("Twice"), minor("Worse"));
  story.fix();
  story.review(minor("Twice"), finding({ title: "Worse" }));
  assert.deepEqual(followUps(story.reviews).map(({ id, title }) => `${id} ${title}`), [
    "R1-F2 Once",
    "R2-F1 Twice",
  ]);
});

Deno.test("a review is independent only when every author is known and none is the reviewer", () => {
  const cases = [[["claude", "human"], "yes"], [["claude", "unknown"], "unknown"], [
    ["unknown", "Codex"],
    "no",
  ]];
  for (const [authors, label] of cases) assert.equal(independence("codex", authors, "unknown"), label);
});
