"""A lookup that fails keeps what had given the name, or it would fail in every release."""

from editing import EditingTest, run, tidy

# A copy of one of these has its items, but not its attributes.
TABLE = """
import collections, copy
class Table(collections.defaultdict):
    pass
"""


class LostNames(EditingTest):
    def reduce(self, script: str, **facts) -> str:
        """Take each edit after which the script ends with the same line, until there is none."""
        self.open(script)
        error = run(self.program).stderr.splitlines()[-1]
        passes = self.open(script, error=error, **facts)["passes"]
        self.refine()
        text, waiting = tidy(script), list(passes)
        while waiting:
            chosen = waiting.pop(0)
            if chosen["traced"]:
                self.trace()
            for candidate in self.edit(chosen["name"])["candidates"]:
                if run(candidate["program"]).stderr.splitlines()[-1:] == [error]:
                    self.program, text = candidate["program"], candidate["text"]
                    waiting = [chosen, *(it for it in passes if it is not chosen)]
                    break
        return text

    def assert_keeps(self, script: str, *parts: str) -> None:
        text = self.reduce(script)
        for part in parts:
            self.assertIn(part, text)
        self.assertNotIn("spare", text)

    def test_an_attribute_that_a_copy_drops(self):
        script = TABLE + "a = Table()\na.spare = 1\na.unit = 2\ncopy.copy(a).unit  # fails"
        self.assert_keeps(script, "a.unit = 2", "copy.copy(a)")

    def test_a_good_environment_is_the_better_guard(self):
        script = TABLE + "a = Table()\na.unit = 2\ncopy.copy(a).unit  # fails"
        self.assertNotIn("unit = 2", self.reduce(script, has_good=True))

    def test_an_attribute_that_a_check_misses(self):
        script = TABLE + 'a = Table()\na.unit = 2\nassert hasattr(copy.copy(a), "unit")  # fails'
        self.assert_keeps(script, "a.unit = 2")

    def test_an_attribute_that_falls_back_to_none(self):
        script = 'a = Table()\na.unit = "m"\ngetattr(copy.copy(a), "unit", None).upper()  # fails'
        self.assert_keeps(TABLE + script, 'a.unit = "m"', "copy.copy(a)")

    def test_an_attribute_that_a_function_sets_on_each_part(self):
        script = tidy("""
            def label(tables):
                for at, table in enumerate(tables):
                    setattr(table, f"unit{at}", 2)
            tables = [Table()]
            label(tables)
            copy.deepcopy(tables)[0].unit0  # fails
        """)
        self.assert_keeps(TABLE + script, "setattr(table, ", "deepcopy(tables)[0]")

    def test_a_key_on_its_way_through_a_file(self):
        script = """
            import json
            names = {1: "cat"}
            with open("saved", "w") as file:
                json.dump({"names": names, "spare": 2}, file)
            state = json.load(open("saved"))
            state["names"][1]  # fails
        """
        self.assert_keeps(script, '{1: "cat"}', '["names"][1]')

    def test_a_registered_name_that_a_state_leaves_out(self):
        script = """
            import argparse
            parser = argparse.ArgumentParser()
            parser.add_argument("--spare")
            parser.add_argument("mask", nargs="?", default=argparse.SUPPRESS)
            vars(parser.parse_args([]))["mask"]  # fails
        """
        self.assert_keeps(script, 'add_argument("mask", nargs="?", default=argparse.SUPPRESS)')

    def test_an_index_that_was_appended(self):
        script = """
            import copy
            class History(list):
                def __reduce__(self):
                    return History, ()
            history = History()
            history.append(3)
            copy.copy(history)[-1]  # fails
        """
        self.assert_keeps(script, "history.append(3)", "copy.copy(history)")

    def test_a_hook_that_should_have_saved_the_name(self):
        script = """
            import collections, copy
            class Table(collections.defaultdict):
                def __getstate__(self):
                    return vars(self)
            a = Table()
            a.unit = 2
            copy.copy(a).unit  # fails
        """
        self.assert_keeps(script, "return vars(self)")

    def test_a_name_that_was_given_to_something_else_is_no_loss(self):
        script = 'other = {"unit": 1}\nsettings = {"size": 2}\nsettings["unit"]  # fails'
        self.assertEqual(tidy(self.reduce(script)), '{}["unit"]')

    def test_a_value_that_an_error_quotes_is_no_loss(self):
        self.open('text = "x"\nint(text)  # fails', error="ValueError: invalid literal: 'x'")
        self.assertFalse(self.edit("variables")["candidates"][0]["careful"])
