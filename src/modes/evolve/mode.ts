// `--evolve`: the spec grows and is built again, until it stops changing.
import type { Mode } from "../../loop/mode.ts";
import { entry } from "../../platform/codes/entry.ts";
import type { FieldTable } from "../../platform/event_fields.ts";
import { changesBudget, toggle, usersOnly, type ValuesOf, whole } from "../../platform/flags.ts";
import { type EvolutionEvent, type EvolutionState, updateEvolution } from "./state.ts";

declare module "../../platform/codes.ts" {
  interface ModeCodes {
    evolve: keyof typeof codes;
  }
}
declare module "../../task/events.ts" {
  interface ModeEvents {
    evolve: EvolutionEvent;
  }
}
declare module "../../task/state.ts" {
  interface TaskState {
    evolution?: EvolutionState;
  }
}

// deno-fmt-ignore
const codes = {
  OAH_EVOLVE_UNAPPROVED: entry(1, "The next generation has check commands that you have not approved.", "oah answer yes"),
  OAH_EVOLVE_SCOPE: entry(1, "The next generation needs a wider scope.", "oah answer yes"),
  OAH_EVOLVE_STAGNATED: entry(1, "Three generations in a row were not approved, and came no nearer.", 'oah answer keep, or: oah answer fix "what to try"'),
  OAH_EVOLVE_OSCILLATING: entry(1, "The next spec would be one that was already left.", "oah answer keep, or: oah answer more"),
  OAH_EVOLVE_REPEATING: entry(1, "The same questions come back in each generation.", "oah answer keep, or: oah answer more"),
  OAH_EVOLVE_CAPPED: entry(1, "`--max-generations` is used up, and the spec has not converged.", "oah answer keep, or: oah answer more"),
  OAH_EVOLVE_ANSWER_INVALID: entry(1, "An answer to wonder or reflect was malformed, or dropped a condition, twice.", "oah resume"),
  OAH_EVOLVE_ROLLED_BACK: entry(0, "A generation's work and additions were undone.", "To get a file back: git restore --source=TREE -- PATH"),
};

const fields = {
  "evolving": ["maxGenerations", "approvesChecks"],
  "evaluated": [{
    evaluation: ["approved", "content", "tree", "met", "shortfalls", "lost", "parts", "additions"],
  }],
  "wondered": [{ wonder: ["assumptions", "questions"] }],
  "reflected": [{
    proposal: ["added", "withdrawn", "gates", "paths", "summary", "similarity", "unapproved"],
  }],
  "proposal-declined": ["why"],
  "generation-began": [{ files: ["packet", "ledger"] }],
  "rolled-back": [{ files: ["packet", "ledger"] }],
  "evolution-extended": ["maxGenerations"],
  "evolution-ended": ["how"],
} as const satisfies FieldTable<EvolutionEvent>;

const flags = {
  evolve: toggle("Grow the spec and build again, until it stops changing"),
  maxGenerations: whole("n", "With --evolve: how many generations at most (default 5)"),
  approveNewChecks: usersOnly(
    "let later generations run checks unseen",
    toggle("With --evolve: let the checks that it adds run unasked"),
  ),
};

export type EvolveFlags = Partial<ValuesOf<typeof flags>>;

export const evolve: Mode = {
  title: "Evolution",
  codes,
  fields,
  flags: { run: flags, resume: { ...flags, maxGenerations: changesBudget(flags.maxGenerations) } },
  fold: updateEvolution,
  isOn: ({ evolution }) => evolution !== undefined,
  load: () => import("./behaviour.ts"),
};
