// What a design conversation has settled, in the words that the packet, the wiki and the planner all get.
import { count, oneLine } from "../../platform/text.ts";
import type { TaskEvent } from "../../task/events.ts";
import { isClear, MAX_AMBIGUITY, shortfallOf, trendOf } from "./ambiguity.ts";
import type { DesignQuestion, DesignState } from "./state.ts";

const ASSUMED_SINCE = {
  assumed: "taken by --yes",
  unknown: "the user did not know",
  later: "the user left it for later",
};

/** The user's own ruling on a question, or null where they have made none. */
export function rulingOn({ reply, recommended }: DesignQuestion): string | null {
  if (reply?.kind === "say") return reply.text;
  return reply?.kind === "take" ? recommended : reply?.kind === "na" ? "Not applicable." : null;
}

/** The same for `said`. Whatever is not the user's own wording stands in brackets. */
export function saidOn(question: DesignQuestion): string | null {
  const [ruling, asked] = [rulingOn(question), `[Asked: ${question.question}]`];
  if (ruling === null) return null;
  if (question.reply?.kind === "say") return `${asked} ${ruling}`;
  return `${asked} [${question.reply?.kind === "take" ? "Took the recommendation" : "Chose"}: ${ruling}]`;
}

/** Those on which the user has not ruled. The plan goes by their recommendations. */
export const openQuestions = (design: DesignState | undefined): DesignQuestion[] =>
  design?.questions.filter((question) => rulingOn(question) === null) ?? [];

export function assumptionOn({ reply, recommended }: DesignQuestion): string {
  const since = reply && ASSUMED_SINCE[reply.kind as keyof typeof ASSUMED_SINCE];
  return since ? `${recommended} (${since})` : recommended;
}

const decisionOn = (question: DesignQuestion): string =>
  oneLine(`${question.question} → ${rulingOn(question)}`);

const clarificationLine = (text: string): string => oneLine(`Also: ${text}`);

export function decisionLines({ questions, clarifications }: DesignState): string[] {
  return [
    ...questions.filter((question) => rulingOn(question) !== null).map(decisionOn),
    ...clarifications.map(clarificationLine),
  ];
}

export const assumptionLine = (question: DesignQuestion): string =>
  oneLine(`${question.question} → ${assumptionOn(question)}`);

/** Null unless the work goes ahead on an ambiguous plan. */
export function overrideLine({ override, scores }: DesignState): string | null {
  const score = scores.at(-1);
  if (!override || !score || isClear(score)) return null;
  return oneLine(
    `The user overrode the limit on ambiguity (${shortfallOf(score)})${
      override.reason ? `: ${override.reason}` : "."
    }`,
  );
}

const REPLIES = {
  take: "the recommendation",
  assumed: "the recommendation",
  unknown: "don't know",
  later: "later",
  na: "not applicable",
};

/** The user's part in one event, for the log. */
export function saidIn(event: TaskEvent): string | null {
  if (event.type === "design-clarified") return oneLine(`you added: ${event.text}`);
  if (event.type === "design-overridden") {
    return oneLine(`you overrode the ambiguity ${event.reason && `(${event.reason})`}`);
  }
  if (event.type !== "design-answered") return null;
  const { question, reply } = event;
  return oneLine(`you answered: ${question} → ${reply.kind === "say" ? reply.text : REPLIES[reply.kind]}`);
}

/** How the conversation went, and whether it was cut short. */
export function designLines(design: DesignState | undefined): string[] {
  if (!design?.scores.length) return [];
  const decided = count(design.questions.length - openQuestions(design).length, "question");
  const override = overrideLine(design);
  return [
    `ambiguity ${trendOf(design.scores)}; the user decided ${decided}`,
    ...(override ? [override] : []),
  ];
}

export function designData(design: DesignState) {
  const score = design.scores.at(-1);
  return {
    ambiguity: score?.ambiguity ?? null,
    limit: MAX_AMBIGUITY,
    clear: score !== undefined && isClear(score),
    scores: design.scores,
    questions: design.questions.map(({ isDue, reply, ...question }) => ({
      ...question,
      due: isDue,
      reply: reply?.kind ?? null,
      answer: rulingOn({ ...question, reply, isDue }),
    })),
    clarifications: design.clarifications,
    override: overrideLine(design),
  };
}
