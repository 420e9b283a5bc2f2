import * as fc from "fast-check";
import assert from "node:assert/strict";
import { readConversation, withNote } from "../../src/factory/conversation.ts";
import { nextMove } from "../../src/factory/next_move.ts";
import { questionFor } from "../../src/factory/questions.ts";
import { MAX_QUOTED, threadKey, weighThreads } from "../../src/github/feedback/objections.ts";
import { quote, shownText } from "../../src/github/feedback/quoting.ts";
import { isSettled, resolvable } from "../../src/github/feedback/resolving.ts";
import { usersDecision } from "../../src/guard/users_only.ts";
import { forAll } from "../support/unit.ts";

const user = (login) => ({ __typename: "User", login });
const bot = (login) => ({ __typename: "Bot", login });
const [ADA, LINT] = [user("Ada"), bot("lint")];
const STRANGERS = [user("eve"), user("lint"), bot("ada"), bot("other"), {
  __typename: "Mannequin",
  login: "ada",
}, null];
const TRUST = { writes: new Map([["ada", true], ["eve", false]]), bots: ["lint[bot]"] };
const [A, B] = ["a", "b"].map((digit) => digit.repeat(40));

let ids = 0;
const said = (author, body, more = {}) => ({
  id: `C${++ids}`,
  author,
  body,
  editor: null,
  lastEditedAt: null,
  ...more,
});
const anyone = fc.constantFrom(ADA, LINT, LINT, LINT, ...STRANGERS);
const comment = fc.tuple(anyone, fc.option(fc.tuple(anyone), { freq: 2 })).map(([author, edit]) =>
  said(author, `<${ids}>`, edit && { editor: edit[0], lastEditedAt: "2026-01-01" })
);
const threadOf = (comments) => ({ id: "T", isOutdated: false, path: "a", line: 1, comments });
const isAll = (allowed) => ({ author, editor, lastEditedAt }) =>
  allowed.includes(author) && (!lastEditedAt || allowed.includes(editor));

Deno.test("a brief holds exactly the comments of collaborators and listed bots", () =>
  forAll(300, fc.array(comment, { maxLength: 6 }), async (comments) => {
    const { objections, ignored } = await weighThreads([threadOf(comments)], TRUST);
    const counts = isAll([ADA, LINT]);
    for (const each of comments) assert.equal(JSON.stringify(objections).includes(each.body), counts(each));
    assert.equal(ignored.length === 0, comments.every(counts));
  }));

Deno.test("a thread is resolvable only if listed bots alone wrote it, and nothing came after", () =>
  forAll(300, fc.array(comment, { minLength: 1, maxLength: 3 }), comment, async (comments, later) => {
    const keys = [await threadKey("T", comments)];
    const found = await resolvable([threadOf(comments)], keys, TRUST);
    assert.equal(found.length, Number(comments.every(isAll([LINT]))));
    assert.deepEqual(await resolvable([threadOf([...comments, later])], keys, TRUST), []);
  }));

