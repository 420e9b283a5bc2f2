import assert from "node:assert/strict";
import { notesIn } from "../../src/wiki/notes.ts";
import { parsePage } from "../../src/wiki/pages.ts";
import { renderRecord } from "../../src/wiki/record.ts";
import { supersededIn } from "../../src/wiki/supersede.ts";
import { connect } from "../support/mcp_client.ts";
import { Story } from "../support/story.ts";
import { runFarewell } from "../support/wiki.ts";
import { APPROVES, BUILDS, makeWorld, plans, prints } from "../support/world.ts";

/** The record of a task whose worker gave this reply. */
function record(name, reply, day = 1) {
  const story = new Story();
  story.state.record.openedAt = Date.UTC(2027, 0, day, 12);
  story.record(
    { type: "call-started", call: { engine: "builder", purpose: { kind: "build" }, before: {} } },
    { type: "call-finished", end: { reply, failure: null, ms: 0 } },
  );
  const text = renderRecord(story.state, { title: "T", sections: {} }, [], (text) => text);
  return parsePage("w", `w/task-records/${name}.md`, text);
}

const nameOf = (path) => /(\w+)\.md$/.exec(path)[1];
const ended = (...pages) =>
  supersededIn(notesIn(pages)).map(({ note, by }) => `${nameOf(note.where)} by ${nameOf(by)}`);
const TABS = "Decision: Indent <all> code with tabs, because of make";
const SPACES = 'Decision: Indent with spaces. Supersedes: "Indent <all> code with tabs"';

Deno.test("a worker's clause ends the decision that it quotes, however it is written", () => {
  for (
    const reply of [
      SPACES,
      "**Decision:** Spaces\n**Supersedes:** “indent all code with TABS, because of ma…” (the old rule)",
      "Decision: Spaces. Supersedes: Decided by builder: Indent <all> code with tabs",
      'Decision: Spaces. Supersedes: "Lines are short" and "code with tabs"',
      `Decision: Spaces, because ${"so ".repeat(300)}Supersedes: "code with tabs"`,
    ]
  ) assert.deepEqual(ended(record("a", TABS), record("b", reply)), ["a by b"], reply);
});

Deno.test("a quote ends every copy of one decision, and nothing that is unclear or later", () => {
  const copy = record("c", "Decision: Indent <all> code with tabs, because it is the custom");
  assert.deepEqual(ended(record("a", TABS), copy, record("b", SPACES)), ["a by b", "c by b"]);
  assert.deepEqual(ended(record("a", TABS, 2), record("b", SPACES, 1)), []);
  const other = record("c", "Decision: Align Go code with tabs");
  for (const quote of ["code with tabs", "make", "", "something else entirely"]) {
    assert.deepEqual(ended(record("a", TABS), other, record("b", `Decision: X. Supersedes: "${quote}"`)), []);
  }
});

Deno.test("a decision that is made again on the same day holds", () => {
  const again = record("c", `${TABS}. Supersedes: "Indent with spaces"`);
  assert.deepEqual(ended(record("a", TABS), record("b", SPACES), again), ["a by b", "b by c"]);
});

Deno.test("a decision that a task supersedes leaves the briefs, and search says so", async () => {
  const reply = 'Decision: Greetings are translated. Supersedes: "Greetings stay in English"';
  await using world = makeWorld().script({
    plan: [plans()],
    initial: [`${BUILDS}; ${prints(reply)}`],
    review: [APPROVES],
  });
  (await world.oah("wiki", "new", "Greetings stay in English", "--kind", "decision", "--body", "No service."))
    .ok();
  world.sh("git add -A && git commit -qm Decide && git push -q");
  (await world.run()).ok();
  assert.match(world.brief("initial"), /\| Greetings stay in English[^]*`Supersedes: "/);
  (await world.land()).ok();
  world.sh("git pull -q --ff-only");
  (await runFarewell(world, "farewell greetings, in English")).ok();
  for (const stage of ["plan", "initial", "review"]) {
    assert.match(world.brief(stage, 2), /Decided by builder: Greetings are translated\.$/m, stage);
    assert.doesNotMatch(world.brief(stage, 2), /stay in English/, stage);
  }
  const search = async (words) => (await world.oah("wiki", "search", words)).ok().stdout;
  assert.match(await search("English"), /^\[superseded by \S+-t\.md\] Greetings stay in English \(note/m);

  (await world.oah("wiki", "log", "French", "--supersedes", "Greetings are sung")).refused(
    "OAH_WIKI_DECISION_UNCLEAR",
  );
  (await world.oah("wiki", "log", "French only", "--supersedes", "greetings are translated")).ok();
  assert.match(
    await search("translated"),
    /\| \[superseded by \S+log\.md:\d+\] Decided by builder: Greetings are/,
  );
  await using client = await connect(world, { args: ["--tools", "memory"] });
  await client.call("wiki_note", { title: "German too", body: "For Bern", supersedes: "French only" });
  assert.match(
    await search("French"),
    /^\[superseded by \S+decisions\/german-too\.md\] Decided: French only/m,
  );
});
