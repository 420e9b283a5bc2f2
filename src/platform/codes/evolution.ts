import { entry } from "./entry.ts";

// deno-fmt-ignore
export const evolution = {
  OAH_EVOLVE_UNAPPROVED: entry(1, "The next generation has check commands that you have not approved.", "oah answer yes"),
  OAH_EVOLVE_SCOPE: entry(1, "The next generation needs a wider scope.", "oah answer yes"),
  OAH_EVOLVE_STAGNATED: entry(1, "Three generations in a row were not approved, and came no nearer.", 'oah answer keep, or: oah answer fix "what to try"'),
  OAH_EVOLVE_OSCILLATING: entry(1, "The next spec would be one that was already left.", "oah answer keep, or: oah answer more"),
  OAH_EVOLVE_REPEATING: entry(1, "The same questions come back in each generation.", "oah answer keep, or: oah answer more"),
  OAH_EVOLVE_CAPPED: entry(1, "`--max-generations` is used up, and the spec has not converged.", "oah answer keep, or: oah answer more"),
  OAH_EVOLVE_ANSWER_INVALID: entry(1, "An answer to wonder or reflect was malformed, or dropped a condition, twice.", "oah resume"),
  OAH_EVOLVE_ROLLED_BACK: entry(0, "A generation's work and additions were undone.", "To get a file back: git restore --source=TREE -- PATH"),
};
