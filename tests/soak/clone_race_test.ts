import { raceClones } from "../support/clones.ts";

Deno.test("eight clones race for one path through one remote, 25 times", () => raceClones(25));
