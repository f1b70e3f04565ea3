"""What lib/reduce/editor.c relies on in the editor's replies."""

from pathlib import Path

from editing import EditingTest, run, tidy

FOUR_STATEMENTS = """
    print(1)
    print(2)
    print(3)
    print(4)
    int("x")  # fails
"""


class Opening(EditingTest):
    def test_the_program_has_the_mark_and_the_text_does_not(self):
        first = self.open('print(1)\nint("x")  # fails')["candidates"][0]
        self.assertIn("__fails__", first["program"])
        self.assertEqual(tidy(first["text"]), 'print(1)\nint("x")')
        self.assertIn("ValueError", run(first["program"]).stderr)

    def test_the_script_outweighs_every_candidate(self):
        reply = self.open(FOUR_STATEMENTS)
        self.assertGreater(reply["weight"], max(it["weight"] for it in reply["candidates"]))

    def test_the_passes_come_in_the_order_of_their_tiers(self):
        tiers = [it["tier"] for it in self.open(FOUR_STATEMENTS)["passes"]]
        self.assertEqual(tiers, sorted(tiers))
        self.assertGreater(tiers[-1], tiers[0])

    def test_a_module_beside_the_script_is_merged_into_it(self):
        Path("helper.py").write_text("def number(text):\n    return int(text)\n")
        reply = self.open('from helper import number\nnumber("x")  # fails')
        self.assertEqual(reply["modules"], ["helper.py"])
        self.assertIn("def number", reply["candidates"][0]["text"])
        self.assertNotIn("helper", reply["candidates"][0]["text"])

    def test_a_syntax_error_is_a_reply_that_starts_with_its_name(self):
        request = self.opening_request("def (:")
        self.assertRegex(self.editor.answer({"ask": "open", **request})["error"], "^SyntaxError")

    def test_imports_after_a_change_of_the_environment_are_not_made_early(self):
        reply = self.open("""
            import os
            os.environ["A"] = "1"
            import json
            json.loads("x")  # fails
        """)
        self.assertEqual(reply["candidates"][0]["imports"], "import os\n")

    def test_a_trace_narrows_the_mark_to_the_operation(self):
        self.open('print(abs(int("x")))  # fails')
        self.trace()
        refined = self.ask("refine", fails=True)["candidates"][0]["program"]
        self.assertRegex(refined, r"^print\(abs\(__fails__\(1\)\(int\(")


class Chunks(EditingTest):
    def test_a_chunk_makes_its_edits_together(self):
        self.open(FOUR_STATEMENTS)
        self.assertEqual(
            self.texts("statements", chunk=2),
            ['print(1)\nprint(2)\nint("x")', 'print(3)\nprint(4)\nint("x")'],
        )

    def test_a_reply_says_where_to_go_on(self):
        self.open(FOUR_STATEMENTS)
        reply = self.edit("statements", at=1, wanted=2)
        self.assertEqual([it["at"] for it in reply["candidates"]], [1, 2])
        self.assertEqual((reply["next"], reply["count"]), (3, 4))


class CuresAndSeeds(EditingTest):
    def test_only_the_cures_that_change_the_program_are_offered(self):
        self.open("""
            dtype, tiny = "float16", 1e-08
            int(dtype)  # fails
        """)
        cured = self.ask("cure", program=self.program, number="")["cured"]
        self.assertEqual(list(cured), ["precision", "epsilon"])
        self.assertIn("float64", cured["precision"])
        self.assertIn("0.1", cured["epsilon"])

    def test_a_seed_is_set_after_the_imports(self):
        self.open("import random\nprint(random.random())", is_error=False)
        candidates = self.ask("seed", program=self.program, seeds=[7])["candidates"]
        self.assertEqual(
            [tidy(it["text"]) for it in candidates],
            ["import random\nrandom.seed(7)\nprint(random.random())"],
        )
