import { type Page, readFile } from "../../hashline/read.ts";
import { refuse } from "../../platform/errors.ts";
import { checkoutsAround, realPath } from "../../platform/site.ts";
import type { Handler } from "../result.ts";

export const read: Handler<Page> = ({ cwd, env }, { offset, limit }, [path]) => {
  const checkout = checkoutsAround(realPath(cwd)).next().value ??
    refuse("OAH_NOT_A_REPO", `${cwd} is not inside a git checkout.`);
  return readFile({ ...checkout, cwd, env }, path!, { offset, limit });
};
