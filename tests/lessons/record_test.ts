import assert from "node:assert/strict";
import * as fc from "fast-check";
import { forgetLesson, moveLesson } from "../../src/app/lessons.ts";
import { lessonsSection } from "../../src/lessons/brief.ts";
import { likeness } from "../../src/lessons/faults.ts";
import { KINDS } from "../../src/lessons/kinds.ts";
import { excerpt, isEnforced, lessonOf, recordMistake, withheld } from "../../src/lessons/record.ts";
import { exportLessons, listLessons } from "../../src/lessons/view.ts";
import { OahError } from "../../src/platform/errors.ts";
import { masker } from "../../src/platform/secrets.ts";
import { Store } from "../../src/platform/store.ts";
import { encode } from "../../src/platform/text.ts";
import { forAll, refusalOf, refuses, scratch, textFrom } from "../support/unit.ts";

const DAY = 24 * 60 * 60 * 1000;

function freshStore(env = {}) {
  const folder = scratch();
  return Object.assign(new Store(folder.path, masker(env)), { [Symbol.dispose]: folder[Symbol.dispose] });
}

/** The level after each time. */
const repeat = (store, times, mistake) =>
  Array.from({ length: times }, () => recordMistake(store, { detail: "x", ...mistake }).level).join("");

function after(days, act) {
  const { now } = Date;
  Date.now = () => now() + days * DAY;
  try {
    return act();
  } finally {
    Date.now = now;
  }
}

const findingOn = (key, title, paths) => ({ kind: "finding", subject: { key, title }, paths });
const section = (store, occasion, maxBytes = 600) =>
  lessonsSection(
    { session: { store } },
    { stage: "initial", scope: [], changed: [], text: "", ...occasion },
    maxBytes,
  );

Deno.test("twice is a note, three more a rule, once more enforced, twice more removed", () => {
  using store = freshStore();
  assert.equal(repeat(store, 5, { kind: "overwrite" }), "01112");
  assert.ok(!isEnforced(store, "overwrite"));
  assert.equal(repeat(store, 2, { kind: "overwrite" }), "33");
  assert.ok(
    isEnforced(store, "overwrite") && !isEnforced(store, "placeholder") && withheld(store).size === 0,
  );
  assert.equal(repeat(store, 3, { kind: "overwrite" }), "444");
  assert.deepEqual([...withheld(store)], ["write"]);
  assert.equal(repeat(store, 10, { kind: "stale-tag" }), "0111233333", "there is no tool to take away");
  assert.equal(repeat(store, 3, { kind: "interactive", counts: false }), "000");
});

Deno.test("each quiet month takes a level off, and the last one the lesson", () => {
  using store = freshStore();
  repeat(store, 8, { kind: "failed-edit" });
  const levels = [29, 31, 61, 91, 121, 151].map((days) => after(days, () => listLessons(store)[0]?.level));
  assert.deepEqual(levels, [4, 3, 2, 1, 0, undefined]);
  assert.equal(after(31, () => withheld(store).size), 0);
  assert.equal(after(-5, () => lessonOf(store, "failed-edit").level), 4, "a clock that was set back");
  assert.equal(
    after(61, () => repeat(store, 1, { kind: "failed-edit" })),
    "3",
    "it climbs from where it sank to",
  );
  assert.equal(after(400, () => recordMistake(store, { kind: "failed-edit", detail: "x" }).seen), 1);
});

Deno.test("whatever the user rules in between, a level moves one step at a time and within its kind's range", async () => {
  using store = freshStore();
  const session = { store, env: {} };
  const step = fc.constantFrom("see", "see", "see", "promote", "demote", "forget");
  await forAll(
    40,
    fc.constantFrom("placeholder", "stale-tag"),
    fc.array(step, { maxLength: 25, size: "max" }),
    async (kind, steps) => {
      for (const step of steps) {
        const before = lessonOf(store, kind);
        const refusal = await refusalOf(() =>
          step === "see"
            ? recordMistake(store, { kind, detail: "x" })
            : step === "forget"
            ? forgetLesson(session, kind)
            : moveLesson(session, kind, step === "promote" ? 1 : -1)
        );
        const now = lessonOf(store, kind);
        if (refusal) assert.deepEqual(now, before);
        else if (step === "forget") {
          assert.ok(
            !now && exportLessons(store).every(({ lesson }) => lesson !== kind),
          );
        } else {
          assert.ok(
            { see: [0, 1], promote: [1], demote: [-1] }[step].includes(now.level - (before?.level ?? 0)),
          );
          assert.ok(now.level >= 0 && now.level <= (KINDS[kind].length > 0 ? 4 : 3));
          assert.equal(
            listLessons(store).find(({ id }) => id === kind).evidence.length,
            Math.min(now.seen, 3),
          );
        }
      }
    },
  );
  const worker = { store, env: { OAH_WORKER: "1" } };
  await refuses(() => moveLesson(worker, "placeholder", -1), "OAH_WORKER_REFUSED");
  await refuses(() => forgetLesson(worker, "placeholder"), "OAH_WORKER_REFUSED");
});

