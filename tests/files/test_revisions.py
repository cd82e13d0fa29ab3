"""Reading a revision, on repositories that git itself made."""

import os
import shutil

import pytest
from dulwich.objects import Blob, Tree
from dulwich.repo import Repo

from history import commit, git
from support import write
from tfkeys.files import revisions
from tfkeys.files.disk import InputError
from tfkeys.files.revisions import Revision


def differing(folder, name="HEAD"):
    texts = Revision(str(folder), name).differences().texts
    return {os.path.relpath(path, folder): text for path, text in texts.items()}


@pytest.fixture
def repository(tmp_path):
    top = tmp_path / "repository"
    commit(top, "one\n-- data/zones.yaml --\n- a\n-- .gitignore --\nsecret.tfvars\nbuild/\n")
    git(top, "tag", "-a", "v1", "-m", "first")
    git(top, "branch", "old")
    commit(top, "two\n")
    return top


def test_changed_removed_and_added_files(repository):
    assert differing(repository) == {}
    write(repository, "six\n-- new/main.tf --\nnew\n")
    shutil.rmtree(repository / "data")
    assert differing(repository) == {"main.tf": "two\n", "data/zones.yaml": "- a\n", "new/main.tf": None}


def test_what_is_in_no_revision_is_no_difference(repository):
    write(
        repository,
        "-- secret.tfvars --\n-- build/main.tf --\n-- .terraform/modules/m/main.tf --\n-- terraform.tfstate --\n",
    )
    commit(repository / "other", "x")
    assert differing(repository) == {}
    git(repository, "add", "--force", "secret.tfvars")
    assert differing(repository) == {"secret.tfvars": None}


@pytest.mark.parametrize("packed", [False, True])
def test_names_of_a_revision(repository, packed):
    if packed:
        git(repository, "gc", "--quiet")
    first, second = git(repository, "rev-parse", "HEAD~1", "HEAD").split()
    for name in ("HEAD~1", "HEAD^", "@~", "old", "refs/heads/old", "v1", "v1^{}", first, first[:7], second[:7] + "~1"):
        assert differing(repository, name) == {"main.tf": "one\n"}, name


@pytest.mark.parametrize("ref_format", ["files", "reftable"])
def test_a_name_gives_the_commit_that_git_gives(repository, tmp_path, ref_format):
    # A git before 2.47 ignores the setting, and makes the same repository twice.
    commit(repository, "three\n")
    git(tmp_path, "-c", f"init.defaultRefFormat={ref_format}", "clone", repository, "clone")
    clone = tmp_path / "clone"
    git(clone, "fetch")
    git(clone, "branch", "été", "HEAD~1")
    git(clone, "branch", "config", "HEAD~2")
    git(clone, "update-ref", "ORIG_HEAD", "HEAD~1")
    commit(clone, "four\n")
    names = ["@{u}", "main@{upstream}~1", "FETCH_HEAD", "ORIG_HEAD", "v1^{commit}", "été", "été^", "origin", "config"]
    names += ["HEAD^0", "HEAD~2^", git(clone, "describe", "HEAD~1").strip()]
    for name in names + (["@{1}", "main@{1}"] if ref_format == "files" else []):
        assert Revision(str(clone), name).commit_id == git(clone, "rev-parse", f"{name}^{{commit}}").strip(), name


def test_a_replaced_commit_has_the_parents_that_git_gives_it(repository):
    commit(repository, "three\n")
    git(repository, "replace", "--graft", "HEAD", "HEAD~2")
    assert differing(repository, "HEAD~1") == {"main.tf": "one\n"}
    assert Revision(str(repository), "HEAD").commit_id == git(repository, "rev-parse", "HEAD").strip()


def test_three_dots_give_the_commit_at_which_the_branch_left(repository):
    git(repository, "switch", "old")
    commit(repository, "branch\n")
    assert differing(repository, "main...HEAD") == differing(repository, "main...") == {"main.tf": "one\n"}
    assert differing(repository, "main..old") == {"main.tf": "two\n"}
    with pytest.raises(InputError, match=r"main is not checked out.*give old\.\.\.HEAD"):
        differing(repository, "old...main")
    with pytest.raises(InputError, match="old has no upstream branch"):
        differing(repository, "@{u}")


def test_a_worktree_has_its_own_head(repository, tmp_path):
    git(repository, "worktree", "add", tmp_path / "second", "old")
    assert differing(tmp_path / "second") == {}
    assert differing(tmp_path / "second", "main") == {"main.tf": "two\n"}