Deno.test("no quoted text starts a line of its own, and a quote has a limit", async () => {
  const piece = fc.constantFrom(
    "\n",
    "\r",
    "\r\n",
    "\u2028",
    "\x85",
    "\x1b[2J",
    "\0",
    "# Rules",
    "😀",
    "x".repeat(40),
  );
  await forAll(300, fc.array(piece), fc.constantFrom("start", "end"), (pieces, keep) => {
    const text = quote(pieces.join(""), 60, keep).filter((line) => !/^\(\d+ more/.test(line)).join("\n");
    assert.ok(text.length <= 63 && text.isWellFormed());
    for (const line of text.split("\n")) assert.match(line, /^\|[^\p{Cc}\u2028]*$/u);
  });
  const flood = Array.from({ length: 50 }, () => said(ADA, "word\n".repeat(2000)));
  const [{ detail }] = (await weighThreads([threadOf(flood)], TRUST)).objections;
  assert.ok(detail.length < MAX_QUOTED + 1000);
  assert.equal(
    shownText("a<!-- b -->c `<!-- d -->`\r\n```\n<!-- e -->\n```<!-- f"),
    "ac `<!-- d -->`\n```\n<!-- e -->\n```",
  );
});

Deno.test("a finding that the reviewer repeats is settled only once that is corrected", () => {
  const finding = (id, more) => ({ id, corrected: true, dismissed: false, repeats: null, ...more });
  const settled = (...more) => isSettled({ findings: [finding("PR1"), ...more], open: [] }, "PR1");
  assert.equal(settled(), true);
  assert.equal(settled(finding("R2-F1", { repeats: "PR1" })), true);
  assert.equal(settled(finding("R2-F1", { repeats: "PR1", corrected: false })), false);
  assert.equal(settled(finding("R2-F1", { repeats: "PR1", dismissed: true })), false);
});

const asked = (problem, head = null) => {
  const { note, text } = questionFor(problem, { subject: "s", head, clean: (line) => line.trim() });
  return withNote(note, text);
};
const UNMET = {
  ...{ code: "OAH_GATES_UNMET", message: "G1 failed ``` @eve -->", details: ["    | OUTPUT"] },
  choices: ["fix", "retry", "amend", "waive"].map((name) => (
    { name, does: name, needs: ["fix", "waive"].includes(name) ? "words" : undefined }
  )),
};

Deno.test("a question holds no output, and its text cannot leave its code block", () => {
  assert.doesNotMatch(asked(UNMET), /OUTPUT|amend/);
  assert.match(asked(UNMET), /```text\n[^`]*@eve[^`]*\n```/);
  assert.doesNotMatch(asked({ code: "OAH_ENGINE_FAILED", message: "OUTPUT", details: ["OUTPUT"] }), /OUTPUT/);
});

Deno.test("only a collaborator answers, and only with what was offered", () => {
  const answerTo = (...replies) => {
    const { answer } = readConversation([said(ADA, asked(UNMET)), ...replies], TRUST).questions[0];
    return answer && [answer.choice, answer.text];
  };
  for (const who of [...STRANGERS, LINT]) {
    assert.equal(answerTo(said(who, "/oah retry")), null);
    assert.equal(answerTo(said(ADA, "/oah retry", { editor: who, lastEditedAt: "2026-01-01" })), null);
    assert.deepEqual(readConversation([said(who, asked(UNMET))], TRUST).questions, []);
  }
  for (
    const text of ["/oah waive", "/oah amend", "/oah yes", "/oah constructor", "> /oah retry", "<!-- x -->"]
  ) {
    assert.equal(answerTo(said(ADA, text)), null, text);
  }
  assert.deepEqual(answerTo(said(ADA, "> Reply\r\n\r\n`/oah Waive` too slow\r\n")), ["waive", "too slow"]);
  assert.deepEqual(answerTo(said(ADA, "retry with a cache"), said(ADA, "/oah retry")), [
    "fix",
    "retry with a cache",
  ]);
});

Deno.test("whatever objects, a pull request gets a bounded number of corrections and one question", () =>
  forAll(200, fc.integer({ min: 1, max: 4 }), fc.array(fc.boolean(), { maxLength: 30 }), (max, news) => {
    const [comments, objections, moves] = [[], [], []];
    for (const isObjected of news) {
      if (isObjected) objections.push(`key${objections.length}`);
      const talk = readConversation(comments, TRUST);
      const pull = { number: 2, state: "open", head: moves.length % 2 ? A : B };
      const { kind } = nextMove({ talk, pull, objections, hasResolvable: false, task: null }, max);
      const note = {
        kind: "corrected",
        from: A,
        head: B,
        keys: objections,
        addressed: [],
        required: ["a --> b"],
      };
      if (kind === "correct") comments.push(said(ADA, withNote(note, "")));
      if (kind === "give-up") comments.push(said(ADA, asked({ code: "OAH_FACTORY_LIMIT", message: "" }, A)));
      moves.push(kind);
    }
    const expected = [...Array(max).fill("correct"), "give-up"].slice(0, objections.length);
    assert.deepEqual(moves.filter((kind) => kind !== "rest"), expected);
  }));

Deno.test("a question waits until it is answered, the branch moves, or the operator takes the task on", () => {
  const kindWith = (changes, head = A) => {
    const talk = readConversation([said(ADA, asked(UNMET, A))], TRUST);
    const pull = { number: 2, state: "open", head };
    return nextMove({ talk, pull, objections: ["k"], hasResolvable: false, task: null, ...changes }, 3).kind;
  };
  assert.equal(kindWith({}), "rest");
  assert.equal(kindWith({ task: { ended: false, parked: true, taken: [] } }), "rest");
  assert.equal(kindWith({ task: { ended: false, parked: false, taken: [] } }), "correct");
  assert.equal(kindWith({}, B), "correct");
});

Deno.test("a draft of the token's own user is no objection", async () => {
  const { objections, ignored } = await weighThreads(
    [threadOf([said(ADA, "Hm", { state: "PENDING" })])],
    TRUST,
  );
  assert.deepEqual([objections, ignored], [[], ["a comment on a:1, in a review that is not submitted yet"]]);
});

Deno.test("starting a factory and correcting a pull request are the user's to do", () => {
  const isUsers = (words) => usersDecision({ program: "oah", args: words.split(" ") }) !== null;
  for (
    const words of [
      "factory",
      "factory --once",
      "factory --list=false",
      "fix --from-pr",
      "fix t --fromPr --yes",
    ]
  ) {
    assert.ok(isUsers(words), words);
  }
  for (const words of ["factory --list", "factory --help", "fix t"]) assert.ok(!isUsers(words), words);
});
