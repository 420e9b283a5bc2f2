import { entry } from "./entry.ts";

// deno-fmt-ignore
export const impact = {
  OAH_IMPACT_UNKNOWN: entry(1, "The file, SQL object or revision is not in this checkout.", "Name a file that git tracks or would add: git ls-files"),
  OAH_IMPACT_NO_OUTLINE: entry(1, "The file is missing, binary, too large, or in a language without an outline.", "Read the file itself: oah read FILE"),
};
