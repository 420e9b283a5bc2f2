import { entry } from "./entry.ts";

// deno-fmt-ignore
export const factory = {
  OAH_NOT_ON_GITHUB: entry(69, "The command needs a remote on GitHub.", "Add one with `git remote add origin URL`. For GitHub Enterprise Server, set GH_HOST."),
  OAH_FEEDBACK_UNREADABLE: entry(69, "GitHub did not give all of a pull request's checks and threads, or of the issues. That is never read as none.", "See to what GitHub says, or wait out its rate limit, then run the command again."),
  OAH_GITHUB_WRITE_FAILED: entry(69, "GitHub refused a comment, or to resolve a thread.", "Give gh's token write access to contents, issues and pull requests, then run the command again."),
  OAH_FIX_NO_PULL: entry(1, "The task has no open pull request to take findings from.", "oah pr"),
  OAH_FIX_CI_FAILED: entry(1, "A check has failed at the pull request's head.", 'Run the check again on GitHub, or: oah fix "what should change"'),
  OAH_FACTORY_LIMIT: entry(1, "The factory has corrected a pull request as often as it may.", "Reply `/oah more` on the issue, or: oah fix --from-pr"),
  OAH_FACTORY_INCOMPLETE: entry(69, "Something on this machine or at GitHub kept the factory from an issue.", "See to the cause that is named, then: oah factory"),
};
