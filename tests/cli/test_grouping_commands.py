import json


def test_split_and_merge_print_the_template_and_write_the_store_out(unstencil, example_crawl, tmp_path):
    store, out = tmp_path / "s.db", tmp_path / "out"
    lines = unstencil("extract", example_crawl / "onepot.jsonl", "--store", store).stdout.splitlines()
    first = json.loads(lines[0])
    new = json.loads(unstencil("split", first["template"], first["page"], "--store", store).stdout)
    assert (new["name"], new["pages"]) == (first["page"].removeprefix("https://"), 1)
    whole = json.loads(unstencil("merge", first["template"], new["template"], "--store", store, "-o", out).stdout)
    assert whole == {"template": first["template"], "name": "onepot.example/recipes/*", "pages": len(lines)}
    assert (out / "tables" / f"onepot-example-recipes-{first['template']}.csv").exists()


def test_a_lower_threshold_gives_fewer_templates_and_the_same_ones_in_both_commands(unstencil, example_crawl):
    def templates(*arguments):
        return [json.loads(line)["template"] for line in unstencil(*arguments, example_crawl).stdout.splitlines()]

    loose = templates("group", "--threshold", "0.01")
    assert len(set(loose)) < len(set(templates("group")))
    assert loose == templates("extract", "--threshold", "0.01")