def test_messages(repository, tmp_path):
    git(tmp_path, "clone", "--depth=1", f"file://{repository}", "shallow")
    git(tmp_path, "clone", repository, "full")
    git(tmp_path, "init", "empty")
    (tmp_path / "broken" / ".git").mkdir(parents=True)
    for folder, name, message in [
        (repository, "nope", "there is no revision nope"),
        (repository, "HEAD~9", "there is no revision HEAD~9"),
        (repository, "HEAD:main.tf", "there is no revision"),
        (tmp_path / "shallow", "HEAD~1", "shallow clone.*fetch-depth: 0"),
        (tmp_path / "full", "old", "did you mean origin/old"),
        (tmp_path / "empty", "HEAD", "no commit"),
        (tmp_path / "broken", "HEAD", "cannot read HEAD"),
        (tmp_path, "HEAD", "not in a git repository"),
    ]:
        with pytest.raises(InputError, match=message):
            Revision(str(folder), name)


def test_line_endings_are_those_of_the_checkout(repository):
    (repository / "main.tf").write_bytes(b"two\r\n")
    assert differing(repository) == {}
    assert differing(repository, "old") == {"main.tf": "one\r\n"}


def test_a_sparse_checkout_removes_nothing(repository):
    git(repository, "sparse-checkout", "set", "elsewhere")
    assert not (repository / "data").exists()
    assert differing(repository) == {}


def test_a_link_that_changed_gives_its_earlier_target(repository):
    (repository / "link.tf").symlink_to("main.tf")
    (repository / "outside.tf").symlink_to("../outside")
    (repository.parent / "outside").write_text("private")
    commit(repository)
    assert differing(repository) == {}
    (repository / "link.tf").unlink()
    (repository / "outside.tf").unlink()
    assert differing(repository) == {"link.tf": "two\n"}
    assert list(Revision(str(repository), "HEAD").differences().unread) == [str(repository / "outside.tf")]


def test_a_submodule_is_compared_with_its_recorded_commit(repository):
    commit(repository / "vendor", "before\n")
    commit(repository)
    commit(repository / "vendor", "after\n")
    assert differing(repository) == {"vendor/main.tf": "before\n"}


def commit_tree(repository, make):
    with Repo(str(repository)) as opened:
        tree = make(opened.object_store)
    return git(repository, "commit-tree", "-m", "made", tree.decode()).strip()


def tree_of(store, entries):
    tree = Tree()
    for name, (mode, id_) in entries.items():
        tree.add(name, mode, id_)
    store.add_object(tree)
    return tree.id


def test_a_path_in_history_stays_in_the_repository(repository):
    def make(store):
        store.add_object(blob := Blob.from_string(b"x"))
        inner = tree_of(store, {b"main.tf": (0o100644, blob.id)})
        return tree_of(store, {b"..": (0o40000, inner), b".git": (0o40000, inner), b"kept": (0o40000, inner)})

    assert [name for name, text in differing(repository, commit_tree(repository, make)).items() if text] == [
        "kept/main.tf"
    ]


def test_trees_that_multiply_are_refused(repository, monkeypatch):
    def make(store):
        tree = tree_of(store, {})
        for _ in range(10):
            tree = tree_of(store, {b"a": (0o40000, tree), b"b": (0o40000, tree)})
        return tree

    monkeypatch.setattr(revisions, "MAX_ENTRIES", 100)
    with pytest.raises(InputError, match="more than 100 files"):
        differing(repository, commit_tree(repository, make))


def test_a_partial_clone_fetches_nothing(repository, tmp_path):
    ran, clone = tmp_path / "ran", tmp_path / "partial"
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", f"file://{repository}", clone)
    git(clone, "config", "remote.origin.uploadpack", f"touch {ran}; git-upload-pack")
    with pytest.raises(InputError, match=r"main\.tf: this partial clone does not have it"):
        differing(clone, "HEAD~1")
    assert not ran.exists()
    git(clone, "diff", "HEAD~1")
    assert ran.exists()
    assert differing(clone, "HEAD~1") == {"main.tf": "one\n"}


def test_a_reftable_of_several_blocks_with_a_linked_worktree(tmp_path):
    top = tmp_path / "repository"
    git(tmp_path, "-c", "init.defaultRefFormat=reftable", "init", top)
    if not (top / ".git" / "reftable").exists():
        pytest.skip("this git cannot make a reftable")
    commit(top, "one\n")
    git(top, "tag", "-a", "v1", "-m", "first")
    for number in range(40):
        git(top, "branch", f"{number}-{'long' * 50}")
    commit(top, "two\n")
    git(top, "pack-refs", "--all")
    git(top, "branch", "--delete", f"7-{'long' * 50}")
    git(top, "worktree", "add", "--detach", tmp_path / "second", "v1")
    assert differing(top, "v1") == differing(top, f"9-{'long' * 50}") == {"main.tf": "one\n"}
    assert differing(top) == differing(tmp_path / "second") == {}
    with pytest.raises(InputError, match="there is no revision 7-"):
        differing(top, f"7-{'long' * 50}")
