// One round of the conversation is one planning call: the plan, its clarity, and a batch of questions.
import answersTemplate from "../../../templates/design/answers.md" with { type: "text" };
import interviewTemplate from "../../../templates/design/interview.md" with { type: "text" };
import { refuse } from "../../platform/errors.ts";
import { splitNul } from "../../platform/git.ts";
import { isWithin } from "../../platform/paths.ts";
import { masker } from "../../platform/secrets.ts";
import { bullets, fill, oneLine } from "../../platform/text.ts";
import { wikiFolderIn } from "../../task/content.ts";
import type { Plan } from "../../task/plan.ts";
import type { Task } from "../../task/task.ts";
import { isClear, MAX_AMBIGUITY, scoreOf, trendOf } from "./ambiguity.ts";
import { assumptionLine, decisionLines, openQuestions } from "./decisions.ts";
import type { Clarity, DesignEvent, PlannersQuestion, Score } from "./state.ts";

const MAX_QUESTIONS = 12;
const MAX_QUESTION_TEXT = 1000;
/** What a repository has before it has code: dotfiles, prose and a licence. */
const NOT_CODE = /(^|\/)(\.|(readme|licen[cs]e|copying|notice)(\.|$))|\.(md|markdown|rst|txt|adoc)$/i;

export const hasCode = (paths: string[], wiki: string): boolean =>
  paths.some((path) => !NOT_CODE.test(path) && !isWithin(wiki, path));

async function projectIn({ git }: Task, tree: string): Promise<Score["project"]> {
  const paths = splitNul(await git.run(["ls-tree", "-r", "-z", "--name-only", tree]));
  return hasCode(paths, await wikiFolderIn(git, tree)) ? "existing" : "new";
}

const gistOf = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The plan's questions, once each and without those that have been put before. */
export function newQuestions(questions: PlannersQuestion[], earlier: PlannersQuestion[]): PlannersQuestion[] {
  const known = new Set(earlier.map(({ question }) => gistOf(question)));
  return questions.filter(({ question }) => !known.has(gistOf(question)) && known.add(gistOf(question)));
}

function checkQuestions(questions: PlannersQuestion[]): void {
  const fail = (why: string) => refuse("OAH_ANSWER_INVALID", `its answer: ${why}.`);
  if (questions.length > MAX_QUESTIONS) {
    fail(`questions has ${questions.length} items, over ${MAX_QUESTIONS}`);
  }
  for (const [index, asked] of questions.entries()) {
    for (const [key, text] of Object.entries(asked)) {
      const isEmpty = key === "question" ? gistOf(text) === "" : text.trim() === "";
      if (isEmpty) fail(`questions.${index}.${key} must not be empty`);
      if (text.length > MAX_QUESTION_TEXT) {
        fail(`questions.${index}.${key} has over ${MAX_QUESTION_TEXT} characters`);
      }
    }
  }
}

const isClearAnywhere = (clarity: Clarity): boolean =>
  isClear(scoreOf(clarity, "new")) && isClear(scoreOf(clarity, "existing"));

/** The round that a plan makes, or null where there is no conversation and no need of one. */
export async function roundOf(task: Task, tree: string, plan: Plan): Promise<DesignEvent | null> {
  const { design } = task.state;
  const { clarity } = plan;
  if (!design && (!clarity || isClearAnywhere(clarity))) return null;
  if (!clarity) refuse("OAH_ANSWER_INVALID", "its answer: clarity is missing, and a design needs it.");
  const score = scoreOf(clarity, design?.scores[0]?.project ?? await projectIn(task, tree));
  if (!design && isClear(score)) return null;
  checkQuestions(plan.questions);
  const tidy = (text: string) => oneLine(masker(task.session.env)(text));
  const asked = plan.questions.map(({ question, why, recommended }) => (
    { question: tidy(question), why: tidy(why), recommended: tidy(recommended) }
  ));
  const questions = newQuestions(asked, design?.questions.filter(({ reply }) => reply) ?? []);
  return { type: "design-scored", score, plan: JSON.stringify({ ...plan, questions: [] }), questions };
}

export function reportScore({ state: { design }, session }: Task): void {
  const score = design?.scores.at(-1);
  if (!score) return;
  const floors = score.weak.length > 0 ? `; least clear: ${score.weak.join(", ")}` : "";
  const verdict = isClear(score) ? "clear enough" : `the limit is ${MAX_AMBIGUITY}${floors}`;
  session.report({ kind: "did", ok: true, text: `ambiguity ${trendOf(design!.scores)}: ${verdict}` });
}

/** What the planner is told of the conversation. Empty where there is none. */
export async function conversationBrief(task: Task, tree: string): Promise<string> {
  const { design } = task.state;
  if (!design) return "";
  const interview = fill(interviewTemplate, { wiki: await wikiFolderIn(task.git, tree) });
  if (!design.plan) return interview;
  const open = openQuestions(design);
  return `${interview}\n${
    fill(answersTemplate, {
      decided: bullets(decisionLines(design)),
      assumed: bullets(open.filter(({ reply }) => reply).map(assumptionLine)),
      unanswered: bullets(open.filter(({ reply }) => !reply).map(assumptionLine)),
      plan: design.plan,
    })
  }`;
}
