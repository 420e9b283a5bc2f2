import { generateHelpTextForAllCommands } from "@stricli/core";
import { app } from "../src/cli/app.ts";
import { MODES } from "../src/modes/index.ts";
import { CODE_GROUPS } from "../src/platform/codes.ts";
import { policyJsonSchema } from "../src/policy/json_schema.ts";
import { thirdPartyNotices } from "./notices.ts";
import { usersOnlyTable } from "./users_only.ts";

const NOTE = "<!-- Written by `deno task docs` from the program's own text. Edit that, not this file. -->";

function commands(): string {
  const sections = generateHelpTextForAllCommands(app as never).map(([route, help]) => {
    const own = help.split("\n").filter((line) => !/--help\b|^\s+--\s+All subsequent/.test(line)).join("\n");
    return `## ${route}\n\n\`\`\`text\n${own.trim()}\n\`\`\``;
  });
  return `# Commands

${NOTE}

A task is named by position or with \`--task\`. Unnamed, it is this worktree's task, or the only open one.

Data goes to stdout; progress and refusals go to stderr. With \`--json\`, stdout is one object with \`ok\`, and a refusal adds
\`code\`, \`message\`, \`details\` and \`next\`. Without a terminal nothing prompts: the command stops and names what answers.

| Exit | Meaning |
| --- | --- |
| 0 | Done |
| 1 | Refused |
| 2 | Wrong usage, or preflight said ABORT |
| 69 | Something in the environment is missing or broken |
| 75 | Still running |
| 130 | Interrupted |

${sections.join("\n\n")}
`;
}

function troubleshooting(): string {
  const cell = (text: string) => text.replaceAll("|", "\\|");
  const sections = [
    ...Object.entries(CODE_GROUPS),
    ...MODES.map(({ title, codes }) => [title, codes] as const),
  ].map(([group, codes]) => {
    const rows = Object.entries(codes).map(([code, { exit, cause, remedy }]) =>
      `| \`${code}\` | ${exit} | ${cell(cause)} | ${cell(remedy)} |`
    );
    return [`## ${group}`, "", "| Code | Exit | Cause | What to do |", "| --- | --- | --- | --- |", ...rows]
      .join("\n");
  });
  return `# Troubleshooting

${NOTE}

Every refusal starts with one of these codes and ends with what to type next. \`oah status TASK\` shows it again.
Each engine call's brief, events and \`stderr.log\` are in \`.git/oah/runs/TASK/\`.

${sections.join("\n\n")}
`;
}

/** The files that are made from the commands, the table of codes and the packages. */
export const REFERENCE_PAGES: Record<string, string> = {
  "docs/commands.md": commands(),
  "docs/troubleshooting.md": troubleshooting(),
  "docs/policy.schema.json": `${JSON.stringify(policyJsonSchema(), null, 2)}\n`,
  "src/guard/users_only.json": `${JSON.stringify(usersOnlyTable(), null, 2)}\n`,
  "THIRD_PARTY_NOTICES.md": await thirdPartyNotices(),
};

if (import.meta.main) {
  for (const [path, text] of Object.entries(REFERENCE_PAGES)) {
    await Deno.writeTextFile(new URL(`../${path}`, import.meta.url), text);
  }
}
