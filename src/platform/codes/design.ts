import { entry } from "./entry.ts";

// deno-fmt-ignore
export const design = {
  OAH_DESIGN_QUESTION: entry(1, "The design conversation has a question for you.", 'oah answer take, or: oah answer say "your answer"'),
  OAH_INTENT_AMBIGUOUS: entry(1, "The request is still too ambiguous to build.", 'oah answer say "what you mean", or: oah answer override'),
  OAH_DESIGNED: entry(0, "The packet and the decision record are written, and no code is.", "oah answer yes"),
};
