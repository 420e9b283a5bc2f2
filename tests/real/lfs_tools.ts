import { join } from "node:path";
import { folderOf, fromConda, once, onPath } from "./tools.ts";

const LFS = ["git-lfs", "3.7.1"];

export const findLfs = () => onPath("git-lfs") ?? join(folderOf(...LFS), "bin/git-lfs");

export async function install() {
  if (!onPath("git-lfs")) await once(...LFS, fromConda(...LFS));
}
