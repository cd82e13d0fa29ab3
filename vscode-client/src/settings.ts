// The tfkeys section of the settings, less what an untrusted workspace may not set.

/** The part of VS Code's WorkspaceConfiguration that is needed here. */
export interface Section {
  get(name: string): unknown;
  inspect(name: string): { defaultValue?: unknown; globalValue?: unknown } | undefined;
}

export const SERVER_SETTINGS = [
  "engine",
  "varFiles",
  "variables",
  "stateFile",
  "states",
  "notDeployed",
  "providerSchemas",
  "environments",
  "rules",
  "inlayHints",
];
export const PATH_SETTINGS = ["server.path", "varFiles", "stateFile", "states", "providerSchemas"];

export function serverSettings(section: Section, trusted: boolean): Record<string, unknown> {
  return Object.fromEntries(SERVER_SETTINGS.map((name) => [name, read(section, name, trusted)]));
}

export function serverPath(section: Section, trusted: boolean): string {
  const value = read(section, "server.path", trusted);
  return typeof value === "string" ? value.trim() : "";
}

// The manifest restricts the same settings, but by their full names; a workspace can also nest them in an object.
function read(section: Section, name: string, trusted: boolean): unknown {
  if (trusted || !PATH_SETTINGS.includes(name)) {
    return section.get(name);
  }
  const layers = section.inspect(name);
  return layers?.globalValue ?? layers?.defaultValue;
}
