import { entry } from "./entry.ts";

// deno-fmt-ignore
export const receipts = {
  OAH_RECEIPT_NOT_PUBLISHED: entry(1, "The remote did not take the receipt into refs/notes/oah.", "See to what git reports, then: oah pr"),
  OAH_RECEIPT_TOO_LARGE: entry(1, "The receipt, or the note on its commit, is past a limit.", "Split the task, or make a new commit, then: oah pr"),
};
