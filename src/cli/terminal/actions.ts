// How `oah ci check` talks to GitHub Actions. Names, titles and output are the branch's text, and stay text.
import { inert } from "../../github/markdown.ts";
import { type CommitVerdict, firstBlocker } from "../../land/ci_check/check.ts";
import { gateState, overview } from "../../land/ci_check/result.ts";
import type { FilePosition } from "../../land/line.ts";
import type { Env } from "../../platform/context.ts";
import { plain } from "../../platform/result.ts";
import { masker } from "../../platform/secrets.ts";
import { shortened } from "../../platform/section.ts";
import { linesOf, shortSha } from "../../platform/text.ts";
import { write } from "./write.ts";

/** GitHub shows no more of each kind for one step. */
const MAX_ANNOTATIONS = 10;
/** With these, a summary stays below the 1 MiB that GitHub takes. */
const MAX_ROWS = 50;
const MAX_CELL = 600;

interface Annotation extends Partial<FilePosition> {
  level: "error" | "warning";
  title: string;
  text: string;
}

const percent = (character: string) =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

export function annotationLine({ level, title, text, path, line }: Annotation): string {
  const escape = (value: string, special: RegExp) =>
    linesOf(value).map(plain).join("\n").replace(special, percent);
  const properties = Object.entries({ title, file: path, line }).flatMap(([name, value]) =>
    value ? `${name}=${escape(String(value), /[%\n:,]/g)}` : []
  );
  return `::${level} ${properties.join(",")}::${escape(text.slice(0, 4000), /[%\n]/g)}`;
}

function annotationsOf({ lines }: CommitVerdict): Annotation[] {
  const errors = lines.flatMap(({ check, blocker, places }): Annotation[] => {
    if (!blocker) return [];
    const text = [blocker.message, ...blocker.details ?? [], ...blocker.next ? [`Next: ${blocker.next}`] : []]
      .join("\n");
    return (places ?? [{}]).map((place) => ({ ...place, level: "error", title: `oah: ${check}`, text }));
  });
  const warnings = lines.flatMap(({ check, warnings = [] }) =>
    warnings.map((warning): Annotation => ({ ...warning, level: "warning", title: `oah: ${check}` }))
  );
  return [errors, warnings].flatMap((each) => each.slice(0, MAX_ANNOTATIONS));
}

function table(heading: string[], rows: string[][], text: (cell: string) => string): string[] {
  if (rows.length === 0) return [];
  const shown = [heading, heading.map(() => "---"), ...rows.slice(0, MAX_ROWS).map((row) => row.map(text))];
  const rest = rows.length > MAX_ROWS ? ["", `And ${rows.length - MAX_ROWS} more.`] : [];
  return [...shown.map((row) => `| ${row.join(" | ")} |`), ...rest, ""];
}

function jobSummary(verdict: CommitVerdict, mask: (text: string) => string): string {
  const { subject, lines, gates } = verdict;
  const text = (cell: string) => inert(shortened(mask(cell), MAX_CELL));
  const facts = overview(verdict).flatMap(([label, each]) => each.map((line) => [label, line]));
  const notes = lines.flatMap(({ warnings = [] }) => warnings.map((warning) => ["Note", warning.text]));
  const remedies = lines.flatMap(({ check, blocker }) =>
    blocker?.next ? [[check, String(blocker.next)]] : []
  );
  return [
    `## oah: ${shortSha(subject.head)} ${firstBlocker(verdict) ? "does not meet" : "meets"} its base's rules`,
    "",
    ...table(
      ["Check", "State", "What was found"],
      lines.map(({ check, state, note }) => [check, state, note]),
      text,
    ),
    ...table(["To mend", "Do this"], remedies, text),
    ...table(["About", "The change"], [...notes, ...facts], text),
    ...table(
      ["Gate", "State", "Remark"],
      gates.map((line) => [`${line.name}: ${line.gate.title}`, gateState(line), line.remark]),
      text,
    ),
    "",
  ].join("\n");
}

/** Lists are JSON, which is one line whatever the names hold, and which `fromJSON` reads. */
function outputsOf(verdict: CommitVerdict): string {
  const { subject: { base, head }, demands: { tiers, requiredChecks } } = verdict;
  const values = {
    base,
    head,
    "tiers": JSON.stringify(tiers),
    "required-checks": JSON.stringify(requiredChecks),
  };
  return Object.entries(values).map(([name, value]) => `${name}=${value}\n`).join("");
}

export function tellActions(env: Env, verdict: CommitVerdict, isJson: boolean): void {
  const mask = masker(env);
  const append = (path: string | undefined, text: string) =>
    path && Deno.writeTextFileSync(path, text, { append: true });
  append(env.GITHUB_STEP_SUMMARY, jobSummary(verdict, mask));
  append(env.GITHUB_OUTPUT, outputsOf(verdict));
  if (env.GITHUB_ACTIONS !== "true") return;
  const commands = annotationsOf(verdict).map((each) =>
    annotationLine({ ...each, text: mask(each.text), path: each.path && mask(each.path) })
  );
  // The runner reads both streams, and `--json` promises one object on stdout.
  write(isJson ? Deno.stderr : Deno.stdout, commands.map((line) => `${line}\n`).join(""));
}
