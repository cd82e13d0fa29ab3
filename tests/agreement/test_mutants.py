"""The parts of the mutation tester that need no engine."""

from random import Random

import pytest

from support import check
from tools.differential.mutants.mutations import Mutant, mutant_of
from tools.differential.mutants.seeds import load_seeds
from tools.differential.mutants.verdicts import Complaint, Trial, Verdict, verdict_of

SEEDS = [pytest.param(seed, id=seed.name) for seed in load_seeds()]
TWO_BLOCKS = Mutant("seed", {"main.tf": "locals {\n  a = 1\n}\nlocals {\n  b = 1\n}\n"}, "main.tf")
IN_FIRST, IN_SECOND = Complaint("main.tf", 2, "Unsupported argument"), Complaint("main.tf", 5, "Unsupported argument")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_seed_has_no_finding(tmp_path, seed):
    check(tmp_path, "".join(f"-- {path} --\n{text}" for path, text in seed.files.items()))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mutant_differs_from_its_seed_in_one_file(seed):
    for number in range(30):
        mutant = mutant_of(seed.name, seed.files, Random(number))
        assert mutant == mutant_of(seed.name, seed.files, Random(number))
        assert [path for path in seed.files if mutant.files[path] != seed.files[path]] == [mutant.changed]


@pytest.mark.parametrize(
    ("in_validation", "in_plan", "reported", "verdict"),
    [
        ([], [], [], Verdict.VALID),
        ([IN_FIRST], [], [IN_FIRST._replace(line=1)], Verdict.FOUND),
        ([IN_FIRST], [], [], Verdict.MISSED),
        ([IN_FIRST], [], [IN_SECOND], Verdict.MISSED),
        ([], [IN_FIRST], [IN_FIRST], Verdict.FOUND_EARLY),
        ([], [IN_SECOND], [IN_FIRST], Verdict.FALSE_ERROR),
        ([], [], [IN_FIRST], Verdict.FALSE_ERROR),
        ([Complaint("main.tf", 2, "invalid CIDR address", True)], [], [], Verdict.OUT_OF_SCOPE),
        ([Complaint("main.tf", 2, "Value for unconfigurable attribute", True)], [], [], Verdict.MISSED),
    ],
)
def test_verdicts(in_validation, in_plan, reported, verdict):
    assert verdict_of(Trial(TWO_BLOCKS, in_validation, in_plan, reported)) is verdict
