import { checked, type Refusal } from "../platform/errors.ts";
import { nextOf } from "../platform/result.ts";

/** Only what is required can fail `oah doctor`. */
export type Need = "required" | "recommended" | "optional";

export interface DoctorFinding {
  name: string;
  need: Need;
  ok: boolean;
  detail: string;
  version?: string;
  fix?: string;
  /** The maker's command for a tool that is missing. */
  install?: string;
}

export const refusedAs = (name: string, need: Need, refusal: Refusal): DoctorFinding => (
  { name, need, ok: false, detail: refusal.message, fix: nextOf({ refusal })! }
);

/** What `look` says, or the refusal that it meets. */
export async function examine(
  name: string,
  need: Need,
  look: () => string | Promise<string>,
): Promise<DoctorFinding> {
  const { value, problem } = await checked(look);
  return problem ? refusedAs(name, need, problem) : { name, need, ok: true, detail: value };
}
