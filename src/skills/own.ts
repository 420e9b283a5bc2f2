import debugging from "../../skills/debugging/SKILL.md" with { type: "text" };
import planning from "../../skills/planning/SKILL.md" with { type: "text" };
import reviewing from "../../skills/reviewing/SKILL.md" with { type: "text" };
import takingAReview from "../../skills/taking-a-review/SKILL.md" with { type: "text" };
import testFirst from "../../skills/test-first/SKILL.md" with { type: "text" };
import verifying from "../../skills/verifying/SKILL.md" with { type: "text" };
import writingGates from "../../skills/writing-gates/SKILL.md" with { type: "text" };

/** The SKILL.md of each skill that oah brings, by name. */
export const OWN_SKILLS: ReadonlyMap<string, string> = new Map([
  ["test-first", testFirst],
  ["debugging", debugging],
  ["verifying", verifying],
  ["writing-gates", writingGates],
  ["reviewing", reviewing],
  ["taking-a-review", takingAReview],
  ["planning", planning],
]);
