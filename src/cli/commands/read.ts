import { type LinePage, readFile } from "../../hashline/read.ts";
import { refuse } from "../../platform/errors.ts";
import { checkoutsAround, realPath } from "../../platform/site.ts";
import type { QuietCaller, Result } from "../terminal/result.ts";

export function read({ cwd, env }: QuietCaller, { offset, limit }: LinePage, [path]: string[]): Result {
  const checkout = checkoutsAround(realPath(cwd)).next().value ??
    refuse("OAH_NOT_A_REPO", `${cwd} is not inside a git checkout.`);
  return readFile({ ...checkout, cwd, env }, path!, { offset, limit });
}
