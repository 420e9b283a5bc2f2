import { relative } from "pathe";
import failedEdit from "../../templates/hooks/failed-edit.md" with { type: "text" };
import pointer from "../../templates/hooks/hashline.md" with { type: "text" };
import { judgeWrite, leasesAt } from "../leases/writes.ts";
import { placeholderIn } from "../lessons/placeholders.ts";
import { isEnforced } from "../lessons/record.ts";
import { refuse } from "../platform/errors.ts";
import { exists, stat } from "../platform/files.ts";
import { outboxOf } from "../platform/outbox.ts";
import { isWithin } from "../platform/paths.ts";
import { pathFrom, realPath } from "../platform/site.ts";
import { capped, decode, unique } from "../platform/text.ts";
import { noteAgent } from "./agent.ts";
import { type Caller, denial, type FileEdit, noteMistake, type Ruling } from "./caller.ts";
import { hashlineMode } from "./hashline_mode.ts";

type Inside = Caller & { site: NonNullable<Caller["site"]> };

const SOURCE =
  /\.([cm]?[jt]sx?|py|pyi|rb|go|rs|java|kts?|scala|swift|mm?|cs|fs|[ch](pp|xx|h|c)?|php|lua|pl|r|jl|dart|zig|exs?|erl|hs|ml|clj|(ba|z)?sh|ps1|sql|vue|svelte|astro|html?|s?css|less|tf|proto)$/i;
/** hashline is not insisted on for a file that is too large to check for being text. */
const MAX_CHECKED_BYTES = 4 << 20;
/** Each path is looked up on disk, and an engine lets a call through when its hook runs out of time. */
const MAX_FILES = 2000;

const lesson = (kind: string): string => ` (lesson ${kind}; see oah lessons)`;

/** The path from the top of the worktree, or the real one of a file that lies elsewhere. */
export function shownPath({ cwd, root }: Inside["site"], path: string): string {
  const real = realPath(pathFrom(cwd, path));
  return isWithin(root, real) ? relative(root, real) : real;
}

/** The text of a file in this worktree that hashline can edit, or null. */
export function textToEdit(site: Inside["site"], path: string): string | null {
  const real = realPath(pathFrom(site.cwd, path));
  const info = isWithin(site.root, real) ? stat(real) : null;
  const text = info?.isFile && info.size <= MAX_CHECKED_BYTES ? decode(Deno.readFileSync(real)) : "";
  return text === "" || /[\0\ufffd]/.test(text) ? null : text;
}

function enforcedPlaceholder(caller: Inside, edits: FileEdit[]): Ruling | null {
  const { site } = caller;
  if (!isEnforced(site.store, "placeholder")) return null;
  for (const edit of edits) {
    const line = placeholderIn(edit.path, edit.added, textToEdit(site, edit.path) ?? "");
    if (!line) continue;
    const path = shownPath(site, edit.path);
    const message = `"${line}" in ${path} stands in for code${lesson("placeholder")}.`;
    return denial(caller, "placeholder", {
      code: "OAH_EDIT_PLACEHOLDER",
      message,
      next: "Write the code out in full.",
    }, [path]);
  }
  return null;
}

/** Once for each session or subagent, at the first edit that hashline could have made. */
function pointOnce({ site, session, subagent }: Inside, applies: () => boolean): Ruling {
  const key = `${session}/${subagent ?? ""}`;
  // A worker cannot write the store, and its session is one call.
  const outbox = outboxOf(site);
  const mark = outbox && `${outbox}/pointed-${encodeURIComponent(subagent ?? "").slice(0, 100)}`;
  if ((mark ? exists(mark) : site.store.latest("hashline-pointed", key)) || !applies()) return {};
  if (mark) Deno.writeTextFileSync(mark, "");
  else site.store.append({ type: "hashline-pointed" }, { key });
  return { notes: [pointer.trim()] };
}

