// The design conversation's steps and questions.
import type { Facts } from "../../loop/facts.ts";
import { labelled } from "../../loop/screen.ts";
import { type Due, freeStep } from "../../loop/step.ts";
import { acceptPlan, type Answer, type Choice, DISCARD, type Stop } from "../../loop/stop.ts";
import { oah } from "../../platform/advice.ts";
import { type Refusal, refuse } from "../../platform/errors.ts";
import { packetFile } from "../../platform/paths.ts";
import { masker } from "../../platform/secrets.ts";
import type { Task } from "../../task/task.ts";
import { storable } from "../../wiki/markdown.ts";
import { isClear, MAX_AMBIGUITY, shortfallOf, trendOf } from "./ambiguity.ts";
import { assumptionOn, openQuestions, rulingOn } from "./decisions.ts";
import type { DesignEvent, DesignQuestion, DesignReply, DesignState } from "./state.ts";
import { choiceIn } from "./words.ts";

const answering = () => import("./perform.ts");

const ASSUME = freeStep(
  "assume",
  "take the recommended answers",
  async (task) => (await answering()).assume(task),
);
const CONCLUDE = freeStep(
  "conclude",
  "write the design down",
  async (task, facts) => await (await answering()).conclude(task, facts),
);

export const MAX_ANSWER = 8000;

/** The words go into committed files, so a key that was pasted with them does not. */
function wordsOf(task: Task, text: string): string {
  if (text.length > MAX_ANSWER) {
    refuse("OAH_USAGE", `An answer has at most ${MAX_ANSWER} characters, and this has ${text.length}.`, {
      next: oah`answer ${task.name} say "a shorter answer"`,
    });
  }
  return storable(masker(task.session.env)(text).replace(/\r\n?/g, "\n")).normalize("NFC").trim();
}

/** A choice that takes no words refuses any, since they would be lost. */
function wordless(name: string, does: string, event: DesignEvent): Choice {
  const effect: Choice["effect"] = (task, { text }) => {
    if (wordsOf(task, text)) {
      refuse("OAH_USAGE", `"${name}" takes no words, so yours would be lost.`, {
        next: oah`answer ${task.name} say "your answer"`,
      });
    }
    task.record(event);
  };
  return { name, does, effect };
}

function say(does: string, needs: string, event: (text: string) => DesignEvent): Choice {
  const effect: Choice["effect"] = (task, { text }) =>
    task.record(event(wordsOf(task, text) || refuse("OAH_USAGE", 'With "say", give your answer.')));
  return { name: "say", does, needs, effect };
}

const clarified = (text: string): DesignEvent => ({ type: "design-clarified", text });

const OVERRIDE: Choice = {
  name: "override",
  does: "go on in spite of the ambiguity, which is recorded",
  effect: (task, { text }) => task.record({ type: "design-overridden", reason: wordsOf(task, text) }),
};

/** The user's own words need no `say`, unless they could be a mistyped choice. */
function readLine(line: string): Answer {
  const choice = choiceIn(line) ?? (/^[\w-]*$/.test(line) ? line : null);
  return choice === null ? { choice: "say", text: line } : { choice };
}

export const dueQuestion = ({ questions }: DesignState): DesignQuestion | undefined =>
  questions.find(({ isDue }) => isDue);

/** The answered one before the question that is due; with none due, the last. */
function previousQuestion(design: DesignState): DesignQuestion | undefined {
  const due = dueQuestion(design);
  return design.questions.slice(0, due && design.questions.indexOf(due)).findLast(({ reply }) => reply);
}

const reopening = (name: string, does: string, questions: DesignQuestion[]): Choice[] =>
  questions.length === 0
    ? []
    : [wordless(name, does, { type: "design-reopened", numbers: questions.map(({ number }) => number) })];

const goingBack = (design: DesignState): Choice[] =>
  reopening(
    "back",
    "go back one question; its answer stays unless you change it",
    [previousQuestion(design) ?? []].flat(),
  );

const asking = (design: DesignState): Choice[] =>
  reopening("ask", "go through the open questions one at a time", openQuestions(design));

/** The answer that stands, for a question that the user has gone back to. */
export function standingAnswer(question: DesignQuestion): string | null {
  const { reply } = question;
  return rulingOn(question) ?? (reply?.kind === "unknown" ? assumptionOn(question) : null);
}

function ambiguityLines({ scores }: DesignState): string[] {
  const score = scores.at(-1)!;
  return [
    `${trendOf(scores)} (${
      score.project === "new" ? "new project" : "existing code"
    }, limit ${MAX_AMBIGUITY})`,
    ...(score.weak.length > 0 ? [`least clear: ${score.weak.join(", ")}`] : []),
  ];
}

