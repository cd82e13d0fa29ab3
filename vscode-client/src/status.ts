// What the status bar says.

/** The server's tfkeys/status notification. */
export interface Status {
  engines: string[];
  roots: number;
  sites: number;
  undecided: number;
  modulesNotAnalysed: number;
  busy: boolean;
  /** Mistakes in the settings, and roots that could not be checked. An older server leaves it out. */
  problems?: string[];
  /** A sentence for each part of the code that was not analysed. */
  notAnalysed?: string[];
  /** The names of all the environments and Terragrunt units, and of those that are being checked. */
  environments?: string[];
  checkedEnvironments?: string[];
}

export interface Label {
  text: string;
  tooltip: string;
  command: "tfkeys.showLog" | "tfkeys.restart" | "tfkeys.chooseEnvironments" | "workbench.actions.view.problems";
  /** Whether to colour it, since "No Problems" beside it may mislead. */
  alarming?: boolean;
}

export const STARTING: Label = {
  text: "$(loading~spin) tfkeys",
  tooltip: "The tfkeys server is starting.",
  command: "tfkeys.showLog",
};
export const NOT_INSTALLED: Label = {
  text: "$(warning) tfkeys: no server",
  tooltip: "Nothing is being checked. Click to install the tfkeys server.",
  command: "tfkeys.restart",
  alarming: true,
};
export const INSTALLING: Label = {
  text: "$(loading~spin) tfkeys: installing",
  tooltip: "The tfkeys server is being installed. Click for the log.",
  command: "tfkeys.showLog",
};
export const STOPPED: Label = {
  text: "$(error) tfkeys: stopped",
  tooltip: "Nothing is being checked. Click to start the tfkeys server again.",
  command: "tfkeys.restart",
  alarming: true,
};

const MAX_LINES = 5;
const MAX_NAMES = 3;

export function describe(status: Status): Label {
  const { engines, roots, sites, undecided, busy, problems = [], notAnalysed = [] } = status;
  const { environments = [], checkedEnvironments: checked = [] } = status;
  if (problems.length > 0) {
    return {
      text: `$(warning) tfkeys: ${sites > 0 ? "not fully checked" : "not checked"}`,
      tooltip: firstOf(problems, MAX_LINES).join("\n"),
      command: "workbench.actions.view.problems",
      alarming: true,
    };
  }
  if (roots === 0) {
    const tooltip = busy ? "Looking for root modules." : "There are no root modules in this workspace.";
    return { text: `$(${busy ? "loading~spin" : "key"}) tfkeys`, tooltip, command: "tfkeys.showLog" };
  }
  const leftOut = environments.filter((name) => !checked.includes(name));
  const alarming = leftOut.length > 0 || notAnalysed.length > 0;
  const summary = [
    ...(environments.length > 0 ? [whichEnvironments(checked, environments)] : []),
    ...(engines.length > 1 ? [count(engines.length, "engine")] : engines),
    ...(notAnalysed.length > 0 ? [`${count(notAnalysed.length, "part")} not analysed`] : []),
  ];
  const details = [
    ...(leftOut.length > 0 ? [`These environments are not checked: ${firstOf(leftOut, MAX_NAMES).join(", ")}.`] : []),
    ...firstOf(notAnalysed, MAX_LINES),
    `Checked ${count(sites, "for_each and count argument")} in ${count(roots, "root module")}, as ${engines.join(", ")}.`,
    ...(undecided > 0 ? [`For ${undecided} of them, the result depends on a value that tfkeys does not have.`] : []),
    ...(environments.length > 0 ? ["Click to choose the environments."] : []),
  ];
  const otherwise = notAnalysed.length > 0 ? "workbench.actions.view.problems" : "tfkeys.showLog";
  return {
    text: `$(${busy ? "loading~spin" : alarming ? "warning" : "key"}) tfkeys: ${summary.join(" · ")}`,
    tooltip: details.join("\n"),
    command: environments.length > 0 ? "tfkeys.chooseEnvironments" : otherwise,
    alarming,
  };
}

function whichEnvironments(checked: string[], all: string[]): string {
  // The status bar would draw `$(name)` as an icon.
  const names = checked.length <= MAX_NAMES ? checked.join(", ").replaceAll("$(", "\\$(") : "";
  if (checked.length === all.length) {
    return names || `all ${all.length} environments`;
  }
  const share = `${checked.length} of ${count(all.length, "environment")}`;
  return names ? `only ${names} (${share})` : `only ${share}`;
}

function firstOf(items: string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items;
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
