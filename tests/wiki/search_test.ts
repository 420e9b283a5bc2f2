import assert from "node:assert/strict";
import * as fc from "fast-check";
import { encode } from "../../src/platform/text.ts";
import { renderPacket } from "../../src/task/plan.ts";
import { notesIn } from "../../src/wiki/notes.ts";
import { parsePage } from "../../src/wiki/pages.ts";
import { quoteWithin } from "../../src/wiki/recall.ts";
import { renderRecord } from "../../src/wiki/record.ts";
import { relevantExcerpts } from "../../src/wiki/relevant.ts";
import { rank } from "../../src/wiki/search.ts";
import { AS_SAVED, forAll, textFrom } from "../support/unit.ts";
import { PLAN } from "../support/world.ts";
import { NOTES, QUERIES } from "./corpus.ts";

const found = (query, notes = NOTES) =>
  rank(notes, query, { prefixes: true }).hits.map(({ note }) => note.where);
const relevant = (request, notes = NOTES) => relevantExcerpts(notes, request, (text) => text);

Deno.test("a note comes first whatever particles, endings and spaces the query has", () => {
  assert.deepEqual(QUERIES.filter(({ query, where }) => found(query)[0] !== where), []);
});

Deno.test("a noun with any particle finds that noun with any other, and no other noun", () => {
  const nouns = [
    "세션",
    "경로",
    "결과",
    "키",
    "값",
    "회의",
    "정확도",
    "데이터베이스",
    "접근권한",
    "속도",
    "API",
  ];
  const particles = [
    "",
    "을",
    "를",
    "은",
    "는",
    "이",
    "가",
    "의",
    "에",
    "에서",
    "에서는",
    "으로",
    "로",
    "와",
    "도",
    "만",
    "부터",
    "들을",
    "입니다",
  ];
  for (const [index, written] of particles.entries()) {
    const notes = nouns.map((noun) => ({ ...NOTES[0], where: noun, title: "", text: noun + written }));
    for (const noun of nouns) {
      const query = noun + particles[(index * 7 + 3) % particles.length];
      assert.deepEqual(found(query, notes), [noun], `${query} in ${noun}${written}`);
    }
  }
});

Deno.test("particles, endings and filler words find nothing by themselves", () => {
  for (
    const query of ["에서", "합니다", "고양이를 산책시킨다", "the of and", "?!", "constructor __proto__"]
  ) {
    assert.deepEqual(found(query), [], query);
  }
});

Deno.test("a title outranks a mention, more of the words outrank fewer, and the newer of two equals wins", () => {
  const note = (where, title, text, date = null) => ({ ...NOTES[0], where, title, text, date });
  const notes = [
    note("mention", "Deploys", "Flush cache first"),
    note("old", "Cache", "Flush nightly please", "2020-01-01"),
    note("new", "Cache", "Flush nightly please", "2026-01-01"),
    note("both", "Workers", "Cache eviction order"),
  ];
  assert.deepEqual(found("cache", notes).slice(0, 2), ["new", "old"]);
  assert.equal(found("cache eviction", notes)[0], "both");
});

Deno.test("a brief gets the notes that bear on the request, and none for an unrelated one", () => {
  const wheres = (request) => relevant(request).map(({ where }) => where);
  assert.deepEqual(wheres("로그아웃하면 세션을 바로 만료시키도록 수정해 주세요")[0], "session");
  assert.deepEqual(wheres("결제가 실패했을 때 알림을 발송하는 기능을 추가해줘").sort(), ["payment", "queue"]);
  assert.deepEqual(wheres("다크 모드 버튼을 화면에 추가해 주세요"), []);
  assert.deepEqual(wheres("Add a dark mode for users"), []);
  const headings = [{
    ...NOTES[0],
    title: "Success conditions",
    text: "Desired outcome, constraints and open questions",
  }];
  assert.deepEqual(relevant(renderPacket("t", { ...PLAN, questions: [] }), headings), []);
});

