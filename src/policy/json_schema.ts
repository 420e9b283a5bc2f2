import { toJsonSchema } from "@valibot/to-json-schema";
import { policySchema } from "./policy.ts";

/** For editors. That each tier of mergePolicy exists is beyond it, and is left to `parsePolicy`. */
export const policyJsonSchema = (): object =>
  toJsonSchema(policySchema, { errorMode: "ignore", typeMode: "input" });
