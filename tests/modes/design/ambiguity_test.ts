import * as fc from "fast-check";
import assert from "node:assert/strict";
import { isClear, scoreOf } from "../../../src/modes/design/ambiguity.ts";
import {
  decisionLines,
  designData,
  openQuestions,
  overrideLine,
} from "../../../src/modes/design/decisions.ts";
import { dueQuestion, MAX_ANSWER, untilClear } from "../../../src/modes/design/next.ts";
import { hasCode, newQuestions } from "../../../src/modes/design/rounds.ts";
import { clarity, LONG_NAMES, NO_NAME, PROOF, question, WHO } from "../../support/design.ts";
import { Story } from "../../support/story.ts";
import { forAll, refuses } from "../../support/unit.ts";

class Conversation extends Story {
  task = {
    name: "t",
    state: this.state,
    session: { env: {} },
    record: (...events) => this.record(...events),
  };

  get step() {
    return untilClear({ state: this.state });
  }

  /** A stop's code, a step's name, or "plan". */
  get next() {
    return this.step?.code ?? this.step?.name ?? "plan";
  }

  plan(all, ...questions) {
    this.record({ type: "design-scored", score: scoreOf(clarity(all), "existing"), plan: "{}", questions });
    return this;
  }

  answer(...answers) {
    for (const [choice, text] of answers.map((each) => [each].flat())) {
      const offered = this.step.choices.find(({ name }) => name === choice);
      assert.ok(offered, `${choice} is not offered`);
      offered.effect(this.task, { choice, text: text ?? "" });
    }
    return this;
  }
}

function after(...types) {
  const talk = new Conversation();
  talk.record(...types.map((type) => ({ type })));
  return talk;
}

Deno.test("ambiguity is one minus the weighted clarity, by the kind of project", () => {
  const rated = { goal: 0.9, constraints: 0.7, success: 0.8, context: 0.2 };
  assert.equal(scoreOf(rated, "new").ambiguity, 0.19);
  assert.equal(scoreOf(rated, "existing").ambiguity, 0.28);
  assert.deepEqual([scoreOf(rated, "new").weak, scoreOf(rated, "existing").weak], [[], ["context"]]);
  for (const project of ["new", "existing"]) {
    assert.deepEqual([0, 0.799, 0.8, 1].map((all) => scoreOf(clarity(all), project).ambiguity), [
      1,
      .21,
      .2,
      0,
    ]);
    assert.deepEqual([0.799, 0.8].map((all) => isClear(scoreOf(clarity(all), project))), [false, true]);
  }
});

Deno.test("one dimension below its floor is enough, however low the ambiguity", () => {
  for (const [name, floor] of Object.entries({ goal: 0.75, constraints: 0.65, success: 0.7, context: 0.6 })) {
    const [at, below] = [floor, floor - 0.01].map((value) =>
      scoreOf(clarity(1, { [name]: value }), "existing")
    );
    assert.deepEqual([isClear(at), isClear(below), below.weak], [true, false, [name]]);
  }
});

Deno.test("a project is new while it holds only prose, dotfiles and a licence", () => {
  const bare = ["README.md", "LICENSE", ".gitignore", ".oah/config.toml", "notes/wiki/map.png"];
  assert.equal(hasCode(bare, "notes/wiki"), false);
  for (const path of ["main.c", "src/readme_parser.py", "Makefile"]) assert.ok(hasCode([...bare, path], "x"));
});

Deno.test("a question is put once, whatever its case and punctuation", () => {
  const again = question("who runs the greeting", "x");
  assert.deepEqual(newQuestions([again, PROOF, PROOF], [WHO]), [PROOF]);
});

Deno.test("a batch is asked without a call, and a clear plan whose recommendations are taken needs none", () => {
  const talk = after("design-begun").plan(0.9, NO_NAME, WHO);
  assert.equal(talk.answer("take").step.message, WHO.question);
  assert.equal(talk.answer("unknown").next, "conclude");
  assert.equal(after("design-begun").plan(0.9, WHO).answer(["say", "A cron job"]).next, "plan");
  assert.equal(after("design-begun").plan(0.9, WHO).answer("na").next, "plan");
  assert.equal(after().plan(0.5, WHO).answer("take").next, "plan");
  assert.equal(after().plan(0.5, WHO).answer("take").plan(0.9, PROOF).next, "conclude");
});

