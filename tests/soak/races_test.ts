import { raceForLeases } from "../support/lease_race.ts";

Deno.test("of sixteen processes that want one path, one wins, 50 times out of 50", () => raceForLeases(50));
