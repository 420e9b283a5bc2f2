import { entry } from "./entry.ts";

// deno-fmt-ignore
export const policy = {
  OAH_POLICY_REVIEWERS: entry(1, "Fewer reviewers approved this commit than the policy asks for.", "oah review"),
  OAH_POLICY_FLOWS: entry(1, "A browser flow that the policy asks for has no evidence for this content.", "oah evidence record"),
  OAH_CI_RELEASE_UNKNOWN: entry(2, "This build has no release address for the workflow to download oah from.", "oah ci init --release-url URL"),
  OAH_CI_UNCONFIRMED: entry(2, "`ci init` has no terminal to ask on.", "oah ci init --yes"),
  OAH_CI_WORKFLOW_EDITED: entry(1, "The workflow file is not as oah left it.", "Add --dry-run to see what oah would write, or --force to replace the file."),
};
