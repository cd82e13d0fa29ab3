"""Holds the examples that end each command's `--help`, each as a purpose and a command line."""

EXAMPLES = {
    "check": [
        ("Check every root module under the working directory", "tfkeys check"),
        ("Check one root with production's inputs", "tfkeys check live/app --var-file prod.tfvars"),
        ("Report only what a branch makes fail, taking main as deployed", "tfkeys check --base main"),
    ],
    "fix": [
        ("See what would change, and write nothing", "tfkeys fix --unsafe --diff --not-deployed"),
        ("Give a deployed root static keys, with the moved blocks that it needs", "tfkeys fix --unsafe --pull-state"),
    ],
    "list": [("List the instances that production would have", "tfkeys list live/app --var-file prod.tfvars")],
    "diff": [
        ("See what your uncommitted edits would destroy", "tfkeys diff"),
        ("Write the moved blocks that a branch needs", "tfkeys diff --base main --write-moved"),
    ],
    "eval": [("Print a local value as each environment has it", "tfkeys eval local.subnets live/app")],
    "explain": [
        ("Follow a finding from its cause to the line that fails", "tfkeys explain main.tf:20"),
        ("Read the page of a rule", "tfkeys explain unknown-for-each"),
    ],
    "inputs": [
        ("See which inputs make a caller's plan fail if they are ids", "tfkeys inputs modules/network"),
        ("Add an input beside one, which takes ids too", "tfkeys inputs modules/network --fix subnet_ids"),
    ],
    "get": [
        ("Fetch the remote modules that no root has installed", "tfkeys get"),
        ("Also fetch the releases that main calls, so that diff can compare them", "tfkeys get --base main"),
    ],
    "init": [("Write .tfkeys.toml in the working directory", "tfkeys init")],
    "serve": [("The command to give an editor that speaks the Language Server Protocol", "tfkeys serve")],
}


def examples_of(command: str) -> str:
    return "examples:\n" + "\n\n".join(f"  {purpose}:\n    {example}" for purpose, example in EXAMPLES[command])