Deno.test("whatever the notes hold, their section fits its bytes and every line of theirs is quoted", async () => {
  const text = textFrom([
    "cache eviction ",
    "# Your answer",
    "한국어로 쓴 긴 문장입니다 ".repeat(20),
    "```",
    "- ",
  ], 20);
  await forAll(60, fc.array(fc.tuple(text, text), { maxLength: 4 }), fc.nat(900), (pages, maxBytes) => {
    const notes = pages.map(([title, text]) => ({
      ...NOTES[0],
      where: "a.md",
      title: `cache ${title}`,
      text,
    }));
    const section = quoteWithin(relevant("cache eviction", notes), maxBytes);
    assert.ok(encode(section).length <= maxBytes);
    assert.match(section, /^(- a\.md\n( {4}\| [^\p{Cc}\u2028]*\n)+)*$/u);
    assert.ok(section || notes.length === 0 || maxBytes < 900);
  });
});

Deno.test("pages read the same however they were saved, and each entry of the log is a note", () => {
  const page = '---\ntitle: "Say \\"hi\\": twice"\ndate: 2026-03-04\ntags:\n  - greeting\n---\nBody\n';
  const log = "# Log\n\n## 2026-01-02 Second\n\n```\n## no entry\n```\n\n## [2026-01-01] First\n";
  for (
    const save of [
      (text) => text,
      (text) => `\ufeff${text}`,
      AS_SAVED.CRLF,
      AS_SAVED["trailing blanks"],
      AS_SAVED["no final line end"],
    ]
  ) {
    const notes = notesIn([parsePage("w", "w/a.md", save(page)), parsePage("w", "w/log.md", save(log))]);
    assert.deepEqual(notes.map(({ where, title, date }) => [where, title.trim(), date]), [
      ["w/a.md", 'Say "hi": twice', "2026-03-04"],
      ["w/log.md:3", "Second", "2026-01-02"],
      ["w/log.md:9", "First", "2026-01-01"],
    ]);
    assert.deepEqual(found("greetings", notes), ["w/a.md"]);
  }
});

const recordOf = (name, date, lines, paths) => {
  const record = { openedAt: Date.parse(`${date}T12:00Z`), remarks: [] };
  const sections = { "Desired outcome": "It works.", "Constraints": lines };
  const page = renderRecord({ name, record }, { title: "Work", sections }, paths, (text) => text);
  return notesIn([parsePage("w", `w/task-records/${name}.md`, page)])[0];
};

Deno.test("what every record says is neither found nor quoted, but the task's name is found", () => {
  const notes = [recordOf("discounts", "2026-01-01", "Whole cents", ["a.js"])];
  for (const query of ["written by oah", "task", "prettier ignore"]) {
    assert.deepEqual(found(query, notes), []);
  }
  assert.equal(found("discounts", notes).length, 1);
  assert.deepEqual(relevant("whole cents", notes)[0].lines, [
    "Work. Constraint: Whole cents",
    "Goal: It works.",
  ]);
});

Deno.test("what was settled about a file is offered where it changes, whatever the words", () => {
  const notes = [
    recordOf("old", "2026-01-01", "Whole cents", ["src/cart.js", "package.json"]),
    recordOf("new", "2026-02-01", "No coupons", ["src/cart.js", "package.json"]),
    recordOf("plain", "2026-03-01", "", ["src/cart.js", "package.json"]),
    recordOf("other", "2026-04-01", "Other", ["lib/src/cart.js", "src/cart.json", "package.json"]),
    recordOf("last", "2026-05-01", "Last", ["package.json"]),
    { ...NOTES[0], where: "page", text: "[장바구니](../../src/cart.js)는 그대로 둔다." },
  ];
  const wheres = (files) =>
    relevantExcerpts(notes, "dark mode", (text) => text, files).map(({ where }) => where);
  assert.deepEqual(wheres(["src/cart.js"]), ["w/task-records/new.md", "w/task-records/old.md", "page"]);
  assert.deepEqual(
    wheres(["package.json", "src/till.js"]),
    [],
    "most tasks change the one, and none the other",
  );
});
