// The files and folders beside a checkout that its code needs, and those that they need in turn.
import { basename, dirname, join, relative } from "pathe";
import type { Context } from "../../platform/context.ts";
import { ifReadable } from "../../platform/files.ts";
import { workFolder } from "../../platform/layout.ts";
import { homeFolder, isWithin } from "../../platform/paths.ts";
import { realPath } from "../../platform/site.ts";
import { entriesIn, Folder, isThere, PROSE, type Reach, reachesOfLoose, textAt } from "./reach.ts";

/** Paths that climb further are mostly those with which tests try to break out. */
const MAX_LEVELS = 3;
/** Of one sibling, from its top down. Manifests are among the first. */
const MAX_READ_FILES = 2000;
/** A build in the worktree must neither read the checkout's output nor write over it. */
const OUTPUT = /^(_?build|dist|out|output|target|obj|te?mp|coverage|node_modules|venv)$/i;
const OUTPUT_MARKS = ["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"];
const SYSTEM = /^(\w:)?\/(bin|boot|dev|etc|home|lib\w*|opt|proc|root|run|s?bin|sys|usr|var|Users|Windows)$/;

export interface Sibling {
  /** The user's own. */
  path: string;
  /** It names the checkout, itself or through another sibling. */
  leadsBack: boolean;
}

export interface Surroundings {
  checkout: string;
  /** How many folders above the checkout are climbed to reach the siblings. */
  levels: number;
  siblings: Sibling[];
}

const holds = (folder: string, path: string): boolean => isWithin(folder.replace(/\/$/, ""), path);

export const isMarkedOutput = (folder: string): boolean =>
  OUTPUT_MARKS.some((name) => isThere(`${folder}/${name}`));

/** The whole path, and not the start of a longer name. */
export const patternFor = (path: string): RegExp => new RegExp(`${RegExp.escape(path)}(?![\\w.-])`, "g");

/** The links among installed packages, by which Node finds a `file:` dependency or one of `npm link`. */
function packageLinks(folder: string): string[] {
  return entriesIn(folder).flatMap(({ name, isSymlink }) =>
    name.startsWith("@") ? packageLinks(`${folder}/${name}`) : isSymlink ? `${folder}/${name}` : []
  );
}

/** A sibling's own files and links, the nearest to its top first. */
function filesOf(root: string): { files: string[]; links: string[] } {
  const [files, links, folders] = [[], [], [root]] as [string[], string[], string[]];
  for (const folder of folders) {
    if (files.length >= MAX_READ_FILES) break;
    for (const { name, isDirectory, isSymlink } of entriesIn(folder)) {
      const path = `${folder}/${name}`;
      if (isSymlink) links.push(path);
      if (name === "node_modules") links.push(...packageLinks(path));
      else if (!isDirectory) files.push(path);
      else if (!name.startsWith(".") && !OUTPUT.test(name) && !isMarkedOutput(path)) folders.push(path);
    }
  }
  // A linked worktree's `.git` names the repository.
  const isRead = (path: string) => !PROSE.test(path) && basename(path) !== ".git";
  return { files: files.filter(isRead).slice(0, MAX_READ_FILES), links };
}

/** What a sibling names outside itself, and whether it has the checkout's full path or a link to it. */
function look(path: string, checkout: string): { reaches: Reach[]; namesCheckout: boolean } {
  const full = patternFor(checkout);
  if (!Deno.statSync(path).isDirectory) {
    const text = textAt(realPath(path));
    return { reaches: reachesOfLoose(path, text), namesCheckout: text.search(full) >= 0 };
  }
  const [folder, { files, links }] = [new Folder(path), filesOf(path)];
  let namesCheckout = links.some((link) => holds(checkout, ifReadable(() => realPath(link)) ?? ""));
  const reaches = files.flatMap((file) => {
    const text = textAt(file);
    namesCheckout ||= text.search(full) >= 0;
    return folder.reachesOf(relative(path, file), text);
  });
  return { reaches, namesCheckout };
}

/** Go looks for its workspace in the folders above, where nothing in the project names it. */
function workspaceAbove(checkout: string, ancestors: string[]): Reach[] {
  const from = [checkout, ...ancestors].find((folder) => isThere(join(folder, "go.work")));
  if (from === undefined || from === checkout) return [];
  const file = join(from, "go.work");
  const isMember = reachesOfLoose(file, textAt(file)).some((each) =>
    holds(checkout, join(each.from, each.down))
  );
  return isMember ? [{ from, down: "go.work" }, { from, down: "go.work.sum" }] : [];
}

/** `named` is what the project itself names. */
export function findSiblings(
  machine: Pick<Context, "env" | "platform">,
  checkout: string,
  named: Reach[],
): Surroundings {
  const ancestors: string[] = [];
  const home = ifReadable(() => realPath(homeFolder(machine.env)));
  for (let folder = checkout; ancestors.length < MAX_LEVELS && folder !== home;) {
    if (dirname(folder) === folder) break;
    ancestors.push(folder = dirname(folder));
  }
  const work = realPath(workFolder(machine));
  const isFit = (path: string): boolean => {
    const info = ifReadable(() => Deno.statSync(path));
    if (!info?.isDirectory) return info?.isFile === true;
    const name = basename(path);
    const isOutput = !isThere(`${path}/.git`) && (OUTPUT.test(name) || isMarkedOutput(path));
    return !isOutput && !name.startsWith(".") && !SYSTEM.test(path) && !holds(path, work);
  };

  let levels = 0;
  /** For each sibling, those that it names. The checkout may be among them. */
  const needs = new Map<string, Set<string>>();
  const follow = ({ from, down }: Reach): string[] => {
    const target = join(from, down);
    const shared = ancestors.find((folder) => folder !== target && holds(folder, target));
    if (!ancestors.includes(from) || shared === undefined) return [];
    const entry = join(shared, relative(shared, target).split("/", 1)[0]!);
    if (entry !== checkout && !needs.has(entry)) {
      if (holds(entry, checkout) || !isFit(entry)) return [];
      const { reaches, namesCheckout } = look(entry, checkout);
      const needed = new Set(namesCheckout ? [checkout] : []);
      needs.set(entry, needed);
      for (const other of reaches.flatMap(follow)) needed.add(other);
    }
    levels = Math.max(levels, ancestors.indexOf(from) + 1);
    return [entry];
  };
  for (const reach of [...named, ...workspaceAbove(checkout, ancestors)]) follow(reach);

  const back = new Set([checkout]);
  for (const known of back) for (const [path, needed] of needs) if (needed.has(known)) back.add(path);
  return {
    checkout,
    levels,
    siblings: [...needs.keys()].map((path) => ({ path, leadsBack: back.has(path) })),
  };
}

/** The end of the checkout's path, which a worktree repeats so that `..` leads to the same names. */
export const innerPath = ({ checkout, levels }: Surroundings): string =>
  levels === 0 ? "" : `/${checkout.split("/").slice(-levels).join("/")}`;
