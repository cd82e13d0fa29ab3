import assert from "node:assert/strict";
import { test } from "node:test";
import { describe, type Status } from "../src/status";

const clean: Status = { engines: ["tofu-1.11"], roots: 1, sites: 1, undecided: 0, modulesNotAnalysed: 0, busy: false };

const cases: [Partial<Status>, string][] = [
  [{}, "$(key) tfkeys: tofu-1.11, 1 site"],
  [{ sites: 7, modulesNotAnalysed: 2 }, "$(warning) tfkeys: tofu-1.11, 7 sites, 2 modules not analysed"],
  [{ engines: ["tofu-1.11", "terraform-1.9"] }, "$(key) tfkeys: 2 engines, 1 site"],
  [{ engines: [], roots: 0, sites: 0, busy: true }, "$(loading~spin) tfkeys"],
];
for (const [changes, text] of cases) {
  test(text, () => assert.equal(describe({ ...clean, ...changes }).text, text));
}

test("the tooltip names every engine and counts the undecided sites", () => {
  assert.equal(
    describe({ ...clean, engines: ["tofu-1.11", "terraform-1.9"], roots: 2, sites: 9, undecided: 3 }).tooltip,
    "2 root modules, judged as tofu-1.11, terraform-1.9\n9 sites (for_each, count) checked, 3 undecided",
  );
});

test("a mistake in the settings replaces the counts, and leads to the problems", () => {
  const problems = ["a", "b", "c", "d", "e", "f", "g"];
  assert.deepEqual(describe({ ...clean, sites: 0, problems }), {
    text: "$(warning) tfkeys: not checked",
    tooltip: "a\nb\nc\nd\ne\nand 2 more",
    command: "workbench.actions.view.problems",
    alarming: true,
  });
  assert.equal(describe({ ...clean, problems }).text, "$(warning) tfkeys: not fully checked");
});
