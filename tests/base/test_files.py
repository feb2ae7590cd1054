"""The room that a folder's contents take."""

from covey.base.files import folder_bytes


def test_a_folders_size_is_that_of_its_contents_without_itself(tmp_path):
    assert folder_bytes(str(tmp_path)) == 0
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/file").write_bytes(b"x" * 10_000)
    (tmp_path / "link").symlink_to("inner")
    contents = [tmp_path / "inner", tmp_path / "inner/file", tmp_path / "link"]
    assert folder_bytes(str(tmp_path)) == sum(path.lstat().st_blocks * 512 for path in contents) >= 10_000
