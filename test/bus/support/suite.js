import { beforeEach, describe } from "vitest";
import { requireTools } from "../../support/tools.js";
import { testForking } from "./forking.js";
import { testForwarding } from "./forwarding.js";
import { testFrozenRings } from "./frozen.js";
import { testLifecycle } from "./lifecycle.js";
import { testOpening } from "./opening.js";
import { TOOLS } from "./programs.js";
import { testReplacing } from "./replacing.js";
import { testConsumers, testProducers } from "./sharing.js";
import { testStarting } from "./starting.js";
import { testUpgrades } from "./upgrades.js";

/** Everything that the ends of layoutgen's own format must do alike in each language. */
export function testEnds(language) {
  beforeEach((context) => requireTools(context, ...TOOLS[language]));
  describe("opening", () => testOpening(language));
  describe("lifecycle", () => testLifecycle(language));
  describe("starting and ending", () => testStarting(language));
  describe("named consumers", () => testConsumers(language));
  describe("many producers", () => testProducers(language));
  describe("upgrades", () => testUpgrades(language));
  describe("replacing a ring with records unread", () => testReplacing(language));
  describe("frozen rings", () => testFrozenRings(language));
  if (language === "Node") return;
  describe("forking", () => testForking(language));
  describe("publishing encoded bytes", () => testForwarding(language));
}