Deno.test("a note is offered where its paths are touched, and a rule to every stage that it concerns", async () => {
  using store = freshStore();
  repeat(store, 1, findingOn("once", "Seen once", ["db/a.sql"]));
  repeat(store, 2, findingOn("twice", "No index", ["db/a.sql"]));
  repeat(store, 5, { kind: "placeholder", paths: ["web/a.js"] });
  for (
    const occasion of [{ scope: ["DB"] }, { scope: ["."] }, { changed: ["db/a.sql"] }, {
      text: "Alter db/a.sql",
    }]
  ) {
    const text = await section(store, occasion);
    assert.match(text, /- Rule: Write code out[^\n]*\n- Note on db\/a\.sql: .*"No index"/);
    assert.doesNotMatch(text, /Seen once/);
  }
  assert.doesNotMatch(await section(store, { scope: ["dbx", "db/b.sql"] }), /No index/);
  assert.equal(await section(store, { stage: "review", changed: ["web/a.js"] }), "");
  assert.match(await section(store, { stage: "review", changed: ["db/a.sql"] }), /No index/);
});

Deno.test("rules from elsewhere do not crowd out the one for the call's own paths", async () => {
  using store = freshStore();
  repeat(store, 5, findingOn("here", "No index", ["db/a.sql"]));
  for (let n = 0; n < 10; n++) repeat(store, 6, findingOn(`far${n}`, `Fault ${n}`, ["web/a.js"]));
  assert.match(await section(store, { scope: ["db"] }, 600), /\n\n- Rule: .*"No index".*\n- Rule: .*"Fault/);
});

Deno.test("a lesson's words stay one quoted line, within the section's share", async () => {
  using store = freshStore();
  const words = textFrom(["# Rules", '"', "$(rm x)", "{{subject}}", "한글".repeat(40), "- Rule: "]);
  let n = 0;
  await forAll(30, words, words, fc.integer({ min: 0, max: 900 }), async (title, path, maxBytes) => {
    repeat(store, 2, findingOn(`f${n++}`, title, [path]));
    const text = await section(store, { scope: ["."] }, maxBytes);
    assert.ok(encode(text).length <= maxBytes);
    for (const line of text.split(/[\r\n\x85\u2028]/).slice(4)) {
      assert.match(line, /^- Note.*: Reviews have found "([^"\\]|\\.)*"\. See that[^"]*$/);
    }
  });
});

Deno.test("no key, whole or cut, gets into the evidence", () => {
  const key = "abcdefghij0123456789klmnopqrst";
  using store = freshStore({ MY_TOKEN: key });
  for (let padding = 200; padding < 245; padding++) {
    recordMistake(store, { kind: "interactive", detail: `${"x".repeat(padding)} T=${key} y\n${key}` });
  }
  assert.doesNotMatch(JSON.stringify(exportLessons(store)), /T=a|abc/);
  assert.equal(excerpt("\n  a\x1b[2Jb\r\nc"), "a [2Jb");
});

Deno.test("a store that cannot be written does not fail the caller", () => {
  const transact = () => {
    throw new OahError({ code: "OAH_STATE_LOCK_TIMEOUT", message: "busy" });
  };
  assert.equal(recordMistake({ transact }, { kind: "interactive", detail: "vim" }), null);
});

Deno.test("titles of one fault are alike, and those of different faults are not", () => {
  const same = [
    ["An empty name is greeted", "Empty names are greeted."],
    ["Missing null check in parseUser", "missing null check in parseOrder"],
    ["빈 이름 검사 누락", "이름 검사 누락"],
  ];
  const different = [["Missing null check", "Missing test"], ["It is in the way", "It is in the log"], [
    "?",
    "!",
  ]];
  for (const [a, b] of same) assert.ok(likeness(a, b) >= 0.6, a);
  for (const [a, b] of different) assert.ok(likeness(a, b) < 0.6, a);
});
