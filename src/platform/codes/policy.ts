import { entry } from "./entry.ts";

// deno-fmt-ignore
export const policy = {
  OAH_POLICY_REVIEWERS: entry(1, "Fewer reviewers approved this commit than the policy asks for.", "oah resume"),
  OAH_POLICY_FLOWS: entry(1, "A browser flow that the policy asks for has no evidence for this content.", "oah evidence record"),
};
