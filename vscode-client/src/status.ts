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
}

export interface Label {
  text: string;
  tooltip: string;
  command: "tfkeys.showLog" | "tfkeys.restart" | "workbench.actions.view.problems";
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

const MAX_PROBLEMS = 5;

export function describe({ engines, roots, sites, undecided, modulesNotAnalysed, busy, problems = [] }: Status): Label {
  if (problems.length > 0) {
    const more = problems.length > MAX_PROBLEMS ? [`and ${problems.length - MAX_PROBLEMS} more`] : [];
    return {
      text: `$(warning) tfkeys: ${sites > 0 ? "not fully checked" : "not checked"}`,
      tooltip: [...problems.slice(0, MAX_PROBLEMS), ...more].join("\n"),
      command: "workbench.actions.view.problems",
      alarming: true,
    };
  }
  const skipped = modulesNotAnalysed > 0 ? [`${count(modulesNotAnalysed, "module")} not analysed`] : [];
  const engine = engines.length > 1 ? [count(engines.length, "engine")] : engines;
  const icon = busy ? "loading~spin" : skipped.length > 0 ? "warning" : "key";
  const summary = roots > 0 ? `: ${[...engine, count(sites, "site"), ...skipped].join(", ")}` : "";
  const details =
    roots > 0
      ? [
          `${count(roots, "root module")}, judged as ${engines.join(", ")}`,
          `${count(sites, "site")} (for_each, count) checked, ${undecided} undecided`,
          ...skipped,
        ]
      : [busy ? "Looking for root modules" : "No root modules found"];
  return { text: `$(${icon}) tfkeys${summary}`, tooltip: details.join("\n"), command: "tfkeys.showLog" };
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
