import assert from "node:assert/strict";
import { moveLesson } from "../../src/app/lessons.ts";
import { lessonsSection } from "../../src/lessons/brief.ts";
import { recordFindings, withdrawFindings } from "../../src/lessons/from_checks.ts";
import { recordMistake } from "../../src/lessons/record.ts";
import { listLessons } from "../../src/lessons/view.ts";
import { Store } from "../../src/platform/store.ts";
import { assess } from "../../src/review/assessment.ts";
import { judge } from "../../src/review/verdict.ts";
import { Story } from "../support/story.ts";
import { finding } from "../support/world.ts";

/** A task whose rounds are made as a review makes them. */
function taskIn(store, name = "t") {
  const story = new Story();
  const { state, settings } = story;
  const task = { name, state, settings, session: { store, env: {} }, notice() {} };
  return {
    async review(answer, { isDoubted = false } = {}) {
      const conditions = [{ id: "AC1", text: "It works" }];
      const assessed = assess({ findings: [], gamed_checks: [], ...answer }, conditions, state.reviews, "c");
      story.record({ type: "reviewed", round: judge(assessed, state.reviews) });
      if (isDoubted) state.reviews.findings.at(-1).isDoubted = true;
      await recordFindings(task);
    },
    correct: () => story.call({ purpose: { kind: "fix", findings: state.reviews.open } }),
    dismiss() {
      withdrawFindings(task, state.reviews.rounds.at(-1).findings.map(({ id }) => id));
      story.record({ type: "decided", decision: { text: "Fine", then: "dismiss" } });
    },
  };
}

const learnt = (store) =>
  listLessons(store).map(({ title, seen }) => `${seen} ${title.replace("Reviews found: ", "")}`).sort();
const unmet = (why) => ({ conditions: [{ id: "AC1", met: false, why }] });
const found = (changes = {}) => ({ findings: [finding(changes)] });

Deno.test("findings that oah titled are joined by the reviewer's words, or teach nothing", async () => {
  const store = new Store(null);
  const answers = [
    ...["The export drops the header", "The export drops its header", "Totals round down"].map(unmet),
    ...["", "Not met.", "AC1 is still not implemented"].map(unmet),
    ...["It rewrites the parser", "It adds a cache", ""].map((why) => ({ drift: { score: 0.5, why } })),
    ...["Skipped test", "Deleted test"].map((title) => ({
      gamed_checks: [{ title, detail: "", path: null }],
    })),
    found({ title: "AC2 is not met" }),
    found({ severity: "P2", title: "Outvoted: A race" }),
  ];
  for (const answer of answers) await taskIn(store).review(answer);
  assert.deepEqual(learnt(store), [
    "1 Deleted test",
    "1 It adds a cache",
    "1 It rewrites the parser",
    "1 Skipped test",
    "1 Totals round down",
    "2 The export drops the header",
  ]);
});

Deno.test("one condition that is unmet for two reasons is two lessons", async () => {
  const store = new Store(null);
  const task = taskIn(store);
  await task.review(unmet("Totals round down"));
  task.correct();
  await task.review(unmet("The header is lost"));
  assert.deepEqual(learnt(store), ["1 The header is lost", "1 Totals round down"]);
});

Deno.test("a dismissal takes back every count of its task, whatever came in between, and only once", async () => {
  const store = new Store(null);
  const [task, other] = [taskIn(store), taskIn(store, "other")];
  await task.review(found());
  task.correct();
  await task.review(found({ title: "Still", repeats: "R1-F1" }));
  await other.review(found({ path: "b.sh" }));
  assert.deepEqual(learnt(store), ["3 An empty name is greeted"]);
  task.dismiss();
  task.dismiss();
  // The reviewer insists.
  await task.review(found());
  task.correct();
  await task.review(found());
  const [{ level, seen, paths, evidence }] = listLessons(store);
  assert.deepEqual([level, seen, paths, evidence.map(({ task }) => task)], [0, 1, ["b.sh"], ["other"]]);
  other.dismiss();
  assert.deepEqual(learnt(store), []);
});

Deno.test("a dismissal leaves a level that the user set", async () => {
  const store = new Store(null);
  await taskIn(store, "first").review(found());
  for (const _ of [1, 2]) moveLesson({ store, env: {} }, listLessons(store)[0].id, 1);
  const task = taskIn(store);
  await task.review(found());
  assert.equal(listLessons(store)[0].level, 3);
  task.dismiss();
  assert.equal(listLessons(store)[0].level, 2);
});

Deno.test("a doubted finding counts only once it stands", async () => {
  const store = new Store(null);
  const task = taskIn(store);
  await task.review(found(), { isDoubted: true });
  assert.deepEqual(learnt(store), []);
  for (const _ of [2, 3]) await task.review(found());
  assert.deepEqual(learnt(store), ["1 An empty name is greeted"]);
});

Deno.test("a stored lesson with one of oah's titles is listed, and does nothing", async () => {
  const store = new Store(null);
  for (const title of ["AC1 is not met", "The change drifts from the goal"]) {
    for (let n = 0; n < 6; n++) {
      recordMistake(store, { kind: "finding", subject: { key: title, title }, detail: "" });
    }
  }
  assert.deepEqual(
    listLessons(store).map(({ level, gate_proposed, page_offered }) => [level, gate_proposed, page_offered]),
    [[3, false, false], [3, false, false]],
  );
  const context = { stage: "initial", scope: [], changed: [], text: "" };
  assert.equal(await lessonsSection({ session: { store } }, context, 600), "");
});
