// Each task has a page of its own and touches no other, so that two tasks cannot conflict over the wiki.
import template from "../../templates/wiki/record.md" with { type: "text" };
import { lstat, removeAndPrune, writeText } from "../platform/files.ts";
import { escaped } from "../platform/markdown.ts";
import { homeFolder, isWithin, recordsFolder, TASKS_FOLDER } from "../platform/paths.ts";
import { withoutMachinePaths } from "../platform/privacy.ts";
import { masker } from "../platform/secrets.ts";
import { shortened } from "../platform/section.ts";
import { count, fill, linesOf, sha256, unique } from "../platform/text.ts";
import { wikiFolderIn } from "../task/content.ts";
import type { Remark } from "../task/events.ts";
import type { Packet } from "../task/packet.ts";
import { type Recording, recordKey, USER, versionOf } from "../task/record_state.ts";
import { isCarried } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { dayOf, storable } from "./markdown.ts";
import { canHold } from "./pages.ts";
import { splitClause } from "./supersede.ts";

const MAX_LINE = 400;
const MAX_ITEMS = 3;
const MAX_REMARKS = 10;
const MAX_PATHS = 8;

function itemsOf(section = ""): string[] {
  const items = section.split(/^[ \t]*(?:[-*+]|\d+[.)])\s+/m).map((item) => item.trim());
  return items.filter((item) => !/^(none\.?|n\/a|-)?$/i.test(item)).slice(0, MAX_ITEMS);
}

/** The newest, and of those the user's first. They stay in the order in which they were made. */
function remarkLines(remarks: Remark[], tidy: (text: string, max: number) => string): string[] {
  const lineOf = ({ verb, by, text, about }: Remark) => {
    // Cut off with a long reason, the clause would end nothing.
    const [said, clause] = splitClause(text);
    const parts = [tidy(said, MAX_LINE), about && `(on: ${tidy(about, 120)})`, tidy(clause, MAX_LINE)];
    return `${verb} by ${by}: ${parts.filter(Boolean).join(" ")}`;
  };
  const all = unique(remarks.map(lineOf));
  const users = remarks.filter(({ by }) => by === USER).map(lineOf);
  const shown = new Set(unique([...users.toReversed(), ...all.toReversed()]).slice(0, MAX_REMARKS));
  const left = all.length - shown.size;
  return [...all.filter((line) => shown.has(line)), ...left > 0 ? [`And ${count(left, "other")}.`] : []];
}

/** The page: the goal, its reason, and what was settled on the way. `paths` are the files that the work changes. */
export function renderRecord(
  { name, record }: Pick<TaskState, "name" | "record">,
  { title, sections }: Pick<Packet, "title" | "sections">,
  paths: string[],
  mask: (text: string) => string,
): string {
  const plain = (text: string, max: number) => shortened(storable(mask(text)), max);
  const tidy = (text: string, max = MAX_LINE) => escaped(plain(text, max));
  const labelled = (label: string, items: string[]) => items.map((item) => `${label}: ${tidy(item)}`);
  const whole = (label: string, items: string[]) => items.map((item) => `${label}: ${tidy(item, Infinity)}`);
  const { course = [], decided = [], assumed = [] } = record.conversation ?? {};
  const more = paths.length - MAX_PATHS;
  const named = paths.slice(0, MAX_PATHS).map((path) => tidy(path, 120)).join(", ");
  const lines = [
    ...labelled("Goal", [sections["Desired outcome"] || title]),
    ...labelled("Why", sections["Problem"] ? [sections["Problem"]] : []),
    ...labelled("Constraint", itemsOf(sections["Constraints"]).filter((item) => !decided.includes(item))),
    ...labelled("Not a goal", itemsOf(sections["Non-goals"])),
    ...labelled("Question", record.conversation ? [] : itemsOf(sections["Open questions"])),
    ...whole("Design", course),
    ...whole(`Decided by ${USER}`, decided),
    ...whole("Assumed", assumed),
    ...remarkLines(record.remarks, tidy),
    ...(named ? [`Paths: ${named}${more > 0 ? ` and ${more} more` : ""}`] : []),
  ];
  return fill(linesOf(template).join("\n"), {
    // Formatters would change the quotes around a title that holds one.
    title: JSON.stringify(plain(title, 120).replaceAll('"', "'")),
    date: dayOf(record.openedAt),
    lines: lines.map((line) => `- ${line}`).join("\n"),
    task: name,
  });
}

/** Brings the task's page up to date, ahead of a commit. Returns whether that changed any file. */
export async function writeRecord(task: Task, facts: Recording, packet: Packet): Promise<boolean> {
  const { git, session, state } = task;
  const { record, worktree } = state;
  const folder = recordsFolder(await wikiFolderIn(git, facts.snapshot.tree));
  const path = `${folder}/${record.path?.split("/").at(-1) ?? `${dayOf(record.openedAt)}-${task.name}.md`}`;
  const work = facts.changes.filter((change) =>
    !isWithin(TASKS_FOLDER, change.path) && !isCarried(state, change)
  );
  const mask = masker(session.env);
  const fit = (text: string) =>
    withoutMachinePaths(mask(text), [worktree, state.checkout], homeFolder(session.env));
  const text = renderRecord(state, packet, work.map(({ path }) => path), fit);
  const [digest, key] = [await sha256(text), recordKey(state)];
  const isOwn = path === record.path && facts.recordBlob !== null;
  if (isOwn && versionOf(record, facts.recordBlob) === digest) {
    if (key !== record.key) task.record({ type: "recorded", path, blob: facts.recordBlob!, digest, key });
    return false;
  }
  const [fits, blob] = await Promise.all([
    canHold(session, git, path),
    git.run(["hash-object", "--stdin", `--path=${path}`], { input: text }),
  ]);
  if (!fits || (!isOwn && lstat(`${worktree}/${path}`))) {
    const why = fits ? "is there already" : "cannot be added to git";
    task.notice(
      "OAH_WIKI_NOT_RECORDED",
      `The wiki has no page for this task: ${path} ${why}.`,
    );
    return false;
  }
  if (facts.recordBlob && !isOwn) removeAndPrune(worktree, record.path!);
  // First, so that after a crash the file is known to be oah's own.
  task.record({ type: "recorded", path, blob, digest, key });
  writeText(`${worktree}/${path}`, text);
  return true;
}
