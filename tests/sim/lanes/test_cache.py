import shutil

from sim.lanes import cache


def test_an_edit_to_any_kernel_that_a_task_uses_moves_its_cache(tmp_path, monkeypatch):
    shutil.copytree(cache.SIM, tmp_path / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setenv("EVOYARD_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "SIM", tmp_path / "sim")

    def folder_after_editing(name):
        with (tmp_path / "sim" / name).open("a") as source:
            source.write("\n")
        return cache.kernel_folder.__wrapped__("quadruped")

    folders = [folder_after_editing(name) for name in ("quadruped/fast/solver.py", "lanes/functions.py", "task.py")]
    assert len(set(folders)) == 3
    assert folder_after_editing("lander/craft.py") == folders[-1]
