import { bytesOfTwoReviews } from "./fixtures.ts";
import { verdict } from "./rows.ts";

export const BENCHES = {
  "review": async () => {
    const [first, second] = await bytesOfTwoReviews();
    verdict(
      "second review, one line of 1,000 corrected",
      `${second} B ${(second / first).toFixed(2)} x`,
      `<= 0.2 x the first (${first} B)`,
      second <= 0.2 * first,
    );
  },
};
