"""The candidates that each kind of edit makes of a small program."""

from editing import EditingTest, tidy


class Statements(EditingTest):
    def test_the_last_goes_first_and_the_failing_one_stays(self):
        self.open("""
            print(1)
            print(2)
            int("x")  # fails
        """)
        self.assert_offers("statements", 'print(1)\nint("x")', 'print(2)\nint("x")')

    def test_a_block_that_holds_the_failure_stays(self):
        self.open("""
            for i in range(3):
                print(i)
                int("x")  # fails
        """)
        self.assert_offers("statements", 'for i in range(3):\n    int("x")')

    def test_an_import_goes_with_its_last_use(self):
        self.open("""
            import json
            print(json.dumps(1))
            int("x")  # fails
        """)
        self.assertEqual(self.texts("statements")[0], 'int("x")')

    def test_a_constructor_stays_when_the_last_call_that_names_one_goes(self):
        self.open("""
            class Table(dict):
                def __init__(self):
                    self.size = 1
                    super().__init__()
            int(Table().size, 2)  # fails
        """)
        expected = "def __init__(self):\n        self.size = 1\nint("
        self.assertIn(expected, self.texts("statements")[0])

    def test_only_what_nothing_names_is_unused(self):
        self.open('''
            """A docstring."""
            from os.path import join, split
            def spare():
                return 1
            def number(text):
                return int(join(text))  # fails
            number("x")
        ''')
        expected = """
            from os.path import join
            def number(text):
                return int(join(text))
            number("x")
        """
        self.assertEqual(self.texts("unused", chunk=100), [tidy(expected)])

    def test_a_branch_is_unwrapped(self):
        self.open("""
            if len("a"):
                int("x")  # fails
            else:
                print(1)
        """)
        self.assert_offers("blocks", 'int("x")')

    def test_a_loop_becomes_one_of_its_rounds(self):
        self.open("""
            for text in ["1", "2", "x"]:
                int(text)  # fails
        """)
        self.assertIn('text = "x"\nint(text)', self.texts("blocks"))

    def test_annotations_are_trimmed(self):
        self.open("""
            def number(text: str) -> int:
                return int(text)  # fails
            number("x")
        """)
        self.assertEqual(
            self.texts("trimmings", chunk=100),
            ['def number(text):\n    return int(text)\nnumber("x")'],
        )


class Expressions(EditingTest):
    def test_each_element_may_go(self):
        self.open("""
            items = [1, "a"]
            sorted(items)  # fails
        """)
        self.assert_offers("elements", 'items = ["a"]\nsorted(items)', "items = [1]\nsorted(items)")

    def test_a_column_goes_from_every_row(self):
        self.open("""
            table = [[1, 2], [3, 4]]
            int(table)  # fails
        """)
        self.assert_offers(
            "columns", "table = [[2], [4]]\nint(table)", "table = [[1], [3]]\nint(table)"
        )

    def test_an_expression_gives_way_to_an_operand(self):
        self.open("""
            size = abs(-3)
            len(size)  # fails
        """)
        self.assertIn("size = -3\nlen(size)", self.texts("bypass"))

    def test_a_keyword_argument_may_go(self):
        self.open("""
            items = sorted("ab", reverse=True)
            int(items)  # fails
        """)
        self.assert_offers("arguments", 'items = sorted("ab")\nint(items)')

    def test_equal_sizes_shrink_together_first_and_never_to_zero(self):
        self.open("""
            shape = [64, 64]
            int(shape)  # fails
        """)
        texts = self.texts("numbers")
        self.assertEqual(texts[0], "shape = [1, 1]\nint(shape)")
        self.assertNotRegex("\n".join(texts), r"\b0\b")


class Inlining(EditingTest):
    def test_a_variable_gives_way_to_its_value(self):
        self.open("""
            text = "x"
            number = int(text)
            print(number)  # fails
        """)
        self.assertEqual(self.texts("variables")[0], 'number = int("x")\nprint(number)')

    def test_a_function_gives_way_to_its_body(self):
        self.open("""
            def number(text):
                int(text)  # fails
            number("x")
        """)
        self.assert_offers("functions", 'text = "x"\nint(text)')

    def test_a_parameter_that_is_not_used_goes_with_its_argument(self):
        self.open("""
            def number(spare, text):
                int(text)  # fails
            number(1, "x")
        """)
        self.assertEqual(
            self.texts("parameters")[0], 'def number(text):\n    int(text)\nnumber("x")'
        )


class WithATrace(EditingTest):
    def test_a_branch_that_never_ran_goes(self):
        self.open("""
            if len("a") > 5:
                print("never")
            if len("a") < 5:
                print("always")
            int("x")  # fails
        """)
        self.assert_offers("unrun")
        self.trace()
        self.assert_offers("unrun", 'if len("a") < 5:\n    print("always")\nint("x")')

    def test_flattening_leaves_the_round_that_failed(self):
        self.open("""
            import json
            def number(text):
                return json.loads(text)  # fails
            for text in ["1", "2", "x"]:
                number(text)
        """)
        self.refine()
        self.trace()
        self.assertEqual(self.texts("flatten")[0], 'import json\njson.loads("x")')


class WrongResults(EditingTest):
    SCRIPT = """
        total = 1
        total += 2
        print("done")
        assert total == 3  # fails
    """

    def test_what_the_check_depends_on_is_kept(self):
        self.assertTrue(self.open(self.SCRIPT)["candidates"][0]["careful"])
        self.assert_offers("statements", "total = 1\ntotal += 2\nassert total == 3")
        self.assert_offers("numbers")

    def test_a_good_environment_allows_any_edit(self):
        self.assertFalse(self.open(self.SCRIPT, has_good=True)["candidates"][0]["careful"])
        self.assertIn('total = 1\nprint("done")\nassert total == 3', self.texts("statements"))