Deno.test("what is put off comes back last while the plan is ambiguous, and by itself costs no call", () => {
  const talk = after().plan(0.5, NO_NAME, WHO).answer("later", "take").plan(0.6, PROOF);
  assert.equal(talk.step.message, PROOF.question);
  assert.equal(talk.answer("later").step.message, NO_NAME.question);
  assert.equal(talk.answer("later").next, "OAH_INTENT_AMBIGUOUS");
  assert.equal(talk.answer("ask").step.message, PROOF.question);
});

Deno.test("going back keeps the answer until it is changed, and every later one", () => {
  const talk = after().plan(0.5, NO_NAME, WHO, PROOF).answer(["say", "Nothing"], ["say", "Cron"]);
  assert.match(talk.answer("back", "back").step.details.join("\n"), /You said +Nothing/);
  assert.equal(talk.answer(["say", "A hint"], "keep").step.message, PROOF.question);
  const { questions } = designData(talk.state.design);
  assert.deepEqual(questions.map(({ answer }) => answer), ["A hint", "Cron", null]);
  assert.deepEqual(questions[0].replaced, ["Nothing"]);
});

Deno.test("--yes takes recommendations once, and then stops with all that is open", () => {
  const talk = after("trusted").plan(0.5, NO_NAME);
  assert.equal(talk.next, "assume");
  talk.record({ type: "design-assumed" });
  assert.equal(talk.next, "plan");
  const stop = talk.plan(0.6, WHO).step;
  assert.equal(stop.code, "OAH_INTENT_AMBIGUOUS");
  assert.match(stop.details.join("\n"), /1\. What is printed[^]*taken by --yes[^]*2\. Who runs/);
  // The reply may contradict an assumption, so none outlives it.
  assert.equal(talk.answer(["say", "Print nothing"]).next, "plan");
  assert.deepEqual(openQuestions(talk.plan(0.9).state.design), []);
});

Deno.test("an answer past the limit, or words that would be dropped, are refused", async () => {
  const talk = after().plan(0.5, WHO);
  await refuses(() => talk.answer(["say", "x".repeat(MAX_ANSWER + 1)]), "OAH_USAGE", /at most 8000/);
  await refuses(() => talk.answer(["take", "but in French"]), "OAH_USAGE", /would be lost/);
  assert.equal(dueQuestion(talk.state.design).reply, null);
});

Deno.test("whatever is chosen, no words are lost, and nothing ambiguous is drafted without an override", () => {
  const move = fc.record({ pick: fc.nat(), all: fc.constantFrom(0.3, 0.7, 0.9), asks: fc.nat(3) });
  const start = fc.subarray(["trusted", "design-begun"]);
  return forAll(300, start, fc.array(move, { maxLength: 40, size: "max" }), (types, moves) => {
    const talk = after(...types);
    const said = [];
    let [seen, hasOverridden] = [[], false];
    for (const [index, { pick, all, asks }] of moves.entries()) {
      const { step, state: { design } } = talk;
      if (step?.name === "conclude") {
        assert.ok(isClear(design.scores.at(-1)) || (hasOverridden && overrideLine(design)));
        const own = design.questions.filter(({ reply }) => reply?.kind === "say").map(({ reply }) =>
          reply.text
        );
        for (const words of [...own, ...design.clarifications]) {
          assert.ok(seen.some((line) => line.includes(words)), `no plan was made with ${words}`);
        }
        return;
      }
      if (!step) {
        seen = design ? decisionLines(design) : [];
        talk.plan(
          all,
          ...[NO_NAME, WHO, LONG_NAMES].slice(0, asks).map((each) =>
            question(`${index} ${each.question}`, "r")
          ),
        );
      } else if (step.name === "assume") talk.record({ type: "design-assumed" });
      else {
        const choices = step.choices.filter(({ name }) => name !== "discard");
        const { name } = choices[pick % choices.length];
        if (name === "say") said.push(`<words ${index}>`);
        hasOverridden ||= name === "override";
        talk.answer([name, name === "say" ? said.at(-1) : ""]);
      }
      const kept = JSON.stringify(designData(talk.state.design));
      assert.deepEqual(said.filter((words) => !kept.includes(words)), []);
    }
  });
});
