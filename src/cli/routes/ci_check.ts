import { text, toggle, usersOnly } from "../../platform/flags.ts";
import { command } from "../spec.ts";

export const ciCheckRoutes = {
  check: command({
    brief: "Judge a change by its base's policy, gates and receipts",
    about:
      "On GitHub Actions the commits come from the job's event; elsewhere they are the default branch and HEAD. " +
      "It names the required checks, and waits for none.",
    flags: {
      base: text("sha", "The commit whose rules judge the change"),
      head: text("sha", "The commit to judge"),
      gates: usersOnly(
        "run a branch's checks unapproved",
        toggle("Also run the base's standing gates and the branch's own checks, unasked"),
      ),
    },
    load: async () => (await import("../commands/ci_check.ts")).check,
  }),
};
