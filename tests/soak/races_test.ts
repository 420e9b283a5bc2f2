import { raceClones } from "../support/clones.ts";
import { raceForLeases } from "../support/lease_race.ts";

Deno.test("eight clones race for one path through one remote, 25 times", () => raceClones(25));

Deno.test("of sixteen processes that want one path, one wins, 50 times out of 50", () => raceForLeases(50));
