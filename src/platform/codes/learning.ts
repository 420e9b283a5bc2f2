import { entry } from "./entry.ts";

// deno-fmt-ignore
export const learning = {
  OAH_ROLE_INVALID: entry(1, "A role prompt in .oah/roles is too large.", "Shorten it on the branch that work lands on, then: oah sync"),
  OAH_SKILL_INVALID: entry(1, "A skill is too large, has no description, or has a damaged .oah-source.json.", "Correct the file, or choose another skill."),
  OAH_SKILL_NOT_FOUND: entry(1, "No skill has that name.", "oah skills list"),
  OAH_SKILL_UNREACHABLE: entry(69, "A skill's repository could not be fetched.", "Check the address, and give --ref a branch, a tag or a whole commit id."),
  OAH_SKILL_UNLICENSED: entry(1, "A third party's skill comes with no licence, so oah does not copy it.", "Ask its author for one, or choose another skill."),
  OAH_SKILL_EDITED: entry(1, "A skill's folder holds edits or files of yours.", "Move them away, or repeat the command with --force."),
  OAH_LESSON_NOT_FOUND: entry(1, "No lesson has that id, or it has faded.", "oah lessons"),
  OAH_LESSON_AT_LIMIT: entry(1, "A lesson cannot go any higher or lower.", "oah lessons"),
  OAH_LESSON_NO_PROPOSAL: entry(1, "The lesson proposes no gate, or is no rule that could be shared.", "oah lessons"),
  OAH_LESSON_APPROVAL_REQUIRED: entry(1, "A lesson becomes a gate only on your yes.", "Repeat the command with --yes."),
  OAH_LESSON_TOOL_KEPT: entry(0, "A tool that a lesson takes away could not be taken from Codex.", "See that this prints JSON: codex debug models"),
  OAH_LESSON_PAGE_OFFERED: entry(0, "A failed check or a finding has become a rule, which only this clone knows.", "oah lessons share ID"),
  OAH_LESSON_GATE_PROPOSED: entry(0, "A failed check or a finding keeps coming back, so a standing gate is proposed.", "oah lessons approve ID"),
};
