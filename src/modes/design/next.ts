// The design conversation's part of `nextStep`.
import { labelled } from "../../loop/confirmation.ts";
import type { Facts } from "../../loop/facts.ts";
import { DISCARD } from "../../loop/rules.ts";
import type { Choice, Stop } from "../../loop/stop.ts";
import type { Refusal } from "../../platform/errors.ts";
import { packetFile } from "../../platform/paths.ts";
import type { TaskState } from "../../task/state.ts";
import { isClear, MAX_AMBIGUITY, shortfallOf, trendOf } from "./ambiguity.ts";
import { assumptionOn, openQuestions, rulingOn } from "./decisions.ts";
import type { DesignState, Question } from "./state.ts";

export type DesignStep = { kind: "assume" | "conclude" } | { kind: "stop"; stop: Stop };

const BACK: Choice = { name: "back", does: "go back one question; its answer stays unless you change it" };
const ASK: Choice = { name: "ask", does: "go through the open questions one at a time" };
const OVERRIDE: Choice = { name: "override", does: "go on in spite of the ambiguity, which is recorded" };

export const dueQuestion = ({ questions }: DesignState): Question | undefined =>
  questions.find(({ isDue }) => isDue);

/** The answered one before the question that is due; with none due, the last. */
export function previousQuestion(design: DesignState): Question | undefined {
  const due = dueQuestion(design);
  return design.questions.slice(0, due && design.questions.indexOf(due)).findLast(({ reply }) => reply);
}

const goingBack = (design: DesignState): Choice[] => previousQuestion(design) ? [BACK] : [];
const asking = (design: DesignState): Choice[] => openQuestions(design).length > 0 ? [ASK] : [];

/** The answer that stands, for a question that the user has gone back to. */
export function standingAnswer(question: Question): string | null {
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

function questionStop(design: DesignState, question: Question): Stop {
  const standing = standingAnswer(question);
  const keep: Choice[] = standing === null ? [] : [{ name: "keep", does: "keep your answer" }];
  return {
    code: "OAH_DESIGN_QUESTION",
    message: question.question,
    details: [
      ...labelled("Question", [`${design.questions.indexOf(question) + 1} of ${design.questions.length}`]),
      ...labelled("Why", [question.why]),
      ...labelled("Recommend", [question.recommended]),
      ...labelled("You said", standing === null ? [] : [standing]),
      ...labelled("Ambiguity", ambiguityLines(design)),
    ],
    choices: [
      ...keep,
      { name: "take", does: "take the recommended answer" },
      { name: "say", does: "answer in your own words", needs: "your answer" },
      { name: "unknown", does: "you don't know; the recommendation becomes an assumption" },
      { name: "later", does: "put it off" },
      { name: "na", does: "it is not applicable" },
      ...goingBack(design),
      ...(isClear(design.scores.at(-1)!) ? [] : [OVERRIDE]),
      DISCARD,
    ],
  };
}

function ambiguousStop(design: DesignState): Stop {
  const open = openQuestions(design);
  return {
    code: "OAH_INTENT_AMBIGUOUS",
    message: `The request is too ambiguous to build: ${shortfallOf(design.scores.at(-1)!)}.`,
    details: [
      ...open.flatMap((question, index) => [
        `${index + 1}. ${question.question}`,
        `   Why: ${question.why}`,
        `   ${question.reply ? "Assumed" : "Recommended"}: ${assumptionOn(question)}`,
      ]),
      ...labelled("Ambiguity", ambiguityLines(design)),
    ],
    choices: [
      { name: "say", does: "clear it up in your own words, and plan again", needs: "what you mean" },
      ...asking(design),
      ...goingBack(design),
      OVERRIDE,
      DISCARD,
    ],
  };
}

/** Null where the planner is due, and where there is no conversation or it is over. */
export function designStep({ design, draft, trusted }: TaskState): DesignStep | null {
  const score = design?.scores.at(-1);
  if (!design || !score || draft) return null;
  const due = design.override ? undefined : dueQuestion(design);
  if (due && (!trusted || design.isAttended)) return { kind: "stop", stop: questionStop(design, due) };
  if (due && !design.hasAssumed) return { kind: "assume" };
  if (design.news === "changes") return null;
  // The plan was made as if its recommendations were taken, so taking them costs no call.
  if (isClear(score) || design.override) return { kind: "conclude" };
  return design.news === "expected" ? null : { kind: "stop", stop: ambiguousStop(design) };
}

/** Where `oah design` ends. `shown` is the confirmation, which a yes accepts. */
export function designedStop({ state, packet, ledger }: Facts, shown: string[]): Stop | null {
  const { design, draft, accepted, name, worktree, record } = state;
  if (!design?.holds || accepted) return null;
  // Planning again would write over edits made by hand.
  const isAsDrafted = draft?.packet === packet.value?.text && draft?.ledger === ledger.value?.text;
  const change: Choice = { name: "say", does: "have it planned again", needs: "what should change" };
  return {
    code: "OAH_DESIGNED",
    message: `${name} is designed, and no code is written yet.`,
    details: [
      ...shown,
      ...labelled("Packet", [`${worktree}/${packetFile(name)}`]),
      ...labelled("Record", record.path ? [`${worktree}/${record.path}`] : []),
    ],
    choices: [
      { name: "yes", does: "build this, and let these checks run" },
      ...(isAsDrafted ? [change, ...asking(design), ...goingBack(design)] : []),
      DISCARD,
    ],
  };
}

/** For the single steps, which must not get around an unfinished conversation. */
export function designRule(state: TaskState): Refusal | null {
  return !state.design || state.draft ? null : {
    code: "OAH_INTENT_AMBIGUOUS",
    message: `The design conversation of ${state.name} is not over.`,
    next: `oah resume ${state.name}`,
  };
}
