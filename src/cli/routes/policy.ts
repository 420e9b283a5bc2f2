import { group } from "../spec.ts";
import { ciCheckRoutes } from "./ci_check.ts";

export const policyRoutes: Record<never, never> = Object.keys(ciCheckRoutes).length === 0 ? {} : {
  ci: group("Hold every change to the policy on GitHub", { ...ciCheckRoutes }),
};
