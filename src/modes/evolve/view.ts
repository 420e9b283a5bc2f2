import { count } from "../../platform/text.ts";
import { describeAddition } from "../../task/additions.ts";
import { showPath } from "../../task/scope.ts";
import type { TaskState } from "../../task/state.ts";
import { type EvolutionState, type Generation, type Growth, presentOf } from "./state.ts";

/** Rounded down, so that no figure is shown as reaching a mark that it misses. */
const showSimilarity = (similarity: number): string => (Math.floor(similarity * 100 + 1e-9) / 100).toFixed(2);

/** Commands are given whole, since this is also what the user approves. */
export function growthLines({ added, withdrawn, gates, paths }: Growth): string[] {
  return [
    ...added.map((each) => `+ ${describeAddition(each)}`),
    ...withdrawn.map((each) => `- ${describeAddition(each)}`),
    ...gates.flatMap(({ id, covers, check, expect, kind }) => [
      `+ ${id} (check of ${covers.join(", ")}): $ ${check}`,
      ...expect ? [`    expect: ${expect}`] : [],
      ...kind ? ["    keeps: it need not fail without the change"] : [],
    ]),
    ...paths.map((path) => `+ scope: ${showPath(path)}`),
  ].map((line) => `    ${line}`);
}

export function fateOf({ evaluation, rolledBackTo }: Generation): string {
  if (!evaluation) return "under way";
  const { approved, lost } = evaluation;
  const result = approved ? "approved" : lost.length > 0 ? `regressed on ${lost.join(", ")}` : "not approved";
  return rolledBackTo === null ? result : `${result}; rolled back to generation ${rolledBackTo}`;
}

export const originOf = ({ proposal }: Generation): string =>
  proposal ? `similarity ${showSimilarity(proposal.similarity)}` : "as you accepted it";

/** Whether a rollback has taken this generation's additions away again. */
export const isUndone = ({ generations }: EvolutionState, { number }: Generation): boolean =>
  generations.some((later) => later.number >= number && (later.rolledBackTo ?? number) < number);

export function generationLines(evolution: EvolutionState): string[] {
  return evolution.generations.flatMap((generation) => {
    const { number, proposal, evaluation } = generation;
    const undone = isUndone(evolution, generation);
    return [
      `generation ${number}, ${originOf(generation)}: ${fateOf(generation)}${
        undone ? "; none of this is left" : ""
      }`,
      ...proposal ? growthLines(proposal) : [],
      ...evaluation?.shortfalls.slice(0, 3).map((line) => `    ! ${line}`) ?? [],
    ];
  });
}

export function describeProgress(evolution: EvolutionState): string {
  const { ended, proposal, maxGenerations } = evolution;
  const present = presentOf(evolution);
  if (!ended) return `generation ${present.number} of at most ${maxGenerations}`;
  const after = `after ${count(present.number, "generation")}`;
  return ended.how === "converged"
    ? `converged ${after}, at similarity ${showSimilarity((proposal ?? present.proposal!).similarity)}`
    : `did not converge: you ended it ${after}${ended.stop ? `, at ${ended.stop}` : ""}`;
}

/** How the spec grew from what the user accepted. */
export function evolutionLines({ evolution }: TaskState): string[] {
  return evolution ? [describeProgress(evolution), ...generationLines(evolution)] : [];
}

export function evolutionData({ evolution }: TaskState) {
  if (!evolution) return {};
  const generations = evolution.generations.map((generation) => {
    const { number, proposal, evaluation, rolledBackTo, wonder } = generation;
    const { summary = null, similarity = null, added = [], withdrawn = [], gates = [], paths = [] } =
      proposal ?? {};
    return {
      number,
      summary,
      similarity,
      added,
      withdrawn,
      gates,
      scope: paths,
      approved: evaluation?.approved ?? null,
      regressed: evaluation?.lost ?? [],
      rolled_back_to: rolledBackTo,
      undone: isUndone(evolution, generation),
      questions: wonder?.questions ?? [],
    };
  });
  const { ended, best, maxGenerations } = evolution;
  return {
    evolution: {
      ended: ended?.how ?? null,
      best: best?.number ?? null,
      max_generations: maxGenerations,
      generations,
    },
  };
}

export function mayEvolve({ evolution }: TaskState): string[] {
  return !evolution || evolution.ended ? [] : [
    `up to ${count(evolution.maxGenerations, "generation")}, which may add to this and cannot take from it`,
    evolution.approvesChecks
      ? "their new checks run without your approval"
      : "you are asked about new checks",
  ];
}
