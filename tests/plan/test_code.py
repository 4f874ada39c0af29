from sitescout.plan import code


def test_the_hash_follows_imports_and_nothing_else(tmp_path, monkeypatch):
    package = tmp_path / "sitescout"
    (package / "stage").mkdir(parents=True)
    files = {
        "script.py": "import numpy\nfrom sitescout.stage import first",
        "sitescout/stage/first.py": "def later():\n    from sitescout.second import name",
        "sitescout/second.py": "import sitescout.stage.first",
        "sitescout/page.html": "",
        "sitescout/unused.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(code, "PACKAGE", package)

    def current():
        code.code_hash.cache_clear()
        return code.code_hash(tmp_path / "script.py", ("*.html",))

    for name, text in files.items():
        before = current()
        (tmp_path / name).write_text(text + "\n# edited")
        assert (current() != before) == ("unused" not in name), name