async function steerToHashline(caller: Inside, edits: FileEdit[]): Promise<Ruling> {
  const { site } = caller;
  const native = edits.filter(({ how }) => how === "whole" || how === "part");
  if (native.length === 0) return {};
  const mode = await hashlineMode(caller);
  const isLearnt = mode === "prefer" && isEnforced(site.store, "failed-edit");
  const isRequired = mode === "require" || isLearnt;
  const isText = ({ path }: FileEdit) => textToEdit(site, path) !== null;
  const next = mode === "off" ? "Edit only the lines that change." : pointer.trim();

  const guardsWrites = mode !== "off" || isEnforced(site.store, "overwrite");
  const overwritten = guardsWrites &&
    native.find((edit) => edit.how === "whole" && (isRequired || SOURCE.test(edit.path)) && isText(edit));
  if (overwritten) {
    const path = shownPath(site, overwritten.path);
    const message = `${path} exists, and writing it whole can lose code unseen${
      mode === "off" ? lesson("overwrite") : ""
    }.`;
    return denial(caller, "overwrite", { code: "OAH_USE_HASHLINE", message, next }, [path]);
  }
  if (mode === "off") return {};
  if (!isRequired) return pointOnce(caller, () => native.some(isText));
  const edited = native.find(isText);
  if (!edited) return {};
  const path = shownPath(site, edited.path);
  const message = `In this project, files such as ${path} are edited with hashline only${
    isLearnt ? lesson("failed-edit") : ""
  }.`;
  return denial(caller, "failed-edit", { code: "OAH_USE_HASHLINE", message, next }, [path]);
}

/** Codex fires no hook after a patch that fails, so the way on is given with the patch that is bound to. */
function doomedPatch(caller: Inside, edits: FileEdit[]): Ruling {
  // Codex forgives differences in spacing and punctuation.
  const bare = (text: string) => text.replace(/[^\w\n]/g, "");
  const doomed = caller.engine === "codex" && edits.find(({ how, path, removed }, index) => {
    const isFirst = edits.findIndex((each) => each.path === path) === index;
    const text = how === "part" && isFirst ? textToEdit(caller.site, path) : null;
    const lines = text === null ? null : new Set(bare(text).split("\n")).add("");
    return lines && bare(removed).split("\n").some((line) => !lines.has(line));
  });
  if (!doomed) return {};
  const path = shownPath(caller.site, doomed.path);
  const message = `A patch expects lines that ${path} does not have`;
  if (isEnforced(caller.site.store, "failed-edit")) {
    const deny = {
      code: "OAH_PATCH_STALE",
      message: `${message}${lesson("failed-edit")}.`,
      next: "Read the file again, and make the patch from what is there now.",
    } as const;
    return denial(caller, "failed-edit", deny, [path]);
  }
  noteMistake(caller, "failed-edit", `${message}.`, [path]);
  return { notes: [failedEdit.trim()] };
}

/** Before a tool that edits files. One path that is denied denies them all. */
export async function ruleOnEdits({ site, ...rest }: Caller, edits: FileEdit[]): Promise<Ruling> {
  if (!site) return {};
  if (edits.length > MAX_FILES) refuse("OAH_HOOK_UNCHECKED", `the patch names more than ${MAX_FILES} files`);
  const caller = { ...rest, site };
  const leases = leasesAt(site);
  // The hashline tools ask about the lease themselves.
  const paths = unique(edits.filter(({ how }) => how !== "hashline").map(({ path }) => path));
  const verdicts = paths.map((path) => ({ path, ...judgeWrite(site, path, leases) }));
  const refused = verdicts.filter(({ refusal }) => refusal);
  if (refused[0]?.refusal) {
    const shown = refused.map(({ path }) => shownPath(site, path));
    const details = shown.length > 1
      ? [`Nor may these be written: ${capped(shown.slice(1)).join(", ")}`]
      : [];
    return denial(caller, "outside-lease", { ...refused[0].refusal, details }, shown);
  }
  const ruling = enforcedPlaceholder(caller, edits) ?? await steerToHashline(caller, edits);
  if (ruling.deny) return ruling;
  const doomed = doomedPatch(caller, edits);
  if (doomed.deny) return doomed;
  if (leases.own.length > 0) noteAgent(caller);
  return {
    notes: [
      ...capped(verdicts.flatMap(({ warning }) => warning ?? []), 3),
      ...doomed.notes ?? [],
      ...ruling.notes ?? [],
    ],
  };
}
