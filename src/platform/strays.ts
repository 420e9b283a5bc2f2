import { listFolder } from "./files.ts";

/** Every folder that holds one of these paths, but the top one. */
export function foldersOf(paths: string[]): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
      if (folders.size === folders.add(path.slice(0, end)).size) break;
    }
  }
  return folders;
}

/**
 * All that is in `tree` beside these files, their folders and what is `spared`. No link is followed, and no stray folder
 * is entered. One for which `isSound` does not hold is a stray too.
 */
export function straysIn(
  tree: string,
  paths: string[],
  { spared = [] as string[], isSound = (_folder: string): boolean => true } = {},
): string[] {
  const [files, isSpared, folders] = [new Set(paths), new Set(spared), foldersOf([...paths, ...spared])];
  const strays: string[] = [];
  const visit = (above: string) => {
    for (const { name, isDirectory } of listFolder(`${tree}/${above}`)) {
      const path = above + name;
      if (isSpared.has(path)) continue;
      if (isDirectory && folders.has(path) && isSound(`${tree}/${path}`)) visit(`${path}/`);
      else if (isDirectory || !files.has(path)) strays.push(path);
    }
  };
  visit("");
  return strays;
}
