import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test, type TestContext } from "node:test";
import { locateServer, type Places } from "../src/locate";
import { scratch, script } from "./scratch";

function computer(t: TestContext) {
  const top = scratch(t);
  const places: Places = {
    setting: "",
    searchPath: [`${top}/missing`, `${top}/bin`].join(path.delimiter),
    home: `${top}/home`,
    folders: [`${top}/first`, `${top}/second`],
    trusted: true,
    ownCopy: () => undefined,
  };
  return { top, locate: (changes: Partial<Places> = {}) => locateServer({ ...places, ...changes }) };
}

test("the setting comes before PATH, and PATH before the extension's own copy", (t) => {
  const { top, locate } = computer(t);
  const ownCopy = () => "own";
  assert.equal(locate(), undefined);
  assert.equal(locate({ ownCopy }), "own");
  const onPath = script(top, "bin/tfkeys");
  assert.equal(locate({ ownCopy }), onPath);
  const setting = script(top, "my tools/tfkeys");
  assert.equal(locate({ ownCopy, setting }), setting);
});

test("the setting may be a name, start with ~/ or be relative to any workspace folder", (t) => {
  const { top, locate } = computer(t);
  for (const [setting, file] of [
    ["tfkeys-next", "bin/tfkeys-next"],
    ["~/tools/tfkeys", "home/tools/tfkeys"],
    [".venv/bin/tfkeys", "second/.venv/bin/tfkeys"],
    ["${workspaceFolder}/tfkeys", "first/tfkeys"],
  ] as const) {
    const program = script(top, file);
    assert.equal(locate({ setting }), program);
  }
});

test("a setting that names no program is an error, even with tfkeys on PATH", (t) => {
  const { top, locate } = computer(t);
  script(top, "bin/tfkeys");
  fs.writeFileSync(`${top}/text`, "");
  for (const setting of [`${top}/gone`, `${top}/bin`, `${top}/text`, "./gone", "gone"]) {
    assert.throws(() => locate({ setting }), /tfkeys\.server\.path is ".+", which is not a program/);
  }
});

test("an untrusted workspace cannot supply the program through a relative setting", (t) => {
  const { top, locate } = computer(t);
  script(top, "first/.venv/bin/tfkeys");
  const onPath = script(top, "bin/tfkeys");
  assert.equal(locate({ setting: ".venv/bin/tfkeys", trusted: false }), onPath);
  assert.equal(locate({ setting: "${workspaceFolder}/.venv/bin/tfkeys", trusted: false }), onPath);
});

test("relative entries of PATH are skipped", (t) => {
  const { top, locate } = computer(t);
  script(top, "bin/tfkeys");
  assert.equal(locate({ searchPath: path.relative(".", `${top}/bin`) }), undefined);
});
