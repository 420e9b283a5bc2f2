// What keeps an engine's output, a long series and the live line within bounds.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { fitLive, wrap } from "../../src/cli/terminal/printer.ts";
import { claude } from "../../src/engines/claude.ts";
import { codex } from "../../src/engines/codex.ts";
import { Transcript } from "../../src/engines/transcript.ts";
import { ByteTail } from "../../src/platform/byte_tail.ts";
import { masker } from "../../src/platform/secrets.ts";
import { reviewBrief } from "../../src/review/brief.ts";
import { judge } from "../../src/review/verdict.ts";
import { Story } from "../support/story.ts";
import { forAll, scratch } from "../support/unit.ts";
import { finding } from "../support/world.ts";

function transcribe(pieces, env = {}) {
  using folder = scratch();
  const lines = [];
  {
    using transcript = new Transcript(`${folder.path}/log`, masker(env), (line) => lines.push(line));
    for (const piece of pieces) transcript.push(piece);
  }
  return { lines, log: Deno.readTextFileSync(`${folder.path}/log`) };
}

Deno.test("a tail holds the last bytes of all that was pushed, whenever it is read", async () => {
  const piece = fc.tuple(fc.stringMatching(/^[a-z✓]{0,9}$/), fc.constantFrom(1, 1, 9000), fc.boolean());
  await forAll(60, fc.constantFrom(1, 7, 64, 50_000), fc.array(piece), (limit, pieces) => {
    const tail = new ByteTail(limit);
    let all = "";
    for (const [text, times, isRead] of [...pieces, ["", 1, true]]) {
      tail.push(text.repeat(times));
      all += text.repeat(times);
      if (isRead) {
        assert.ok(tail.text === new TextDecoder().decode(new TextEncoder().encode(all).slice(-limit)));
      }
    }
    assert.equal(tail.size, new TextEncoder().encode(all).length);
  });
});

Deno.test("an engine's lines and log are the same however its output is cut into pieces", async () => {
  await forAll(80, fc.array(fc.stringMatching(/^[ab✓\n]{0,6}$/)), (pieces) => {
    const whole = pieces.join("").replace(/[^\n]$/, "$&\n");
    assert.deepEqual(transcribe(pieces), { lines: whole.split("\n").slice(0, -1), log: whole });
  });
});

Deno.test("a secret that arrives in pieces, line by line, or in an endless line is masked in the log", () => {
  const [own, shaped] = ["correct horse, battery staple", ["sk", "Vx7q".repeat(12)].join("-")];
  const fence = (word) => `-----${word} ${"PRIVATE"} KEY-----\n`;
  const block = [fence("BEGIN"), "Vx7qVx7q\n", "Vx7qVx7q\n", fence("END")];
  assert.equal(transcribe(["a\n", ...block, "b\n"]).log, "a\n[secret]\nb\n");
  const long = ". ".repeat(200_000);
  for (const [secret, cut] of [[own, 10], [own, 15], [shaped, 10], [shaped, 40]]) {
    for (const before of ["", long]) {
      const { log } = transcribe([before + secret.slice(0, cut), `${secret.slice(cut)}.\n`], {
        A_TOKEN: own,
      });
      assert.ok(log === `${before}[secret].\n`, log.slice(-80));
    }
  }
});

Deno.test("an engine is busy, and so not silent, exactly while a command of its own runs", () => {
  const tool = (type, block) => ({ type, message: { content: [block] } });
  const item = (type, id, kind = "command_execution") => ({ type, item: { id, type: kind } });
  const courses = [[claude, [
    [tool("assistant", { type: "tool_use", id: "a" }), true],
    [tool("assistant", { type: "tool_use", id: "b" }), true],
    [tool("user", { type: "tool_result", tool_use_id: "a" }), true],
    [tool("user", { type: "tool_result", tool_use_id: "b" }), false],
  ]], [codex, [
    [item("item.started", "list", "todo_list"), false],
    [item("item.started", "a"), true],
    [item("item.completed", "a"), false],
  ]]];
  for (const [adapter, course] of courses) {
    const reader = adapter.reader({ schema: null, settings: {} });
    for (const [event, isBusy] of course) {
      reader.line(JSON.stringify(event));
      assert.equal(reader.isBusy(), isBusy, JSON.stringify(event));
    }
  }
});

Deno.test("a long series leaves old findings out of the brief, but never the user's words or rulings", () => {
  const story = new Story();
  story.state.accepted = { intent: "" };
  story.record({ type: "feedback", text: "Use tabs." });
  for (let n = 1; n <= 100; n++) {
    story.record({
      type: "reviewed",
      round: judge({ findings: [finding({ title: `Case ${n}.` })] }, story.state.reviews),
    });
    if (n === 2) story.record({ type: "decided", decision: { text: "It is meant so.", then: "dismiss" } });
  }
  const brief = reviewBrief(story.state, { head: "head", base: "base", content: "content" }, "diff", [], {
    touched: [],
    removed: [],
    skipped: [],
  });
  assert.match(
    brief,
    /39 older findings left out[^]*Use tabs\.[^]*Case 2\.[^]*It is meant so\.[^]*Case 41\.[^]*Case 100\./,
  );
  assert.doesNotMatch(brief, /Case (1|3|40)\./);
});

Deno.test("the live line fits its window, and gives up the cost before its words", () => {
  const text = "waiting until 10:05:00: claude is at its usage limit";
  const at = (width) => fitLive(text, "1m 5s", " · cost unknown", width).join("");
  assert.equal(at(100), `${text} (1m 5s) · cost unknown`);
  assert.equal(at(45), "waiting until 10:05:00: … (1m 5s)");
  for (let width = 22; width < 100; width++) assert.ok(at(width).length + 11 < width, `${width} columns`);
});

Deno.test("a progress line is broken between words, clear of the margin, and a path stays whole", () => {
  const path = "/a/long".repeat(6);
  const lines = wrap(`gate G1: Ada is greeted before the work: see ${path} now`, 41).split(
    `\n${" ".repeat(11)}`,
  );
  assert.deepEqual(lines, ["gate G1: Ada is greeted before", "the work: see", path, "now"]);
});
