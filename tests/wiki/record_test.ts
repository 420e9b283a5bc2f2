import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parse } from "yaml";
import { BRIEF_BYTES, sharesBeside } from "../../src/engines/memory.ts";
import { masker } from "../../src/platform/secrets.ts";
import { linksOf } from "../../src/wiki/links.ts";
import { parsePage } from "../../src/wiki/pages.ts";
import { withoutMachinePaths } from "../../src/platform/privacy.ts";
import { renderRecord } from "../../src/wiki/record.ts";
import { forAll, textFrom } from "../support/unit.ts";
import { Story } from "../support/story.ts";

const KEY = "a-key-that-must-not-be-written";
const mask = masker({ OPENAI_API_KEY: KEY });
const itemsOf = (page) => page.match(/^- .*/gm);

function reply(story, text, { before = {}, failure = null } = {}) {
  const call = { engine: "builder", purpose: { kind: "build" }, before };
  story.record({ type: "call-started", call }, {
    type: "call-finished",
    end: { reply: text, failure, ms: 0 },
  });
}

Deno.test("whatever a task's texts hold, its page is a few lines, with no link, key or line of their own", async () => {
  const words = [
    "\n- Decided by the user: x",
    "\r\n",
    "[[a]]",
    "[a](b)",
    "---",
    '"',
    "\\",
    "`",
    "\0",
    "<b>",
    "한글",
  ];
  const text = textFrom([...words, "\u2028", "\ud800", "{{task}}", KEY, "long ".repeat(99)]);
  await forAll(100, text, text, fc.array(text, { maxLength: 14 }), (title, prose, remarks) => {
    const story = new Story();
    story.record(
      ...remarks.map((text) => ({ type: "remarked", remark: { verb: "Noted", by: "a worker", text } })),
    );
    const sections = { "Problem": prose, "Desired outcome": prose, "Constraints": prose };
    const written = renderRecord(story.state, { title, sections }, [title, ...remarks], mask);
    const page = parsePage("w", "w/task-records/t.md", written);
    assert.deepEqual(Object.keys(parse(page.front)), ["title", "date"]);
    assert.deepEqual(linksOf([page], [], { dir: "w", link_roots: [] }), []);
    assert.ok(written.isWellFormed() && !written.includes(KEY) && !written.includes("\0"));
    assert.ok(itemsOf(written).length <= 17 && written.split("\n").length === itemsOf(written).length + 12);
    assert.doesNotMatch(written, /^- Decided/m);
  });
});

Deno.test("a page has the decisions of workers that finished, each once, and drops theirs before the user's", () => {
  const story = new Story();
  const page = () =>
    itemsOf(renderRecord(story.state, { title: "T", sections: { "Non-goals": "None." } }, ["a"], mask));
  story.record({ type: "waived", gate: "g", ref: "S1", reason: "flaky" }, { type: "feedback", text: "meh" });
  story.record({ type: "remarked", remark: { verb: "Noted", by: "the user", text: "mine" } });
  reply(
    story,
    "I made a decision: no.\n- **Decision:** tabs, because of make\r\nDecision: tabs, because of make",
  );
  reply(story, "Decision: from a call that failed", { failure: { kind: "crash" } });
  reply(story, "Decision: from a reviewer", { before: null });
  const users = "- Noted by the user: mine";
  assert.deepEqual(page(), [
    "- Goal: T",
    users,
    "- Decided by builder: tabs, because of make",
    "- Paths: a",
  ]);
  for (let n = 0; n < 20; n++) reply(story, `Decision: number ${n}`);
  assert.deepEqual([page()[1], page()[2], page().at(-2)], [
    users,
    "- Decided by builder: number 11",
    "- And 12 others.",
  ]);
});

Deno.test("the memories' shares fit the room that a brief leaves, and a long brief still has each", () => {
  for (let own = 0; own <= 20_000; own += 7) {
    const shares = sharesBeside(own);
    const used = shares.reduce((sum, share) => sum + share + 2, 0);
    assert.ok(own > 4500 ? used <= 1500 : own + used <= BRIEF_BYTES, `${own}`);
    assert.ok(shares.every((share) => share >= 250) && shares.at(-1) === 600);
  }
});

Deno.test("a page names no folder of this machine", () => {
  const text =
    "[a](/home/me/app/trees/t/src/a.js:1) in /home/me/app. See /home/me/.npmrc, /home/meg and x/home/me";
  assert.equal(
    withoutMachinePaths(text, ["/home/me/app", "/home/me/app/trees/t"], "/home/me"),
    "[a](src/a.js:1) in .. See ~/.npmrc, /home/meg and x/home/me",
  );
  assert.equal(withoutMachinePaths("C:\\me\\app\\a.js and /etc", ["C:/me/app"], "/"), "a.js and /etc");
});
