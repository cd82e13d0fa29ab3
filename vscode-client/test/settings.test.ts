import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../package.json";
import { PATH_SETTINGS, type Section, SERVER_SETTINGS, serverPath, serverSettings } from "../src/settings";

const declared: Record<string, { default: unknown }> = manifest.contributes.configuration.properties;
const fullName = (name: string) => `tfkeys.${name}`;

function section(user: Record<string, unknown>, workspace: Record<string, unknown>): Section {
  return {
    get: (name) => workspace[name] ?? user[name] ?? declared[fullName(name)]?.default,
    inspect: (name) => ({ defaultValue: declared[fullName(name)]?.default, globalValue: user[name] }),
  };
}

const layered = section(
  { varFiles: ["mine.tfvars"] },
  {
    "server.path": "/theirs",
    varFiles: ["theirs.tfvars"],
    stateFile: "theirs.tfstate",
    providerSchemas: ["theirs.json"],
    engine: "tofu-1.11",
  },
);

test("a trusted workspace's paths apply", () => {
  const { varFiles, stateFile, providerSchemas } = serverSettings(layered, true);
  assert.deepEqual([varFiles, stateFile, providerSchemas], [["theirs.tfvars"], "theirs.tfstate", ["theirs.json"]]);
  assert.equal(serverPath(layered, true), "/theirs");
});

test("an untrusted workspace's paths give way to the user's, and its other settings apply", () => {
  const { varFiles, stateFile, providerSchemas, engine } = serverSettings(layered, false);
  assert.deepEqual([varFiles, stateFile, providerSchemas, engine], [["mine.tfvars"], "", [], "tofu-1.11"]);
  assert.equal(serverPath(layered, false), "");
});

test("the manifest declares and restricts the same settings as the code", () => {
  assert.deepEqual(Object.keys(declared), [...SERVER_SETTINGS, "server.path"].map(fullName));
  assert.deepEqual(manifest.capabilities.untrustedWorkspaces.restrictedConfigurations, PATH_SETTINGS.map(fullName));
});
