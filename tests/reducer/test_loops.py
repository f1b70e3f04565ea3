"""A value that goes bad after several rounds of a loop."""

from editing import EditingTest, tidy


class Flattening(EditingTest):
    def flatten(self, script: str) -> str:
        self.open(script)
        self.refine()
        self.trace()
        return self.texts("flatten")[0]

    def test_a_zero_keeps_its_arithmetic_after_any_number_of_steps(self):
        for steps in range(3, 7):
            flat = self.flatten(f"""
                import math
                step = 0
                while True:
                    math.log(abs({steps} // (step + 1)))  # fails
                    step += 1
            """)
            self.assertIn(f"math.log(abs({steps} // ", flat)

    def test_a_zero_that_was_rounded_down_keeps_its_fraction(self):
        flat = self.flatten("""
            import math
            for share in [0.5, 0.1]:
                size = int(8 * share)
                math.log(size)  # fails
        """)
        self.assertIn("int(8 * 0.1)", flat)


class Rolling(EditingTest):
    def test_rounds_that_are_written_out_become_a_loop(self):
        self.open("x = 1.0\n" + "x *= 0.5\nprint(x)\n" * 5 + "int([x])  # fails")
        self.assert_offers(
            "repeats", "x = 1.0\nfor i in range(5):\n    x *= 0.5\n    print(x)\nint([x])"
        )

    def test_a_number_that_grows_evenly_is_counted_and_another_is_the_last(self):
        rounds = "".join(f"print({it}, {20 - 4 * it}, {it * it})\n" for it in range(5))
        self.open(rounds + 'int("x")  # fails')
        self.assert_offers("repeats", 'for i in range(5):\n    print(i, 20 - 4 * i, 16)\nint("x")')

    def test_a_few_short_rounds_are_left(self):
        self.open("x = 1\n" + "x += 1\n" * 3 + "int([x])  # fails")
        self.assert_offers("repeats")

    def test_loops_over_epochs_and_batches_become_one_count(self):
        self.open("""
            left = 7
            for epoch in range(9):
                for batch in sorted("abc"):
                    left -= 1
                    1 / left  # fails
        """)
        self.trace()
        expected = "left = 7\nfor batch in range(7):\n    left -= 1\n    1 / left"
        self.assertEqual(self.texts("rounds")[0], expected)

    def test_a_cure_changes_the_items_and_not_the_rounds_that_use_them_up(self):
        self.open("""
            items = [1] * 5
            for _ in range(5):
                items.pop()
            max(items)  # fails
        """)
        cured = self.ask("cure", program=self.program, number=None)["cured"]["5 to 80"]
        self.assertIn(tidy("items = [1] * 80\nfor _ in range(5):"), cured)
