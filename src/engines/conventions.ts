import template from "../../templates/briefs/conventions.md" with { type: "text" };
import { checked } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { fill } from "../platform/text.ts";

/** Only Claude Code reads these by itself. */
const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md"];

/** The part of a brief that points another engine at them. A file that only imports AGENTS.md says nothing. */
export async function conventionsSection(engine: string, worktree: string): Promise<string> {
  if (engine === "claude") return "";
  const files: string[] = [];
  for (const file of CLAUDE_FILES) {
    const { value, problem } = await checked(() => readText(`${worktree}/${file}`));
    if (problem || value?.split("\n").some((line) => !/^(<!--.*|@(\.\/)?AGENTS\.md|)$/.test(line.trim()))) {
      files.push(`\`${file}\``);
    }
  }
  return files.length > 0 ? fill(template, { files: files.join(" and ") }) : "";
}