function questionStop(design: DesignState, question: DesignQuestion): Stop {
  const standing = standingAnswer(question);
  const answered = (reply: DesignReply): DesignEvent => (
    { type: "design-answered", number: question.number, question: question.question, reply }
  );
  const plain = (kind: "take" | "unknown" | "later" | "na", does: string) =>
    wordless(kind, does, answered({ kind }));
  const choices = [
    ...standing === null ? [] : [wordless("keep", "keep your answer", answered(question.reply!))],
    plain("take", "take the recommended answer"),
    say("answer in your own words", "your answer", (text) => answered({ kind: "say", text })),
    plain("unknown", "you don't know; the recommendation becomes an assumption"),
    plain("later", "put it off"),
    plain("na", "it is not applicable"),
    ...goingBack(design),
    ...(isClear(design.scores.at(-1)!) ? [] : [OVERRIDE]),
    DISCARD,
  ];
  return {
    code: "OAH_DESIGN_QUESTION",
    message: question.question,
    isOneOfSeveral: true,
    readLine,
    details: [
      ...labelled("Question", [`${design.questions.indexOf(question) + 1} of ${design.questions.length}`]),
      ...labelled("Why", [question.why]),
      ...labelled("Recommend", [question.recommended]),
      ...labelled("You said", standing === null ? [] : [standing]),
      ...labelled("Ambiguity", ambiguityLines(design)),
    ],
    choices,
    converse: async (dialogue) =>
      await (await import("./conversation.ts")).converse(dialogue, design, question, choices),
  };
}

function ambiguousStop(design: DesignState): Stop {
  const open = openQuestions(design);
  return {
    code: "OAH_INTENT_AMBIGUOUS",
    message: `The request is too ambiguous to build: ${shortfallOf(design.scores.at(-1)!)}.`,
    readLine,
    details: [
      ...open.flatMap((question, index) => [
        `${index + 1}. ${question.question}`,
        `   Why: ${question.why}`,
        `   ${question.reply ? "Assumed" : "Recommended"}: ${assumptionOn(question)}`,
      ]),
      ...labelled("Ambiguity", ambiguityLines(design)),
    ],
    choices: [
      say("clear it up in your own words, and plan again", "what you mean", clarified),
      ...asking(design),
      ...goingBack(design),
      OVERRIDE,
      DISCARD,
    ],
  };
}

/** Null where the planner is due, and where there is no conversation or it is over. */
export function untilClear({ state: { design, draft, trusted } }: Facts): Due {
  const score = design?.scores.at(-1);
  if (!design || !score || draft) return null;
  const due = design.override ? undefined : dueQuestion(design);
  if (due && (!trusted || design.isAttended)) return questionStop(design, due);
  if (due && !design.hasAssumed) return ASSUME;
  if (design.news === "changes") return null;
  // The plan was made as if its recommendations were taken, so taking them costs no call.
  if (isClear(score) || design.override) return CONCLUDE;
  return design.news === "expected" ? null : ambiguousStop(design);
}

/** How else a finished design can be built. */
function otherWays({ name, own, team, evolution }: Facts["state"], isAsDrafted: boolean): string[] {
  return [
    own && !team && isAsDrafted && oah`resume ${name} --team 3`.noting("plan it again, in steps for a team"),
    own && !evolution && oah`resume ${name} --evolve`.noting("let the spec grow after each build"),
  ].flatMap((way) => way ? `${way}` : []);
}

/** Where `oah design` ends. `shown` is the confirmation, which a yes accepts. */
export function designedStop({ state, packet, ledger }: Facts, shown: string[]): Stop | null {
  const { design, draft, accepted, name, worktree, record } = state;
  if (!design?.holds || accepted) return null;
  // Planning again would write over edits made by hand.
  const isAsDrafted = draft?.packet === packet.value?.text && draft?.ledger === ledger.value?.text;
  const change = say("have it planned again", "what should change", clarified);
  return {
    code: "OAH_DESIGNED",
    message: `${name} is designed, and no code is written yet.`,
    isResult: true,
    readLine: isAsDrafted ? readLine : undefined,
    details: [
      ...shown,
      ...labelled("Packet", [`${worktree}/${packetFile(name)}`]),
      ...labelled("Record", record.path ? [`${worktree}/${record.path}`] : []),
      ...labelled("Options", otherWays(state, isAsDrafted)),
    ],
    choices: [
      acceptPlan("build this, and let these checks run"),
      ...(isAsDrafted ? [change, ...asking(design), ...goingBack(design)] : []),
      DISCARD,
    ],
  };
}

/** For the single steps, which must not get around an unfinished conversation. */
export function unfinishedDesign({ state }: Facts): Refusal | null {
  return !state.design || state.draft ? null : {
    code: "OAH_INTENT_AMBIGUOUS",
    message: `The design conversation of ${state.name} is not over.`,
    next: oah`resume ${state.name}`,
  };
}
