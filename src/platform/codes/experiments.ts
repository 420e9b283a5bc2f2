import { entry } from "./entry.ts";

// deno-fmt-ignore
export const experiments = {
  OAH_OPTIMIZE_UNMEASURABLE: entry(1, "The measuring command failed, changed tracked files, or did not end with a line that holds one number.", "Make it exit 0 and print the number last, then: oah resume"),
  OAH_OPTIMIZE_UNMEASURED: entry(1, "An --optimize task finishes only at files that were measured against the base.", "oah resume"),
  OAH_OPTIMIZE_FROZEN: entry(1, "The measuring command names every file that may change.", "Put the measuring in a script of its own, commit that, and give it to --optimize."),
  OAH_OPTIMIZE_NO_GAIN: entry(1, "No attempt passed the gates with a gain beyond the noise.", "oah answer TASK more"),
  OAH_OPTIMIZE_GAIN_LOST: entry(1, "The finished files measure no better than the base, as after a correction that undid the gain.", 'oah answer TASK fix "what to bring back"'),
  OAH_OPTIMIZE_DIRECTION_CUT: entry(0, "The direction file is longer than a brief has room for.", "Shorten it; the next attempt reads it again."),
};
