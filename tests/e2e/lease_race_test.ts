import { raceForLeases } from "../support/lease_race.ts";

Deno.test("claim races: of sixteen processes that want one path, one wins", () => raceForLeases(2));
