import re


def test_the_examples_in_the_manual_run(checkout, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(checkout / "examples")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (checkout / "docs" / "python.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(examples), {})
    printed = capsys.readouterr().out
    assert "\nSalt and Slate\n" in printed
    assert re.search(r"^extracted https://onepot\S+ Smoky Lentil Soup$", printed, re.MULTILINE)
    assert re.search(r"^unmatched https://inkwell\S+ None$", printed, re.MULTILINE)
