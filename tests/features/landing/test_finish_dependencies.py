"""The check gets the worktree's dependencies, and they lead it neither to another tree nor back to the worktree."""

import os
import subprocess
import sys

import pytest

from covey.base.errors import CoveyError
from covey.features.landing.scratch_folders import choose_parent
from covey.git.relocation import Relocation
from tests.lab.files import stamps
from tests.lab.repos import Repo, project, worktree

IGNORED = "node_modules\n.venv\n__pycache__\nbuild\n"
PACKAGES = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"


@pytest.fixture
def repo(covey):
    return project(covey, {".gitignore": IGNORED, "src/app.py": "print('old')\n", "a.txt": "a\n"})


@pytest.fixture
def tree(covey, repo):
    """A worktree with work. Only its merge has both that work and an `app` that prints `merged`."""
    tree = worktree(covey, "one")
    tree.write({"a.txt": "changed\n"})
    repo.commit({"src/app.py": "print('merged')\n"})
    repo.git("switch", "-q", "--detach", "HEAD^")
    return tree


def output_of(covey, check, **options):
    return covey.json("finish", "one", "--check", f"{check}; false", code=1, **options)["output"]


def editable_install(folder, sources):
    """A Python environment as pip leaves it after `install -e`."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (folder / PACKAGES / "_editable_impl_app.pth").write_text(f"{sources}\n")
    (folder / "bin/app").write_text(f"#!{folder}/bin/python\nimport app\n")
    (folder / "bin/app").chmod(0o755)


def test_an_editable_install_leads_to_the_merge(covey, tree):
    editable_install(tree.path / ".venv", tree.path / "src")
    check = ".venv/bin/app; .venv/bin/python -c 'import app'; . .venv/bin/activate; app"
    assert output_of(covey, check).split() == ["merged"] * 3


def test_an_environment_that_was_linked_from_the_persons_folder_leads_to_the_merge(covey, repo, tree):
    editable_install(repo.path / ".venv", repo.path / "src")
    (tree.path / ".venv").symlink_to(repo.path / ".venv")
    before = stamps(repo.path / ".venv")
    assert output_of(covey, ".venv/bin/app; echo spoilt > .venv/bin/app") == "merged"
    assert stamps(repo.path / ".venv") == before


@pytest.mark.parametrize("place", ["project/.venv", "elsewhere"])
def test_an_active_environment_outside_the_worktree_leads_to_the_merge(covey, place):
    editable_install(covey.root / place, covey.folder / "src")
    activated = {"PATH": f"{covey.root / place}/bin:{covey.env['PATH']}"}
    repo = project(covey, {".gitignore": IGNORED, "src/app.py": "print('old')\n"})
    covey.json("start", env=activated)
    worktree(covey, "one").write({"src/app.py": "print('merged')\n"})
    assert (output_of(covey, "app"), repo.status()) == ("merged", "")


def test_an_environment_that_the_check_names_by_its_path_leads_to_the_merge(covey, repo, tree):
    editable_install(repo.path / ".venv", repo.path / "src")
    assert output_of(covey, '"$COVEY_ORIGIN"/.venv/bin/app') == "merged"
    assert output_of(covey, f". {repo.path}/.venv/bin/activate && app") == "merged"


def test_links_to_a_workspaces_packages_lead_to_the_merge(covey, repo, tree):
    modules = tree.path / "node_modules"
    modules.mkdir()
    (modules / "relative").symlink_to("../src")
    (modules / "absolute").symlink_to(tree.path / "src")
    (modules / "origin").symlink_to(repo.path / "src")
    (covey.root / "shared.py").write_text("outside\n")
    (modules / "outside").symlink_to(os.path.relpath(covey.root / "shared.py", modules))
    found = output_of(covey, "cat node_modules/*/app.py node_modules/outside")
    assert found.split() == ["print('merged')"] * 3 + ["outside"]


def test_a_build_folder_that_names_the_worktree_builds_the_merge(covey, tree):
    tree.write({"build/build.sh": f"{'#' * 100_000}\ncat {tree.path}/src/app.py"})
    assert output_of(covey, "sh build/build.sh; cat $COVEY_WORKTREE/src/app.py").split() == ["print('merged')"] * 2


def test_a_check_that_writes_into_dependencies_leaves_the_worktrees_alone(covey, tree):
    files = {f"node_modules/package-{number % 30}/{number}.js": f"{number}\n" for number in range(1200)}
    tree.write(files | {"node_modules/large.bin": "\0large" * 100_000})
    before = stamps(tree.path / "node_modules")
    check = (
        f"diff -r node_modules {tree.path}/node_modules"
        " && echo spoilt | tee -a node_modules/large.bin node_modules/*/7.js && rm -r node_modules"
    )
    assert output_of(covey, check) == "spoilt"
    assert stamps(tree.path / "node_modules") == before


def test_no_folder_above_the_check_has_the_projects_packages(covey, repo, tree):
    repo.write({"node_modules/left-pad/index.js": ""})
    check = 'while test "$PWD" != /; do ls -d "$PWD/node_modules" 2>/dev/null; cd ..; done; echo none'
    assert output_of(covey, check) == "none"


def test_the_check_runs_in_the_workspaces_subfolder_with_the_included_files(covey):
    repo = project(covey, {".gitignore": ".env\n", ".worktreeinclude": ".env\nlocal.cfg\n", "app/a.txt": "a\n"})
    repo.write({"app/.env": "ignored\n", "local.cfg": "untracked\n"})
    covey.json("start", cwd=repo.path / "app")
    tree = worktree(covey, "one", cwd=repo.path / "app")
    tree.write({"app/a.txt": "changed\n", "app/.env": "edited\n"})
    found = output_of(covey, "cat a.txt .env ../local.cfg", cwd=repo.path / "app")
    assert found.split() == ["changed", "edited", "untracked"]


def test_a_submodule_is_at_the_merges_commit_with_its_own_dependencies(covey, repo):
    library = Repo.make(covey.root / "library", covey.user_home, {"version": "1\n", ".gitignore": IGNORED})
    repo.git("submodule", "-q", "add", library.path, "library")
    repo.commit()
    tree = worktree(covey, "one")
    tree.write({"a.txt": "changed\n", "library/node_modules/package": "installed\n"})
    library.commit({"version": "2\n"})
    repo.git("submodule", "-q", "update", "--remote")
    repo.commit()
    check = "git submodule -q update --init; cat library/version library/node_modules/package"
    assert output_of(covey, check).split() == ["2", "installed"]
    assert (tree.read("library/version"), tree.status(), tree.at("library").status()) == ("1\n", " M a.txt", "")
    error = covey.json("finish", "one", "--check", "echo 3 > library/version", code=1)["error"]
    assert "library/version changed while the check ran" in error


def test_a_sparse_worktree_is_checked_as_sparse_and_merged_whole(covey, repo, tree):
    tree.git("sparse-checkout", "set", "other")
    assert covey.json("finish", "one", "--check", "test ! -e src && grep changed a.txt")["status"] == "merged"
    assert (repo.git("show", "main:src/app.py"), tree.status()) == ("print('merged')", "")


def test_the_folder_for_a_check_is_the_first_that_can_mislead_nothing(tmp_path):
    names = ["project/state", "home/state", "Application Support", "missing", "fine", "later"]
    for name in [*names, "home/node_modules"]:
        if name != "missing":
            (tmp_path / name).mkdir(parents=True)
    folders = [str(tmp_path.resolve() / name) for name in names]
    assert choose_parent(folders, str(tmp_path.resolve() / "project")) == folders[4]
    with pytest.raises(CoveyError, match="Set TMPDIR"):
        choose_parent(folders[:4], str(tmp_path.resolve() / "project"))


RELOCATION = Relocation(
    "/app/.covey/worktrees/one", "/app", "/scratch", frozenset({".venv"}), frozenset({".venv", ".covey", "data"})
)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("/x/a.pth", "/app\n/app/src\n/app/.covey/worktrees/one/src", "/scratch\n/scratch/src\n/scratch/src"),
        ("/x/bin/tool", "#!/app/.venv/bin/python", "#!/scratch/.venv/bin/python"),
        ("/x/__editable___a_finder.py", "MAPPING = {'a': '/app/a'}", "MAPPING = {'a': '/scratch/a'}"),
        ("/x/flags.make", "-I/app/.covey/worktrees/one/include", "-I/scratch/include"),
        ("/x/a.pth", "/app/data/x /app2 /usr/app/src /app/.covey/worktrees/one-more", None),
        ("/x/router.js", "route('/app/src')", None),
    ],
)
def test_only_paths_with_a_counterpart_in_the_scratch_tree_are_moved(name, before, after):
    assert RELOCATION.text(name, before.encode()).decode() == (after or before)
