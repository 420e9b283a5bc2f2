import { does, step, teamWorld } from "../support/team.ts";
import { APPROVES, OAH } from "../support/world.ts";
import { interleaved, timeOnce } from "./measure.ts";
import { inside, verdict } from "./rows.ts";

export const BENCHES = {
  "team": async () => {
    await using worlds = new AsyncDisposableStack();
    const runOf = (length) => () => {
      const steps = Array.from({ length }, (_, n) => step(`s${n}`, { turns: [`sleep 2; ${does(`s${n}`)}`] }));
      const world = worlds.use(teamWorld(steps).script({ review: [APPROVES] }));
      return timeOnce([OAH, "run", "greet by name", "--yes", "--team", "8"], inside(world));
    };
    const [one, eight] = interleaved(5, [runOf(1), runOf(8)]);
    verdict(
      "team of 8, eight steps of 2 seconds",
      `${eight.toFixed(0)} ms ${(eight / one).toFixed(2)} x`,
      `<= 1.5 x one step (${one.toFixed(0)} ms)`,
      eight <= 1.5 * one,
    );
  },
};
