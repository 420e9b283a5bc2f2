import { entry } from "./entry.ts";

// deno-fmt-ignore
export const pulls = {
  OAH_PR_OPENED: entry(0, "The branch is pushed, and its pull request is open.", "oah land --wait"),
  OAH_PR_UPDATED: entry(0, "The pull request has the task's head and summary.", "oah land --wait"),
  OAH_PR_CONFIRM_REQUIRED: entry(1, "There is no terminal to ask on before the push.", "oah pr --yes"),
  OAH_PR_CANCELLED: entry(1, "You did not say yes.", "oah pr"),
  OAH_PR_UNAVAILABLE: entry(69, "The remote is not on GitHub, or gh is missing or signed out.", "oah doctor"),
  OAH_PR_FAILED: entry(1, "GitHub refused the pull request, or could not be read.", "See to what GitHub reports, then: oah pr"),
  OAH_PR_DIVERGED: entry(1, "The task's branch on the remote has commits that the task does not.", "oah resume"),
  OAH_PR_TEXT_WITHHELD: entry(0, "A possible secret was left out of the pull request's summary.", "If it is a real one, revoke it."),
  OAH_PUSH_WORKFLOWS_REFUSED: entry(1, "The change is to .github/workflows, and the token that git pushes with may not change that. A factory on Actions needs OAH_FACTORY_TOKEN with write access to workflows.", "Give the token that right, then run the command again. For gh's own sign-in: gh auth refresh --scopes workflow"),
  OAH_LAND_PULL_REQUIRED: entry(1, "The target takes only pull requests, and none is open at this commit.", "oah pr, or: oah land --push"),
  OAH_LAND_APPROVAL_REQUIRED: entry(1, "The pull request lacks an approval, or has changes requested or open threads.", "Ask its reviewers, then: oah land"),
  OAH_LAND_MERGE_QUEUE: entry(1, "The target has a merge queue, which oah does not add to.", "gh pr merge, and once it is merged: oah land"),
  OAH_LAND_MERGE_REFUSED: entry(1, "GitHub will not merge the pull request, or could not be read.", "See to what GitHub reports, then: oah land"),
  OAH_LAND_TREE_MISMATCH: entry(1, "oah merged the pull request, and the result is not the reviewed tree.", "Compare the two with git diff, and check the target."),
  OAH_LAND_LANDED_DIFFERENTLY: entry(0, "The pull request was merged, but not as it was reviewed.", "Compare the two with git diff."),
};
