import { entry } from "./entry.ts";

// deno-fmt-ignore
export const learning = {
  OAH_ROLE_INVALID: entry(1, "A role prompt in .oah/roles is too large.", "Shorten it on the target branch, then: oah sync"),
};
